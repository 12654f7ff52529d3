"""The reader's own files, by the names that the manual gives them. Each is made when an example names it."""

import csv
import gzip
import json
import shutil
import tempfile
from pathlib import Path

import notespan
from notespan.guidelines import BUILT_IN
from tests.answers import cases
from tests.authoring.optimize import falls
from tests.docs.pages import PAGES, ROOT

EXAMPLES = ROOT / "examples"
NOTES = [path.read_text(encoding="utf-8") for path in sorted(EXAMPLES.glob("notes/*.txt"))]
REPORT = "Left breast: lobular carcinoma, 14 mm."
DIALOGUES = {
    "FAM/SOCHX": ("Doctor: Any smoking? Patient: I quit smoking.", "Quit smoking."),
    "CC": ("Doctor: What brings you in? Patient: Knee pain.", "Knee pain."),
}


def copy(source):
    return lambda path: (shutil.copytree if source.is_dir() else shutil.copy)(source, path)


def text(content):
    return lambda path: path.write_text(content, encoding="utf-8")


def folder(**files):
    def make(path):
        path.mkdir()
        for name, content in files.items():
            text(content)(path / name)

    return make


def table(header, rows, opener=open, encoding="utf-8"):
    def make(path):
        with opener(path, "wt", encoding=encoding, newline="") as file:
            csv.writer(file).writerows([header.split(), *rows])

    return make


def results(path):
    meta = {"patient": "007", "date": "2024-01-31"}
    notes = [notespan.Note(it.id, it.text, meta) for it in notespan.read_notes(EXAMPLES / "notes")]
    notespan.write_results(notespan.extract_many(notes, "sdoh"), path, "brat" if not path.suffix else None)


def corpus(schema):
    def make(path):
        gold = notespan.read_gold(EXAMPLES / "gold", notespan.load_guideline(schema))
        notespan.write_results(gold, path, "brat")

    return make


def labelled_falls(path):
    with tempfile.TemporaryDirectory() as scratch:
        falls.write_corpus(Path(scratch), 90)
        guideline = notespan.load_guideline(Path(scratch, "falls.yaml"))
        notespan.write_results(notespan.read_gold(Path(scratch, "gold.markup"), guideline), path, "brat")


dialogues = table(
    "ID section_header dialogue section_text",
    [
        (n, header, f"{talk} Day {n}.", note)
        for n, (header, (talk, note)) in enumerate([*DIALOGUES.items()] * 3)
    ],
)
RATED = {
    "guideline": "rcp-discharge",
    "record": {"diagnoses": {"primary_diagnosis": {"value": "Pneumonia", "support": "reviewed"}}},
    "ratings": [{"section": "Diagnoses", "field": "Primary", "value": "Cough", "counts": [0, 0, 1, 0]}],
}


def corrections(name, **rated):
    """The manual's own sample, as another reviewer or a page of records would have saved it."""
    saved = json.loads(PAGES["review"].blocks("json")[0].text.replace("Ann", name))
    saved["notes"][0] |= rated
    return text(json.dumps(saved | {"kind": "records" if rated else "events"}))


ASKED = ("smoking", "pack_years", "food_need")
TRUTH = {"A01": ("past", "39", "no"), "A03": ("current", "35", "yes"), "A05": ("current", "", "")}


def chart_review(name):
    """As the page of the sample in study/ saves it."""

    def make(path):
        charts = json.loads(Path("study/key.json").read_text(encoding="utf-8"))["charts"]
        notes = [
            {"id": patient, "finished": True, "reviewers": [name], "chart": charts[patient]}
            | {"answers": {column: it or "not documented" for column, it in zip(ASKED, row, strict=True)}}
            for patient, row in TRUTH.items()
        ]
        text(json.dumps({"format": "notespan-corrections", "version": 2, "kind": "charts", "notes": notes}))(
            path
        )

    return make


STOCK = {
    "examples": copy(EXAMPLES),
    "notes": copy(EXAMPLES / "notes"),
    "stays": copy(EXAMPLES / "stays"),
    "gold": copy(EXAMPLES / "gold"),
    "second-annotator": results,
    "predicted": results,
    "results.jsonl": results,
    "my.yaml": copy(BUILT_IN["sdoh"]),
    "annotation.conf": copy(EXAMPLES / "gold/annotation.conf"),
    "guideline.md": copy(EXAMPLES / "tutorial/guideline.md"),
    "notes.csv": table(
        "note_id patient_id note_date text", [(n, "007", "2024-01-31", it) for n, it in enumerate(NOTES, 1)]
    ),
    "NOTEEVENTS.csv.gz": table("ROW_ID HADM_ID CATEGORY TEXT", [(1, 2, "Consult", NOTES[0])], gzip.open),
    "clarity.csv": table(
        "NOTE_ID LINE NOTE_TEXT", [(1, 2, "in 2015, at a café."), (1, 1, "Quit smoking ")], encoding="cp1252"
    ),
    "cohort.csv": table("patient index_date", [("007", "2024-06-01")]),
    "first.Ann.corrections.json": corrections("Ann"),
    **{f"results.{name}.corrections.json": corrections(name) for name in ("Ann", "Bo")},
    **{f"stays.{name}.corrections.json": corrections(name, **RATED) for name in ("Ann", "Bo")},
    **{f"study.{name}.corrections.json": chart_review(name) for name in ("Ann", "Bo")},
    "truth.csv": table(f"patient {' '.join(ASKED)}", [(patient, *row) for patient, row in TRUTH.items()]),
    "coded.csv": table("term code", [("heart attack", "I21.9")]),
    "terms.csv": table("code term", [("I21.9", "Myocardial infarction"), ("I50.9", "Heart failure")]),
    "reports": folder(**{"7.txt": REPORT}),
    "second.wide.csv": lambda path: shutil.copy("abstracts.wide.csv", path),
    "reports.csv": table("id text", [(7, REPORT)]),
    "references": folder(**{"7.txt": REPORT, "7.json": '{"side": "left"}'}),
    "pathology.schema.json": text(json.dumps({"type": "object", "properties": {"side": {"type": "string"}}})),
    "train.csv": dialogues,
    "valid.csv": dialogues,
    "note.txt": text(cases.NOTE),
    "cases.xml": text(cases.xml("1", "2")),
    "key.json": text(cases.key("1", "2")),
    "dev": folder(**{"cases.xml": cases.xml("1", "2"), "key.json": cases.key("1", "2")}),
    "falls.yaml": text(falls.GUIDELINE.replace("  # too short?", "")),
    "labelled": labelled_falls,
    **{f"pedshac/{part}": corpus("sdoh-pedshac") for part in ("train", "dev", "test")},
    **{f"shac/{part}": corpus("sdoh-n2c2") for part in ("train", "dev", "test")},
}


def supply(words):
    for word in words:
        for path in (Path(word), *Path(word).parents):
            if path.as_posix() in STOCK and not path.exists():
                path.parent.mkdir(exist_ok=True)
                STOCK[path.as_posix()](path)
