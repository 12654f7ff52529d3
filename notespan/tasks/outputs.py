"""The formats that results can be written in, the choice between them, and conversion."""

from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, closing
from os import PathLike
from pathlib import Path
from typing import Any

from notespan.errors import UsageError, choices
from notespan.files import writing
from notespan.guidelines import (
    EventGuideline,
    Guideline,
    Schema,
    guideline_file,
    load_event_guideline,
    load_guideline,
)
from notespan.guidelines.brat_conf import guideline_conf
from notespan.model import REVIEWED, AnyResult, Outcome, RecordResult, Result
from notespan.overlap import being_read, check_output, refuse_overlap
from notespan.parsers import exports, letter, tools
from notespan.parsers.brat import Document, find_confs, is_brat, read_brat, to_document, write_brat
from notespan.parsers.brat.folder import write_confs
from notespan.parsers.corrections import is_corrections, read_corrected_records, saved_kind
from notespan.parsers.exports.facts import known_guideline
from notespan.parsers.format import Format, Output
from notespan.parsers.gold import is_results_file, markup_files, read_labelled
from notespan.parsers.outcomes import OUTCOMES_FILE, NoteOutcome, outcomes_beside, writing_outcomes
from notespan.parsers.record_gold import is_sheet
from notespan.parsers.results import read_results, result_line
from notespan.tasks import task_for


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
    **exports.FORMATS,
    **tools.FORMATS,
}


def _all_formats() -> dict[str, Format]:
    """Ours come last, so that a .csv is a plain table unless a task's own is asked for."""
    from notespan.tasks.answers import AnswersTask
    from notespan.tasks.dialogues import DialoguesTask
    from notespan.tasks.records import RecordsTask

    return RecordsTask.formats() | DialoguesTask.formats() | AnswersTask.formats() | FORMATS


def _format(name: str) -> Format:
    """The tasks are imported only for a format of theirs."""
    if found := FORMATS.get(name) or _all_formats().get(name):
        return found
    raise UsageError(f"--format: {choices('format', name, _all_formats())}")


def _formats_for(kind: str) -> list[str]:
    return [name for name, it in _all_formats().items() if it.only_for in (None, kind)]


def _by_suffix(path: Path, kind: str | None) -> str:
    for formats in (FORMATS.copy, _all_formats):
        by_suffix = {suffix: name for name, known in formats().items() for suffix in known.suffixes}
        if longest := max(filter(path.name.lower().endswith, by_suffix), key=len, default=""):
            return by_suffix[longest]
    fitting = _formats_for(kind) if kind else list(_all_formats())
    suffixes = (suffix for suffix, name in by_suffix.items() if name in fitting)
    raise UsageError(
        f"cannot tell the format of {path}. End its name in one of {', '.join(suffixes)},"
        f" or pass --format with one of {', '.join(fitting)}."
    )


def output_format(
    path: Path, format: str | None = None, *, text: bool = True, guideline: Guideline | None = None
) -> str:
    """The format that was asked for, or else the one of the path's suffix. Call it before any costly work."""
    name = format.lower() if format else _by_suffix(path, task_for(guideline).yields if guideline else None)
    known = _format(name)
    if guideline:
        _check_holds(name, task_for(guideline).yields)
        if known.check:
            known.check(guideline)
    kind = "folder" if known.is_folder(path) else "file"
    if path.exists() and path.is_dir() != (kind == "folder"):
        raise UsageError(f"{name} output is a {kind}, and {path} is not one. Choose another output.")
    if known.needs_text and not text:
        raise UsageError(
            f"{name} output holds the notes' text. Leave out --no-text, or choose another format."
        )
    return name


def _check_holds(name: str, kind: str) -> None:
    if _format(name).only_for not in (None, kind):
        others = ", ".join(_formats_for(kind))
        for_excel = " For Excel, write a .csv file." if ".xlsx" in _format(name).suffixes else ""
        raise UsageError(f"{name} output cannot hold {kind}. Choose one of {others}.{for_excel}")


