"""What a key, a submission or a result says of one case, in the task's own terms."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Annotated, Any, Literal, TypeVar

from pydantic import BeforeValidator, TypeAdapter, ValidationError

from notespan.errors import InputError
from notespan.model import Data, Leaf, RecordResult
from notespan.parsers.record_gold import read_json
from notespan.tasks.answers.answer import UNANSWERED, Answer
from notespan.tasks.answers.case import Case, numbered
from notespan.text import one_line

SUPPLEMENTARY = "supplementary"
"""The name in a gold result's `meta` of the ids of such sentences."""


@dataclass
class Entry:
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
    sources: dict[str, str] = field(default_factory=dict, repr=False)
    """By stage, the text that its own was made from."""


def entry_of(result: RecordResult) -> Entry:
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

    entry = Entry(result.id, result.outcome == "ok", answer.question, statements=case.given_answer)
    entry.supplementary = _split(result.meta.get(SUPPLEMENTARY, ""))
    entry.sources = {"question": case.question, "answer": " ".join(case.lines)}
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


class _Statement(Data):
    id: Id
    text: str = ""
    citations: Ids | None = None


class _Key(CaseItem):
    answers: list[_Relevance] | None = None
    clinician_answer_sentences: list[_Statement] | None = None


def read_key(path: Path) -> Iterator[Entry]:
    what = "an ArchEHR-QA key"
    items = read_items(path, _Key, what)
    if not any(item.answers or item.clinician_answer_sentences for item in items):
        raise InputError(f"{path}: no case has `answers` or `clinician_answer_sentences`. Give {what}.")
    for item in items:
        entry = Entry(item.case_id)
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
