"""The formats that results can be written in, and the choice between them."""

from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import ExitStack
from os import PathLike
from pathlib import Path

from notespan.errors import UsageError
from notespan.files import refuse_existing, writing
from notespan.guidelines import EventGuideline, Guideline, RecordGuideline
from notespan.guidelines.base import choices
from notespan.guidelines.brat_conf import guideline_conf
from notespan.model import AnyResult, Outcome, RecordResult, Result
from notespan.parsers import exports, letter, mediqa, rating_sheet, submission
from notespan.parsers.brat import Document, to_document, write_brat
from notespan.parsers.brat.folder import write_confs
from notespan.parsers.exports.facts import known_guideline
from notespan.parsers.format import Format, Output
from notespan.parsers.outcomes import OUTCOMES_FILE, NoteOutcome, writing_outcomes
from notespan.parsers.results import result_line


def _write_jsonl(results: Iterable[AnyResult], output: Output) -> None:
    with writing(output.path) as file:
        file.writelines(result_line(result, output.text) for result in results)


def _write_brat(results: Iterable[Result], output: Output) -> None:
    guideline = output.guideline if isinstance(output.guideline, EventGuideline) else None
    named: set[EventGuideline | None] = set()

    def documents() -> Iterator[Document]:
        for result in results:
            named.add(guideline or known_guideline(result, None))
            yield to_document(result)

    write_brat(documents(), output.path, guideline)
    if not guideline and len(named) == 1 and (built_in := named.pop()):
        # So that brat offers all its types and labels, and not only those that occur.
        write_confs(guideline_conf(built_in), output.path)


FORMATS = {
    "jsonl": Format(_write_jsonl, (".jsonl", ".ndjson"), holds_outcomes=True),
    "brat": Format(_write_brat, holds_outcomes=True, needs_text=True, only_for="events"),
    "markdown": Format(letter.write_markdown, (".md", ".markdown"), only_for="records", or_folder=True),
    "html": Format(letter.write_html, (".html", ".htm"), only_for="records", or_folder=True),
    "rating-sheet": Format(rating_sheet.write_sheet, (".xlsx",), only_for="records"),
    "mediqa": Format(mediqa.write_submission, (".csv",), only_for="records", check=mediqa.task_of),
    "archehr": submission.FORMAT,
    **exports.FORMATS,  # Last, so that a .csv is a plain table unless mediqa is asked for.
}


def output_format(
    path: str | PathLike[str],
    format: str | None = None,
    *,
    text: bool = True,
    guideline: Guideline | None = None,
) -> str:
    """The format that was asked for, or else the one of the path's suffix. Call it before any costly work."""
    path = Path(path)
    by_suffix = {suffix: name for name, known in FORMATS.items() for suffix in known.suffixes}
    longest = max(filter(path.name.lower().endswith, by_suffix), key=len, default="")
    name = format.lower() if format else by_suffix.get(longest)
    if name is None:
        raise UsageError(
            f"cannot tell the format of {path}. End its name in one of {', '.join(by_suffix)},"
            f" or pass --format with one of {', '.join(FORMATS)}."
        )
    if name not in FORMATS:
        raise UsageError(f"--format: {choices('format', name, FORMATS)}")
    if guideline:
        _check_kind(name, isinstance(guideline, RecordGuideline))
        if check := FORMATS[name].check:
            check(guideline)
    kind = "folder" if FORMATS[name].is_folder(path) else "file"
    if path.exists() and path.is_dir() != (kind == "folder"):
        raise UsageError(f"{name} output is a {kind}, and {path} is not one. Choose another output.")
    if FORMATS[name].needs_text and not text:
        raise UsageError(
            f"{name} output holds the notes' text. Leave out --no-text, or choose another format."
        )
    return name


def _check_kind(name: str, are_records: bool) -> None:
    kind = "records" if are_records else "events"
    if FORMATS[name].only_for not in (None, kind):
        others = ", ".join(other for other, known in FORMATS.items() if known.only_for in (None, kind))
        raise UsageError(f"{name} output cannot hold {kind}. Choose one of {others}.")


def outcomes_path(path: Path, format: str) -> Path:
    """Where an export's outcomes file goes: inside a folder, or beside a file."""
    inside = FORMATS[format].is_folder(path)
    return path / OUTCOMES_FILE if inside else path.with_name(f"{path.name}.{OUTCOMES_FILE}")


def write_results(
    results: Iterable[AnyResult],
    path: str | PathLike[str],
    format: str | None = None,
    *,
    guideline: Guideline | None = None,
    text: bool = True,
    overwrite: bool = False,
) -> Counter[Outcome]:
    """Write results as they come, and count their outcomes."""
    name = output_format(path, format, text=text, guideline=guideline)
    refuse_existing(Path(path), overwrite)
    if not FORMATS[name].holds_outcomes:
        refuse_existing(outcomes_path(Path(path), name), overwrite)
    outcomes: Counter[Outcome] = Counter()
    with ExitStack() as stack:
        record = None
        if not FORMATS[name].holds_outcomes:
            record = stack.enter_context(writing_outcomes(outcomes_path(Path(path), name)))

        def counted() -> Iterator[AnyResult]:
            for result in results:
                _check_kind(name, isinstance(result, RecordResult))
                outcomes[result.outcome] += 1
                if record:
                    record(NoteOutcome.of(result))
                yield result

        FORMATS[name].write(counted(), Output(Path(path), guideline, text))
    return outcomes
