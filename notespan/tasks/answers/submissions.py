"""ArchEHR-QA's key and its four submission files, and what each of them or a result says of one case."""

import json
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Annotated, Any, Literal, TypeVar

from pydantic import BeforeValidator, TypeAdapter, ValidationError

from notespan.errors import InputError, UsageError, warn
from notespan.files import make_folder, writing
from notespan.guidelines import Guideline, RecordGuideline
from notespan.guidelines.records import STAGES
from notespan.model import Data, Leaf, RecordResult
from notespan.parsers.format import Format, Output
from notespan.parsers.outcomes import OUTCOMES_FILE, read_outcomes
from notespan.parsers.record_gold import read_json
from notespan.tasks.answers.case import UNANSWERED, Answer, Case, numbered
from notespan.text import one_line

SUPPLEMENTARY = "supplementary"
"""The name in a gold result's `meta` of the ids of such sentences."""
REFERENCE = "reference_answer"
"""The name there of the key's whole answer."""
NO_PREDICTION = "No prediction was made."
"""Stands for the text of a case that failed, since the official scorers stop at an empty one."""
FILES = {stage: f"subtask{number}.json" for number, stage in enumerate(STAGES, 1)}
MOST_WORDS = {"question": 15, "answer": 75}

_NAMES = {
    "question": r"task\W?1(?!\d)|question",
    "evidence": r"task\W?2(?!\d)",
    "answer": r"task\W?3(?!\d)|answer",
    "links": r"task\W?4(?!\d)|link|align",
}


@dataclass
class CaseEntry:
    """A stage is None if nothing is said of it."""

    id: str
    ok: bool = True
    question: str | None = field(default=None, repr=False)
    evidence: list[str] | None = None
    answer: str | None = field(default=None, repr=False)
    links: dict[str, list[str]] | None = None
    """From the id of each sentence of the answer to those of the note."""
    supplementary: list[str] = field(default_factory=list)
    statements: dict[str, str] = field(default_factory=dict, repr=False)
    """The sentences of the answer that `links` is about, if that answer was given."""
    narrative: str = field(default="", repr=False)
    """The patient's own words."""
    reference: str = field(default="", repr=False)
    """The answer to score against, where a key has it whole as well as in sentences."""


def entry_of(result: RecordResult) -> CaseEntry:
    case, answer = Case.of(result), Answer.of(result)

    def ids(cited: Sequence[Leaf]) -> list[str]:
        """Sentences that came without ids count from 1."""
        if result.notes or not any(leaf.evidence for leaf in cited):
            return list(dict.fromkeys(span.note for leaf in cited for span in leaf.evidence))
        if not result.text:
            raise InputError(
                f"{result.id!r} has no text, so its sentences cannot be numbered. Ask without --no-text."
            )
        return [str(number + 1) for number in case.cited(cited)]

    entry = CaseEntry(result.id, result.outcome == "ok", answer.question, statements=case.given_answer)
    entry.supplementary = _split(result.meta.get(SUPPLEMENTARY, ""))
    entry.narrative, entry.reference = case.question, result.meta.get(REFERENCE, "")
    if "evidence" in result.record:
        entry.evidence = ids(answer.evidence)
    if "answer" in result.record:
        entry.answer = answer.answer or (UNANSWERED if answer.unanswered else "")
    if "links" in result.record:
        linked = answer.links if entry.statements else answer.sentences
        names = entry.statements or numbered(leaf.text for leaf in linked)
        entry.links = {name: ids([leaf]) for name, leaf in zip(names, linked, strict=False)}
    return entry


def _id(written: object) -> object:
    return str(written).strip() if isinstance(written, str | int) else written


def _split(written: Any) -> Any:
    if written is None or isinstance(written, str | int):
        return [name.strip() for name in str("" if written is None else written).split(",") if name.strip()]
    return written


Id = Annotated[str, BeforeValidator(_id)]
Ids = Annotated[list[Id], BeforeValidator(_split)]


class CaseItem(Data):
    case_id: Id


ItemT = TypeVar("ItemT", bound=CaseItem)


