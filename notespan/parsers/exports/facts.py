"""What a result's events say of the patient, which only their guideline can tell, and in what words."""

import re
from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

from notespan.errors import UsageError
from notespan.guidelines import BUILT_IN, EventGuideline, Guideline
from notespan.guidelines.codes import CodeRule
from notespan.guidelines.events import Mark
from notespan.guidelines.loader import built_in
from notespan.model import Event, FieldPath, Leaf, Range, RecordResult, Result, Span, ValueSpan, leaves
from notespan.parsers.exports.links import with_links
from notespan.text import sentence_ends

_CLAUSE_END = re.compile(r"[,;]")
_LONGEST_CLAUSE = 160
_UNSUPPORTED = (
    "values that are unsupported, or that cannot be read, are left out ({}). A wide table shows them."
)


def spans_of(event: Event) -> list[Span]:
    """The trigger, the cues and the arguments, in the order of the note."""
    cues = (label.span for label in event.labels.values() if label.span)
    arguments = (span for spans in event.spans.values() for span in spans)
    by_place = {(span.start, span.end): span for span in (event.trigger, *cues, *arguments)}
    return [by_place[place] for place in sorted(by_place)]


def value_spans(event: Event) -> dict[str, list[ValueSpan]]:
    """The trigger and the arguments that are numbers, dates or durations, by name."""
    named: dict[str, Sequence[Span]] = {"trigger": [event.trigger], **event.spans}
    found = {name: [it for it in spans if isinstance(it, ValueSpan)] for name, spans in named.items()}
    return {name: spans for name, spans in found.items() if spans}


def value_parts(span: ValueSpan) -> dict[str, object]:
    """Its value as plain cells, by the endings of their names."""
    value = span.value
    if isinstance(value, Range):
        parts = value.parts
    else:
        parts = {"date" if isinstance(value, str) else "value": value}
    return {name: it for name, it in (parts | {"unit": span.unit}).items() if it is not None}


class NoteWords:
    """Of one note, whose text may have been left out."""

    def __init__(self, text: str | None) -> None:
        self.text = text

    @cached_property
    def _bounds(self) -> list[int]:
        return [0, *sentence_ends(self.text or ""), len(self.text or "")]

    def sentence(self, event: Event, limit: int) -> str:
        """The sentences that hold the event, cut down around its trigger. Without the text, its spans."""
        spans = spans_of(event)
        if not self.text:
            return " … ".join(span.text for span in spans)[:limit]
        return self.passage(spans[0].start, max(span.end for span in spans), event.trigger, limit)

    def passage(self, first: int, last: int, centre: Span, limit: int) -> str:
        return (self.text or "")[slice(*self.around(first, last, centre, limit))].lstrip("\ufeff").strip()

    def clause(self, span: Span) -> str:
        if not self.text:
            return span.text
        start, end = self.around(span.start, span.end, span, _LONGEST_CLAUSE)
        before, after = self.text[start : span.start], self.text[span.end : end]
        return _CLAUSE_END.split(before)[-1] + span.text + _CLAUSE_END.split(after)[0]

    def around(self, first: int, last: int, centre: Span, limit: int) -> tuple[int, int]:
        start = self._bounds[bisect_right(self._bounds, first) - 1]
        end = self._bounds[bisect_left(self._bounds, last)]
        margin = max(0, limit - len(centre.text)) // 2
        start = max(start, min(centre.start - margin, end - limit))
        return start, min(end, start + limit)


@dataclass(frozen=True, slots=True)
class Meaning:
    event: Event
    guideline: EventGuideline
    quotes: NoteWords
    marks: set[Mark] | None
    """None if they cannot be told. See `EventGuideline.marks`."""
    unlinked: Event
    """The event without the words of what it is related to, which must not decide its code."""

    @property
    def labels(self) -> dict[str, str]:
        return {name: found.label for name, found in self.event.labels.items()}

    def code_rule(self) -> CodeRule | None:
        rules = self.guideline.code_rules(self.event)
        own = "\n".join(span.text for span in spans_of(self.unlinked)) if rules else ""
        return next((it for it in rules if it.fits_words(own, self.quotes.clause(self.event.trigger))), None)


def meanings(result: Result, guideline: EventGuideline) -> Iterator[Meaning]:
    quotes = NoteWords(result.text)
    for event, linked in zip(result.events, with_links(result, guideline), strict=True):
        yield Meaning(linked, guideline, quotes, guideline.marks(event), event)


def supported(result: RecordResult, doubts: Counter[str]) -> Iterator[tuple[FieldPath, Leaf]]:
    """What a record states, for a database whose readers will not look for a flag."""
    for path, leaf in leaves(dict(result.record)):
        if leaf.support == "none" or leaf.value is None:
            doubts[_UNSUPPORTED] += 1
        elif leaf.support != "input":
            yield path, leaf


def known_guideline(result: Result, given: Guideline | None) -> EventGuideline | None:
    """The given guideline, or else the built-in one that the result names, if it defines all the events."""
    guideline = given or built_in(result.guideline)
    if isinstance(guideline, EventGuideline) and all(map(guideline.defines, result.events)):
        return guideline
    return None


def with_guideline(result: Result, given: Guideline | None, purpose: str) -> tuple[Result, EventGuideline]:
    """For work that goes wrong if marks are guessed."""
    if guideline := known_guideline(result, given):
        return result, guideline
    if given or result.guideline in BUILT_IN:
        name = given.name if given else result.guideline
        cause = f"the note {result.id!r} has events or labels that {name} lacks"
    else:
        cause = f"{result.guideline!r} is not built in" if result.guideline else "these results name none"
    raise UsageError(
        f"{purpose} needs the guideline, to know which labels deny a finding, and {cause}."
        " Give the guideline that they were made with as --schema."
    )
