import html
import re
import shutil
from pathlib import Path

import pytest

from notespan.errors import GuidelineError
from notespan.guidelines import load_guideline
from notespan.model import Leaf, Note, leaves
from notespan.parsers.results import read_results
from notespan.tasks.outputs import write_results
from tests.review.conftest import QUIET

RCP = load_guideline("rcp-discharge")
HOSTILE = "=SUM(1) <img src=x> ![a](b) | </style>"
NOTE = Note("../s", "Ada Finch has gout, seen at the clinic.")


def cited(value):
    return {"value": value, "quotes": "seen at the clinic"}


def summary(name="Ada Finch", social=("Lives alone",)):
    actions = ["Hospital: book a clinic", "No owner: rescan", "GP: check urate"]
    values = {
        "patient_demographics": {"patient_name": cited(name)},
        "social_context": {"social_context": list(map(cited, social))},
        "diagnoses": {"primary_diagnosis": cited("Gout")},
        "plan_and_requested_actions": {
            "post_discharge_plan_and_requested_actions": list(map(cited, actions))
        },
        "medications": [
            {"quotes": "gout", "name": "Ramipril", "status": "held", "restart": "GP, in a week"},
            {"quotes": "gout", "name": "Colchicine", "status": "added", "dose": "500 mcg", "route": "oral"},
        ],
        "allergies_and_adverse_reaction": [{"quotes": "gout", "causative_agent": "Latex"}],
    }
    return RCP.read_values(NOTE, values)


@pytest.fixture(params=["md", "html"])
def letter(request, tmp_path):
    def written(*results, **options):
        write_results(results, path := tmp_path / f"letter.{request.param}", overwrite=True, **options)
        return path.read_text("utf-8").rpartition("</style>\n")[2]

    return written


def plain(letter):
    return html.unescape(re.sub(r"</?[a-z][^>]*>|\*\*|\\", "", letter))


def test_what_a_gp_must_act_on_comes_first(letter):
    text = plain(letter(summary()))
    order = [
        "Ada Finch",
        "Latex",
        "Gout",
        "GP: check",
        "No owner",
        "Hospital: book",
        "Colchicine",
        "Ramipril",
    ]
    places = [text.index(words) for words in (*order, "Lives alone")]
    assert places == sorted(places)
    assert all(
        it in text for it in ("DRAFT", "500 mcg; oral", "Restart: GP, in a week", "prescribing record")
    )
    assert "“seen at the clinic” (../s)" in text


def test_doubts_and_conflicts_stand_out_and_text_stays_text(letter):
    assert not re.search("UNSUPPORTED|CONFLICT|DOUBT|closer look", letter(summary()))
    result = summary(HOSTILE)
    result.record["diagnoses"]["secondary_diagnoses"] = [
        Leaf(value=HOSTILE, support="none", conflicts=[Leaf(value=HOSTILE, support="quoted")])
    ]
    held = result.record["medications"][0]
    held["status"] = held["status"].doubted("it was restarted")
    written = letter(result)
    assert not re.search(r"(?<!\\)<img|(?<!\\)</style", written)
    assert "<article" in written or not re.search(r"!\[a\]|\) \| ", written)
    for words in ("UNSUPPORTED", "CONFLICT", "“held”: it was restarted", "3 points are marked"):
        assert words in plain(written)


def test_an_empty_allergy_field_says_so_and_a_failure_does_not_read_as_silence(letter):
    assert re.search(r"Allergies\W*Not recorded", plain(letter(RCP.read_values(NOTE, {}))))
    failed = letter(RCP.result(Note("f", ""), outcome="failed", reason="the server was down"))
    assert "INCOMPLETE" in failed and "Not recorded" not in failed


def test_a_held_medicine_without_a_plan_to_restart_it_says_so(letter):
    result = summary()
    assert "give none" not in letter(result)
    result.record["medications"][0]["restart"] = None
    assert plain(letter(result)).count("Restart: the notes give none") == 1
    result.outcome = "partial"
    assert "Restart: not found in what could be read" in plain(letter(result))


def test_a_corrected_record_names_its_reviewer_and_is_no_draft(letter):
    written = letter(summary().model_copy(update={"meta": {"reviewed_by": "Ann"}}))
    assert "corrected by Ann" in written and "DRAFT" not in written


def test_a_summary_of_the_last_release_is_written_whole(letter):
    (result,) = read_results(Path(__file__).parents[1] / "released/0.1.0/stay.jsonl")
    text = plain(letter(result))
    values = [leaf.text for _, leaf in leaves(result.record)]
    assert len(values) == 14 and all(value in text for value in values)


def test_any_guideline_makes_a_letter_and_may_lay_it_out(letter):
    inner = {"fields": {"grade": "", "sites": {"list": True}}}
    fields = {"note": "", "blank": "", "lesions": {"list": True, "fields": {"kind": "", "more": inner}}}
    values = {
        "note": "Seen",
        "lesions": [{"kind": "Ulcer", "more": {"grade": "2", "sites": ["Heel", "Hip"]}}],
    }
    for layout, first in (({}, "Seen"), ({"letter": {"first": {"lesions": {}}}}, "Ulcer")):
        guideline = load_guideline({"name": "skin", "fields": fields, **layout})
        text = plain(letter(guideline.read_values(NOTE, values), guideline=guideline))
        assert re.findall("Seen|Ulcer", text)[0] == first
        assert all(it in text for it in ("Kind: Ulcer", "Grade: 2", "Heel", "Hip", "Blank", "Not recorded"))


@pytest.mark.parametrize("layout", [{"heading": "nme"}, {"first": {"drugs": {"columns": {"A": "nme"}}}}])
def test_a_layout_names_only_fields_that_there_are(layout):
    fields = {"name": "", "drugs": {"list": True, "fields": {"name": ""}}}
    with pytest.raises(GuidelineError, match="nme"):
        load_guideline({"name": "x", "fields": fields, "letter": layout})


def test_a_folder_gets_a_letter_for_each_stay(tmp_path):
    write_results([summary(), RCP.read_values(Note("f", ""), {})], tmp_path / "out", "markdown")
    assert len(list((tmp_path / "out").rglob("*.md"))) == 2


def test_each_printed_page_has_its_patient_and_number_and_sources_are_optional(tmp_path):
    playwright, pypdf = pytest.importorskip("playwright.sync_api"), pytest.importorskip("pypdf")
    if not (chromium := shutil.which("chromium")):
        pytest.skip("needs Chromium")
    long = [f"Fact {n}" for n in range(70)]
    write_results([summary("Ada Finch", long), summary("Bo Crane", long)], path := tmp_path / "a.html")

    def printed():
        page.pdf(path=tmp_path / "a.pdf", format="A4")
        return [" ".join(it.extract_text().split()) for it in pypdf.PdfReader(tmp_path / "a.pdf").pages]

    with playwright.sync_playwright() as driver:
        page = driver.chromium.launch(executable_path=chromium, args=QUIET.split()).new_page()
        page.goto(path.as_uri())
        pages = printed()
        page.check("input")
        assert "seen at the clinic" in " ".join(printed()) and "seen at the clinic" not in " ".join(pages)
    assert "Colchicine" in pages[0]
    found = [(re.search(r"(Ada|Bo) \w+ ?DRAFT", it)[1], re.search(r"Page (\d)", it)[1]) for it in pages]
    assert found == [("Ada", "1"), ("Ada", "2"), ("Bo", "1"), ("Bo", "2")]
