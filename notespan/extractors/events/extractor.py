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
from notespan.extractors.passes.samples import StepResult, outcome_of, read_samples
from notespan.guidelines import EventGuideline
from notespan.llm.chat import Chat, Reply, together
from notespan.model import Event, Label, Note, Result, Span
from notespan.options import Options
from notespan.parsers.gold import read_gold
from notespan.schemas.event_reply import EventReplyFormat
from notespan.text import CleanText, split, whole_words

_STRATEGIES = {"one-step": OneStep, "two-step": TwoStep}
_CHUNK_SIZE = 12_000
_LONGEST_EXAMPLE = 1_500
_MOST_SPLITS = 3
_SHORTEST_SPLIT = 80


class LlmEventExtractor:
    def __init__(self, guideline: EventGuideline, options: Options) -> None:
        self._guideline = guideline
        self._types = list(options.get("events", ())) or None
        self._chunk_size = options.get("chunk_size", _CHUNK_SIZE)
        form = EventReplyFormat(guideline, options.get("events"))
        strategy = _STRATEGIES[options.get("strategy", "one-step")]
        self._strategy = strategy(
            guideline, form, _example_pool(guideline, options), options.get("hints", True)
        )
        self._options = options
        self._verifier = EventVerifier(guideline, self._types) if options.get("verify") else None
        self._filter = None
        if options.get("focus"):
            from notespan.extractors.local import sentence_filter

            weights = options.get("weights")
            self._filter = sentence_filter(guideline, Path(weights) if weights else None)

    async def extract(self, note: Note, chat: Chat) -> Result:
        clean = CleanText(note.text)
        text = _blank_outside(clean.text, self._filter.keep(clean.text)) if self._filter else clean.text
        whole = EventPassage(self._guideline, clean, 0, text)
        samples = await read_samples(partial(self._read_whole, note, whole), revised, chat, self._options)
        kept = voted(samples, self._guideline)
        found_any = bool(kept.found)
        if self._verifier and found_any:
            checked = await self._verifier.verify(kept.found, clean, text, chat)
            kept = StepResult.after([kept, checked], checked.found)
        outcome, reason = outcome_of(kept, samples, found_any)
        return self._guideline.result(
            note, kept.found, outcome=outcome, reason=reason, rejected=list(kept.rejected), types=self._types
        )

    async def _read_whole(self, note: Note, whole: EventPassage, chat: Chat) -> StepResult[list[Event]]:
        readings = await self._read(note, whole.split(self._chunk_size), chat, _MOST_SPLITS)
        return StepResult(
            [event for passage, _ in readings for event in passage.events],
            [quote for passage, _ in readings for quote in passage.rejected],
            [reply for _, replies in readings for reply in replies],
        )

    async def _read(
        self, note: Note, passages: list[EventPassage], chat: Chat, splits_left: int
    ) -> list[tuple[EventPassage, list[Reply]]]:
        """Each passage as finally read. One that is too much for the model is read again in smaller ones."""

        async def read_one(passage: EventPassage) -> list[tuple[EventPassage, list[Reply]]]:
            replies = await self._strategy.read(note, passage, chat)
            too_much = any(reply.status in ("cut_off", "too_long") for reply in replies)
            if too_much and splits_left and len(passage.shown) >= _SHORTEST_SPLIT:
                return await self._read(
                    note, passage.split(len(passage.text) * 2 // 3), chat, splits_left - 1
                )
            return [(passage, replies)]

        return [reading for readings in await together(map(read_one, passages)) for reading in readings]


def _example_pool(guideline: EventGuideline, options: Options) -> ExamplePool[list[Event]] | None:
    named = named_examples(guideline, options)
    if "examples" not in options:
        return None
    source = options["examples"]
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
    return ExamplePool(
        examples, options.get("select", "similar"), options.get("shots", 3), chosen_embedder(options), named
    )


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
