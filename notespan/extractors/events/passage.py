"""From a model's claims about a passage to events in the note."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from notespan.anchoring import Anchorer, Unplaced
from notespan.anchoring.fuzzy import inflections
from notespan.anchoring.marks import place_marked
from notespan.anchoring.matches import EMPTY, is_whole
from notespan.extractors.events.links import End, placed_links
from notespan.extractors.events.occurrences import choose_occurrences
from notespan.extractors.events.prompts import shown
from notespan.guidelines import EventGuideline
from notespan.model import Event, Label, Mention, Rejected, Relation, Span
from notespan.schemas.event_reply import EventClaim, EventReplyFormat, LinkClaim, QuotedArgument
from notespan.text import Bounds, CleanText, sentences, split

LEFT_OUT = ", so the event is left out"
"""Ends the reason of a flaw that was never corrected. The note is then not wholly read."""


class _Placed(NamedTuple):
    trigger: Span | Unplaced
    arguments: list[tuple[QuotedArgument, Span | Unplaced | None]]


class EventPassage:
    """A stretch of a note that is read in one go, and what has been found in it."""

    def __init__(self, guideline: EventGuideline, note: CleanText, start: int, text: str) -> None:
        self.guideline = guideline
        self.note = note
        self.start = start
        self.text = text
        self.shown = shown(text)
        """The text as it is sent."""
        self.anchorer = Anchorer(text)
        self.events: list[Event] = []
        self.links: list[Relation] = []
        self._ends: dict[int, End] = {}
        self._rejected: list[Rejected] = []
        self._lost: dict[EventClaim, Rejected] = {}
        self._triggers: dict[str, list[Span]] = defaultdict(list)

    def split(self, limit: int) -> list["EventPassage"]:
        """Fresh passages of at most `limit` characters, leaving out blank ones."""
        return [
            EventPassage(self.guideline, self.note, self.start + start, self.text[start:end])
            for start, end in split(self.text, limit)
            if self.text[start:end].strip()
        ]

    @property
    def rejected(self) -> list[Rejected]:
        lost = (it.model_copy(update={"reason": it.reason + LEFT_OUT}) for it in self._lost.values())
        return list(dict.fromkeys([*lost, *self._rejected]))

    def flaw(self, claim: EventClaim, context: Sequence[str] = ()) -> Rejected | None:
        """Why the claim can give no event, if it cannot."""
        return self._flaw(claim, self._place(claim, context))

    def add(self, claim: EventClaim, context: Sequence[str] = ()) -> Rejected | None:
        """Keep what of the claim the text bears out. Gives its flaw, if that is nothing."""
        return self._add(claim, self._place(claim, context))

    def add_all(self, claims: Sequence[EventClaim], links: Sequence[LinkClaim]) -> list[Rejected]:
        """The events of one reply. Its links help to tell which occurrence each means. Gives the flaws."""
        if all(claim.id is None for claim in claims):
            return [flaw for claim in claims if (flaw := self.add(claim))]
        plain = [replace(claim, id=None) for claim in claims]
        places = {claim: self._places(claim) for claim in set(plain)}
        chosen = choose_occurrences(claims, [list(places[it]) for it in plain], links, self.text)
        flaws = [
            self._add(claim, places[plain[n]][chosen[n]]) if n in chosen else self.add(claim)
            for n, claim in enumerate(claims)
        ]
        for shared, count in Counter(claim.id for claim in set(claims)).items():
            if shared is not None and count > 1:
                self._ends[shared] = End(f"#{shared}", None, "has the id of several events")
        return list(filter(None, flaws))

    def add_links(
        self, claims: Sequence[LinkClaim], form: EventReplyFormat, ends: dict[int, End] | None = None
    ) -> None:
        """Once the events are all here. Without `ends`, the ids are those that the events came with."""
        placed = placed_links(claims, self._ends if ends is None else ends, form)
        self.links += placed.found
        self._rejected += placed.rejected

    def _add(self, claim: EventClaim, placed: _Placed) -> Rejected | None:
        kept = None
        if flaw := self._flaw(claim, placed):
            self._lost[claim] = flaw
        else:
            assert isinstance(placed.trigger, Span)
            self._triggers[claim.type].append(placed.trigger)
            kept = self._keep(self._event(claim, self._in_note(placed.trigger), placed), claim)
        if claim.id is not None and (claim.id not in self._ends or self._is_lost(claim.id)):
            self._ends[claim.id] = End(kept.trigger.text, Mention.of(kept)) if kept else End(claim.trigger)
        return flaw

    def _is_lost(self, event_id: int) -> bool:
        return self._ends[event_id] == End(self._ends[event_id].words)

    def add_correction(self, claim: EventClaim, context: Sequence[str] = ()) -> None:
        """In place of a lost claim of its type. A model that is asked again may clutch at any word."""
        lost = [it for it in self._lost if it.type == claim.type]
        placed = self._place(claim, context)
        if not lost or not isinstance(trigger := placed.trigger, Span) or self._flaw(claim, placed):
            return
        lost.sort(key=lambda it: it.id != claim.id)
        replaced = next((it for it in lost if it.trigger == claim.trigger), None)
        rivals = [self._triggers[claim.type]] if replaced else self._triggers.values()
        if any(trigger.overlaps(it) for triggers in rivals for it in triggers):
            return
        if replaced or self._borne_out(placed, if_alone=True):
            gone = replaced or lost[0]
            self._rejected.append(self._lost.pop(gone))
            # It takes over the links of the lost event only if it is plain which that is.
            is_heir = replaced or gone.id == claim.id or len(lost) == 1
            self.add(replace(claim, id=gone.id if is_heir else None), context)

    def _flaw(self, claim: EventClaim, placed: _Placed) -> Rejected | None:
        if isinstance(placed.trigger, Unplaced):
            return Rejected(quote=claim.trigger, field=f"{claim.type}.trigger", reason=placed.trigger.reason)
        for name, argument in self.guideline.events[claim.type].arguments.items():
            if not argument.required:
                continue
            given = [
                it for it in placed.arguments if it[0].argument == name and it[0].label in argument.labels
            ]
            if not given:
                reason = f"its {name} is not given as one of {', '.join(argument.labels)}"
                return Rejected(quote=claim.trigger, field=f"{claim.type}.trigger", reason=reason)
            cue, place = given[0]
            if isinstance(place, Unplaced):
                return Rejected(quote=cue.quote or "", field=f"{claim.type}.{name}", reason=place.reason)
        return None

    def _places(self, claim: EventClaim) -> dict[Span, _Placed]:
        """By its trigger, each placement that suits the claim as well as any."""
        found: dict[Span, _Placed] = {}
        while True:
            placed = self._place(claim, (), found)
            if isinstance(placed.trigger, Unplaced) or placed.trigger in found:
                return found
            found[placed.trigger] = placed

    def _place(
        self, claim: EventClaim, context: Sequence[str], avoided: Iterable[Span] | None = None
    ) -> _Placed:
        taken = _bounds(self._triggers[claim.type] if avoided is None else avoided)
        placed = self._around(claim.trigger, claim, context, taken)
        if isinstance(trigger := placed.trigger, Unplaced):
            # Models write "smoking" for "smokes". That will do where another quote vouches for the sentence.
            for wording in inflections(claim.trigger, self.text):
                other = self._around(wording, claim, context, taken)
                if isinstance(other.trigger, Span) and self._borne_out(other):
                    return other._replace(trigger=other.trigger.model_copy(update={"match": "fuzzy"}))
        elif any(given.label is None and _is_inside(trigger, it) for given, it in placed.arguments):
            # In "drinks beer, six drinks a week", the words that stand outside the amount are the trigger.
            return self._around(claim.trigger, claim, context, [*taken, *_bounds([trigger])])
        return placed

    def _around(
        self, trigger: str, claim: EventClaim, context: Sequence[str], taken: list[Bounds]
    ) -> _Placed:
        arguments = self.guideline.events[claim.type].arguments
        quotes = {
            number: it.quote
            for number, it in enumerate(claim.arguments)
            if it.quote and (it.argument not in arguments or arguments[it.argument].cue)
        }
        lead, *others = place_marked(self.anchorer, [trigger, *quotes.values(), *context], taken)
        places = dict(zip(quotes, others, strict=False))
        placed = [(given, places.get(number)) for number, given in enumerate(claim.arguments)]
        return _Placed(lead, list(self._spread(placed)))

    def _spread(
        self, placed: Iterable[tuple[QuotedArgument, Span | Unplaced | None]]
    ) -> Iterator[tuple[QuotedArgument, Span | Unplaced | None]]:
        """A span argument that is given twice means two occurrences, if its sentence has two."""
        taken: dict[QuotedArgument, list[Span]] = defaultdict(list)
        for given, place in placed:
            if given.label is None and isinstance(place, Span):
                if place in taken[given]:
                    place = self._beside(place, taken[given])
                if isinstance(place, Span):
                    taken[given].append(place)
            yield given, place

    def _beside(self, first: Span, taken: list[Span]) -> Span | Unplaced:
        start, end = next(it for it in sentences(self.text) if first.start < it[1])
        for found in re.finditer(re.escape(first.text), self.text[start:end]):
            span = first.model_copy(update={"start": start + found.start(), "end": start + found.end()})
            if span not in taken and is_whole(self.text, span.start, span.end):
                return span
        return Unplaced("given more often than its sentence has it")

    def _borne_out(self, placed: _Placed, *, if_alone: bool = False) -> bool:
        """Whether another quote of the event is in the trigger's sentence."""
        trigger, others = placed.trigger, [it for _, it in placed.arguments if it]
        if not others or isinstance(trigger, Unplaced):
            return if_alone
        return any(
            len(sentences(self.text[min(trigger.start, it.start) : max(trigger.end, it.end)])) == 1
            for it in others
            if isinstance(it, Span)
        )

    def _event(self, claim: EventClaim, trigger: Span, placed: _Placed) -> Event:
        arguments = self.guideline.events[claim.type].arguments
        labels: dict[str, Label] = {}
        spans: dict[str, list[Span]] = defaultdict(list)
        for given, place in placed.arguments:
            argument = arguments.get(given.argument)
            where = f"{claim.type}.{given.argument}"
            if not argument or argument.events or given.label not in (argument.labels or [None]):
                self._reject(given.quote, where, "not an argument of this type of event")
                continue
            span = self._in_note(place) if isinstance(place, Span) else None
            if isinstance(place, Unplaced):
                self._reject(given.quote, where, place.reason)
            elif not span and argument.cue and not (argument.required or argument.default):
                self._reject(given.quote, where, EMPTY.reason)
            if given.label is None:
                spans[given.argument] += [span] if span else []
            # To fall back on a default would say the opposite of what the model read.
            elif span or argument.required or argument.default or not argument.cue:
                label = labels.setdefault(given.argument, Label(label=given.label, span=span))
                if label.label != given.label:
                    self._reject(given.quote, where, "a second label for one argument")
        return self.guideline.event(claim.type, trigger, labels, spans)

    def _keep(self, event: Event, claim: EventClaim) -> Event | None:
        """One event of a type on a trigger: a repeat adds its spans, and a contradiction is set aside.

        Where there are links, events of a type may nest, since each may have links of its own.
        """
        is_repeat = _coincide if self.guideline.has_links else Span.overlaps
        for index, earlier in enumerate(self.events):
            if earlier.type == event.type and is_repeat(earlier.trigger, event.trigger):
                labels = event.labels | earlier.labels
                if any(labels[name].label != label.label for name, label in event.labels.items()):
                    self._reject(claim.trigger, f"{claim.type}.trigger", "a second event on one trigger")
                    return None
                spans = earlier.spans | {
                    name: [*earlier.spans.get(name, ()), *more] for name, more in event.spans.items()
                }
                self.events[index] = self.guideline.event(event.type, earlier.trigger, labels, spans)
                return earlier
        self.events.append(event)
        return event

    def _reject(self, quote: str | None, where: str, reason: str) -> None:
        self._rejected.append(Rejected(quote=quote or "", field=where, reason=reason))

    def own_span(self, in_note: Span) -> Span:
        start, end = (self.note.offset(at) - self.start for at in (in_note.start, in_note.end))
        return Span(start=start, end=end, text=self.text[start:end])

    def _in_note(self, span: Span) -> Span:
        return self.note.span(self.start + span.start, self.start + span.end, span.match)


def _bounds(spans: Iterable[Span]) -> list[Bounds]:
    return [(span.start, span.end) for span in spans]


def _coincide(one: Span, other: Span) -> bool:
    return one.start == other.start and one.end == other.end


def _is_inside(inner: Span, outer: Span | Unplaced | None) -> bool:
    if not isinstance(outer, Span):
        return False
    return outer.start <= inner.start and inner.end <= outer.end and len(inner.text) < len(outer.text)
