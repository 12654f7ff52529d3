import pytest
from hypothesis import given
from hypothesis import strategies as st

from notespan.extractors.forms import as_answered


@pytest.mark.parametrize(
    ("form", "read"),
    [
        ("Alcohol use: ☐ Yes ☒ No", "Alcohol use: No"),
        ("Alcohol use: [X]Yes [ ]No", "Alcohol use: Yes"),
        ("Alcohol use: ( ) Y (x) N", "Alcohol use: N"),
        ("Alcohol use: ○ Yes ● No", "Alcohol use: No"),
        ("Alcohol use: □ Yes ■ No", "Alcohol use: No"),
        ("Alcohol use: ☐ Yes ☐ No", "Alcohol use:"),
        ("Alcohol use: Yes ☐ No ☒", "Alcohol use: No"),
        ("Smoker Yes [x] No [ ] Homeless Yes [ ] No [x]", "Smoker Yes Homeless No"),
        ("Smoking: Never ☐ Former ☑ Current every day ☐", "Smoking: Former"),
        ("Tobacco: ☒ Yes ☐ No Drugs: ☐ Yes ☒ No", "Tobacco: Yes Drugs: No"),
        ("Tobacco: ☒ Never ☐ Former Drug Use: ☐ Never ☒ Past", "Tobacco: Never Drug Use: Past"),
        ("☒ Yes ☐ No Do you smoke?", "Yes Do you smoke?"),
        ("Lives: ☐ Alone ☒ With spouse ☐ Homeless. Walks daily.", "Lives: With spouse. Walks daily."),
        ("Rides?\n☐ Yes, it has kept me from visits\n☒ No\n\nFood", "Rides? No Food"),
        ("Needs:\r\n[ ] Housing\r\n[x] Food\r\n[ ] Help with the heating bill", "Needs: Food"),
        ("[ ] Homeless\n[ ] Unemployed", ""),
        ("Homeless ☐", ""),
        ("         Yes  No\nTobacco  ☐    ☒\nAlcohol  ☒    ☐", "Yes No Tobacco N Alcohol Y"),
    ],
)
def test_only_ticked_options_are_read(form, read):
    assert " ".join(as_answered(form).text.split()).replace(" .", ".") == read


@pytest.mark.parametrize(
    "text",
    [
        "[ ] Still smokes, so offer patches again\n[ ] Repeat the blood count on Friday",
        "● Social\n  ○ Smokes daily\n  ○ No alcohol",
        "□ Smokes daily\n□ Lives alone",
        "■ Smokes daily\n✓ Flu jab",
        "Stage pT(x), seen by [**Name**] ()",
    ],
)
def test_tasks_and_bullets_are_not_boxes(text):
    assert as_answered(text).text == text


def test_a_span_counts_the_characters_that_were_left_out():
    clean = as_answered("\ufeffAlcohol: ☐ Yes ☒ No")
    span = clean.span(clean.text.index("No"), len(clean.text))
    assert (span.start, span.text) == (18, "No")


def test_only_a_long_line_gets_its_line_breaks_back():
    block = "Tobacco Use  • Smoking status:  Former    Years: 30  he  says.  Done  "
    assert as_answered(block, relined=True).text == block
    lines = as_answered(block * 3, relined=True).text.splitlines()
    assert [line.strip() for line in lines[:3]] == [
        "Tobacco Use",
        "• Smoking status:  Former",
        "Years: 30  he  says.  Done",
    ]


@given(st.lists(st.sampled_from(["☐", "☒", "[ ]", "[x]", "Yes", "No", "Use:", " ", "  ", "\n", "\r\n", "."])))
def test_any_form_keeps_its_offsets(parts):
    clean = as_answered("".join(parts) + "\nEnd", relined=True)
    assert clean.span(len(clean.text) - 3, len(clean.text)).text == "End"
