"""What each event of one note claims about the patient, and how much weight its words deserve."""

import re
from collections.abc import Iterator, Sequence
from datetime import datetime
from functools import cached_property
from typing import Literal, NamedTuple

from notespan.guidelines import EventGuideline
from notespan.guidelines.codes import Condition, any_word, says_any, words_pattern
from notespan.guidelines.variables import ANY, Emphasis, Variable, status_argument, told_labels
from notespan.model import Event, Result
from notespan.parsers.exports.facts import NoteWords, spans_of
from notespan.parsers.tables.dates import date_readings

MENTIONED = "mentioned"
"""The status of an event that has no label to give one."""
LONGEST_QUOTE = 500
DOUBTFUL, SURE = 0.6, 0.8
"""A mention whose confidence is below the first gives way to one whose confidence reaches the second."""
FIRM, WEAK, LISTED = 1, -1, -2
"""The last is for what is weak because of the list that it stands in."""

State = Literal["present", "past", "denied", "never", "ended"]
"""`ended` is no statement of its own. It only closes a finding."""

_SEPARATOR = re.compile(r"[,;(/]|\b(?:and|or|nor|but)\b|\s\s", re.IGNORECASE)
_ASKED = re.compile(r"[^.;\n]{0,120}?[:?]")
_DATED = re.compile(r"[^:\n]{0,30}:[^:\n()]{0,50}\((\d\d?/\d\d?/\d{4})\)")
_HEADING_END = re.compile(r"(?: \w+)? ?:")
_END_OF_LIST = re.compile(r":|[a-z]{2}\.\s|\n\s*\n")
_REST_OF_HEADING = re.compile(r"[^:.\n]{0,20}:?\s*(?:(?:ongoing|active|chronic):)?")
_LONGEST_LIST = 400
"""In characters."""
_LONG_SENTENCE, _LONG_RUN = 15, 20
"""In words: from this length on, two writers do not hit on the same text by chance."""


class Mention(NamedTuple):
    label: str
    state: State
    quote: str
    start: int
    runs: tuple[int, ...]
    """Hashes of the long runs of words that it stands in. A copy shares one."""
    confidence: float
    kinds: frozenset[str] = frozenset()
    """Empty if it names none, or speaks of all."""
    details: str = ""
    emphasis: int = 0
    """`FIRM`, `WEAK` or `LISTED`, if a rule says so."""
    in_form: bool = False
    answered: tuple[datetime, ...] = ()
    """The ways to read the date that a form gives for this answer."""
    ending: int | None = None
    """Which of the variable's `ended_by` it is."""
    spared: tuple[int, ...] = ()
    """Those of them that do not end it."""
    suggestions: tuple[int, ...] = ()
    """The rules of the variable's `suggest` that it fits."""