def read_items(path: Path, kind: type[ItemT], what: str) -> list[ItemT]:
    """A JSON list with an object for each case."""
    try:
        items: list[ItemT] = TypeAdapter(list[kind]).validate_python(read_json(path))  # type: ignore[valid-type]
    except ValidationError as error:
        first = error.errors(include_input=False)[0]
        steps = [f"item {it + 1}" if isinstance(it, int) else it for it in first["loc"]]
        problem = f"{': '.join([str(path), *steps, first['msg']])}. Give {what}."
    else:
        seen: set[str] = set()
        for item in items:
            if item.case_id in seen:
                raise InputError(f"{path}: the case_id {item.case_id!r} stands twice. Keep one.")
            seen.add(item.case_id)
        return items
    # Raised out here so that it does not carry the validation error, which holds the file's content.
    raise InputError(problem)


class _Relevance(Data):
    sentence_id: Id
    relevance: Annotated[
        Literal["essential", "supplementary", "not-relevant"],
        BeforeValidator(lambda it: "-".join(str(it).lower().replace("_", " ").split())),
    ]


class _KeySentence(Data):
    id: Id
    text: str = ""
    citations: Ids | None = None


class _Key(CaseItem):
    answers: list[_Relevance] | None = None
    clinician_answer_sentences: list[_KeySentence] | None = None
    clinician_answer_without_citations: str | None = None


def read_key(path: Path) -> Iterator[CaseEntry]:
    what = "an ArchEHR-QA key"
    items = read_items(path, _Key, what)
    if not any(
        it.answers or it.clinician_answer_sentences or it.clinician_answer_without_citations for it in items
    ):
        raise InputError(f"{path}: no case has `answers` or `clinician_answer_sentences`. Give {what}.")
    for item in items:
        entry = CaseEntry(item.case_id, reference=(item.clinician_answer_without_citations or "").strip())
        if item.answers is not None:
            entry.evidence = [it.sentence_id for it in item.answers if it.relevance == "essential"]
            entry.supplementary = [it.sentence_id for it in item.answers if it.relevance == SUPPLEMENTARY]
        if (statements := item.clinician_answer_sentences) is not None:
            entry.statements = {it.id: one_line(it.text) for it in statements}
            entry.answer = " ".join(entry.statements.values()).strip() or None
            # The answers of a test set come without their citations.
            if not statements or any(it.citations is not None for it in statements):
                entry.links = {it.id: it.citations or [] for it in statements}
        yield entry


def cut(text: str, stage: str) -> str:
    return " ".join(text.split()[: MOST_WORDS[stage]])


def _check_guideline(guideline: Guideline | None) -> None:
    if not (isinstance(guideline, RecordGuideline) and guideline.answers_questions):
        raise UsageError("archehr output holds answers to questions. Name patient-answer with --schema.")


def _write_files(results: Iterable[RecordResult], output: Output) -> None:
    """A file for each stage that ran. The task wants every case in it, so one that failed is there too."""
    results, folder = list(results), output.path
    _check_guideline(output.record_guideline(results[0].guideline if results else None))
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
        warn(
            f"{FILES['links']} links the model's own answers. The task wants those of its key: add --answers."
        )


def _prediction(entry: CaseEntry, stage: str) -> Any:
    if stage == "links":
        links = entry.links or {name: [] for name in entry.statements}
        return [{"answer_id": name, "evidence_id": ids} for name, ids in links.items()]
    if stage == "evidence":
        return entry.evidence or []
    return cut(getattr(entry, stage) or "", stage) or NO_PREDICTION


class _Text(CaseItem):
    prediction: str


class _Sentences(CaseItem):
    prediction: Ids


class _Link(Data):
    answer_id: Id
    evidence_id: Ids


class _Links(CaseItem):
    prediction: list[_Link]


def read_submission(path: Path, text_stage: str | None) -> list[CaseEntry]:
    """One file, or a folder as we write it. `text_stage` is that of texts whose file's name does not tell."""
    if path.is_dir():
        present = {it.name.lower(): it for it in path.iterdir()}
        files = {stage: present[name] for stage, name in FILES.items() if name in present}
        if not files:
            raise InputError(f"{path}: none of {', '.join(FILES.values())} is here. Name a submission file.")
    else:
        files = {_stage_of(path, text_stage): path}
    entries: dict[str, CaseEntry] = {}
    for stage, file in files.items():
        for name, prediction in _predictions(file, stage).items():
            setattr(entries.setdefault(name, CaseEntry(name)), stage, prediction)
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
        texts = read_items(path, _Text, what)
        return {item.case_id: "" if item.prediction == NO_PREDICTION else item.prediction for item in texts}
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


FORMAT = Format(_write_files, only_for="records", check=_check_guideline)
