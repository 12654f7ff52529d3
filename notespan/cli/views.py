"""What a run prints: results on standard output, and progress, which quotes no note, on standard error."""

import gc
import re
import sys
import threading
import time
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import typer

from notespan.cli.options import counted, say
from notespan.errors import NotespanError
from notespan.llm.session import OVER_BUDGET, POSTPONED
from notespan.model import AnyResult, Event, Evidence, Leaf, Outcome, RecordResult, Result, Span, leaves
from notespan.parsers.letter import DRAFT, mark
from notespan.parsers.results import result_line
from notespan.runs.corpus import OnNote
from notespan.runs.folder import run_folder
from notespan.runs.forecast import Forecast
from notespan.runs.job import Summary
from notespan.tasks.answers.case import UNANSWERED, Answer, is_answer

_LOG_SECONDS = 60
_REASONS_SHOWN = 5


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
                yield "  ".join(
                    ["  ", _one_line(lead + stated.text), _marked(stated), *map(_quoted, stated.evidence[:1])]
                )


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
        cue = f" {_quoted(label.span)}" if label.span and label.span != event.trigger else ""
        yield f"{name}={typer.style(label.label, bold=True)}{cue}"
    for name, spans in event.spans.items():
        yield f"{name}={','.join(map(_quoted, spans))}"
    if event.confidence is not None:
        yield typer.style(f"{event.confidence:.2f}", dim=True)


def _quoted(span: Span) -> str:
    return f'"{_one_line(span.text)}"'


def _one_line(text: str) -> str:
    """Control characters go too, so that a note cannot steer the terminal."""
    return re.sub(r"[\s\x00-\x1f\x7f-\x9f]+", " ", text)


class _Progress:
    def __init__(self) -> None:
        self.total: int | None = None
        self.done = self._worked = self._not_ok = 0
        self._began = time.monotonic()

    def on_note(self, result: AnyResult | None) -> None:
        if result and not self._worked:
            # All is imported by now. Walking it in each collection took a sixth of an LLM run's CPU.
            gc.freeze()
        self.done += 1
        if result:
            self._worked += 1
            self._not_ok += result.outcome != "ok" and result.reason not in POSTPONED
        elif not self._worked:
            self._began = time.monotonic()  # notes from an earlier command do not flatter the rate

    def count(self, notes: Callable[[], Iterable[object]]) -> None:
        with suppress(NotespanError, OSError):  # the run itself will come to it, and report it
            self.total = sum(1 for _ in notes())

    def __str__(self) -> str:
        parts = [f"{self.done:,} of {self.total:,} notes" if self.total else counted(self.done, "note")]
        if self._not_ok:
            parts.append(f"{self._not_ok:,} not ok")
        if rate := self._worked / max(time.monotonic() - self._began, 0.001):
            parts.append(f"{rate:,.1f} a second" if rate >= 1 else f"{rate * 60:.1f} a minute")
            if self.total:
                minutes, seconds = divmod(round(max(0, self.total - self.done) / rate), 60)
                parts.append(f"{minutes // 60}:{minutes % 60:02}:{seconds:02} left")
        return ", ".join(parts)


@contextmanager
def showing_progress(notes: Callable[[], Iterable[object]] | None, *, bar: bool) -> Iterator[OnNote]:
    """A bar for a terminal, and a line a minute for a log. `notes` are read a second time, to count them."""
    progress, over = _Progress(), threading.Event()
    bar = bar and sys.stderr.isatty()

    def show() -> None:
        # A short run is over before it needs either, and is spared the import and the second reading.
        if over.wait(0.5 if bar else _LOG_SECONDS):
            return
        if notes:
            threading.Thread(target=progress.count, args=[notes], daemon=True).start()
        if bar:
            _draw(progress, over)
        while not over.is_set():
            say(str(progress))
            over.wait(_LOG_SECONDS)

    shower = threading.Thread(target=show, daemon=True)
    shower.start()
    try:
        yield progress.on_note
    finally:
        over.set()
        shower.join()
        gc.unfreeze()


