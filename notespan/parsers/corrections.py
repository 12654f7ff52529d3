"""The file that a review page saves: who finished which notes, and the gold that those come to."""

import json
import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any, Generic, Literal, TypeVar, cast

from pydantic import Field, NonNegativeInt, ValidationError

from notespan.errors import InputError, warn, where
from notespan.files import read_text
from notespan.model import (
    AnyResult,
    Data,
    Event,
    EventSpelling,
    Json,
    Record,
    RecordResult,
    Relation,
    RelationSpelling,
    Result,
    Source,
    mentions,
)
from notespan.parsers.results import parse_result, result_line

FORMAT = "notespan-corrections"
VERSION = 3
REVIEWED_BY = "reviewed_by"
"""In the `meta` of a corrected record, the names of those who finished it."""

_SIGNATURE = re.compile(rf'"format"\s*:\s*"{FORMAT}"'.encode())
_EXPECTED = "Give the file as the review page saved it."


class Dispute(Data):
    settled: bool


class SavedNote(Data):
    """What every kind of page saves of a note."""

    id: str
    finished: bool
    """A reviewer has seen all of it, and says that nothing is missing."""
    reviewers: list[str] = Field(default_factory=list)
    changed: str | None = None
    """When it was last worked on, in ISO 8601 and UTC."""
    disputes: list[Dispute] = Field(default_factory=list)

    @property
    def is_disputed(self) -> bool:
        return not all(dispute.settled for dispute in self.disputes)

    @property
    def is_final(self) -> bool:
        return self.finished and not self.is_disputed


NoteT = TypeVar("NoteT", bound=SavedNote)


class SavedFile(Data, Generic[NoteT]):
    kind: str = "events"
    """The page's mode. Version 1 had only events."""
    brat: dict[str, EventSpelling] = Field(default_factory=dict)
    brat_relations: dict[str, RelationSpelling] = Field(default_factory=dict)
    notes: list[NoteT]


class Decision(Data):
    verdict: Literal["accepted", "rejected", "changed", "added"] | None
    event: Event


class Link(Data):
    """A relation, or an argument that holds an event. Its ends are positions among the note's decisions."""

    kind: Literal["relation", "argument"]
    name: str
    source: NonNegativeInt
    target: NonNegativeInt
    verdict: Literal["accepted", "rejected", "added", "withdrawn"] | None
    dropped: str | None = None
    """Why its ends keep it from holding, whatever its verdict."""
    attributes: dict[str, str | Literal[True]] = Field(default_factory=dict)


class CorrectedNote(SavedNote):
    guideline: str | None = None
    edition: int = 1
    meta: dict[str, str] = Field(default_factory=dict)
    text: str | None = Field(default=None, repr=False)
    types: list[str] | None = None
    brat: dict[str, EventSpelling] = Field(default_factory=dict)
    """Which events are bare spans, where this note differs from the file's `brat`."""
    decisions: list[Decision]
    links: list[Link] = Field(default_factory=list)


class RatedRow(Data):
    """A row of the rating sheet, which is about the record as it was extracted."""

    section: str
    field: str
    value: str = Field(repr=False)
    counts: tuple[NonNegativeInt, NonNegativeInt, NonNegativeInt, NonNegativeInt] = (0, 0, 0, 0)
    corrected: bool = True
    """Whether what it counts has been put right."""


class CorrectedRecord(SavedNote):
    guideline: str | None = None
    meta: dict[str, str] = Field(default_factory=dict)
    text: str | None = Field(default=None, repr=False)
    notes: list[Source] = Field(default_factory=list, repr=False)
    record: Record
    ratings: list[RatedRow]


def is_corrections(path: Path) -> bool:
    """By its content, since downloads get renamed. `format` comes first unless an editor sorted the keys."""
    if not path.is_file():
        return False
    with path.open("rb") as file:
        return bool(_SIGNATURE.search(file.read(-1 if path.suffix.lower() == ".json" else 100)))


def saved_kind(path: object) -> str | None:
    """The mode of the page that saved this file, if a page did."""
    return read_saved(path, SavedNote).kind if isinstance(path, Path) and is_corrections(path) else None


def read_saved(path: Path, note_type: type[NoteT], kind: str | None = None) -> SavedFile[NoteT]:
    try:
        content: dict[str, Any] = json.loads(read_text(path).removeprefix("\ufeff"))
        if content.get("version") not in range(1, VERSION + 1):
            problem = f"{path}: this notespan reads corrections up to version {VERSION}. Upgrade notespan."
        elif kind not in (None, found := content.get("kind", "events")):
            problem = f"{path} was saved from a page of {found}, and this needs one of {kind}."
        else:
            return SavedFile[note_type].model_validate(content)  # type: ignore[valid-type]
    except json.JSONDecodeError as error:
        problem = f"{where(path, error.lineno)}: not whole JSON. Was the file cut short? {_EXPECTED}"
    except ValidationError as error:
        first = error.errors()[0]
        problem = f"{path}: {'.'.join(map(str, first['loc']))}: {first['msg']}. {_EXPECTED}"
    # Raised out here so that it does not carry the first error, which holds the notes.
    raise InputError(problem)


