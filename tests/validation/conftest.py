import csv

import pytest

from notespan import Note, load_guideline, write_results

HUNGRY = "She {runs out of food|Food_insecurity#1 status=current kind=shortage}."
SMOKES = "She {smokes|Tobacco#1 status=current}, 30 pack-years."
QUIET = "She has a cough."


def result(patient, markup, note=None, date="2024-03-01", **meta):
    made = load_guideline("sdoh").read_markup(markup, note or f"note-{patient}")
    made.meta = {"patient": patient, "date": date, **meta}
    return made


def write_table(path, rows):
    with path.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows(rows)
    return path


@pytest.fixture(scope="package")
def hospital(tmp_path_factory):
    """400 patients: we flag P000-P019 as short of food, and P020-P099 as smokers."""
    path = tmp_path_factory.mktemp("hospital") / "results.jsonl"
    results = [
        result(f"P{n:03}", HUNGRY if n < 20 else SMOKES if n < 100 else QUIET, site="<b>N" if n % 2 else "S")
        for n in range(400)
    ]
    failed = load_guideline("sdoh").result(
        Note("late", "", {"patient": "P399", "date": "2030-01-01"}), outcome="failed", reason="no"
    )
    write_results([*results, failed], path)
    return path
