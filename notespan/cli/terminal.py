"""A result as a person reads it in a terminal."""

import re
from collections.abc import Iterator

import typer

from notespan.model import (
    AnyResult,
    Concept,
    Event,
    Evidence,
    Leaf,
    Mention,
    RecordResult,
    Result,
    Span,
    ValueSpan,
    leaves,
)
from notespan.parsers.letter import DRAFT, mark
from notespan.tasks.answers.case import UNANSWERED, Answer, is_answer


def result_lines(result: AnyResult) -> Iterator[str]:
    trouble = "" if result.outcome == "ok" else typer.style(f"  {result.outcome}: {result.reason}", fg="red")
    yield typer.style(_one_line(result.id), bold=True) + trouble
    if not isinstance(result, RecordResult):
        yield from _event_lines(result)
    elif is_answer(result):
        yield from _answer_lines(Answer.of(result))
    else:
        yield from _record_lines(result)
    for rejected in result.rejected:
        yield typer.style(
            f'  rejected {rejected.field} "{_one_line(rejected.quote)}": {rejected.reason}', dim=True
        )


def _event_lines(result: Result) -> Iterator[str]:
    width = max((len(it.type) for part in (result.events, result.relations) for it in part), default=0)
    for event in result.events:
        trigger = _placed(event.trigger) + _meaning(event.trigger)
        yield "  ".join(["", typer.style(event.type.ljust(width), fg="cyan"), trigger, *_arguments(event)])
    for it in result.relations:
        name = typer.style(_one_line(it.type).ljust(width), fg="magenta")
        yield "  ".join(
            ["", name, f"{_stated(it.source)} -> {_stated(it.target)}", *_confidence(it.confidence)]
        )
    if result.outcome == "ok" and not result.events:
        yield typer.style("  no events", dim=True)


def _record_lines(result: RecordResult) -> Iterator[str]:
    for name, node in result.record.items():
        yield f"  {typer.style(_one_line(name), fg='cyan')}" + (
            "" if any(leaves(node)) else typer.style("  empty", dim=True)
        )
        for path, leaf in leaves(node):
            label = "".join(f"{step}: " for step in path[-2:] if isinstance(step, str) and step != name)
            for lead, stated in [(label, leaf), *(("  conflicts with: ", other) for other in leaf.conflicts)]:
                value = f'"{stated.text}" (no value)' if stated.value is None else stated.text
                said = _one_line(lead + value) + _coded(stated.concept)
                yield "  ".join(["  ", said, _marked(stated), *map(_quoted, stated.evidence[:1])])


def _answer_lines(answer: Answer) -> Iterator[str]:
    """Each sentence cites the note's by number, and those follow."""
    numbers: dict[tuple[str, int], tuple[int, Evidence]] = {}
    for leaf in (*answer.evidence, *answer.sentences, *answer.links):
        for span in leaf.evidence:
            numbers.setdefault((span.note, span.start), (len(numbers) + 1, span))
    if answer.question:
        yield f"  {typer.style('Read as', fg='cyan')}  {_one_line(answer.question)}"
    if answer.unanswered:
        yield f"  {typer.style(UNANSWERED, bold=True)}"
    for title, sentences in (("Answer", answer.sentences), ("Given answer", answer.links)):
        if sentences:
            yield f"  {typer.style(title, fg='cyan')}"
        for leaf in sentences:
            cited = "".join(f"[{numbers[span.note, span.start][0]}]" for span in leaf.evidence)
            yield "  ".join(filter(None, ["  ", _one_line(leaf.text), cited, _marked(leaf)]))
    if numbers:
        yield f"  {typer.style('Evidence', fg='cyan')}"
    for number, span in numbers.values():
        place = f"sentence {_one_line(span.note)}" if answer.notes else f"{span.start}-{span.end}"
        yield f"    [{number}] {_quoted(span)} {place}"
    if answer.sentences:
        yield typer.style(f"  {DRAFT}", dim=True)


def _marked(leaf: Leaf) -> str:
    return typer.style(f"[{mark(leaf)}]", fg="red" if leaf.doubt else None, dim=not leaf.doubt)


def _arguments(event: Event) -> Iterator[str]:
    for name, label in event.labels.items():
        cue = (
            f" {_quoted(label.span)}" if label.span and _placed(label.span) != _placed(event.trigger) else ""
        )
        yield f"{name}={typer.style(label.label, bold=True)}{cue}"
    for name, spans in event.spans.items():
        yield f"{name}={','.join(map(_stated, spans))}"
    yield from _confidence(event.confidence)


def _confidence(confidence: float | None) -> list[str]:
    return [] if confidence is None else [typer.style(f"{confidence:.2f}", dim=True)]


def _stated(span: Span) -> str:
    return (
        f"{_one_line(span.type)} {_placed(span)}"
        if isinstance(span, Mention)
        else _quoted(span) + _meaning(span)
    )


def _meaning(span: Span) -> str:
    if not isinstance(span, ValueSpan):
        return _coded(span.concept)
    value = f"no value: {span.doubt}" if span.value is None else f"{span.value} {span.unit or ''}".strip()
    return f" ({typer.style(_one_line(value), bold=span.value is not None)}){_coded(span.concept)}"


def _coded(concept: Concept | None) -> str:
    words = concept and _one_line(f"{concept.code} {concept.term or ''}").strip()
    return typer.style(f" <{words}>", fg="green") if words else ""


def _placed(span: Span) -> str:
    return f"{_quoted(span)} {span.start}-{span.end}"


def _quoted(span: Span) -> str:
    return f'"{_one_line(span.text)}"'


def _one_line(text: str) -> str:
    """Control characters go too, so that a note cannot steer the terminal."""
    return re.sub(r"[\s\x00-\x1f\x7f-\x9f]+", " ", text)
