"""Results on standard output: readable for a terminal, JSONL for a pipe."""

import re
import sys
from collections import Counter
from collections.abc import Iterable, Iterator

import typer

from notespan.model import Event, Outcome, Result, Span
from notespan.parsers.results import result_line


def show_results(results: Iterable[Result], *, readable: bool, text: bool) -> Counter[Outcome]:
    outcomes: Counter[Outcome] = Counter()
    for result in results:
        outcomes[result.outcome] += 1
        if readable:
            typer.echo("\n".join(_lines(result)))
        else:
            sys.stdout.buffer.write(result_line(result, text).encode())
            sys.stdout.buffer.flush()
    return outcomes


def _lines(result: Result) -> Iterator[str]:
    trouble = "" if result.outcome == "ok" else typer.style(f"  {result.outcome}: {result.reason}", fg="red")
    yield typer.style(_one_line(result.id), bold=True) + trouble
    width = max((len(event.type) for event in result.events), default=0)
    for event in result.events:
        trigger = f"{_quoted(event.trigger)} {event.trigger.start}-{event.trigger.end}"
        yield "  ".join(["", typer.style(event.type.ljust(width), fg="cyan"), trigger, *_arguments(event)])
    if result.outcome == "ok" and not result.events:
        yield typer.style("  no events", dim=True)
    for rejected in result.rejected:
        yield typer.style(
            f'  rejected {rejected.field} "{_one_line(rejected.quote)}": {rejected.reason}', dim=True
        )


def _arguments(event: Event) -> Iterator[str]:
    for name, label in event.labels.items():
        cue = f" {_quoted(label.span)}" if label.span and label.span != event.trigger else ""
        yield f"{name}={typer.style(label.label, bold=True)}{cue}"
    for name, spans in event.spans.items():
        yield f"{name}={','.join(map(_quoted, spans))}"


def _quoted(span: Span) -> str:
    return f'"{_one_line(span.text)}"'


def _one_line(text: str) -> str:
    """Control characters go too, so that a note cannot steer the terminal."""
    return re.sub(r"[\s\x00-\x1f\x7f-\x9f]+", " ", text)
