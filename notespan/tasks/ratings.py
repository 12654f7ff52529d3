"""The sheet on which clinicians count a record's errors, and its scores (Ellershaw et al. 2024)."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, combinations
from os import PathLike
from pathlib import Path
from typing import Any, NamedTuple

from notespan.errors import InputError, warn
from notespan.files import replacing, walk
from notespan.guidelines.records import RecordField, RecordGuideline
from notespan.model import Leaf, Node, RecordResult, leaves
from notespan.parsers.corrections import CorrectedRecord, is_corrections, people, read_saved
from notespan.parsers.format import Format, Output
from notespan.parsers.letter import mark
from notespan.parsers.outcomes import OUTCOMES_FILE
from notespan.parsers.spreadsheet import unguard
from notespan.parsers.tables import Table, TableRow, read_rows
from notespan.parsers.tables.source import opened
from notespan.parsers.tables.table import column_key
from notespan.parsers.tables.workbook import worksheets
from notespan.scoring.counts import Counts, Field, field_scores
from notespan.text import sentences

COUNTS = ("Missed- Severe", "Missed- Minor", "Added- Hallucination", "Added- Not relevant")
COLUMNS = ("Section", "Field", "Value", *COUNTS, "Explanation of Error", "Comments", "Support", "Id")
PAGE_COLUMNS = ("Rater", "Finished", "Changed", "Version")
"""The review page adds these. A sheet without them is of version 1."""
VERSION = 2
SUFFIXES = (".xlsx", ".csv", ".tsv")

_WIDTHS = (24, 28, 70, 10, 10, 14, 10, 30, 30, 24, 16)
_NOT_IN_XML = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")
_COUNT = re.compile(r"(\d+)(?:[.,]0+)?")
_COPY = re.compile(r"\(\d+\)$")
"""How a browser names a second download."""
Rated = dict[Field, Counter[str]]
"""One rater's sums for one record: its `values`, and each kind of error."""


class SheetRow(NamedTuple):
    section: str
    field: str
    value: str
    leaf: Leaf | None


class Rating(NamedTuple):
    """One filled row."""

    record: str
    section: str
    field: str
    has_value: bool
    counts: tuple[int, ...]
    raters: frozenset[str]
    """None if the sheet does not say, and several if they have merged their work."""
    finished: bool
    changed: str


def sheet_rows(result: RecordResult, guideline: RecordGuideline | None = None) -> Iterator[SheetRow]:
    """A row for each item or sentence, and one for an empty field, on which to count what was missed.

    Without a guideline, a built-in one that the result names is used.
    """
    guideline = Output(Path(), guideline, True).record_guideline(result.guideline)
    for name, node in result.record.items():
        field = guideline.fields.get(name) if guideline else None
        for path, values in _by_field([node], field, (name,), False):
            section, own = headings(path)
            yield from [SheetRow(section, own, *value) for value in values] or [
                SheetRow(section, own, "", None)
            ]


def _by_field(
    nodes: Sequence[Node], field: RecordField | None, path: tuple[str, ...], listed: bool
) -> Iterator[tuple[tuple[str, ...], list[tuple[str, Leaf]]]]:
    listed = listed or any(isinstance(node, list) for node in nodes)
    nodes = [item for node in nodes for item in (node if isinstance(node, list) else [node])]
    groups = [node for node in nodes if isinstance(node, dict)]
    known = field.fields if field else {}
    if names := dict.fromkeys([*known, *(name for group in groups for name in group)]):
        for name in names:
            yield from _by_field(
                [group.get(name) for group in groups], known.get(name), (*path, name), listed
            )
        return
    found = [node for node in nodes if isinstance(node, Leaf)]
    if (found or not (field and field.column)) and not any(leaf.support == "input" for leaf in found):
        yield (
            path,
            [(text, leaf) for leaf in found for text in ([leaf.text] if listed else _sentences(leaf.text))],
        )


def _sentences(text: str) -> list[str]:
    return [text[start:end] for start, end in sentences(text)]


def headings(path: Sequence[str]) -> Field:
    """The Section and the Field that a value at this path stands under."""
    return _heading(path[0]), _heading(" ".join(path[1:] or path))


def _heading(name: str) -> str:
    return " ".join(word[:1].upper() + word[1:] for word in name.replace("_", " ").split())


