"""The words around an event."""

import re
from bisect import bisect_left, bisect_right
from functools import cached_property

from notespan.model import Event, Span
from notespan.text import sentence_ends

_CLAUSE_END = re.compile(r"[,;]")
_LONGEST_CLAUSE = 160


def spans_of(event: Event) -> list[Span]:
    """The trigger, the cues and the arguments, in the order of the note."""
    cues = (label.span for label in event.labels.values() if label.span)
    arguments = (span for spans in event.spans.values() for span in spans)
    by_place = {(span.start, span.end): span for span in (event.trigger, *cues, *arguments)}
    return [by_place[place] for place in sorted(by_place)]


class Quotes:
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
        start, end = self._around(spans[0].start, max(span.end for span in spans), event.trigger, limit)
        return self.text[start:end].lstrip("\ufeff").strip()

    def clause(self, span: Span) -> str:
        if not self.text:
            return span.text
        start, end = self._around(span.start, span.end, span, _LONGEST_CLAUSE)
        before, after = self.text[start : span.start], self.text[span.end : end]
        return _CLAUSE_END.split(before)[-1] + span.text + _CLAUSE_END.split(after)[0]

    def _around(self, first: int, last: int, centre: Span, limit: int) -> tuple[int, int]:
        start = self._bounds[bisect_right(self._bounds, first) - 1]
        end = self._bounds[bisect_left(self._bounds, last)]
        margin = max(0, limit - len(centre.text)) // 2
        start = max(start, min(centre.start - margin, end - limit))
        return start, min(end, start + limit)