def outcomes_path(path: Path, format: str) -> Path:
    """Where an export's outcomes file goes: inside a folder, or beside a file."""
    return path / OUTCOMES_FILE if _format(format).is_folder(path) else outcomes_beside(path)


def also_written(path: Path, format: str) -> list[Path]:
    return [path.with_name(path.name + ending) for ending in _format(format).beside]


def write_results(
    results: Iterable[Result[Any] | RecordResult[Any]],
    path: str | PathLike[str],
    format: str | None = None,
    *,
    guideline: Schema | None = None,
    text: bool = True,
    overwrite: bool = False,
) -> Counter[Outcome]:
    """Write results as they come, and count their outcomes."""
    path, inputs = Path(path), [guideline_file(guideline), *being_read()]
    guideline = None if guideline is None else load_guideline(guideline)
    name = output_format(path, format, text=text, guideline=guideline)
    _check_free(path, name, inputs, overwrite)
    return write_checked(results, path, name, guideline, text)


def _check_free(path: Path, format: str, inputs: list[Path | None], overwrite: bool) -> None:
    check_output(path, inputs, overwrite)
    if not (_format(format).holds_outcomes or _format(format).is_folder(path)):
        check_output(outcomes_beside(path), inputs, overwrite)
    for other in also_written(path, format):
        check_output(other, inputs, overwrite)


def write_checked(
    results: Iterable[AnyResult],
    path: Path,
    name: str,
    guideline: Guideline | None,
    text: bool,
    gold: bool = False,
) -> Counter[Outcome]:
    """`write_results`, to a path that the caller has found it may write."""
    outcomes: Counter[Outcome] = Counter()
    with ExitStack() as stack:
        record = None
        if not _format(name).holds_outcomes:
            record = stack.enter_context(writing_outcomes(outcomes_path(path, name)))

        def counted() -> Iterator[AnyResult]:
            for result in results:
                _check_holds(name, "records" if isinstance(result, RecordResult) else "events")
                outcomes[result.outcome] += 1
                if record:
                    record(NoteOutcome.of(result))
                yield result

        _format(name).write(counted(), Output(path, guideline, text, gold))
    return outcomes


def read_any(source: Path, guideline: Guideline | None = None) -> Iterator[AnyResult]:
    """Events or records, from any source. An events guideline has its events put into its own terms."""
    if guideline:
        return task_for(guideline).read_results(source)
    if is_sheet(source):
        raise UsageError(f"{source} is a table. Name the guideline of its records with --schema.")
    if saved_kind(source) == "records":
        return read_corrected_records(source)
    if is_results_file(source) and not is_corrections(source):
        return read_results(source)
    return read_labelled(source)


def convert(
    source: Path,
    output: Path,
    format: str | None = None,
    *,
    schema: Schema | None = None,
    overwrite: bool = False,
    choice: tools.Choice | None = None,
) -> Counter[Outcome]:
    """Returns how many notes have each outcome. From BRAT to BRAT, without a guideline, nothing changes."""
    guideline = None if schema is None else load_guideline(schema)
    format = output_format(output, format, guideline=guideline)
    _check_free(output, format, [source, guideline_file(schema)], overwrite)
    if exported := tools.is_export(source):
        refuse_overlap(output, (), closed=[source])  # In such a folder, a .jsonl file is somebody's gold.
    if format == "brat" and is_brat(source) and not (guideline or choice or exported or markup_files(source)):
        return write_brat(read_brat(source), output, confs=find_confs(source))

    def read() -> Iterator[AnyResult]:
        if choice:
            return read_labelled(source, load_event_guideline(guideline) if guideline else None, choice)
        return read_any(source, guideline)

    gold = is_corrections(source) or not is_results_file(source)
    # Closed, or an error's traceback would keep the source among the files that are being read.
    with closing(result for result in read()) as results:
        given: Iterable[AnyResult] = results
        if guideline and guideline.vocabularies and is_corrections(source):
            given = (it.model_copy(update={"linked_with": REVIEWED}) for it in results)
        completed = map(task_for(guideline).completed, given) if guideline else given
        return write_checked(completed, output, format, guideline, text=True, gold=gold)
