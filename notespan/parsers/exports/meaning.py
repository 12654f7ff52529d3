"""What a result's events say of the patient, which only their guideline can tell."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache

from notespan.errors import UsageError
from notespan.guidelines import BUILT_IN, EventGuideline, Guideline, load_guideline
from notespan.guidelines.codes import CodeRule
from notespan.guidelines.events import Mark
from notespan.model import BaseResult, Event, Result
from notespan.parsers.exports.quotes import Quotes, spans_of


@dataclass(frozen=True, slots=True)
class Meaning:
    event: Event
    guideline: EventGuideline
    quotes: Quotes
    marks: set[Mark] | None
    """None if they cannot be told. See `EventGuideline.marks`."""

    @property
    def labels(self) -> dict[str, str]:
        return {name: found.label for name, found in self.event.labels.items()}

    def code_rule(self) -> CodeRule | None:
        rules = self.guideline.code_rules(self.event)
        own = "\n".join(span.text for span in spans_of(self.event)) if rules else ""
        return next((it for it in rules if it.fits_words(own, self.quotes.clause(self.event.trigger))), None)


def meanings(result: Result, guideline: EventGuideline) -> Iterator[Meaning]:
    quotes = Quotes(result.text)
    for event in result.events:
        yield Meaning(event, guideline, quotes, guideline.marks(event))


def known_guideline(result: Result, given: Guideline | None) -> EventGuideline | None:
    """The given guideline, or else the built-in one that the result names, if it defines all the events."""
    guideline = given or _built_in(result.guideline)
    if isinstance(guideline, EventGuideline) and all(map(guideline.defines, result.events)):
        return guideline
    return None


def with_guideline(
    result: BaseResult, given: Guideline | None, purpose: str
) -> tuple[Result, EventGuideline]:
    """For work that goes wrong if marks are guessed."""
    if not isinstance(result, Result):
        raise UsageError(f"{purpose} is for events, and these are records. Convert them to csv for a table.")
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


@cache
def _built_in(name: str | None) -> Guideline | None:
    return load_guideline(name) if name and name in BUILT_IN else None
