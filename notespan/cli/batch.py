"""`notespan batch`: a run by way of batch files."""

from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from typer import Argument, Option

from notespan.cli.extract import make_job, resumably
from notespan.cli.options import (
    TABLES,
    FormatName,
    Limit,
    NoText,
    Overwrite,
    SchemaName,
    Sources,
    counted,
    say,
    with_options,
)
from notespan.options import CHOICE, MODEL, PROMPTING

if TYPE_CHECKING:
    from notespan.runs.batch import BatchRun, Round
    from notespan.runs.corpus import OnNote
    from notespan.runs.job import Job

batch = typer.Typer(
    help="Extract by way of batch files: at half price, or on a cluster with no network.",
    no_args_is_help=True,
    rich_markup_mode=None,
)

_WITH_A_JOB = with_options(TABLES, CHOICE, MODEL, *PROMPTING)
Output = Annotated[
    Path, Option("--output", "-o", metavar="OUT", help="The results. Request files go in OUT.run.")
]


@batch.command(cls=_WITH_A_JOB)
def prepare(
    context: typer.Context,
    sources: Sources,
    schema: SchemaName,
    output: Output,
    overwrite: Overwrite = False,
    format: FormatName = None,
    no_text: NoText = False,
    limit: Limit = None,
) -> None:
    """Write request files for OpenAI's Batch API or vLLM's batch runner. Nothing is sent."""
    job = make_job(context, sources, schema, format, no_text, limit)
    with _opened(job, output, overwrite) as opened:
        opened.folder.check_no_batch_under_way()
        latest = opened.advance(retry=True)
        if not latest.files:
            _finish(opened, latest)
        _show_requests(opened, latest)


@batch.command()
def collect(
    replies: Annotated[list[Path], Argument(metavar="REPLIES", help="The batch's output and error files.")],
    output: Annotated[Path, Option("--output", "-o", metavar="OUT", help="As given to `prepare`.")],
) -> None:
    """Turn reply files into results, with no network. Writes the next request files, if any are needed."""
    from notespan.overlap import refuse_overlap
    from notespan.runs.batch import prepared_job

    job, overwrite = prepared_job(output)
    refuse_overlap(output, replies)
    with _opened(job, output, overwrite) as opened:
        opened.folder.check_no_batch_under_way()
        opened.receive(replies)
        latest = opened.advance(retry=False)
        if latest.files and not latest.progressed:
            say("warning: these files answer none of the requests that were open. Are they the latest?")
        _finish(opened, latest)


@batch.command(cls=_WITH_A_JOB)
def run(
    context: typer.Context,
    sources: Sources,
    schema: SchemaName,
    output: Output,
    overwrite: Overwrite = False,
    format: FormatName = None,
    no_text: NoText = False,
    limit: Limit = None,
) -> None:
    """Submit to the Batch API, wait, collect, and delete the remote files. The same command resumes."""
    from notespan.runs.batch_api import run_batches

    job = make_job(context, sources, schema, format, no_text, limit)
    said: list[str] = []

    def say_if_new(message: str) -> None:
        if [message] != said:
            said[:] = [message]
            say(message)

    with _opened(job, output, overwrite) as opened:
        _finish(opened, run_batches(opened, say_if_new))


@contextmanager
def _opened(job: "Job", output: Path, overwrite: bool) -> Iterator["BatchRun"]:
    from notespan.cli.views import showing_progress
    from notespan.runs.batch import open_batch

    def progress() -> AbstractContextManager["OnNote"]:
        return showing_progress(lambda: job.notes(output), bar=True)

    with resumably(output), open_batch(job, output, overwrite, progress) as opened:
        yield opened


def _finish(opened: "BatchRun", latest: "Round") -> None:
    from notespan.cli.views import show_summary

    show_summary(latest.summary, opened.folder.output, retry="`notespan batch prepare` or `run`")
    if latest.files:
        _show_requests(opened, latest)
    raise typer.Exit(0 if latest.summary.tally.all_ok else 1)


def _show_requests(opened: "BatchRun", latest: "Round") -> None:
    say(f"{counted(latest.requests, 'request')} to run, in these files, which hold the notes' text:")
    for file in latest.files:
        print(file, flush=True)
    say(f"Then: notespan batch collect REPLIES -o {opened.folder.output}")
