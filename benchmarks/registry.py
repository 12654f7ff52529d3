"""CPU seconds of a registry's steps, on 10 and 10,000 copies of the example's records.

    python benchmarks/registry.py [SIZE...]

Commands include start-up, and functions do not.
"""

import sys
import tempfile
import time
from collections import defaultdict
from contextlib import chdir
from itertools import cycle, islice
from pathlib import Path

from wide import command_seconds

import notespan

EXAMPLE = Path(__file__).resolve().parent.parent / "examples/registry"
GUIDELINE = EXAMPLE / "guideline.yaml"
COMMANDS = {
    "convert to a wide CSV": "convert all.jsonl -o gold.wide.csv",
    "convert to wide Parquet": "convert all.jsonl -o gold.wide.parquet",
    "convert to OMOP": "convert all.jsonl -o note_nlp.omop.csv",
    "convert to FHIR": "convert all.jsonl -o all.fhir.ndjson",
    "score --errors": "score gold.wide.csv other.jsonl --errors errors.csv",
    "score --agreement": "score gold.wide.csv gold.wide.parquet --agreement",
    "rollup": "rollup all.jsonl -o patients.csv",
}


def copies(count, shift):
    """Three reports to a patient. With a shift, each id has another report's record."""
    gold = [(it, it.model_dump_json()) for it in notespan.read_results(EXAMPLE / "gold.jsonl")]
    for number, (result, line) in enumerate(islice(cycle(gold), shift, shift + count)):
        line = line.replace(f'"{result.id}"', f'"{number}"')
        yield line.replace(f'"{result.meta["patient"]}"', f'"P{number // 3}"') + "\n"


def functions():
    ours, other = (list(notespan.read_results(it)) for it in ("all.jsonl", "other.jsonl"))
    guideline = notespan.load_guideline(GUIDELINE)
    return {
        "read_results": lambda: list(notespan.read_results("all.jsonl")),
        "to_frame(wide=True)": lambda: notespan.to_frame(ours, guideline, wide=True),
        "score": lambda: notespan.score(ours, other, schema=guideline),
        "rollup": lambda: notespan.rollup(ours, guideline),
    }


if __name__ == "__main__":
    sizes, seconds = sys.argv[1:] or ["10", "10000"], defaultdict(list)
    for size in sizes:
        with tempfile.TemporaryDirectory() as folder, chdir(folder):
            for shift, name in enumerate(["all.jsonl", "other.jsonl"]):
                Path(name).write_text("".join(copies(int(size), shift)), encoding="utf-8")
            for name, line in COMMANDS.items():
                seconds[name].append(command_seconds(f"{line} --schema {GUIDELINE}"))
            for name, call in functions().items():
                if size == sizes[0]:
                    call()  # imports
                began = time.process_time()
                call()
                seconds[f"notespan.{name}"].append(time.process_time() - began)
    print("| |", " | ".join(sizes), "|")
    for name, spent in seconds.items():
        print(f"| {name} |", " | ".join(f"{it:.2g}" for it in spent), "|")
