"""CPU seconds of each command and public function on 1, 1,000 and 10,000 notes, and on one note of 1 MB.

    python benchmarks/wide.py [SIZE...]        # 1, 1000, 10000, 1MB

A note is trial prose, on which nothing was tuned, around one invented social history: about 700 characters.
An LLM is a loopback server that answers at once. Commands include start-up, and functions do not.
"""

import asyncio
import csv
import os
import random
import subprocess
import sys
import tempfile
import time
import warnings
from collections import defaultdict
from contextlib import chdir
from pathlib import Path
from xml.etree import ElementTree

from loopback import QUOTED, serving

import notespan

ROOT = Path(__file__).resolve().parent.parent
SIZES = {"1": (1, 1), "1000": (1000, 1), "10000": (10_000, 1), "1MB": (1, 1450)}
"""Notes, and passages in each."""

COMMANDS = {
    "extract": "extract --schema sdoh notes.csv -o local.jsonl",
    "extract --model": "extract --schema sdoh notes.csv -o llm.jsonl LLM",
    "extract --dry-run": "extract --schema sdoh notes.csv --dry-run LLM",
    "batch prepare": "batch prepare --schema sdoh notes.csv -o batch.jsonl --model m",
    "convert to BRAT": "convert local.jsonl -o gold --format brat",
    "convert from BRAT": "convert gold -o back.jsonl --schema sdoh",
    "convert to CSV": "convert local.jsonl -o events.csv",
    "convert to FHIR": "convert local.jsonl -o fhir --format fhir",
    "score": "score gold local.jsonl",
    "score --intervals": "score gold llm.jsonl --intervals",
    "review": "review local.jsonl -o page.html",
    "review --gold": "review llm.jsonl --gold gold -o compared.html",
    "rollup": "rollup local.jsonl -o patients.csv",
    "schema --check --gold": "schema sdoh --check --gold gold",
}


def write_notes(count, passages):
    cases = ElementTree.parse(ROOT.parent / "shared/data/evidence/train/cases.xml")
    prose = [sentence.text.strip() for sentence in cases.iter("sentence")]
    histories = notespan.read_gold(ROOT / "training/sdoh-test", notespan.load_guideline("sdoh"))
    histories = [result.text for result in histories]
    rng = random.Random(0)

    def passage():
        return f"{' '.join(rng.sample(prose, 2))}\n\n{rng.choice(histories)}\n{QUOTED}\n\n{rng.choice(prose)}"

    with Path("notes.csv").open("w", newline="", encoding="utf-8") as file:
        rows = csv.writer(file)
        rows.writerow(["note_id", "patient_id", "note_date", "text"])
        for number in range(count):
            text = "\n\n".join(passage() for _ in range(passages))
            rows.writerow([number, number // 5, f"2024-0{number % 5 + 1}-15", text])


def command_seconds(line):
    with tempfile.TemporaryFile() as errors:
        arguments = [sys.executable, "-m", "notespan", *line.split()]
        process = subprocess.Popen(arguments, stdout=subprocess.DEVNULL, stderr=errors)
        _, status, usage = os.wait4(process.pid, 0)
        errors.seek(0)
        # A check that finds something exits 1.
        assert status == 0 or (status == 256 and "--check" in line), (line, errors.read())
    return usage.ru_utime + usage.ru_stime


def functions(llm):
    notes = list(notespan.read_notes("notes.csv"))
    results = list(notespan.read_results("local.jsonl"))
    guideline = notespan.load_guideline("sdoh")

    async def drain():
        return [result async for result in notespan.extract_many_async(notes, "sdoh", **llm)]

    return {
        "extract, in a loop": lambda: [notespan.extract(note.text, "sdoh") for note in notes],
        "extract, in a loop, model=": lambda: [notespan.extract(note.text, "sdoh", **llm) for note in notes],
        "extract_many, model=": lambda: list(notespan.extract_many(notes, "sdoh", **llm)),
        "extract_many_async, model=": lambda: asyncio.run(drain()),
        "anchor": lambda: [notespan.anchor(note.text, ["Quit", "smokng in 2015"]) for note in notes],
        "read_notes": lambda: list(notespan.read_notes("notes.csv")),
        "read_results": lambda: list(notespan.read_results("local.jsonl")),
        "read_gold": lambda: list(notespan.read_gold("gold", guideline)),
        "write_results": lambda: notespan.write_results(results, "again.jsonl", overwrite=True),
        "to_frame": lambda: notespan.to_frame(results),
        "score": lambda: notespan.score(results, results),
        "rollup": lambda: list(notespan.rollup(results)),
    }


def main(sizes):
    seconds = defaultdict(list)
    with serving(0) as url:
        llm = {"model": "m", "base_url": url}
        for size in sizes:
            with tempfile.TemporaryDirectory() as folder, chdir(folder):
                write_notes(*SIZES[size])
                for name, line in COMMANDS.items():
                    spent = command_seconds(line.replace("LLM", f"--model m --base-url {url}"))
                    seconds[f"`{name}`"].append(spent)
                for name, call in functions(llm).items():
                    if size == "1":
                        call()  # imports, and loads the model
                    began = time.process_time()
                    call()
                    seconds[f"`notespan.{name}`"].append(time.process_time() - began)
    print("| |", " | ".join(sizes), "|")
    for name, spent in seconds.items():
        figures = (f"{each:.2g}" if each < 10 else f"{each:.0f}" for each in spent)
        print("|", " | ".join([name, *figures]), "|")


if __name__ == "__main__":
    with warnings.catch_warnings(action="ignore"):
        main(sys.argv[1:] or list(SIZES))
