"""The task's four submission files."""

import json
import re
import warnings
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from notespan.errors import InputError, NotespanWarning
from notespan.files import make_folder, writing
from notespan.guidelines.records import STAGES
from notespan.model import Data, RecordResult
from notespan.parsers.outcomes import OUTCOMES_FILE, read_outcomes
from notespan.parsers.record_gold import read_json
from notespan.tasks.answers.entries import CaseItem, Entry, Id, Ids, entry_of, read_items

FILES = {stage: f"subtask{number}.json" for number, stage in enumerate(STAGES, 1)}
MOST_WORDS = {"question": 15, "answer": 75}

_NAMES = {
    "question": r"task\W?1(?!\d)|question",
    "evidence": r"task\W?2(?!\d)",
    "answer": r"task\W?3(?!\d)|answer",
    "links": r"task\W?4(?!\d)|link|align",
}


def cut(text: str, stage: str) -> str:
    return " ".join(text.split()[: MOST_WORDS[stage]])


def write_files(results: Iterable[RecordResult], folder: Path) -> None:
    """A file for each stage that ran. The task wants every case in it, so one that failed is there, empty."""
    entries = list(map(entry_of, results))
    make_folder(folder)
    for stage, name in FILES.items():
        if all(getattr(entry, stage) is None for entry in entries):
            (folder / name).unlink(missing_ok=True)  # it would be that of the output which this replaces
            continue
        items = [{"case_id": entry.id, "prediction": _prediction(entry, stage)} for entry in entries]
        with writing(folder / name) as file:
            file.write(json.dumps(items, indent=2) + "\n")
    if any(entry.links and not entry.statements for entry in entries):
        message = (
            f"{FILES['links']} links the model's own answers. The task wants those of its key: add --answers."
        )
        warnings.warn(message, NotespanWarning, stacklevel=2)


def _prediction(entry: Entry, stage: str) -> Any:
    if stage == "links":
        links = entry.links or {name: [] for name in entry.statements}
        return [{"answer_id": name, "evidence_id": ids} for name, ids in links.items()]
    return entry.evidence or [] if stage == "evidence" else cut(getattr(entry, stage) or "", stage)


class _Text(CaseItem):
    prediction: str


class _Sentences(CaseItem):
    prediction: Ids


class _Link(Data):
    answer_id: Id
    evidence_id: Ids


class _Links(CaseItem):
    prediction: list[_Link]


def read_submission(path: Path, text_stage: str | None) -> list[Entry]:
    """One file, or a folder as we write it. `text_stage` is that of texts whose file's name does not tell."""
    if path.is_dir():
        present = {it.name.lower(): it for it in path.iterdir()}
        files = {stage: present[name] for stage, name in FILES.items() if name in present}
        if not files:
            raise InputError(f"{path}: none of {', '.join(FILES.values())} is here. Name a submission file.")
    else:
        files = {_stage_of(path, text_stage): path}
    entries: dict[str, Entry] = {}
    for stage, file in files.items():
        for name, prediction in _predictions(file, stage).items():
            setattr(entries.setdefault(name, Entry(name)), stage, prediction)
    if path.is_dir() or path.name in FILES.values():
        for outcome in read_outcomes((path if path.is_dir() else path.parent) / OUTCOMES_FILE):
            if outcome.id in entries:
                entries[outcome.id].ok = outcome.outcome == "ok"
    return list(entries.values())


def _predictions(path: Path, stage: str) -> dict[str, Any]:
    what = f"a submission for subtask {STAGES.index(stage) + 1}"
    if stage == "evidence":
        return {item.case_id: item.prediction for item in read_items(path, _Sentences, what)}
    if stage != "links":
        return {item.case_id: item.prediction for item in read_items(path, _Text, what)}
    found: dict[str, dict[str, list[str]]] = {}
    for item in read_items(path, _Links, what):
        links = found[item.case_id] = {}
        for link in item.prediction:
            links.setdefault(link.answer_id, []).extend(link.evidence_id)
    return found


def _stage_of(path: Path, text_stage: str | None) -> str:
    """By the shape of its predictions, and by its name where two subtasks have that shape."""
    named = [
        stage for stage, pattern in _NAMES.items() if re.search(pattern, path.stem.replace("_", " "), re.I)
    ]
    items = content if isinstance(content := read_json(path), list) else []
    predictions = [item.get("prediction") for item in items if isinstance(item, dict)]
    if not any(isinstance(it, str) for it in predictions):
        first = next((it[0] for it in predictions if isinstance(it, list) and it), None)
        return "links" if isinstance(first, dict) or (first is None and "links" in named) else "evidence"
    fitting = [stage for stage in named if stage in MOST_WORDS]
    if stage := fitting[0] if len(fitting) == 1 else text_stage:
        return stage
    raise InputError(
        f"{path}: these could be questions or answers. Call it {FILES['question']} or {FILES['answer']}."
    )
