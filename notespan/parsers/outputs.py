"""The formats that results can be written in, and the choice between them."""

from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import ExitStack
from os import PathLike
from pathlib import Path

from notespan.errors import UsageError
from notespan.files import writing
from notespan.guidelines import EventGuideline
from notespan.guidelines.base import choices
from notespan.model import Outcome, Result
from notespan.parsers import exports
from notespan.parsers.brat import to_document, write_brat
from notespan.parsers.format import Format, Output
from notespan.parsers.outcomes import OUTCOMES_FILE, NoteOutcome, writing_outcomes
from notespan.parsers.results import result_line


def _write_jsonl(results: Iterable[Result], output: Output) -> None:
    with writing(output.path) as file:
        file.writelines(result_line(result, output.text) for result in results)


def _write_brat(results: Iterable[Result], output: Output) -> None:
    write_brat(map(to_document, results), output.path, output.guideline)


FORMATS = {
    "jsonl": Format(_write_jsonl, (".jsonl", ".ndjson"), holds_outcomes=True),
    "brat": Format(_write_brat, holds_outcomes=True, needs_text=True),
    **exports.FORMATS,
}


def output_format(path: str | PathLike[str], format: str | None = None, *, text: bool = True) -> str:
    """The format that was asked for, or else the one of the path's suffix. Call it before any costly work."""
    path = Path(path)
    by_suffix = {suffix: name for name, known in FORMATS.items() for suffix in known.suffixes}
    name = format.lower() if format else by_suffix.get(path.suffix.lower())
    if name is None:
        raise UsageError(
            f"cannot tell the format of {path}. End its name in one of {', '.join(by_suffix)},"
            f" or pass --format with one of {', '.join(FORMATS)}."
        )
    if name not in FORMATS:
        raise UsageError(f"--format: {choices('format', name, FORMATS)}")
    kind = "file" if FORMATS[name].suffixes else "folder"
    if path.exists() and path.is_dir() != (kind == "folder"):
        raise UsageError(f"{name} output is a {kind}, and {path} is not one. Choose another output.")
    if FORMATS[name].needs_text and not text:
        raise UsageError(
            f"{name} output holds the notes' text. Leave out --no-text, or choose another format."
        )
    return name


def outcomes_path(path: Path, format: str) -> Path:
    """Where an export's outcomes file goes: inside a folder, or beside a file."""
    return (
        path.with_name(f"{path.name}.{OUTCOMES_FILE}") if FORMATS[format].suffixes else path / OUTCOMES_FILE
    )


def write_results(
    results: Iterable[Result],
    path: str | PathLike[str],
    format: str | None = None,
    *,
    guideline: EventGuideline | None = None,
    text: bool = True,
) -> Counter[Outcome]:
    """Write results as they come, and count their outcomes. Call `files.refuse_existing` first."""
    name = output_format(path, format, text=text)
    outcomes: Counter[Outcome] = Counter()
    with ExitStack() as stack:
        record = None
        if not FORMATS[name].holds_outcomes:
            record = stack.enter_context(writing_outcomes(outcomes_path(Path(path), name)))

        def counted() -> Iterator[Result]:
            for result in results:
                outcomes[result.outcome] += 1
                if record:
                    record(NoteOutcome.of(result))
                yield result

        FORMATS[name].write(counted(), Output(Path(path), guideline, text))
    return outcomes
