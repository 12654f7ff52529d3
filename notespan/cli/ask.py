"""`notespan ask`."""

import hashlib
import os
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, cast

from typer import Argument, Option

from notespan.cli.extract import DryRun, Format, Limit, NoText, Output, Overwrite, run_job
from notespan.cli.options import ENDPOINT, PROMPTING, READING, RELIABILITY, taking
from notespan.errors import UsageError
from notespan.parsers.tables.reader import SUFFIXES

if TYPE_CHECKING:
    from notespan.model import Note
    from notespan.parsers.notes import ReadOptions

_PROMPTING = ("stages", "examples", "select", "shots", "embedding", "context")
_ASKED = "question_sha256"
"""In the manifest. The question itself is a patient's words, which have no place there."""


@taking(reading=READING, options=ENDPOINT | {name: PROMPTING[name] for name in _PROMPTING} | RELIABILITY)
def ask(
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
    output: Output = None,
    format: Format = None,
    no_text: NoText = False,
    overwrite: Overwrite = False,
    limit: Limit = None,
    dry_run: DryRun = False,
    *,
    reading: dict[str, Any],
    options: dict[str, Any],
) -> None:
    """Answer a patient's question from a note, with evidence for each sentence. Both go to the --model."""
    from notespan.runs.job import Job
    from notespan.tasks.answers.case import load_question_guideline
    from notespan.tasks.answers.inputs import read_questions

    question, sources = _question_and_sources(words)
    load_question_guideline(schema)
    if "model" not in options:
        raise UsageError("this needs an LLM. Name one with --model.")
    if answers and "links" not in options.get("stages", ["links"]):
        raise UsageError("--answers is for the links stage. Add it to --stages.")
    digest = question and hashlib.sha256(os.fsencode(" ".join(question.split()))).hexdigest()
    if output and not overwrite:
        _refuse_other_question(output, digest)

    def read(source: str, *_: object, **__: object) -> Iterator["Note"]:
        return read_questions(Path(source), cast("ReadOptions", reading), question, answers)

    job = Job(
        guideline_source=schema,
        sources=sources,
        reading=reading | {_ASKED: digest},
        settings=options,
        limit=limit,
        format=format,
        text=not no_text,
    )
    run_job(job, read, output, overwrite=overwrite, dry_run=dry_run)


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


def _refuse_other_question(output: Path, digest: str | None) -> None:
    """To a run, another question would be a note that has changed, whose result it replaces."""
    from notespan.runs.folder import run_folder
    from notespan.runs.manifest import Manifest

    earlier = Manifest.load(run_folder(output)) if output.exists() else None
    if earlier and earlier.job.reading.get(_ASKED) != digest:
        raise UsageError(f"{output} answers another question. Choose another output, or pass --overwrite.")
