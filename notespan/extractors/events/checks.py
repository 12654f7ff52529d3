"""An event as a statement to verify, with examples of both verdicts made from the guideline's own."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from itertools import product, zip_longest

from notespan.extractors.events.prompts import DENIAL
from notespan.extractors.passes.checks import (
    NOT_CONFIRMED,
    Excerpts,
    StatementToCheck,
    WorkedCheck,
    checking_prompt,
    confirmed,
)
from notespan.extractors.passes.samples import StepResult
from notespan.guidelines import EventGuideline
from notespan.llm.chat import Chat
from notespan.model import Event, Rejected, Result, Span
from notespan.text import CleanText, one_line, statements

_Found = tuple[Result, Event]
_TRUE_EXAMPLES = 3


class EventVerifier:
    def __init__(self, guideline: EventGuideline, type_names: Collection[str] | None) -> None:
        self._guideline = guideline
        self._types = {
            name: it for name, it in guideline.events.items() if not type_names or name in type_names
        }
        defined = [f"{name}: {it.definition}" for name, it in self._types.items() if it.definition]
        guidance = "\n".join(f"- {line}" for line in (DENIAL, *defined, *guideline.rules))
        self.prompt = checking_prompt(f"The statements follow this guideline:\n{guidance}", self._examples())

    async def verify(
        self, events: Sequence[Event], note: CleanText, sent: str, chat: Chat
    ) -> StepResult[list[Event]]:
        """Less those that the model does not confirm. `sent` is the note with only what may be sent."""
        excerpts = Excerpts(note, statements(sent))
        asked = [self._statement(event, event.type, self._labels(event), excerpts) for event in events]
        checks = await confirmed(asked, self.prompt, chat)
        kept, rejected = [], []
        for event, holds in zip(events, checks.found, strict=True):
            if holds is False:
                labels = ", ".join(f"{name}={label}" for name, label in self._labels(event).items())
                reason = f"{NOT_CONFIRMED} ({labels})" if labels else NOT_CONFIRMED
                rejected.append(
                    Rejected(quote=event.trigger.text, field=f"{event.type}.trigger", reason=reason)
                )
            else:
                kept.append(event)
        return StepResult.after([checks], kept, rejected)

    def _labels(self, event: Event) -> dict[str, str]:
        """Those that every event of its type has. A wrong detail is no reason to lose the event."""
        arguments = self._guideline.events[event.type].arguments
        return {
            name: it.label
            for name, it in event.labels.items()
            if arguments[name].required or arguments[name].default
        }

    def _statement(
        self, event: Event, type_name: str, labels: Mapping[str, str], excerpts: Excerpts
    ) -> StatementToCheck:
        claim = f'"{_words(event.trigger)}" is a mention of {type_name}.'
        for name, label in labels.items():
            meaning = self._types[type_name].arguments[name].labels[label].definition.strip().rstrip(".")
            claim += f" Its {name} is {label} ({meaning})." if meaning else f" Its {name} is {label}."
        return StatementToCheck(excerpts.around(_cues(event)), claim)

    def _examples(self) -> list[WorkedCheck]:
        """True and false in turn. One false event is of the wrong type, and one has a wrong label."""
        given = [(result, event) for result in self._guideline.worked_examples for event in result.events]
        true = self._unlike([it for it in given if it[1].type in self._types])
        false = [next(it, None) for it in (self._of_wrong_type(given), self._mislabelled(true[::-1]))]
        shown = [self._worked(result, event, event.type, self._labels(event)) for result, event in true]
        return [it for pair in zip_longest(shown, false) for it in pair if it]

    def _unlike(self, given: Sequence[_Found]) -> list[_Found]:
        """A few that differ as far as they can in their labels, their types and their notes."""
        traits = [{*self._labels(event).items(), event.type, result.id} for result, event in given]
        chosen: list[int] = []
        while len(chosen) < min(_TRUE_EXAMPLES, len(given)):
            others = (n for n in range(len(given)) if n not in chosen)
            chosen.append(min(others, key=lambda n: sum(len(traits[n] & traits[it]) for it in chosen)))
        return [given[n] for n in chosen]

    def _of_wrong_type(self, given: Sequence[_Found]) -> Iterator[WorkedCheck]:
        # A marked event comes last, lest "no" seem to be the answer to a denial.
        plainest = sorted(
            given, key=lambda it: (bool(self._guideline.marks(it[1])), it[1].type in self._types)
        )
        for (result, event), (type_name, kind) in product(plainest, self._types.items()):
            if all(other.type != type_name for other in result.events):
                labels = {
                    name: it.default or next(iter(it.labels))
                    for name, it in kind.arguments.items()
                    if it.required or it.default
                }
                yield self._worked(result, event, type_name, labels)

    def _mislabelled(self, given: Sequence[_Found]) -> Iterator[WorkedCheck]:
        for result, event in given:
            labels = self._labels(event)
            for name, label in labels.items():
                for other in self._types[event.type].arguments[name].labels:
                    if other != label:
                        yield self._worked(result, event, event.type, labels | {name: other})

    def _worked(
        self, example: Result, event: Event, type_name: str, labels: Mapping[str, str]
    ) -> WorkedCheck:
        note, cues = CleanText(example.text or ""), _cues(event)
        quote = note.stored[min(it.start for it in cues) : max(it.end for it in cues)]
        statement = self._statement(event, type_name, labels, Excerpts(note, statements(note.text)))
        return WorkedCheck(
            statement, one_line(quote), (type_name, labels) == (event.type, self._labels(event))
        )


def _cues(event: Event) -> list[Span]:
    return [event.trigger, *(it.span for it in event.labels.values() if it.span)]


def _words(span: Span) -> str:
    return one_line(CleanText(span.text).text)
