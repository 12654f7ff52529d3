"""CPU time of converting BRAT folders, by the command and from Python. Each figure is the best of three.

python benchmarks/brat_graphs.py FOLDER [FOLDER ...]
"""

import resource
import subprocess
import sys
import tempfile
import time
import warnings
from functools import partial
from pathlib import Path

import notespan


def seconds(work):
    def once():
        before = time.process_time() + sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
        work()
        return time.process_time() + sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before

    return min(once() for _ in range(3))


def convert(*arguments):
    command = [sys.executable, "-P", "-m", "notespan", "convert", *arguments, "--overwrite"]
    subprocess.run(command, check=True, capture_output=True)


def read(folder, conf):
    return list(notespan.read_gold(folder, conf))


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    for folder in map(Path, sys.argv[1:]):
        conf = next(
            it for it in (folder / "annotation.conf", folder.parent / "annotation.conf") if it.exists()
        )
        with tempfile.TemporaryDirectory() as scratch:
            results = f"{scratch}/results.jsonl"
            jobs = {
                "read_gold": partial(read, folder, None),
                "read_gold, conf": partial(read, folder, conf),
                "to JSONL": partial(convert, folder, "-o", results),
                "to JSONL, conf": partial(convert, folder, "-o", results, "--schema", conf),
                "back to BRAT": partial(convert, results, "-o", f"{scratch}/back", "--format", "brat"),
                "to CSV": partial(convert, results, "-o", f"{scratch}/events.csv"),
            }
            print(folder, *(f"{name} {seconds(job):.2f}" for name, job in jobs.items()), sep=" | ")