def final_notes(path: Path, notes: list[NoteT]) -> list[NoteT]:
    """Those that are finished and agreed. Any other could lack what nobody has looked for."""
    final = [note for note in notes if note.is_final]
    disputed = sum(note.is_disputed for note in notes)
    advice = "Open the file in the review page, {}, and save again."
    if not final:
        todo = "settle the disagreements" if disputed else "finish each"
        raise InputError(f"{path}: no note here is finished, so there is no gold yet. {advice.format(todo)}")
    if started := len(notes) - len(final) - disputed:
        left = f"notes that were started and not finished are left out ({started})"
        warn(f"{path}: {left}. {advice.format('finish each')}")
    if disputed:
        warn(f"{path}: notes with a disagreement are left out ({disputed}). {advice.format('settle each')}")
    return final


def people(names: Iterable[str]) -> frozenset[str]:
    """Names as they are compared: in any letter case, however they are spaced."""
    return frozenset(filter(None, (" ".join(name.casefold().split()) for name in names)))


def not_independent(first: Path, second: Path) -> set[str]:
    """The notes that one person worked on in both files. Agreement on those says nothing of two people."""
    ours, theirs = (
        {note.id: people(note.reviewers) for note in read_saved(path, SavedNote).notes}
        for path in (first, second)
    )
    return {name for name in ours.keys() & theirs.keys() if ours[name] & theirs[name]}


def read_corrections(path: Path) -> Iterator[Result]:
    saved = read_saved(path, CorrectedNote, "events")
    for note in final_notes(path, saved.notes):
        if fault := next(_faults(note), None):
            raise InputError(f"{path}, note {note.id!r}: {fault}. {_EXPECTED}")
        yield cast(Result, _checked(_gold(note, saved), path))


def read_corrected_records(path: Path) -> Iterator[RecordResult]:
    """A record in which a reviewer counted an error, and left it there, is known to be wrong."""
    final = final_notes(path, read_saved(path, CorrectedRecord, "records").notes)
    wrong = {note.id: row for note in final for row in note.ratings if not row.corrected}
    if wrong:
        name, row = next(iter(wrong.items()))
        problem = (
            f"have an error that was counted and not corrected, such as {name!r} under {row.field}."
            " Open the file in the review page, correct it, and save again."
        )
        if len(wrong) == len(final):
            raise InputError(f"{path}: all the finished records {problem}")
        warn(f"{path}: records are left out ({len(wrong)}) that {problem}")
    for note in final:
        if note.id not in wrong:
            meta = note.meta | {REVIEWED_BY: "; ".join(note.reviewers)}
            kept = {name: getattr(note, name) for name in ("id", "guideline", "text", "notes", "record")}
            yield cast(RecordResult, _checked(RecordResult(**kept, meta=meta), path))


def _checked(result: AnyResult, path: Path) -> AnyResult:
    """By way of its line, so that its spans are checked like those of any result."""
    return parse_result(result_line(result), f"{path}, note {result.id!r}")


def _faults(note: CorrectedNote) -> Iterator[str]:
    if any(decision.verdict is None for decision in note.decisions):
        yield "it is finished, yet an event has no verdict"
    for link in note.links:
        if link.verdict is None:
            yield "it is finished, yet a link has no verdict"
        elif max(link.source, link.target) >= len(note.decisions):
            yield "a link points to an event that is not there"
        elif (
            link.kind == "argument"
            and type(getattr(note.decisions[link.source].event, link.name, [])) is not list
        ):
            yield f"{link.name!r} is no argument that can hold an event"


def _gold(note: CorrectedNote, saved: SavedFile[CorrectedNote]) -> Result:
    decided = [(at, it.event) for at, it in enumerate(note.decisions) if it.verdict != "rejected"]
    kept = dict(sorted(decided, key=lambda it: (it[1].trigger.start, it[1].trigger.end, it[1].type)))
    ends = dict(zip(kept, mentions(kept.values()), strict=True))
    standing = [
        it
        for it in note.links
        if it.verdict in ("accepted", "added") and not it.dropped and {it.source, it.target} <= ends.keys()
    ]
    relations = []
    changes: dict[int, Json] = {at: {"confidence": None} for at in kept}
    for link in sorted(standing, key=lambda it: (ends[it.source].key, ends[it.target].key, it.name)):
        if link.kind == "relation":
            source, target = ends[link.source], ends[link.target]
            relations.append(
                Relation(type=link.name, source=source, target=target, attributes=link.attributes)
            )
        else:
            own = kept[link.source].spans.get(link.name, [])
            changes[link.source].setdefault(link.name, [*own]).append(ends[link.target])
    spellings = saved.brat | {
        name: own.model_copy(update={"arguments": saved.brat.get(name, own).arguments})
        for name, own in note.brat.items()
    }
    return Result(
        id=note.id,
        guideline=note.guideline,
        edition=note.edition,
        meta=note.meta,
        text=note.text,
        types=note.types,
        events=[event.model_copy(update=changes[at]) for at, event in kept.items()],
        relations=relations,
        brat_relations={
            it.type: saved.brat_relations[it.type] for it in relations if it.type in saved.brat_relations
        },
        brat={event.type: spellings[event.type] for event in kept.values() if event.type in spellings},
    )
