"""`notespan extract`, which is also `extract`."""

import inspect
import sys
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from functools import wraps
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer
from typer import Argument, Option

from notespan.cli.options import CHOOSING, ENDPOINT, PROMPTING, READING, Group, taking
from notespan.errors import EndpointError, NotespanError, UsageError

if TYPE_CHECKING:
    from notespan.runs.corpus import OnNote
    from notespan.runs.engine import Arrivals
    from notespan.runs.job import Job, Reader, Summary

Sources = Annotated[
    list[str],
    Argument(
        metavar="NOTES",
        help="Text files, folders of them, tables (CSV, Excel, JSONL, Parquet), FHIR, or - for stdin.",
    ),
]
SchemaName = Annotated[
    str, Option("--schema", metavar="GUIDELINE", help="A built-in guideline's name, or a guideline file.")
]
Format = Annotated[
    str | None, Option("--format", metavar="NAME", help="The output's format. By default, its suffix says.")
]
NoText = Annotated[bool, Option("--no-text", help="Leave each note's whole text out.")]
Overwrite = Annotated[bool, Option("--overwrite", help="Replace another run's output.")]
Limit = Annotated[int | None, Option(min=1, metavar="N", help="Only the first N notes.")]
Output = Annotated[
    Path | None,
    Option("--output", "-o", metavar="OUT", help="The file or folder to write. The same command resumes."),
]
DryRun = Annotated[bool, Option("--dry-run", help="Say what would be sent where, and stop.")]


def _job(
    sources: Sources,
    schema: SchemaName,
    format: Format = None,
    no_text: NoText = False,
    limit: Limit = None,
    *,
    reading: dict[str, Any],
    options: dict[str, Any],
) -> "Job":
    from notespan.runs.job import Job

    return Job(
        guideline_source=schema,
        sources=sources,
        reading=reading,
        settings=options,
        limit=limit,
        format=format,
        text=not no_text,
    )


def taking_a_job(options: Group) -> Callable[[Callable[..., None]], Callable[..., None]]:
    """Adds the arguments that make a `Job`, and passes that as the command's first."""

    def decorate(command: Callable[..., None]) -> Callable[..., None]:
        shared = inspect.signature(_job).parameters
        sources, schema, *rest = shared.values()
        _, *own = inspect.signature(command).parameters.values()

        @wraps(command)
        def gather(**given: Any) -> None:
            command(_job(**{name: given.pop(name) for name in shared}), **given)

        vars(gather)["__signature__"] = inspect.Signature([sources, schema, *own, *rest])
        return taking(reading=READING, options=options)(gather)

    return decorate


@taking_a_job(CHOOSING | ENDPOINT | PROMPTING)
def extract(job: "Job", output: Output = None, overwrite: Overwrite = False, dry_run: DryRun = False) -> None:
    """Extract from notes. They stay on this machine unless you name a --model."""
    from notespan.tasks import read_inputs

    run_job(job, read_inputs, output, overwrite=overwrite, dry_run=dry_run)


def run_job(job: "Job", read: "Reader", output: Path | None, *, overwrite: bool, dry_run: bool) -> None:
    from notespan.cli import views
    from notespan.runs import forecast as forecasting
    from notespan.runs.corpus import run_to_output
    from notespan.runs.engine import as_they_arrive

    if not output and job.format not in (None, "jsonl"):
        raise UsageError(f"--format {job.format} needs an output. Add -o.")
    notes = job.notes(read, output)
    if dry_run:
        forecast = forecasting.dry_run(job, notes, output, overwrite)
        views.show_forecast(forecast, job.settings.get("model"), job.settings.get("examples"))
        return
    arrivals = as_they_arrive(notes) if job.from_pipe else notes
    again = None if job.from_pipe else lambda: job.notes(read, output)
    # Results on the terminal are their own sign of progress.
    bar = bool(output) or not sys.stdout.isatty()
    with resumably(output), views.showing_progress(again, bar=bar) as on_note:
        if output:
            summary = run_to_output(job, arrivals, output, overwrite, on_note)
        else:
            summary = _to_standard_output(job, arrivals, on_note)
    views.show_summary(summary, output)
    raise typer.Exit(0 if summary.tally.all_ok else 1)


def _to_standard_output(job: "Job", notes: "Arrivals", on_note: "OnNote") -> "Summary":
    from notespan.cli.views import show_results
    from notespan.llm.cache import ReplyStore
    from notespan.runs.engine import make_engine, stream
    from notespan.runs.job import Summary

    summary, engine = Summary(), make_engine(job.guideline, job.options)
    with closing(ReplyStore()) as replies, engine.running(replies) as summary.usage:
        for result in summary.tally.counting(stream(notes, engine)):
            show_results([result], readable=sys.stdout.isatty() and not job.format, text=job.text)
            on_note(result)
    return summary


@contextmanager
def resumably(output: Path | None) -> Iterator[None]:
    """However a run is cut short, say so, and whether its work was kept."""
    from notespan.cli.views import say
    from notespan.runs.folder import run_folder

    def kept() -> str:
        if output and run_folder(output).is_dir():
            return f" Finished work is kept in {run_folder(output)}, and the same command continues."
        return ""

    try:
        yield
    except KeyboardInterrupt:
        say(f"Interrupted.{kept()}")
        raise typer.Exit(130) from None
    except BrokenPipeError:
        raise
    except OSError as error:
        place = error.filename or output or "standard output"
        raise NotespanError(f"{place}: {error.strerror}.{kept()}") from None
    except EndpointError as error:
        raise EndpointError(f"{error}{kept()}") from None
