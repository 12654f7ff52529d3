"""Results on standard output: readable for a terminal, JSONL for a pipe."""

import re
import sys
from collections import Counter
from collections.abc import Iterable, Iterator

import typer

from notespan.model import AnyResult, Event, Outcome, RecordResult, Result, Span, leaves
from notespan.parsers.letter import mark
from notespan.parsers.results import result_line


def show_results(results: Iterable[AnyResult], *, readable: bool, text: bool) -> Counter[Outcome]:
    outcomes: Counter[Outcome] = Counter()
    for result in results:
        outcomes[result.outcome] += 1
        if readable:
            typer.echo("\n".join(_lines(result)))
        else:
            sys.stdout.buffer.write(result_line(result, text).encode())
            sys.stdout.buffer.flush()
    return outcomes


def _lines(result: AnyResult) -> Iterator[str]:
    trouble = "" if result.outcome == "ok" else typer.style(f"  {result.outcome}: {result.reason}", fg="red")
    yield typer.style(_one_line(result.id), bold=True) + trouble
    yield from _record_lines(result) if isinstance(result, RecordResult) else _event_lines(result)
    for rejected in result.rejected:
        yield typer.style(
            f'  rejected {rejected.field} "{_one_line(rejected.quote)}": {rejected.reason}', dim=True
        )


def _event_lines(result: Result) -> Iterator[str]:
    width = max((len(event.type) for event in result.events), default=0)
    for event in result.events:
        trigger = f"{_quoted(event.trigger)} {event.trigger.start}-{event.trigger.end}"
        yield "  ".join(["", typer.style(event.type.ljust(width), fg="cyan"), trigger, *_arguments(event)])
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
                marked = typer.style(
                    f"[{mark(stated)}]", fg="red" if stated.doubt else None, dim=not stated.doubt
                )
                yield "  ".join(
                    ["  ", _one_line(lead + stated.text), marked, *map(_quoted, stated.evidence[:1])]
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