def write_sheet(results: Iterable[RecordResult], output: Output) -> None:
    from openpyxl import Workbook
    from openpyxl.styles import Alignment, Font
    from openpyxl.utils import get_column_letter

    book = Workbook()
    sheet = book.worksheets[0]
    sheet.title, sheet.freeze_panes = "Ratings", "A2"
    wrapped, bold = Alignment(wrap_text=True, vertical="top"), Font(bold=True)
    rows = (row for result in results for row in _cells(result, output.record_guideline(result.guideline)))
    for number, row in enumerate([COLUMNS, *rows], 1):
        for column, text in enumerate(row, 1):
            if text:
                cell = sheet.cell(number, column, _NOT_IN_XML.sub(" ", text))
                cell.data_type, cell.alignment = "s", wrapped  # Text, even if it starts like a formula.
    for column, width in enumerate(_WIDTHS, 1):
        sheet.column_dimensions[get_column_letter(column)].width = width
        sheet.cell(1, column).font = bold
    with replacing(output.path) as temporary:
        book.save(temporary)


def _cells(result: RecordResult, guideline: RecordGuideline | None) -> Iterator[Sequence[str]]:
    """A section, a field and an id stand only on their first row."""
    last = SheetRow("", "", "", None)
    for row in sheet_rows(result, guideline):
        section = row.section * (row.section != last.section)
        field = row.field * (row[:2] != last[:2])
        conflicts = [f"conflicts with: {it.text}" for it in row.leaf.conflicts] if row.leaf else []
        support = "; ".join([mark(row.leaf), *conflicts]) if row.leaf else ""
        yield [section, field, row.value, *[""] * 6, support, "" if last.section else result.id]
        last = row


def is_rating_sheet(path: Path) -> bool:
    return read_rows(path, expect=COUNTS).find(COUNTS[0]) is not None


def read_ratings(path: Path) -> Iterator[Rating]:
    """Without an Id column, a sheet is of one record, which is known by the file's name."""
    if is_corrections(path):
        for note in read_saved(path, CorrectedRecord, "records").notes:
            state = people(note.reviewers), note.is_final, note.changed or ""
            for row in note.ratings:
                yield Rating(note.id, row.section, row.field, bool(row.value), row.counts, *state)
        return
    if path.suffix.lower() != ".xlsx":
        yield from _ratings(read_rows(path, expect=COUNTS), path.stem)
        return
    with opened(path) as file:
        tables = worksheets(str(path), file, COUNTS)
        if not any(table.find(COUNTS[0]) for table in tables.values()):
            raise InputError(f"{path}: not a rating sheet. No row has the headings {', '.join(COLUMNS[:7])}.")
        for name, table in tables.items():
            yield from _ratings(table, path.stem if len(tables) == 1 else name)


def _ratings(table: Table, record: str) -> Iterator[Rating]:
    section_column, field_column, value_column, *count_columns = map(table.column, COLUMNS[:7])
    id_column = table.find("Id")
    rater_column, finished_column, changed_column, version_column = map(table.find, PAGE_COLUMNS)
    section = field = rater = ""
    for row in table:
        if version_column and _count(row, version_column) > VERSION:
            raise InputError(f"{row.place}: this notespan reads sheets up to version {VERSION}. Upgrade it.")
        rater = unguard(row[rater_column]).strip() or rater
        # A new section starts with no field, so that a row of totals is not counted under the last one.
        if (named := row.checked()[section_column].strip()) not in ("", section):
            section, field = named, ""
        field = row[field_column].strip() or field
        record = unguard(row[id_column]).strip() or record
        if not any(row[column].strip() for column in (field_column, value_column, *count_columns)):
            continue
        if not (section and field):
            raise InputError(f"{row.place}: this row has no Section or no Field. Give both, or remove it.")
        counts = tuple(_count(row, column) for column in count_columns)
        state = people(rater.split(";")), row[finished_column].strip().lower() != "no", row[changed_column]
        yield Rating(record, section, field, bool(row[value_column].strip()), counts, *state)


def _count(row: TableRow, column: str) -> int:
    if found := _COUNT.fullmatch(row[column].strip() or "0"):
        return int(found[1])
    raise InputError(f"{row.place}: {column}: this is not a count. Write a whole number, or leave it blank.")


