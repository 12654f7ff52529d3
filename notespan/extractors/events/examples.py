"""Labelled notes as a model is shown them."""

from collections.abc import Iterable, Iterator

from notespan.anchoring.matches import is_quotable, is_whole
from notespan.errors import InputError, warn
from notespan.extractors.forms import as_answered
from notespan.extractors.passes.examples import ExamplePool, WorkedExample, named_examples
from notespan.guidelines import EventGuideline
from notespan.model import Event, Label, Note, Result, Span
from notespan.options import Options
from notespan.schemas.event_links import Findings
from notespan.text import CleanText, split, whole_words

Labelled = WorkedExample[Findings]
"""Its events' offsets are in its own text."""

_LONGEST_EXAMPLE = 1_500


def example_pool(guideline: EventGuideline, options: Options) -> ExamplePool[Findings] | None:
    named = named_examples(guideline, options)
    if not options.examples:
        return None
    from notespan.parsers.brat import ResultMaker  # with the exports, which a plain run is spared
    from notespan.parsers.gold import read_gold

    source = options.examples
    given = list(short_examples(read_gold(source, guideline, ResultMaker(guideline)), guideline))
    examples = [it for it in given if all(is_complete(event, guideline) for event in it.answer.events)]
    if not any(example.answer.events for example in examples):
        raise InputError(
            f"{source}: no note here has an event of {guideline.name!r} with its required labels."
            f" See what differs with: notespan schema {guideline.name} --check --gold {source}"
        )
    if left_out := len(given) - len(examples):
        warn(f"{source}: examples in which an event lacks a required label are left out ({left_out}).")
    return ExamplePool(examples, options, named)


def short_examples(
    gold: Iterable[Result], guideline: EventGuideline, limit: int = _LONGEST_EXAMPLE
) -> Iterator[Labelled]:
    """Gold notes in pieces short enough to show several of."""
    for result in gold:
        clean, found = as_answered(result.text or ""), Findings.of(result, guideline)
        for start, end in split(clean.text, limit):
            if clean.text[start:end].strip():
                yield _piece(result.id, found, clean, start, end, guideline)


def as_shown(result: Result, guideline: EventGuideline) -> Labelled:
    clean = as_answered(result.text or "")
    return _piece(result.id, Findings.of(result, guideline), clean, 0, len(clean.text), guideline)


def is_complete(event: Event, guideline: EventGuideline) -> bool:
    arguments = guideline.events[event.type].arguments
    return all(name in event.labels for name, argument in arguments.items() if argument.required)


def _piece(
    note_id: str, found: Findings, clean: CleanText, start: int, end: int, guideline: EventGuideline
) -> Labelled:
    """With its events as a model should give them: in words that it may quote, and that it is shown."""
    text = clean.text[start:end].strip()
    start = clean.text.index(text, start)

    def shown(span: Span | None) -> Span | None:
        first, last = (clean.offset(at) - start for at in (span.start, span.end)) if span else (0, 0)
        if not text[max(first, 0) : max(last, 0)].strip():
            return None
        first, last = max(first, 0), min(last, len(text))
        if is_whole(text, first, last) or not is_quotable(text, first, last):
            first, last = whole_words(text, first, last)
        return Span(start=first, end=last, text=text[first:last])

    def moved(event: Event) -> Event | None:
        if not (trigger := shown(event.trigger)):
            return None
        labels = {name: Label(label=it.label, span=shown(it.span)) for name, it in event.labels.items()}
        spans = {name: list(filter(None, map(shown, own))) for name, own in event.spans.items()}
        return guideline.event(event.type, trigger, labels, spans)

    return WorkedExample(Note(note_id, clean.stored), text, found.moved(map(moved, found.events)))
