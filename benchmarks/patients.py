"""How many of each patient's answers `extract --schema sdoh` and `rollup` get right, from whole notes.

Usage: python benchmarks/patients.py [FOLDER] [--weights DIR] [--errors]

FOLDER holds notes.csv and truth.csv. An answer counts if the truth or the table says something.
"""

import argparse
import csv
import json
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path

HERE = Path(__file__).parent
WHOLE_NOTES = HERE.parents[1] / "shared/data/whole-notes/notes.jsonl"
SILENT = ("", "not documented", "not processed")
OTHER_NEEDS = {
    "transportation_need": "transportation",
    "utilities_need": "utilities",
    "financial_need": "financial",
    "safety_need": "safety",
    "isolation_need": "social_isolation",
}


def read(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return {row["patient"]: row for row in csv.DictReader(file)}


def table_for(notes, folder, weights):
    results, table = folder / "results.jsonl", folder / "patients.csv"
    for command in (
        ["extract", "--schema", "sdoh", notes, "-o", results, *(["--weights", weights] if weights else [])],
        ["rollup", results, "-o", table],
    ):
        done = subprocess.run([sys.executable, "-m", "notespan", *command], capture_output=True, text=True)
        assert done.returncode in (0, 1), done.stderr
    return read(table)


def same(true, ours):
    """A number may be rounded either way."""
    try:
        return abs(float(true) - float(ours)) <= 0.5
    except ValueError:
        return true == ours


def report(title, truth, table, errors, coarse=lambda name, answer: answer):
    right, asked, spoilt = Counter(), Counter(), set()
    for patient, answers in truth.items():
        for name, true in answers.items():
            given = table[patient][name]
            ours = coarse(name, "" if given in SILENT else given)
            if name != "patient" and (true or ours):
                asked[name] += 1
                right[name] += same(true, ours)
                if not same(true, ours):
                    spoilt.add(patient)
                    quote = table[patient].get(f"{name.removesuffix('_status')}_quote", "")
                    if errors:
                        print(f"  {patient} {name}: {true or '-'}, not {ours or '-'}: {quote[:200]!r}")
    print(
        f"{title}: {right.total()} of {asked.total()} answers right ({right.total() / asked.total():.1%}),"
        f" and {len(truth) - len(spoilt)} of {len(truth)} patients wholly right"
    )
    print("  " + ", ".join(f"{name} {right[name]}/{count}" for name, count in sorted(asked.items())))


def plain_sentences(path, folder, options):
    """Each sentence is a patient's only note, and is right if the one variable that it states is."""
    rows = read(path)
    notes = folder / "notes.jsonl"
    lines = (json.dumps({"id": name, "patient": name, "text": row["text"]}) for name, row in rows.items())
    notes.write_text("\n".join(lines), encoding="utf-8")
    truth = {name: {row["variable"]: row["answer"]} for name, row in rows.items()}
    report("plain sentences", truth, table_for(notes, folder, options.weights), options.errors)


def whole_notes(folder, options):
    """That truth does not tell `never` from `none`, and lists most needs only where they are present."""
    rows = [json.loads(line) for line in WHOLE_NOTES.read_text(encoding="utf-8").splitlines()]
    notes = folder / "notes.jsonl"
    lines = (json.dumps({"id": row["id"], "patient": row["id"], "text": row["text"]}) for row in rows)
    notes.write_text("\n".join(lines), encoding="utf-8")
    truth = {}
    for row in rows:
        expect = {name: "" if answer == "absent" else answer for name, answer in row["expect"].items()}
        truth[row["id"]] = {
            **{f"{name}_status": expect[name] for name in ("Tobacco", "Alcohol", "Drug", "Employment")},
            **{name: str(row[name] or "") for name in ("pack_years", "quit_year")},
            **{name: "yes" * (need in row["other_needs"]) for name, need in OTHER_NEEDS.items()},
            "housing_need": "yes" * expect["homeless_or_unstable"],
            "food_need": {"current": "yes", "none": "no"}.get(it := expect["Food_insecurity"], it),
        }

    def coarse(name, answer):
        if name in (*OTHER_NEEDS, "housing_need"):
            return "yes" * (answer == "yes")
        return "none" if answer == "never" else answer

    report("whole-notes", truth, table_for(notes, folder, options.weights), options.errors, coarse)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", nargs="?", type=Path)
    parser.add_argument("--weights")
    parser.add_argument("--errors", action="store_true", help="List each wrong answer.")
    options = parser.parse_args()
    patients = options.folder or HERE.parent / "training/sdoh-patients"
    with tempfile.TemporaryDirectory() as scratch:
        table = table_for(patients / "notes.csv", Path(scratch), options.weights)
        report(patients.name, read(patients / "truth.csv"), table, options.errors)
    if (patients / "plain.csv").exists():
        with tempfile.TemporaryDirectory() as scratch:
            plain_sentences(patients / "plain.csv", Path(scratch), options)
    if not options.folder and WHOLE_NOTES.exists():
        with tempfile.TemporaryDirectory() as scratch:
            whole_notes(Path(scratch), options)
