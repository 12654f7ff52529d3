"""Trigger F1 and status F1 of an `sdoh-n2c2` output, BRAT or JSONL, on the UW social history sections.

    python benchmarks/uw_substances.py OUTPUT [GOLD] [--limit N]

The row "others" has the triggers of work and living situation, unless --events left those out.
A note that is not `ok` counts as missed. `--limit N` scores only the sections that `extract --limit N` reads.
"""

import argparse
import shutil
import warnings
from itertools import islice
from pathlib import Path
from tempfile import TemporaryDirectory

import notespan
from notespan.guidelines.mappings import map_result

HERE = Path(__file__).parent
DEV = HERE.parent.parent / "shared/data/uw-social-history/dev"


def main(output: str, gold: Path, limit: int | None) -> None:
    uw = notespan.load_guideline(HERE / "uw.yaml")
    with warnings.catch_warnings(action="ignore"):  # that other types were not looked for
        given = list(notespan.read_gold(output, notespan.load_guideline("sdoh-n2c2")))
    results = [map_result(it, uw) for it in given]
    with TemporaryDirectory() as folder:
        if limit:
            ids = [note.id for note in islice(notespan.read_notes(gold), limit)]
            results = [it for it in results if it.id in ids]
            for name in (f"{note_id}{suffix}" for note_id in ids for suffix in (".txt", ".ann")):
                shutil.copy(gold / name, folder)
        report = notespan.score(folder if limit else gold, results, events=["Tobacco", "Alcohol", "Drug"])
        rows = {"trigger": report.triggers, "status": report.total("labeled", argument="Status")}
        if all(it.types is None for it in given):
            others = ["Occupation", "LivingSituation"]
            rows["others"] = notespan.score(folder if limit else gold, results, events=others).triggers
    for name, counts in rows.items():
        print(
            f"{name:8} P {counts.precision:.3f}  R {counts.recall:.3f}  F1 {counts.f1:.3f}  of {counts.gold}"
        )
    print(f"notes without a result: {len(report.missing)}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("output")
    parser.add_argument("gold", type=Path, nargs="?", default=DEV)
    parser.add_argument("--limit", type=int)
    main(**vars(parser.parse_args()))
