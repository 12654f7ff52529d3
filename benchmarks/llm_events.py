"""Trigger F1 and status F1 of an LLM on the UW social history sections.

    python benchmarks/llm_events.py OUT.jsonl --model NAME --base-url URL [--examples GOLD] [...]

Options after the output go to `extract`. A run that was cut short resumes.
"""

import subprocess
import sys
from collections import Counter
from pathlib import Path

import notespan
from notespan.guidelines.mapping import map_result

HERE = Path(__file__).parent
GOLD = HERE.parent.parent / "shared/data/uw-social-history/dev"
TYPES = ["Tobacco", "Alcohol", "Drug"]


def main(output: str, *options: str) -> None:
    command = ["extract", "--schema", "sdoh-n2c2", "--events", ",".join(TYPES), str(GOLD), "-o", output]
    if subprocess.run([sys.executable, "-m", "notespan", *command, *options]).returncode > 1:
        sys.exit(2)
    uw = notespan.load_guideline(HERE / "uw.yaml")
    results = [map_result(result, uw) for result in notespan.read_results(output)]
    report = notespan.score(GOLD, results, events=TYPES)
    print("outcomes", dict(Counter(result.outcome for result in results)))
    for name, counts in (
        ("trigger", report.total("trigger")),
        ("status", report.total("labeled", argument="Status")),
    ):
        print(f"{name:8} P {counts.precision:.3f}  R {counts.recall:.3f}  F1 {counts.f1:.3f}")


if __name__ == "__main__":
    main(*sys.argv[1:])
