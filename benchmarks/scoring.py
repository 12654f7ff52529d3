"""CPU time of `notespan score`, start-up included, on copies of 50 real sections and their predictions.

Then the same for gold with relations, against a spoiled copy, through the command and the function.

python benchmarks/scoring.py [SECTIONS...]
"""

import os
import random
import re
import shutil
import subprocess
import sys
import tempfile
import time
import warnings
from itertools import cycle, islice
from pathlib import Path

import notespan.scoring

DATA = Path(__file__).parents[2] / "shared" / "data"
SIDES = {"gold": DATA / "uw-social-history" / "dev", "predicted": DATA / "n2c2-scorer" / "predicted"}
LINKED = [("drug-effects/dev", 166), ("leaf-trials/train", 200), ("drug-effects/train", 10_000)]
CALLS = {
    "BRAT, default criteria": "gold predicted out.csv --overwrite",
    "JSONL predictions": "gold predicted.jsonl",
    "min_dist and partial": "gold predicted --score_trig min_dist --score_span partial",
    "bootstrap intervals": "gold predicted --intervals",
}


def cpu_seconds(command: str, folder: Path) -> float:
    before = os.times()
    call = [sys.executable, "-m", "notespan", *command.split()]
    subprocess.run(call, cwd=folder, check=True, capture_output=True)
    after = os.times()
    return after.children_user + after.children_system - before.children_user - before.children_system


def measure(sections: int, folder: Path) -> None:
    copies = max(1, sections // 50)
    for side, source in SIDES.items():
        for copy in range(copies):
            shutil.copytree(source, folder / side / str(copy), copy_function=shutil.copyfile)
    timings = {"convert to JSONL": cpu_seconds("convert predicted -o predicted.jsonl", folder)}
    timings |= {name: cpu_seconds(f"score {arguments}", folder) for name, arguments in CALLS.items()}
    for name, seconds in timings.items():
        print(f"{copies * 50:>7} sections  {name:<24}{seconds:6.2f} s")


def spoiled(annotations: str, rng: random.Random) -> str:
    """A fifth of the spans lose a character, and a tenth of the relations change direction."""
    lines = []
    for line in annotations.splitlines():
        if (span := re.match(r"(T\S+\t\S+) (\d+) (\d+)\t.(.+)", line)) and rng.random() < 0.2:
            line = f"{span[1]} {int(span[2]) + 1} {span[3]}\t{span[4]}"
        elif rng.random() < 0.1:
            line = re.sub(r"Arg1:(\S+) Arg2:(\S+)", r"Arg1:\2 Arg2:\1", line)
        lines.append(f"{line}\n")
    return "".join(lines)


def measure_links(corpus: str, notes: int, folder: Path) -> None:
    rng, gold, predicted = random.Random(0), folder / "gold", folder / "predicted"
    gold.mkdir()
    predicted.mkdir()
    for number, file in enumerate(islice(cycle(sorted((DATA / corpus).glob("*.ann"))), notes)):
        lines = file.read_text("utf-8")
        for side, annotations in ((gold, lines), (predicted, spoiled(lines, rng))):
            shutil.copyfile(file.with_suffix(".txt"), side / f"{number}.txt")
            (side / f"{number}.ann").write_text(annotations, "utf-8")
    timings = {name: cpu_seconds(f"{name} gold predicted", folder) for name in ("score", "score --intervals")}
    began = time.process_time()
    with warnings.catch_warnings(action="ignore"):
        notespan.score(gold, predicted).as_dict()
    for name, seconds in (timings | {"notespan.score": time.process_time() - began}).items():
        print(f"{notes:>7} of {corpus:<20}{name:<20}{seconds:6.2f} s")


if __name__ == "__main__":
    for size in map(int, sys.argv[1:] or (50, 4000)):
        with tempfile.TemporaryDirectory() as scratch:
            measure(size, Path(scratch))
    for corpus, size in LINKED:
        with tempfile.TemporaryDirectory() as scratch:
            measure_links(corpus, size, Path(scratch))
