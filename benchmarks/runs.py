"""A whole run against a loopback server, beside langextract: CPU, concurrency and memory.

python benchmarks/runs.py startup|cpu|concurrency|memory [PYTHON_WITH_LANGEXTRACT]

Each run is a process of its own, from a JSONL file of 5 kB notes. Ours also writes its output and its state.
"""

import csv
import json
import os
import subprocess
import sys
import time
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from typing import NamedTuple

from loopback import QUOTED, serving

HERE = Path(__file__).parent
SECTIONS = HERE.parent.parent / "shared/data/mts-dialog"
CONCURRENCY = 64
DELAY = 0.2


class Cost(NamedTuple):
    cpu: float
    wall: float
    megabytes: float


def write_notes(path: Path, count: int) -> Path:
    with next(SECTIONS.glob("*rain*.csv")).open(encoding="utf-8", newline="") as file:
        prose = "\n".join(row["section_text"] for row in csv.DictReader(file))
    with path.open("w", encoding="utf-8") as file:
        for number in range(count):
            start = number * 997 % (len(prose) - 5000)
            before, after = prose[start : start + 2500], prose[start + 2500 : start + 4960]
            text = f"Note {number}.\n{before}\n{QUOTED}\n{after}"
            file.write(json.dumps({"id": str(number), "text": text}) + "\n")
    return path


def measure(command: list[object], status: int = 0) -> Cost:
    began = time.perf_counter()
    process = subprocess.Popen(list(map(str, command)), stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    _, ended, usage = os.wait4(process.pid, 0)
    assert os.waitstatus_to_exitcode(ended) == status, command
    return Cost(usage.ru_utime + usage.ru_stime, time.perf_counter() - began, usage.ru_maxrss / 1024)


def ours(notes: Path, url: str, *more: object) -> list[object]:
    llm = ["--model", "loopback", "--base-url", url, "--concurrency", CONCURRENCY]
    return [
        sys.executable,
        "-m",
        "notespan",
        "extract",
        "--schema",
        "sdoh",
        notes,
        *llm,
        "-o",
        f"{notes}.jsonl",
        *more,
    ]


def per_note(folder: Path, delay: float, rival: str | None, sizes: dict[str, int]) -> dict[str, Cost]:
    """The difference between a long run and a short one, which leaves out starting up. Median of three."""
    costs: dict[str, list[Cost]] = {"notespan": []} | ({"langextract": []} if rival else {})
    with serving(delay) as url:
        for _ in range(3):
            for name, found in costs.items():
                runs = []
                for count in (CONCURRENCY, CONCURRENCY + sizes[name]):
                    notes = write_notes(folder / f"{count}.jsonl", count)
                    theirs = [rival, HERE / "langextract_run.py", notes, url, CONCURRENCY]
                    runs.append(measure(ours(notes, url, "--overwrite") if name == "notespan" else theirs))
                found.append(Cost(*((long - short) / sizes[name] for short, long in zip(*runs, strict=True))))
    return {name: Cost(*map(median, zip(*found, strict=True))) for name, found in costs.items()}


def startup(folder: Path, _rival: str | None) -> None:
    """The least of five, as a busy machine only ever adds."""
    (note := folder / "note.txt").write_text(QUOTED)
    for name, arguments in {"--help": ["--help"], "one local note": ["--schema", "sdoh", note]}.items():
        costs = [measure([sys.executable, "-m", "notespan", "extract", *arguments]) for _ in range(5)]
        print(f"{name:16} {min(it.wall for it in costs):.2f} s, {min(it.cpu for it in costs):.2f} s of CPU")


def cpu(folder: Path, rival: str | None) -> None:
    for name, cost in per_note(folder, 0, rival, {"notespan": 6400, "langextract": 640}).items():
        print(f"{name:12} {cost.cpu * 1000:.2f} ms of CPU a note")


def concurrency(folder: Path, rival: str | None) -> None:
    ceiling = CONCURRENCY / DELAY
    for name, cost in per_note(folder, DELAY, rival, {"notespan": 4800, "langextract": 192}).items():
        print(f"{name:12} {1 / cost.wall:.0f} notes a second, {1 / cost.wall / ceiling:.1%} of {ceiling:.0f}")


def memory(folder: Path, rival: str | None) -> None:
    with serving(0) as url:
        for count in (10_000, 100_000):
            notes = write_notes(folder / f"{count}.jsonl", count)
            # A budget that covers about nine tenths of the notes leaves a run to resume.
            first = measure(ours(notes, url, "--token-budget", count * 4100), status=1)
            resumed = measure(ours(notes, url))
            print(
                f"notespan     {count:>7,} notes: {first.megabytes:.0f} MB, {resumed.megabytes:.0f} resuming"
            )
        for count in (100, 1000) if rival else ():
            notes = write_notes(folder / f"{count}.jsonl", count)
            cost = measure([rival, HERE / "langextract_run.py", notes, url, CONCURRENCY])
            print(f"langextract  {count:>7,} notes: {cost.megabytes:.0f} MB")


if __name__ == "__main__":
    benchmark = {"startup": startup, "cpu": cpu, "concurrency": concurrency, "memory": memory}[sys.argv[1]]
    with TemporaryDirectory() as scratch:
        benchmark(Path(scratch), sys.argv[2] if len(sys.argv) > 2 else None)
