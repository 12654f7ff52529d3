"""What a run prints: results on standard output, and progress, which quotes no note, on standard error."""

import gc
import sys
import threading
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING

import typer

from notespan.cli.options import counted, say
from notespan.errors import NotespanError
from notespan.files import run_folder
from notespan.llm.session import OVER_BUDGET, POSTPONED
from notespan.model import AnyResult
from notespan.options import Options
from notespan.parsers.results import result_line
from notespan.runs.job import Summary

if TYPE_CHECKING:
    from notespan.runs.corpus import OnNote
    from notespan.runs.forecast import Forecast

_LOG_SECONDS = 60
_REASONS_SHOWN = 5


def show_result(result: AnyResult, *, readable: bool, text: bool) -> None:
    if readable:
        from notespan.cli.terminal import result_lines

        typer.echo("\n".join(result_lines(result)))
    else:
        sys.stdout.buffer.write(result_line(result, text).encode())
        sys.stdout.buffer.flush()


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
def showing_progress(notes: Callable[[], Iterable[object]] | None, *, bar: bool) -> Iterator["OnNote"]:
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


def show_forecast(forecast: "Forecast", options: Options) -> None:
    parts = [counted(forecast.notes, "note")]
    parts += [f"{forecast.finished:,} already done"] * bool(forecast.finished)
    parts += [f"{forecast.unreadable:,} unreadable"] * bool(forecast.unreadable)
    print(f"Dry run, so nothing was sent or written. {', '.join(parts)}.")
    if not forecast.url:
        print("The model is local: no note would leave this machine.")
        return
    print(
        f"{counted(forecast.requests, 'request')} would go to {forecast.url}, for the model {options.model}."
    )
    print("They hold the notes' text, and the guideline with its own examples.")
    if forecast.with_examples:
        print(
            f"{forecast.with_examples:,} of them also hold labelled examples:"
            f" other notes, from {options.examples}."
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
    if forecast.code_choices:
        print(
            f"Choosing codes adds about {counted(forecast.code_choices, 'short request')}: one for each note"
            " with an unsure link, and more where it has many. They hold its sentences and vocabulary terms."
        )
    if forecast.consolidates:
        print("Voting adds a short request for each text field that the samples word differently.")
    print("Other requests that follow from replies (a second step, a repair) come on top.")