def score_ratings(*sheets: str | PathLike[str]) -> dict[str, Any]:
    """Each is a sheet, a file that the review page saved, or a folder of them. A record counts once."""
    files = list(dict.fromkeys(file for path in sheets for file in _files(Path(path))))
    everyone = _read(files)
    # What raters have settled between them takes the place of what each had said.
    by_record = {
        record: [rated for raters, rated in own.items() if not any(raters < others for others in own)]
        for record, own in everyone.items()
    }
    pairs = {
        record: [(own[a], own[b]) for a, b in combinations(own, 2) if a.isdisjoint(b)]
        for record, own in everyone.items()
    }
    if not by_record:
        raise InputError(
            f"{sheets[0]}: there are no finished ratings here."
            " Give a filled rating sheet, or both GOLD and PREDICTED."
        )
    # In whole parts of a count, so that a mean over raters is exact.
    unit = math.lcm(*map(len, by_record.values()))
    totals: Rated = defaultdict(Counter)
    for raters in by_record.values():
        for rated in raters:
            for field, sums in rated.items():
                totals[field].update({name: size * unit // len(raters) for name, size in sums.items()})
    if not any(sums[name] for sums in totals.values() for name in COUNTS):
        warn("no error is counted on any row, so every score is perfect. Were the sheets filled in?")
    compared = [
        _errors(first[field]) == _errors(second[field])
        for first, second in chain.from_iterable(pairs.values())
        for field in first.keys() & second.keys()
    ]
    counts = {field: _counts(sums) for field, sums in totals.items()}

    def papers_accuracy(fields: list[Field]) -> dict[str, float]:
        """TP / (TP + FP + FN), which the paper calls accuracy."""
        gold, predicted, correct = Counts.total(counts[field] for field in fields)
        return {"rcp_accuracy": correct / (gold + predicted - correct) if correct else 0.0}

    return field_scores(counts, papers_accuracy, unit) | {
        "errors": {name: sum(sums[name] for sums in totals.values()) / unit for name in COUNTS},
        "agreement": sum(compared) / len(compared) if compared else None,
        "agreement_on_values": _agreement_on_values(files),
        "records": len(by_record),
        "records_rated_twice": sum(map(bool, pairs.values())),
    }


def _agreement_on_values(files: list[Path]) -> float | None:
    """Of the fields that either of two reviewers left a value in, the share in which they left the same."""
    notes = [it for file in filter(is_corrections, files) for it in read_saved(file, CorrectedRecord).notes]
    by_record: dict[str, dict[frozenset[str], dict[Field, list[str]]]] = defaultdict(dict)
    for note in sorted((it for it in notes if it.is_final), key=lambda it: it.changed or ""):
        values = by_record[note.id][people(note.reviewers)] = defaultdict(list)
        for path, leaf in leaves(note.record):
            if leaf.support != "input":
                values[headings([step for step in path if isinstance(step, str)])].append(leaf.text)
    same = [
        sorted(own[a].get(field, [])) == sorted(own[b].get(field, []))
        for own in by_record.values()
        for a, b in combinations(own, 2)
        if a.isdisjoint(b)
        for field in own[a].keys() | own[b].keys()
    ]
    return sum(same) / len(same) if same else None


def _files(path: Path) -> Iterator[Path]:
    for file in sorted(walk(path)) if path.is_dir() else [path]:
        # A sheet has its outcomes beside it.
        is_sheet = file.suffix.lower() in SUFFIXES and not file.name.endswith(OUTCOMES_FILE)
        if file == path or is_sheet or is_corrections(file):
            yield file


def _read(files: list[Path]) -> dict[str, dict[frozenset[str], Rated]]:
    """By record and raters, their last finished rating. A file that names nobody is a rater of its own."""
    saves: dict[tuple[str, frozenset[str], str, int], Rated] = defaultdict(lambda: defaultdict(Counter))
    spellings: dict[str, str] = {}
    unfinished = set()
    for age, file in enumerate(sorted(files, key=lambda it: it.stat().st_mtime if it.exists() else 0)):
        for rating in read_ratings(file):
            raters = rating.raters or frozenset([str(file)])
            if not rating.finished:
                unfinished.add((rating.record, raters))
                continue
            section, field = (
                spellings.setdefault(column_key(it), it) for it in (rating.section, rating.field)
            )
            sums = saves[rating.record, raters, rating.changed, age][section, field]
            sums.update(dict(zip(COUNTS, rating.counts, strict=True)), values=rating.has_value)
    by_record: dict[str, dict[frozenset[str], Rated]] = defaultdict(dict)
    for (record, raters, *_), rated in sorted(saves.items(), key=lambda save: save[0][2:]):
        by_record[record][raters] = rated
    if left := {record for record, raters in unfinished if raters not in by_record.get(record, ())}:
        warn(f"ratings that are not finished, or not yet agreed, are left out ({len(left)}).")
    unnamed = {name for own in by_record.values() if len(own) > 1 for raters in own for name in raters}
    if copy := next((it for it in files if str(it) in unnamed and _COPY.search(it.stem)), None):
        warn(
            f"{copy} names no rater, and counts as a rater of its own. If it is a later save by the same"
            " person, leave out the earlier one, or give both a Rater column."
        )
    return by_record


def _errors(sums: Counter[str]) -> tuple[int, int]:
    """What was missed, and what was added."""
    severe, minor, hallucinated, irrelevant = (sums[name] for name in COUNTS)
    return severe + minor, hallucinated + irrelevant


def _counts(sums: Counter[str]) -> Counts:
    missed, added = _errors(sums)
    correct = max(sums["values"] - added, 0)  # One sentence can hold two errors.
    return Counts(correct + missed, correct + added, correct)


FORMAT = Format(write_sheet, (".xlsx",), only_for="records")
