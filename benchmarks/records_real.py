"""One shipped stay and some MTS dialogues through a real model, and their scores.

python benchmarks/records_real.py OUT --model NAME --base-url URL [--dialogues 20] [--stay chest-pain]

The same OUT resumes. Any other option goes to `extract`.
"""

import argparse
import csv
import shutil
import subprocess
import sys
import time
from pathlib import Path

ROOT = Path(__file__).parent.parent
MTS = ROOT.parent / "shared/data/mts-dialog"


def notespan(*arguments):
    started = time.monotonic()
    subprocess.run([sys.executable, "-m", "notespan", *map(str, arguments)], check=False)
    print(f"({arguments[0]}: {time.monotonic() - started:.0f} s)\n", flush=True)


def dialogues(count, shortest, out, options):
    gold, results = out / f"mts-{count}.csv", out / f"mts-{count}.jsonl"
    with (MTS / "valid.csv").open(newline="") as source, gold.open("w", newline="") as target:
        header, *rows = csv.reader(source)
        rows.sort(key=lambda row: shortest * len(row[header.index("dialogue")]))
        csv.writer(target).writerows([header, *rows[:count]])
    notespan(
        "extract", "--schema", "note-section", gold, "--examples", MTS / "train.csv", "-o", results, *options
    )
    notespan("score", gold, results)


def stay(name, out, options):
    shutil.copytree(ROOT / "examples/stays" / name, out / "stays" / name, dirs_exist_ok=True)
    notespan("extract", "--schema", "rcp-discharge", out / "stays", "-o", out / "stay.jsonl", *options)
    notespan("score", ROOT / f"examples/stay-references/{name}.json", out / "stay.jsonl")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("out", type=Path)
    parser.add_argument("--dialogues", type=int, default=20)
    parser.add_argument("--shortest", action="store_true", help="not the first dialogues, for a slow model")
    parser.add_argument("--shots", default="1", help="retrieved examples for each dialogue")
    parser.add_argument("--stay", default="chest-pain", help="empty for none")
    given, options = parser.parse_known_args()
    given.out.mkdir(parents=True, exist_ok=True)
    if given.stay:
        stay(given.stay, given.out, options)
    if given.dialogues:
        dialogues(given.dialogues, given.shortest, given.out, [*options, "--shots", given.shots])
