"""Labelled records: a results file, corrections, a table, or plain JSON in the guideline's own shape."""

import json
from collections.abc import Iterable, Iterator
from os import PathLike
from pathlib import Path
from typing import Any

from notespan.errors import InputError, where
from notespan.files import read_text
from notespan.guidelines import RecordGuideline
from notespan.guidelines.base import Mistake
from notespan.guidelines.records import Fields
from notespan.model import AnyResult, Node, Note, RecordResult
from notespan.parsers.brat.folder import files_below
from notespan.parsers.corrections import is_corrections, read_corrected_records
from notespan.parsers.notes.from_table import ID_NAMES, TEXT_NAMES
from notespan.parsers.results import read_results
from notespan.parsers.tables import read_rows


def is_jsonl(path: Path) -> bool:
    return path.suffix.lower() in (".jsonl", ".ndjson")


def read_record_gold(path: str | PathLike[str], guideline: RecordGuideline) -> Iterator[RecordResult]:
    """In a folder, `ID.json` is a record, and `ID.txt` beside it is its note."""
    path = Path(path)
    if is_corrections(path):
        return checked_records(read_corrected_records(path), path, guideline)
    if is_jsonl(path):
        return checked_records(read_results(path), path, guideline)
    if path.is_dir():
        files = {name: found for name, found in files_below(path).items() if ".json" in found}
        if not files:
            raise InputError(
                f"{path}: there are no .json records in this folder. Name a table (CSV), a results file"
                " (JSONL), or a folder with an ID.json for each record."
            )
        return (
            _from_json(name, found[".json"], found.get(".txt"), guideline) for name, found in files.items()
        )
    if path.suffix.lower() == ".json":
        return iter([_from_json(path.stem, path, None, guideline)])
    return _from_table(path, guideline)


def _from_json(name: str, path: Path, note: Path | None, guideline: RecordGuideline) -> RecordResult:
    return labelled_record(Note(name, read_text(note) if note else ""), read_json(path), str(path), guideline)


def read_json(path: Path) -> Any:
    try:
        return json.loads(read_text(path).removeprefix("\ufeff"))
    except json.JSONDecodeError as error:
        problem = f"{where(path, error.lineno)}: not valid JSON ({error.msg})."
    # Raised out here so that it does not carry the decoding error, which holds the file's content.
    raise InputError(problem)


def checked_records(
    results: Iterable[AnyResult], path: Path | str, guideline: RecordGuideline
) -> Iterator[RecordResult]:
    for result in results:
        if not isinstance(result, RecordResult) or not _fits(result.record, guideline.fields):
            raise InputError(
                f"{path}: {result.id!r} is not a record of {guideline.name}."
                " Name its own guideline with --schema."
            )
        yield result


def _fits(node: Node, fields: Fields) -> bool:
    if isinstance(node, dict):
        return all(name in fields and _fits(child, fields[name].fields) for name, child in node.items())
    return all(_fits(item, fields) for item in node) if isinstance(node, list) else not (node and fields)


def _from_table(path: Path, guideline: RecordGuideline) -> Iterator[RecordResult]:
    """A column for each field, under its name. A list has its items on lines of their own."""
    asked = {names: field for names, field in guideline.slots.items() if not field.fields}
    table = read_rows(path, expect=[names[-1] for names in asked])
    columns = {names: found for names in asked if (found := table.find(".".join(names), names[-1]))}
    if not columns:
        raise InputError(f"{path}: no column is named after a field of {guideline.name}. {table.listing}")
    name = table.find(*ID_NAMES)
    text = table.find(*(it for it in (*TEXT_NAMES, "dialogue") if it not in guideline.fields))
    for number, row in enumerate(table, 1):
        values: dict[str, Any] = {}
        for (*groups, last), column in columns.items():
            group = values
            for step in groups:
                group = group.setdefault(step, {})
            cell = row.checked()[column]
            group[last] = cell.splitlines() if asked[*groups, last].many else cell
        yield labelled_record(Note(row[name].strip() or str(number), row[text]), values, row.place, guideline)


def labelled_record(note: Note, values: Any, place: str, guideline: RecordGuideline) -> RecordResult:
    try:
        return guideline.read_values(note, values)
    except Mistake as mistake:
        field = ".".join(map(str, mistake.path))
        raise InputError(": ".join(filter(None, [place, field, str(mistake)]))) from None
