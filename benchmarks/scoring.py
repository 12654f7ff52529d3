"""CPU time of `notespan score`, start-up included, on copies of 50 real sections and their predictions.

python benchmarks/scoring.py [SECTIONS...]
"""

import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

DATA = Path(__file__).parents[2] / "shared" / "data"
SIDES = {"gold": DATA / "uw-social-history" / "dev", "predicted": DATA / "n2c2-scorer" / "predicted"}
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


if __name__ == "__main__":
    for size in map(int, sys.argv[1:] or (50, 4000)):
        with tempfile.TemporaryDirectory() as scratch:
            measure(size, Path(scratch))