def _draw(progress: _Progress, over: threading.Event) -> None:
    from rich.console import Console
    from rich.progress import BarColumn, Progress

    columns = BarColumn(24), "{task.description}"
    with Progress(*columns, console=Console(stderr=True), transient=True, redirect_stdout=False) as bar:
        task = bar.add_task(str(progress), total=None)
        while not over.wait(0.2):
            bar.update(task, description=str(progress), completed=progress.done, total=progress.total)


def show_summary(summary: Summary, output: Path | None, retry: str = "The same command") -> None:
    tally, tokens = summary.tally, summary.usage.tokens
    outcomes = ", ".join(f"{count:,} {outcome}" for outcome, count in tally.outcomes.most_common())
    notes = counted(tally.outcomes.total(), "note")
    say(f"{notes}: {outcomes or 'none ok'}. {counted(tally.rejected, 'rejected quote')}.")
    for reason, count in tally.reasons.most_common(_REASONS_SHOWN):
        say(f"  {count:>6,}  {reason}")
    if tally.found_nothing:
        say("Nothing at all was found. If the notes do state something, check the guideline and the model.")
    if summary.usage.requests:
        cached = f" ({tokens.cached:,} cached)" if tokens.cached else ""
        reasoning = f" ({tokens.reasoning:,} reasoning)" if tokens.reasoning else ""
        spent = f"{tokens.input:,} tokens in{cached}, {tokens.output:,} out{reasoning}"
        spent = spent if tokens.input else "no token counts given"
        say(f"{counted(summary.usage.requests, 'request')}: {spent}.")
    if not output:
        return
    if summary.up_to_date:
        say(f"Nothing to do: {output} is up to date.")
        return
    if summary.reused:
        say(f"{counted(summary.reused, 'note')} came from the earlier run.")
    if summary.asked_anew and summary.usage.requests:
        say(
            f"{counted(summary.asked_anew, 'note')} that an earlier version had not finished went to the"
            " model anew. Replies that it had kept for them served only where the request is unchanged."
        )
    if summary.changed:
        say(f"{counted(summary.changed, 'note')} had changed since, and so went through again.")
    say(f"Wrote {output}. The run's manifest and state are in {run_folder(output)}.")
    if OVER_BUDGET in tally.reasons:
        say("The same command goes on from here, with the same budget again.")
    elif tally.to_retry and not tally.waiting:
        say(f"{retry} tries the failed and partial notes again. Mend any fault of the input first.")


def show_forecast(forecast: Forecast, model: str | None, examples: object) -> None:
    parts = [counted(forecast.notes, "note")]
    parts += [f"{forecast.finished:,} already done"] * bool(forecast.finished)
    parts += [f"{forecast.unreadable:,} unreadable"] * bool(forecast.unreadable)
    print(f"Dry run, so nothing was sent or written. {', '.join(parts)}.")
    if not forecast.url:
        print("The model is local: no note would leave this machine.")
        return
    print(f"{counted(forecast.requests, 'request')} would go to {forecast.url}, for the model {model}.")
    print("They hold the notes' text, and the guideline with its own examples.")
    if forecast.with_examples:
        print(
            f"{forecast.with_examples:,} of them also hold labelled examples: other notes, from {examples}."
        )
    print(
        f"About {forecast.input_tokens:,} tokens in, {forecast.shared_tokens:,} of them the cacheable"
        f" guideline, and under {forecast.most_output_tokens:,} out, not counting reasoning."
    )
    if forecast.all_stages and forecast.all_stages > forecast.requests:
        print(f"Later stages wait for those. All together take about {forecast.all_stages:,} requests.")
    elif forecast.votes > 1:
        print(f"That is for {forecast.votes} samples of each note.")
    if forecast.reflections:
        print(f"{forecast.reflections:,} of the requests are reflections, which also hold the first reply.")
    if checks := forecast.checks:
        print(
            f"Verification adds about {counted(checks.requests, 'request')} and {checks.input_tokens:,}"
            f" tokens in: {checks.basis}."
        )
    if forecast.consolidates:
        print("Voting adds a short request for each text field that the samples word differently.")
    print("Other requests that follow from replies (a second step, a repair) come on top.")