class Placed:
    """An event among its neighbours."""

    def __init__(
        self, event: Event, guideline: EventGuideline, words: NoteWords, others: Sequence[Event]
    ) -> None:
        self.event, self._words, self._others = event, words, others
        arguments = guideline.events[event.type].arguments
        self.has_span_arguments = not all(it.labels for it in arguments.values())
        self.labels = {name: it.default for name, it in arguments.items() if it.default}
        self.labels |= {name: it.label for name, it in event.labels.items()}
        self.marks = guideline.marks(event) or set()
        self.of_patient = not {"other_person", "future", "uncertain"} & self.marks
        self.spans = spans_of(event)
        self.confidence = 1.0 if event.confidence is None else event.confidence

    def fits(self, condition: Condition) -> bool:
        wordless = not (condition.says or condition.unless)
        return condition.fits_labels(self.labels) and (wordless or condition.fits_words(self.says))

    def answered(self) -> tuple[datetime, ...]:
        """A screener's old answer is printed in later notes with its date, which holds for its sub-lines."""
        start = self.event.trigger.start
        for other in reversed(self._others) if self.in_form else ():
            near = other.type == self.event.type and 0 <= start - other.trigger.start < _LONGEST_LIST
            if near and (found := _DATED.match(self._words.text or "", other.trigger.end)):
                return tuple(date_readings(found[1], ("mdy", "dmy")))
        return ()

    def stresses(self, rule: Emphasis) -> bool:
        return rule.fits_labels(self.labels) and self._is_under(rule.under) and rule.fits_words(self.says)

    def _is_under(self, headings: Sequence[str]) -> bool:
        if not headings:
            return True
        start = self.event.trigger.start
        before = (self._words.text or "")[max(0, start - _LONGEST_LIST) : start].lower()
        ends = [found.end() for found in any_word(*headings).finditer(before)]
        heading = _REST_OF_HEADING.match(before, ends[-1]) if ends else None
        return bool(heading and not _END_OF_LIST.search(before, heading.end()))

    @cached_property
    def state(self) -> State:
        if "negated" in self.marks:
            return "never" if "never" in self.marks else "denied"
        return "past" if "past" in self.marks else "present"

    @cached_property
    def bounds(self) -> tuple[int, int]:
        """Of the sentences that hold it."""
        last = max(span.end for span in self.spans)
        return self._words.around(self.spans[0].start, last, self.event.trigger, LONGEST_QUOTE)

    @cached_property
    def quote(self) -> str:
        if text := self._words.text:
            return text[slice(*self.bounds)].lstrip("\ufeff").strip()
        return " … ".join(span.text for span in self.spans)[:LONGEST_QUOTE]

    @cached_property
    def says(self) -> str:
        """Its spans, and the part of its sentence that is no other event's."""
        if not (text := self._words.text):
            return " ".join(span.text for span in self.spans)
        (start, end), trigger = self.bounds, self.event.trigger
        for other in self._others:
            if start < other.trigger.end <= trigger.start:
                start = _parting(text, other.trigger.end, trigger.start) or start
            elif trigger.end <= other.trigger.start < end:
                end = _parting(text, trigger.end, other.trigger.start) or end
        outside = (span.text for span in self.spans if span.start < start or span.end > end)
        return " | ".join([text[start:end], *outside])

    @cached_property
    def in_form(self) -> bool:
        return bool(_ASKED.match(self._words.text or "", self.event.trigger.end))

    @cached_property
    def runs(self) -> tuple[int, ...]:
        """A form repeats its own words whenever it is filled in, so they prove no copying."""
        if not (text := self._words.text) or self.in_form:
            return ()
        start, end = self.bounds
        own = text[start:end].lower()
        before, after = text[max(0, start - 200) : start].lower(), text[end : end + 200].lower()
        line = before.rpartition("\n")[2] + own + ("" if own.endswith("\n") else after.partition("\n")[0])
        runs = [it.split() for it in {own, line}]
        runs = [it for it in runs if len(it) >= _LONG_SENTENCE]
        middle, left, right = own.split(), before.split(), after.split()
        wanted = _LONG_RUN - len(middle)
        for back in {0, wanted // 2, wanted} if wanted > 0 else ():
            if back <= len(left) and wanted - back <= len(right):
                runs.append(left[len(left) - back :] + middle + right[: wanted - back])
        return tuple(hash((self.event.trigger.text.casefold(), *run)) for run in runs)


def _parting(text: str, start: int, end: int) -> int | None:
    return max((found.start() for found in _SEPARATOR.finditer(text, start, end)), default=None)


def placed_events(result: Result, guideline: EventGuideline) -> list[Placed]:
    words = NoteWords(result.text)
    events = sorted(result.events, key=lambda event: event.trigger.start)
    return [Placed(event, guideline, words, events[max(0, n - 4) : n + 5]) for n, event in enumerate(events)]


class Subject:
    """What one series of mentions is about: an event type, or the events that a variable gathers."""

    def __init__(self, rules: Variable, guideline: EventGuideline) -> None:
        self.rules = rules
        self.types = [source.type for source in rules.source]
        self._told = {name: told_labels(guideline.events[name]) for name in self.types}
        first = guideline.events[self.types[0]]
        self._by = rules.by or [it for it in self._told[self.types[0]][1:] if first.arguments[it].required]
        status = status_argument(first)
        marks = (
            {tuple(it.marks): name for name, it in reversed(first.arguments[status].labels.items())}
            if status
            else {}
        )
        self.past_label, self.denial_label = marks.get(("past",)), marks.get(("negated",))
        kinds = {word: kind for kind, words in rules.kinds.items() for word in words}
        self._kind_words = any_word(*kinds)
        self._kinds = [
            (re.compile(words_pattern([it])), kinds[it]) for it in sorted(kinds, key=len, reverse=True)
        ]
        self._kind_of: dict[str, str] = {}
        weak = sorted(((it, LISTED if it.under else WEAK) for it in rules.weak), key=lambda pair: pair[1])
        self._emphases = [*((it, FIRM) for it in rules.firm), *weak]

    def takes(self, it: Placed) -> bool:
        return it.of_patient and any(
            source.type == it.event.type and it.fits(source) for source in self.rules.source
        )

    def mentions(self, it: Placed, trace_copies: bool) -> Iterator[Mention]:
        if self.takes(it):
            yield self._mention(it, trace_copies)
        for number, ending in enumerate(self.rules.ended_by):
            if ending.type == it.event.type and not it.marks and it.fits(ending):
                runs, emphasis = it.runs if trace_copies else (), FIRM if ending.says else 0
                start = it.event.trigger.start
                yield Mention(
                    "", "ended", it.quote, start, runs, it.confidence, emphasis=emphasis, ending=number
                )

    def _mention(self, it: Placed, trace_copies: bool) -> Mention:
        rules, labels = self.rules, it.labels
        status, *others = self._told[it.event.type] or [""]
        present = it.state == "present"
        return Mention(
            label=labels.get(status, MENTIONED),
            state=it.state,
            kinds=self.kinds(it),
            details="; ".join(f"{name}={labels[name]}" for name in others if name in labels),
            emphasis=next((weight for rule, weight in self._emphases if it.stresses(rule)), 0),
            in_form=it.in_form,
            answered=it.answered(),
            confidence=it.confidence,
            ending=None,
            spared=tuple(n for n, rule in enumerate(rules.ended_by) if says_any(it.quote, rule.spares)),
            suggestions=tuple(
                n
                for n, rule in enumerate(rules.suggest)
                if present and rule.fits_labels(labels) and rule.fits_words(it.quote)
            ),
            quote=it.quote,
            start=it.event.trigger.start,
            runs=it.runs if trace_copies else (),
        )

    def kinds(self, it: Placed) -> frozenset[str]:
        """From a label if it has one, unless it is a denial whose own words name only other kinds."""
        declared, denies = self.rules.kinds, it.state in ("denied", "never")
        labels = [it.labels[name] for name in self._by if name in it.labels]
        if not declared:
            return frozenset([" ".join(labels)] if labels else ())
        if labels:
            named = self._named(it.says.partition(" | ")[0]) - {ANY} if denies else set()
            return frozenset(named if named and named.isdisjoint(labels) else declared.keys() & labels)
        named = self._named(it.says)
        return frozenset(() if denies and ANY in named else named - {ANY})

    def _named(self, words: str) -> set[str]:
        """A heading that speaks of all kinds says nothing itself."""
        words = words.lower()
        kinds = ((self._kind(found[0]), found.end()) for found in self._kind_words.finditer(words))
        return {kind for kind, end in kinds if kind != ANY or not _HEADING_END.match(words, end)}

    def _kind(self, words: str) -> str:
        if words not in self._kind_of:
            self._kind_of[words] = next(
                (kind for pattern, kind in self._kinds if pattern.fullmatch(words)), ANY
            )
        return self._kind_of[words]
