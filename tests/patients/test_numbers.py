import re
from pathlib import Path

import pytest

from notespan.errors import NotespanWarning
from notespan.patients import rollup
from tests.marked_up import result

LINES = (Path(__file__).parent / "phrasings.txt").read_text(encoding="utf-8").splitlines()
PHRASINGS = [line.split(" | ", 2) for line in LINES if line and not line.startswith("#")]


def note(text, year=2024):
    text = text.replace(r"\n", "\n").replace(r"\r", "\r").replace(r"\t", "\t")
    text = re.sub(r"\[(.+?)\]", r"{\1|Tobacco status=current}", text)
    text = re.sub(r"<([A-Za-z].*?)>", r"{\1|Tobacco status=past}", text)
    return result(text, str(year), patient="p", date=f"{year}-06-01")


def numbers(*notes):
    (patient,) = rollup(notes)
    return patient.variables["pack_years"].number, patient.variables["quit_year"].number


@pytest.mark.parametrize(("pack_years", "quit_year", "text"), PHRASINGS)
def test_a_phrasing(pack_years, quit_year, text):
    assert numbers(note(text)) == tuple(None if it == "-" else float(it) for it in (pack_years, quit_year))


@pytest.mark.parametrize(
    ("texts", "expected"),
    [
        (["[Smokes] 2 ppd.", "[Smoker] for 30 years."], (60, None)),
        (["[Smokes] 1 ppd since 1990.", "Quit <smoking> last year."], (32, 2022)),
        (["[Smokes] 1 ppd since 2003.", "Still [smokes] 1 ppd."], (20, None)),
        (["[Smokes] 1 ppd since 2003.", "Current [smoker].", "[Smokes] daily."], (23, None)),
        (["[Smokes] 1 ppd since 2003.", "[Smokes] 2 cigarettes a day.", "[Smoker]."], (17.6, None)),
        (["[Smokes] 1 ppd x 15 years.", "[Smokes], down to half a pack."], (16.5, None)),
        (["[Smokes] 1 ppd x 15 years.", "[Smokes] 2 ppd.", "[Smokes]."], (24, None)),
        (["[Smokes] 1 ppd x 15 years.", "Still [smokes] 1 ppd."], (18, None)),
        (["[Smokes] 1 ppd x 15 years.", "Problem list: [tobacco] use."], (15, None)),
        (["[Smokes] 1 ppd x 15 years.", "Former <smoker>."], (15, None)),
        (["[Smokes] 1 ppd x 30 years.", "Quit <smoking> in 2022."], (32, 2022)),
        (["[Smokes] 1 ppd x 30 years.", "Former <smoker>.", "[Smokes].", "Quit <smoking> 2028."], (30, 2028)),
        (["<Smoked> 1 ppd x 20 years, quit 2010.", "[Smokes] again."], (20, None)),
        (["<Smoked> 1 ppd x 20 years, quit 2010.", "Restarted [smoking] in 2021, 1 ppd."], (22, None)),
        (["[Smokes] 2 ppd since 1990.", "[Smoker], cut down to 1 ppd in 2021."], (64, None)),
        (["[Smokes] 2 ppd since 1990.", "[Smokes] 1 ppd for the last 2 years."], (64, None)),
        (["[Smokes] 2 ppd since 1990.", "[Smokes] 1 ppd for 30 years."], (30, None)),
        (["66 yo F. Stopped <smoking> at age 60."], (None, 2014)),
        (["[Smokes] 1 ppd since 2003.", "Former <smoker>.", "[Smokes] again."], (17, None)),
        (["60-year-old man.", "Quit <smoking> at 50."], (None, 2010)),
        (["[Smoker], 45 pack-years.", "[Smokes] 1 ppd for 30 years."], (45, None)),
        (["[Smoker], 45 pack-years.", "[Smoker], over 20 pack-years."], (45, None)),
        (["[Smoker], 30 pack-years.", "[Smoker], 33 pack-years."], (33, None)),
        (["Quit <smoking> in 2010.", "[Smokes] again."], (None, None)),
        (["Quit <smoking> in 2010.", "[Smokes] again.", "Former <smoker>."], (None, None)),
        (["Quit <smoking> in 2010.", "[Smokes] again.", "Quit <smoking> in 2025."], (None, 2025)),
        (["Quit <smoking> in 2012.", "Quit <smoking> about 10 years ago."], (None, 2012)),
        (["Quit <smoking> 5 years ago.", "Quit <smoking> 5 years ago."], (None, 2015)),
        (["Quit <smoking> in 2012, 20 py.", "{Never|status=never} {smoker|Tobacco}."], (20, 2012)),
    ],
)
def test_facts_in_several_notes(texts, expected):
    assert numbers(*(note(text, 2020 + 3 * n) for n, text in enumerate(texts))) == expected


def test_a_number_shows_how_it_was_reached():
    (patient,) = rollup([note("Well. [Smokes] 2 ppd.", 2020), note("[Smoker] for 30 years. Has a cat.")])
    found = patient.variables["pack_years"]
    assert (found.status, found.details, found.note) == ("60", "computed: 2 a day for 30 years", "2024")
    assert found.quote == "Smokes 2 ppd. … Smoker for 30 years."


def test_without_the_text_the_spans_serve():
    text = "Former {smoker|Tobacco status=past}, {2 packs|amount} {a day|frequency} {for 20 years|duration}."
    bare = note(text + " That ended {in 2001|history}.").model_copy(update={"text": None})
    with pytest.warns(NotespanWarning, match="no text"):
        assert numbers(bare) == (40, 2001)
