"""Events from a note by way of an LLM."""

import warnings
from collections.abc import Iterable, Iterator
from functools import partial
from pathlib import Path

from notespan.errors import InputError, NotespanWarning
from notespan.extractors.events.checks import EventVerifier
from notespan.extractors.events.passage import EventPassage
from notespan.extractors.events.strategies import Labelled, OneStep, TwoStep
from notespan.extractors.events.votes import revised, voted
from notespan.extractors.passes.examples import ExamplePool, WorkedExample, chosen_embedder, named_examples
from notespan.extractors.passes.samples import SplitRule, StepResult, outcome_of, read_in_parts, read_samples
from notespan.guidelines import EventGuideline
from notespan.llm.chat import Chat, Status
from notespan.model import Event, Label, Note, Result, Span
from notespan.options import Options
from notespan.parsers.gold import read_gold
from notespan.schemas.event_reply import EventReplyFormat
from notespan.text import CleanText, split, whole_words

_STRATEGIES = {"one-step": OneStep, "two-step": TwoStep}
_LONGEST_EXAMPLE = 1_500
_SPLITS: dict[Status, SplitRule] = dict.fromkeys(["cut_off", "too_long"], SplitRule(80, 3, share=2 / 3))


class LlmEventExtractor:
    def __init__(self, guideline: EventGuideline, options: Options) -> None:
        self._guideline = guideline
        self._types = list(options.events) or None
        form = EventReplyFormat(guideline, options.events)
        strategy = _STRATEGIES[options.strategy]
        self._strategy = strategy(guideline, form, _example_pool(guideline, options), options.hints)
        self._options = options
        self._verifier = EventVerifier(guideline, self._types) if options.verify else None
        self._filter = None
        if options.focus:
            from notespan.extractors.local import sentence_filter

            weights = options.weights
            self._filter = sentence_filter(guideline, Path(weights) if weights else None)

    async def extract(self, note: Note, chat: Chat) -> Result:
        clean = CleanText(note.text)
        text = _blank_outside(clean.text, self._filter.keep(clean.text)) if self._filter else clean.text
        whole = EventPassage(self._guideline, clean, 0, text)
        samples = await read_samples(partial(self._read_whole, note, whole), revised, chat, self._options)
        kept = voted(samples, self._guideline) if len(samples) > 1 else samples[0]
        found_any = bool(kept.found)
        if self._verifier and found_any:
            checked = await self._verifier.verify(kept.found, clean, text, chat)
            kept = StepResult.after([kept, checked], checked.found)
        outcome, reason = outcome_of(kept, samples, found_any)
        return self._guideline.result(
            note, kept.found, outcome=outcome, reason=reason, rejected=list(kept.rejected), types=self._types
        )

    async def _read_whole(self, note: Note, whole: EventPassage, chat: Chat) -> StepResult[list[Event]]:
        async def read(passage: EventPassage) -> StepResult[list[Event]]:
            replies = await self._strategy.read(note, passage, chat)
            return StepResult(passage.events, passage.rejected, replies)

        parts = await read_in_parts(whole.split(self._options.chunk_size), read, _SPLITS)
        return StepResult.after(parts, [event for part in parts for event in part.found])


def _example_pool(guideline: EventGuideline, options: Options) -> ExamplePool[list[Event]] | None:
    named = named_examples(guideline, options)
    if not options.examples:
        return None
    source = options.examples
    given = list(short_examples(read_gold(source, guideline), guideline))
    examples = [it for it in given if all(is_complete(event, guideline) for event in it.answer)]
    if not any(example.answer for example in examples):
        raise InputError(
            f"{source}: no note here has an event of {guideline.name!r} with its required labels."
            f" See what differs with: notespan schema {guideline.name} --check --gold {source}"
        )
    if left_out := len(given) - len(examples):
        message = f"{source}: examples in which an event lacks a required label are left out ({left_out})."
        warnings.warn(message, NotespanWarning, stacklevel=2)
    return ExamplePool(examples, options.select, options.shots, chosen_embedder(options), named)


def short_examples(
    gold: Iterable[Result], guideline: EventGuideline, limit: int = _LONGEST_EXAMPLE
) -> Iterator[Labelled]:
    """Gold notes in pieces short enough to show several of."""
    for result in gold:
        note = Note(result.id, result.text or "")
        for start, end in split(note.text, limit):
            events = [event for event in result.events if start <= event.trigger.start < end]
            if text := CleanText(note.text[start:end]).text.strip():
                yield WorkedExample(
                    note, text, [_quotable(it, note.text, start, end, guideline) for it in events]
                )


def is_complete(event: Event, guideline: EventGuideline) -> bool:
    arguments = guideline.events[event.type].arguments
    return all(name in event.labels for name, argument in arguments.items() if argument.required)


def _quotable(event: Event, text: str, start: int, end: int, guideline: EventGuideline) -> Event:
    """The event as a model should give it: in whole words, and only those of `text[start:end]`."""

    def whole(span: Span | None) -> Span | None:
        if span is None or span.start < start or span.end > end:
            return None
        first, last = whole_words(text, span.start, span.end)
        return Span(start=first, end=last, text=CleanText(text[first:last]).text)

    labels = {name: Label(label=it.label, span=whole(it.span)) for name, it in event.labels.items()}
    spans = {name: list(filter(None, map(whole, found))) for name, found in event.spans.items()}
    return guideline.event(event.type, whole(event.trigger) or event.trigger, labels, spans)


def _blank_outside(text: str, kept: Iterable[tuple[int, int]]) -> str:
    """Line breaks in place of all the rest, so that offsets still hold."""
    pieces = []
    position = 0
    for start, end in kept:
        pieces += ["\n" * (start - position), text[start:end]]
        position = end
    return "".join(pieces)
