"""The T category of 100 real pathology reports, against the cancer registry's.

python benchmarks/t_category.py OUT --model NAME --base-url URL [--part other]      (needs ../shared)

The guideline was written from the other 100 reports. The same OUT resumes. Other options go to `extract`.
"""

import argparse
import csv
import random
import re
import subprocess
import sys
from pathlib import Path

import notespan
from notespan.scoring.sheets import table

REPORTS = Path(__file__).parents[2] / "shared/data/pathology/reports.csv"
GUIDELINE = Path(__file__).with_name("t-category.yaml")
# A scanner reads pT1a as pTla. T1-6 are blocks of tissue.
STATED = re.compile(r"\b[yr]?[pc]?T ?(?:[1-4]|[lI](?=[a-c]))(?![\d-])")


def chosen(part):
    with REPORTS.open(encoding="utf-8", newline="") as file:
        reports = list(csv.DictReader(file))
    test = set(random.Random(0).sample(sorted(it["id"] for it in reports), 100))
    return [it for it in reports if (it["id"] in test) == (part == "test")]


def figures(reports, results):
    ok = [it for it in reports if results[it["id"]].outcome == "ok"]
    given = [(it, leaf) for it in ok if (leaf := results[it["id"]].record["t_category"])]
    right = sum(leaf.value == it["t_category"] for it, leaf in given)
    supported = sum(leaf.support != "none" for _, leaf in given)
    counts = len(reports), right, len(given) - right, len(ok) - len(given), len(reports) - len(ok), supported
    return [f"{right / max(1, len(reports)):.2f}", *map(str, counts)]


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("out", type=Path)
    parser.add_argument("--part", choices=["test", "other"], default="test")
    given, options = parser.parse_known_args()
    given.out.mkdir(parents=True, exist_ok=True)
    reports, notes = chosen(given.part), given.out / f"{given.part}.csv"
    if not notes.exists():
        with notes.open("w", encoding="utf-8", newline="") as file:
            csv.writer(file).writerows([("id", "text"), *((it["id"], it["text"]) for it in reports)])
    output = notes.with_suffix(".jsonl")
    command = ["-m", "notespan", "extract", "--schema", GUIDELINE, notes, "-o", output, *options]
    if subprocess.run([sys.executable, *command], check=False).returncode not in (0, 1):
        sys.exit(2)
    results = {it.id: it for it in notespan.read_results(output)}
    groups = {
        "All": reports,
        "A T category is written": [it for it in reports if STATED.search(it["text"])],
        "None is written": [it for it in reports if not STATED.search(it["text"])],
    }
    header = ["", "accuracy", "reports", "right", "wrong", "empty", "not ok", "supported"]
    print(table(header, [[name, *figures(own, results)] for name, own in groups.items()]))
