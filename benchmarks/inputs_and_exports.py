"""CPU time and peak memory of reading notes, exporting results and rolling them up.

python benchmarks/inputs_and_exports.py [NOTES ...]
"""

import csv
import json
import random
import resource
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path

import typer

import notespan
from notespan.cli.patients import rollup

FILLER = 'The patient was seen today, and said "better".\nVital signs were reviewed. ' * 65
JOBS = ["notes.csv", "notes.jsonl", "notes.parquet", "csv", "parquet", "omop", "fhir", "rollup"]


def make(folder, count):
    import pyarrow.json
    import pyarrow.parquet

    random.seed(0)
    guideline = notespan.load_guideline("sdoh")
    examples = guideline.worked_examples
    columns = ["note_id", "person_id", "note_date", "note_text"]

    def row(number):
        return [str(number), str(number // 10), f"{2010 + number % 10}-01-02", f"{number} {FILLER}"]

    with (folder / "notes.csv").open("w", newline="") as table, (folder / "notes.jsonl").open("w") as lines:
        csv.writer(table).writerows([columns, *map(row, range(count))])
        lines.writelines(json.dumps(dict(zip(columns, row(n), strict=True))) + "\n" for n in range(count))
    options = pyarrow.json.ParseOptions(explicit_schema=pyarrow.schema([(it, "string") for it in columns]))
    table = pyarrow.json.read_json(folder / "notes.jsonl", parse_options=options)
    pyarrow.parquet.write_table(table, folder / "notes.parquet")

    def result(number):
        example = random.choice(examples)
        note_id, patient, date, text = row(number)
        update = {
            "id": note_id,
            "text": f"{example.text}\n{text}",
            "meta": {"patient": patient, "date": date},
        }
        return example.model_copy(update=update)

    notespan.write_results(map(result, range(count)), folder / "results.jsonl")


def measure(job, folder, count):
    read_notes, write_results = notespan.read_notes, notespan.write_results
    notespan.load_guideline("sdoh")
    start = time.process_time()
    if job.startswith("notes."):
        assert sum(not note.problem for note in read_notes(folder / job)) == count
    elif job == "rollup":
        with suppress(typer.Exit):
            rollup(folder / "results.jsonl", folder / "patients.csv")
    else:
        write_results(notespan.read_results(folder / "results.jsonl"), folder / f"out-{job}", job)
    spent = time.process_time() - start
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)
    print(f"{job:14} {count:7} notes {spent / count * 1e6:7.0f} µs each {peak:5.0f} MB")


if __name__ == "__main__":
    if len(sys.argv) == 4 and not sys.argv[1].isdecimal():
        job, folder, count = sys.argv[1], Path(sys.argv[2]), int(sys.argv[3])
        make(folder, count) if job == "make" else measure(job, folder, count)
    else:
        for count in sys.argv[1:] or ["10000", "100000"]:
            with tempfile.TemporaryDirectory() as folder:
                for job in ["make", *JOBS]:  # Each in a process of its own, which has its own peak.
                    subprocess.run([sys.executable, "-W", "ignore", __file__, job, folder, count], check=True)
