"""Trigger F1 and status F1 of an `sdoh-n2c2` output, BRAT or JSONL, on the UW social history sections.

    python benchmarks/uw_substances.py OUTPUT [GOLD]

A note that is not `ok` counts as missed.
"""

import sys
from pathlib import Path

import notespan
from notespan.guidelines.mapping import map_result

HERE = Path(__file__).parent
DEV = HERE.parent.parent / "shared/data/uw-social-history/dev"


def main(output: str, gold: str | Path = DEV) -> None:
    uw = notespan.load_guideline(HERE / "uw.yaml")
    results = notespan.read_gold(output, notespan.load_guideline("sdoh-n2c2"))
    report = notespan.score(
        gold, [map_result(it, uw) for it in results], events=["Tobacco", "Alcohol", "Drug"]
    )
    for name, counts in ("trigger", report.triggers), ("status", report.total("labeled", argument="Status")):
        print(
            f"{name:8} P {counts.precision:.3f}  R {counts.recall:.3f}  F1 {counts.f1:.3f}  of {counts.gold}"
        )
    print(f"notes without a result: {len(report.missing)}")


if __name__ == "__main__":
    main(*sys.argv[1:])
