"""From a model's claims about a passage to events in the note."""

import re
from collections import defaultdict
from collections.abc import Sequence

from notespan.anchoring import Anchorer, Unplaced
from notespan.anchoring.fuzzy import inflections
from notespan.guidelines import EventGuideline
from notespan.model import Event, Label, Rejected, Span
from notespan.schemas.event_reply import EventClaim, QuotedArgument
from notespan.text import CleanText, sentences, split


class EventPassage:
    """A stretch of a note that is read in one go, and what has been found in it."""

    def __init__(self, guideline: EventGuideline, note: CleanText, start: int, text: str) -> None:
        self.guideline = guideline
        self.note = note
        self.start = start
        self.text = text
        self.shown = re.sub(r"\n\n\n+", "\n\n", text).strip()
        """The text as it is sent."""
        self.anchorer = Anchorer(text)
        self.events: list[Event] = []
        self.rejected: list[Rejected] = []
        self._triggers: dict[str, list[Span]] = defaultdict(list)

    def split(self, limit: int) -> list["EventPassage"]:
        """Fresh passages of at most `limit` characters, leaving out blank ones."""
        return [
            EventPassage(self.guideline, self.note, self.start + start, self.text[start:end])
            for start, end in split(self.text, limit)
            if self.text[start:end].strip()
        ]

    def add(self, claim: EventClaim, context: Sequence[str] = ()) -> bool:
        """Keep what of the claim the text bears out. False if its trigger is not there."""
        trigger, *others = self._place(claim, context)
        if isinstance(trigger, Unplaced):
            self.reject(claim.trigger, f"{claim.type}.trigger", trigger.reason)
            return False
        places = iter(others)
        placed = [(given, next(places) if given.quote else None) for given in claim.arguments]
        if event := self._event(claim, self._in_note(trigger), placed):
            self._triggers[claim.type].append(trigger)
            self._keep(event, claim)
        return True

    def add_repaired(self, claim: EventClaim) -> None:
        """Asked for a better trigger, a model may clutch at any word, so other quotes must bear it out."""
        trigger, *others = self._place(claim, ())
        if isinstance(trigger, Unplaced) or any(trigger.overlaps(it) for it in self._all_triggers()):
            return
        if not others or any(self._in_one_sentence(trigger, it) for it in others):
            self.add(claim)

    def on_one_trigger(self, one: EventClaim, other: EventClaim) -> bool:
        first, second = (self._place(claim, ())[0] for claim in (one, other))
        return isinstance(first, Span) and isinstance(second, Span) and first.overlaps(second)

    def _all_triggers(self) -> list[Span]:
        return [trigger for triggers in self._triggers.values() for trigger in triggers]

    def _place(self, claim: EventClaim, context: Sequence[str]) -> list[Span | Unplaced]:
        companions = [*(given.quote for given in claim.arguments if given.quote), *context]
        taken = [(trigger.start, trigger.end) for trigger in self._triggers[claim.type]]
        placed = self.anchorer.place([claim.trigger, *companions], taken=taken)
        if isinstance(placed[0], Unplaced):
            # Models write "smoking" for "smokes". That will do where another quote vouches for the sentence.
            for wording in inflections(claim.trigger, self.text):
                trigger, *others = self.anchorer.place([wording, *companions], taken=taken)
                if isinstance(trigger, Span) and any(self._in_one_sentence(trigger, it) for it in others):
                    return [trigger.model_copy(update={"match": "fuzzy"}), *others]
        return placed

    def _in_one_sentence(self, one: Span, other: Span | Unplaced) -> bool:
        if isinstance(other, Unplaced):
            return False
        return len(sentences(self.text[min(one.start, other.start) : max(one.end, other.end)])) == 1

    def _event(
        self, claim: EventClaim, trigger: Span, placed: list[tuple[QuotedArgument, Span | Unplaced | None]]
    ) -> Event | None:
        arguments = self.guideline.events[claim.type].arguments
        labels: dict[str, Label] = {}
        spans: dict[str, list[Span]] = defaultdict(list)
        for given, place in placed:
            argument = arguments.get(given.argument)
            where = f"{claim.type}.{given.argument}"
            if not argument or given.label not in (argument.labels or [None]):
                self.reject(given.quote or "", where, "not an argument of this type of event")
                continue
            if isinstance(place, Unplaced):
                self.reject(given.quote or "", where, place.reason)
            span = self._in_note(place) if isinstance(place, Span) else None
            if given.label is None:
                spans[given.argument] += [span] if span else []
            elif span or argument.required:
                label = labels.setdefault(given.argument, Label(label=given.label, span=span))
                if label.label != given.label:
                    self.reject(given.quote or "", where, "a second label for one argument")
            elif argument.default:
                # Falling back on the default would say the opposite of what the model read.
                labels.setdefault(given.argument, Label(label=given.label))
        if missing := [
            name for name, argument in arguments.items() if argument.required and name not in labels
        ]:
            self.reject(claim.trigger, f"{claim.type}.trigger", f"the event has no {missing[0]}")
            return None
        return self.guideline.event(claim.type, trigger, labels, spans)

    def _keep(self, event: Event, claim: EventClaim) -> None:
        """One event of a type on a trigger: a repeat adds its spans, and a contradiction is set aside."""
        for index, earlier in enumerate(self.events):
            if earlier.type == event.type and earlier.trigger.overlaps(event.trigger):
                labels = event.labels | earlier.labels
                if any(labels[name].label != label.label for name, label in event.labels.items()):
                    self.reject(claim.trigger, f"{claim.type}.trigger", "a second event on one trigger")
                    return
                spans = earlier.spans | {
                    name: [*earlier.spans.get(name, ()), *more] for name, more in event.spans.items()
                }
                self.events[index] = self.guideline.event(event.type, earlier.trigger, labels, spans)
                return
        self.events.append(event)

    def reject(self, quote: str, where: str, reason: str) -> None:
        if (rejected := Rejected(quote=quote, field=where, reason=reason)) not in self.rejected:
            self.rejected.append(rejected)

    def _in_note(self, span: Span) -> Span:
        return self.note.span(self.start + span.start, self.start + span.end, span.match)
