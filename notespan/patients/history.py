"""All that one patient's notes say of them, with copies of the same words kept together."""

import pickle
import re
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass, field
from datetime import datetime
from functools import cache
from typing import IO, NamedTuple

from notespan.guidelines import EventGuideline
from notespan.guidelines.events import Mark
from notespan.model import Result
from notespan.parsers.exports.facts import Meaning, meanings

MENTIONED = "mentioned"
"""The status of an event that has no label to give one."""

_LONGEST_QUOTE = 500
_WORD = re.compile(r"\w+")


class Visit(NamedTuple):
    """One note, without its content."""

    time: datetime | None
    note: str
    ok: bool
    types: Collection[str] | None
    """The only event types that were looked for, if not all were."""


class Claim(NamedTuple):
    """An event, without its words."""

    status: str
    details: str
    marks: frozenset[Mark]
    topic: tuple[str | None, ...]
    """Its other required labels. A denial of one kind does not contradict a finding of another."""


class Mention(NamedTuple):
    type: str
    key: int
    """Equal for two that are copies."""
    claim: Claim
    quote: str
    start: int


@dataclass(slots=True)
class Statement:
    """The same words with the same labels, in however many notes."""

    claim: Claim
    quote: str
    start: int
    visits: list[Visit]
    """The earliest comes first. `quote` and `start` are from that one."""


@dataclass(slots=True)
class History:
    visits: list[Visit] = field(default_factory=list)
    statements: dict[str, dict[int, Statement]] = field(default_factory=dict)
    """By event type, and then by what makes two of them copies."""

    def add(self, visit: Visit, mentions: Iterable[Mention]) -> None:
        self.visits.append(visit)
        for type_name, key, claim, quote, start in mentions:
            known = self.statements.setdefault(type_name, {})
            if not (statement := known.get(key)):
                known[key] = Statement(claim, quote, start, [visit])
            elif visit[:2] < statement.visits[0][:2]:
                statement.visits.append(statement.visits[0])
                statement.quote, statement.start, statement.visits[0] = quote, start, visit
            else:
                statement.visits.append(visit)


def mentions_in(result: Result, guideline: EventGuideline, trace_copies: bool) -> Iterator[Mention]:
    """Those that say something of the patient."""
    for meaning in meanings(result, guideline):
        if not {"other_person", "future"} & (meaning.marks or set()):
            claim, start = _claim(meaning), meaning.event.trigger.start
            quote = meaning.quotes.sentence(meaning.event, _LONGEST_QUOTE)
            key = (claim, *_WORD.findall(quote.casefold())) if trace_copies else (claim, result.id, start)
            yield Mention(meaning.event.type, hash(key), claim, quote, start)


class Histories:
    """In a file, since a patient's notes may lie anywhere in the results. Each points to the one before."""

    def __init__(self, file: IO[bytes]) -> None:
        self._file = file
        self.latest: dict[str, int] = {}
        """By patient, where their last note is in the file."""

    def add(self, patient: str, visit: Visit, mentions: list[Mention]) -> None:
        before, self.latest[patient] = self.latest.get(patient), self._file.tell()
        self._file.write(pickle.dumps((before, visit, mentions)))

    def of(self, patient: str) -> History:
        """Call only once all are added."""
        notes, place = [], self.latest.get(patient)
        while place is not None:
            self._file.seek(place)
            place, *note = pickle.load(self._file)
            notes.append(note)
        history = History()
        for visit, mentions in reversed(notes):
            history.add(visit, mentions)
        return history


def _claim(meaning: Meaning) -> Claim:
    labels = tuple(meaning.labels.items())
    return _shared_claim(meaning.guideline, meaning.event.type, labels, frozenset(meaning.marks or ()))


@cache
def _shared_claim(
    guideline: EventGuideline, type_name: str, pairs: tuple[tuple[str, str], ...], marks: frozenset[Mark]
) -> Claim:
    """The status is the first required label, or else the first label. Whom an event is about is neither."""
    labels = dict(pairs)
    arguments = {
        name: argument
        for name, argument in guideline.events[type_name].arguments.items()
        if argument.labels and not any("other_person" in label.marks for label in argument.labels.values())
    }
    first, *others = sorted(arguments, key=lambda name: not arguments[name].required) or [""]
    return Claim(
        status=labels.get(first, MENTIONED),
        details="; ".join(f"{name}={labels[name]}" for name in others if name in labels),
        marks=marks,
        topic=tuple(labels.get(name) for name in others if arguments[name].required),
    )
