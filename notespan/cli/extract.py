"""`notespan extract`, which is also `extract`, and `notespan ask`."""

import os
import sys
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from typer import Argument, Option

from notespan.cli.interrupts import interruptible
from notespan.cli.options import (
    READING,
    DryRun,
    FormatName,
    Limit,
    NoText,
    Overwrite,
    ResumableOutput,
    SchemaName,
    Sources,
    given,
    say,
)
from notespan.errors import EndpointError, NotespanError, UsageError
from notespan.files import run_folder
from notespan.parsers.tables.reader import SUFFIXES

if TYPE_CHECKING:
    from notespan.runs.job import Job


def extract(
    context: typer.Context,
    sources: Sources,
    schema: SchemaName,
    output: ResumableOutput = None,
    overwrite: Overwrite = False,
    dry_run: DryRun = False,
    format: FormatName = None,
    no_text: NoText = False,
    limit: Limit = None,
) -> None:
    """Extract from notes. They stay on this machine unless you name a --model."""
    job = make_job(context, sources, schema, format, no_text, limit)
    _run(job, output, overwrite=overwrite, dry_run=dry_run)


def ask(
    context: typer.Context,
    words: Annotated[
        list[str],
        Argument(
            metavar="[QUESTION] NOTES",
            help="A question, and the notes to ask it of. Or ArchEHR-QA's XML, or a table of questions.",
        ),
    ],
    schema: Annotated[
        str, Option(metavar="GUIDELINE", help="Your own copy of the guideline, such as optimize writes.")
    ] = "patient-answer",
    answers: Annotated[
        Path | None, Option(metavar="KEY.json", help="Link this key's answers to the notes (subtask 4).")
    ] = None,
    output: ResumableOutput = None,
    format: FormatName = None,
    no_text: NoText = False,
    overwrite: Overwrite = False,
    limit: Limit = None,
    dry_run: DryRun = False,
) -> None:
    """Answer a patient's question from a note, with evidence for each sentence. Both go to the --model."""
    question, sources = _question_and_sources(words)
    job = make_job(context, sources, schema, format, no_text, limit).asking(question, answers)
    _run(job, output, overwrite=overwrite, dry_run=dry_run)


def make_job(
    context: typer.Context,
    sources: list[str],
    schema: str,
    format: str | None,
    no_text: bool,
    limit: int | None,
) -> "Job":
    from notespan.runs.job import Job

    return Job(
        guideline_source=schema,
        sources=sources,
        reading=given(context, READING),
        settings=given(context),
        limit=limit,
        format=format,
        text=not no_text,
    )


def _run(job: "Job", output: Path | None, *, overwrite: bool, dry_run: bool) -> None:
    from notespan.cli import views
    from notespan.runs.engine import as_they_arrive, make_engine, with_fresh_engine
    from notespan.runs.job import Summary

    if not output and job.format not in (None, "jsonl"):
        raise UsageError(f"--format {job.format} needs an output. Add -o.")
    options, notes = job.options, job.notes(output)
    if dry_run:
        from notespan.runs import forecast

        views.show_forecast(forecast.dry_run(job, notes, output, overwrite), options)
        return

    arrivals = as_they_arrive(notes) if job.from_pipe else notes
    again = None if job.from_pipe else lambda: job.notes(output)
    # Results on the terminal are their own sign of progress.
    bar = bool(output) or not sys.stdout.isatty()
    with resumably(output), views.showing_progress(again, bar=bar) as on_note:
        if output:
            from notespan.runs.corpus import run_to_output

            summary = run_to_output(job, arrivals, output, overwrite, on_note)
        else:
            engine, summary = make_engine(job.task, options), Summary()
            with closing(with_fresh_engine(arrivals, engine, summary)) as results:
                for result in results:
                    views.show_result(result, readable=sys.stdout.isatty() and not job.format, text=job.text)
                    on_note(result)
    views.show_summary(summary, output)
    raise typer.Exit(0 if summary.tally.all_ok else 1)


@contextmanager
def resumably(output: Path | None) -> Iterator[None]:
    """However a run is cut short, say so, and whether its work was kept."""
    from notespan.llm.chat import Postponed

    def kept() -> str:
        if output and run_folder(output).is_dir():
            return f" Finished work is kept in {run_folder(output)}, and the same command continues."
        return ""

    try:
        with interruptible():
            yield
    except KeyboardInterrupt:
        say(f"Interrupted.{kept()}")
        raise typer.Exit(130) from None
    except Postponed:
        say(f"The token budget is spent.{kept()}")
        raise typer.Exit(1) from None
    except BrokenPipeError:
        raise
    except OSError as error:
        place = error.filename or output or "standard output"
        raise NotespanError(f"{place}: {error.strerror}.{kept()}") from None
    except EndpointError as error:
        raise EndpointError(f"{error}{kept()}") from None


def _question_and_sources(words: list[str]) -> tuple[str | None, list[str]]:
    """A mistyped file name is not sent as a question, nor a misplaced question repeated in an error."""

    def is_source(word: str) -> bool:
        suffix = Path(word).suffix.lower()
        # A question can end in "vit.D".
        named = suffix in (".txt", ".xml", ".gz", *SUFFIXES) if " " in word else suffix[1:].isalpha()
        return word == "-" or named or os.path.exists(word)  # noqa: PTH110

    first, *rest = words
    if not first.strip():
        raise UsageError("the question is empty.")
    question, sources = (None, words) if is_source(first) else (first, rest)
    if not sources or not all(map(is_source, sources)):
        raise UsageError(
            "give the question first, in quotes, and then notes that exist, as in:"
            ' notespan ask "Why was I given heparin?" note.txt --model NAME'
        )
    return question, sources
