"""One row for each event, or for each value of a record: CSV, Parquet and pandas."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping
from operator import itemgetter
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar, get_args

from notespan.errors import UsageError, warn
from notespan.extras import require
from notespan.guidelines import EventGuideline, Guideline, Schema, load_guideline
from notespan.guidelines.events import Mark
from notespan.model import BaseResult, Event, Leaf, Outcome, RecordResult, Result, leaves, mention_keys
from notespan.parsers.exports.facts import known_guideline, value_parts, value_spans
from notespan.parsers.exports.links import attribute_words, end_names, with_links
from notespan.parsers.exports.rows import Columns, Rows, arrow_table, spooled
from notespan.parsers.exports.rows import write_rows as write_table
from notespan.parsers.exports.wide import WideTable
from notespan.parsers.format import Output
from notespan.parsers.notes import DATE, PATIENT
from notespan.parsers.results import read_results

if TYPE_CHECKING:
    import pandas

# A column's key is its group and its name. The groups are in this order.
_NOTE, _META, _FACT, _ARGUMENT, _QUALITY = range(5)
Key = tuple[int, str]
Cells = dict[Key, object]
T = TypeVar("T")

_PREFIXES = {_META: "meta_", _ARGUMENT: "argument_"}
"""For a user's name that is also one of ours."""
_EVENT = {"type": str, "trigger": str, "start": int, "end": int, "present": bool, "marks": str}
_LEAF: dict[str, type] = {
    "field": str,
    "value": str,
    "support": str,
    "doubt": str,
    "conflicts": str,
    "quote": str,
}
_LEAF |= {"source": str, "start": int, "end": int}
_TYPES: dict[Key, type] = {(_FACT, name): kind for name, kind in (_EVENT | _LEAF).items()}
_TYPES[_QUALITY, "confidence"] = float
_AMOUNT = {"value": float, "low": float, "high": float, "comparator": str, "unit": str}
_JOINER = " | "
_NO_GUIDELINE = "the column `present` is empty, since the guideline is not built in. Name it with --schema."
_NO_MARKS = "the column `present` is empty, since the guideline has no `marks:` to tell a denial by."


def write(
    write_rows: Callable[[Path, Columns, Rows], None], results: Iterable[BaseResult], output: Output
) -> None:
    _write(_ExportColumns(output.guideline), write_rows, results, output.path)


def write_relations(results: Iterable[BaseResult], output: Output) -> None:
    _write(_RelationColumns(output.guideline), write_table, results, output.path)


def _write(
    layout: _ExportColumns,
    write_rows: Callable[[Path, Columns, Rows], None],
    results: Iterable[BaseResult],
    path: Path,
) -> None:
    with spooled(filter(None, map(layout.cells, results)), path) as notes:
        write_rows(path, *layout.table(notes))


def to_frame(
    results: str | PathLike[str] | BaseResult | Iterable[BaseResult],
    schema: Schema | None = None,
    *,
    wide: bool = False,
    relations: bool = False,
) -> pandas.DataFrame:
    """A row for each event of some results, or of a results file. The columns are those of the CSV export.

    With `relations`, there is a row for each relation instead.
    Records have a row for each value, or with `wide` a row each, and a column for each field.
    `frame.attrs["not_ok"]` has the outcome of each note that was not fully processed, by its id.
    """
    require("pandas", "to_frame", "pandas")
    guideline = load_guideline(schema) if schema else None
    if wide and relations:
        raise UsageError("wide is for records, and relations for events. Give one of the two.")
    layout = (WideTable if wide else _RelationColumns if relations else _ExportColumns)(guideline)
    not_ok: dict[str, Outcome] = {}
    notes: list[Any] = []
    for result in each_result(results):
        notes.append(layout.cells(result))
        if result.outcome != "ok":
            not_ok[result.id] = result.outcome
    if not_ok and not wide:
        warn(f"notes that are not ok may lack rows ({len(not_ok)}). See frame.attrs['not_ok'].")
    frame: pandas.DataFrame = arrow_table(*layout.table(notes)).to_pandas()
    frame.attrs["not_ok"] = not_ok
    return frame


def each_result(results: str | PathLike[str] | BaseResult | Iterable[BaseResult]) -> Iterable[BaseResult]:
    if isinstance(results, str | PathLike):
        return read_results(results)
    return [results] if isinstance(results, BaseResult) else results


class _ExportColumns:
    """Makes each result's cells, and keeps track of the columns that they need."""

    def __init__(self, guideline: Guideline | None) -> None:
        self._given = guideline
        self._declared: set[str] = set()
        self._warned = False
        self._types = dict(_TYPES)
        self._keys: dict[Key, None] = dict.fromkeys(
            [(_NOTE, "note_id"), (_QUALITY, "confidence"), (_QUALITY, "outcome")]
        )
        if isinstance(guideline, EventGuideline):
            self._declare(guideline)

    def cells(self, result: BaseResult) -> list[Cells]:
        shared: Cells = {(_NOTE, "note_id"): result.id, (_QUALITY, "outcome"): result.outcome}
        shared |= {(_META, name): value for name, value in result.meta.items()}
        self._keys |= dict.fromkeys(shared)
        if isinstance(result, Result):
            return [shared | cells for cells in self._event_cells(result)]
        assert isinstance(result, RecordResult)
        self._keys |= {(_FACT, name): None for name in _LEAF}
        record: Any = result.record
        rows = [shared | _leaf_cells(path, leaf) for path, leaf in leaves(dict(record))]
        self._keys |= {key: None for row in rows if (_FACT, "code") in row for key in row}
        return rows

    def table(self, notes: Iterable[list[Cells]]) -> tuple[Columns, Rows]:
        columns: dict[str, type] = {}
        ours = {name for group, name in self._keys if group not in _PREFIXES}
        for group, name in self._ordered():
            kind = self._types.get((group, name), str)
            # Databases do not tell Status from status.
            while group in _PREFIXES and name.casefold() in {*ours, *map(str.casefold, columns)}:
                name = _PREFIXES[group] + name
            columns[name] = kind
        keys = self._ordered()
        return columns, (list(map(row.get, keys)) for note in notes for row in note)

    def _ordered(self) -> list[Key]:
        return sorted(self._keys, key=lambda key: (key[0], key != (_META, PATIENT), key != (_META, DATE)))

    def _declare(self, guideline: EventGuideline) -> None:
        """All its columns, so that they do not depend on what was found."""
        if guideline.name not in self._declared:
            self._declared.add(guideline.name)
            arguments = [pair for it in guideline.events.values() for pair in it.arguments.items()]
            self._keys |= {(_FACT, name): None for name in _EVENT}
            self._keys |= {
                (_ARGUMENT, name): None for name, _ in sorted(arguments, key=lambda it: not it[1].labels)
            }
            for kind in guideline.events.values():
                coded = [""] * bool(kind.vocabulary) + [
                    name for name, it in kind.arguments.items() if it.vocabulary
                ]
                self._keys |= dict.fromkeys(key for name in coded for key in _code_keys(name))
            ends = (end_names(name, it.symmetric) for name, it in guideline.relations.items())
            self._keys |= {(_ARGUMENT, name): None for names in ends for name in names}
            for parts in guideline.measured.values():
                for name, part in parts.items():
                    self._declare_value(name, ["date"] if part.type == "date" else _AMOUNT)

    def _declare_value(self, name: str, endings: Iterable[str]) -> None:
        kinds = {(_ARGUMENT, f"{name}_{it}"): _AMOUNT.get(it, str) for it in endings}
        self._keys |= dict.fromkeys(kinds)
        self._types |= kinds

    def _value_cells(self, event: Event) -> Cells:
        """Several values of one argument fit no column of numbers, so they are listed in one of text."""
        cells: Cells = {}
        for name, spans in value_spans(event).items():
            parts = value_parts(spans[0])
            if any(value_parts(it) != parts for it in spans[1:]):
                listed = ("" if it.value is None else f"{it.value} {it.unit or ''}".strip() for it in spans)
                parts = {"values": _JOINER.join(listed)}
            self._declare_value(name, parts)
            cells |= {(_ARGUMENT, f"{name}_{part}"): it for part, it in parts.items()}
        return cells

    def _event_cells(self, result: Result) -> Iterator[Cells]:
        if guideline := known_guideline(result, self._given):
            self._declare(guideline)
        else:
            self._keys |= {(_FACT, name): None for name in _EVENT}
        if result.events and not (self._warned or (guideline and guideline.has_marks)):
            self._warned = True
            warn(_NO_MARKS if guideline else _NO_GUIDELINE)
        for own, event in zip(result.events, with_links(result, guideline), strict=True):
            marks = guideline.marks(event) if guideline else None
            arguments: Cells = {(_ARGUMENT, name): found.label for name, found in event.labels.items()}
            for name, spans in event.spans.items():
                arguments[_ARGUMENT, name] = _JOINER.join(span.text for span in spans)
            if not guideline or guideline.has_links:
                self._keys |= dict.fromkeys(arguments)
            if event is not own:  # The values and codes of a relation's ends are in the table of relations.
                event = event.model_copy(update={name: [] for name in event.spans.keys() - own.spans.keys()})
            if not guideline or guideline.measured:
                arguments |= self._value_cells(event)
            arguments |= (codes := _code_cells(event))
            self._keys |= dict.fromkeys(codes)
            yield arguments | {
                (_FACT, "type"): event.type,
                (_FACT, "trigger"): event.trigger.text,
                (_FACT, "start"): event.trigger.start,
                (_FACT, "end"): event.trigger.end,
                (_FACT, "present"): None if marks is None else not marks,
                (_FACT, "marks"): " ".join(it for it in get_args(Mark) if it in marks) if marks else None,
                (_QUALITY, "confidence"): event.confidence,
            }


def _code_keys(argument: str) -> list[Key]:
    """Those of the trigger, if no argument is named."""
    return [(_ARGUMENT, f"{argument}_{it}") if argument else (_FACT, it) for it in ("code", "term")]


def _code_cells(event: Event) -> Cells:
    """Several spans' codes are in the order of their words, with a gap for one that has none."""
    cells: Cells = {}
    for name, spans in {"": [event.trigger], **event.spans}.items():
        if any(span.concept for span in spans):
            pairs = [(it.concept.code, it.concept.term or "") if it.concept else ("", "") for it in spans]
            cells |= zip(_code_keys(name), map(_JOINER.join, zip(*pairs, strict=True)), strict=True)
    return cells


class _RelationColumns(_ExportColumns):
    """A row for each relation. Each end has the columns of an event, apart from its arguments."""

    def cells(self, result: BaseResult) -> list[Cells]:
        if not isinstance(result, Result):
            raise UsageError("records have no relations. Leave out `relations`.")
        rows = super().cells(result)
        events = dict(zip(mention_keys(result.events), rows, strict=True))
        if any(link.attributes for link in result.relations):
            self._keys[_QUALITY, "attributes"] = None
        return [
            {key: it for key, it in events[link.source.key].items() if key[0] != _ARGUMENT}
            | _end_cells("source", events[link.source.key])
            | _end_cells("target", events[link.target.key])
            | {(_FACT, "relation"): link.type, (_QUALITY, "confidence"): link.confidence}
            | {(_QUALITY, "attributes"): " ".join(attribute_words(link)) or None}
            for link in result.relations
            if link.source.key in events and link.target.key in events
        ]

    def _ordered(self) -> list[Key]:
        keys = super()._ordered()
        kinds = {key: self._types.get(key, str) for key in [*((_FACT, name) for name in _EVENT), *keys]}
        ends = {(_FACT, "relation"): str} | _end_cells("source", kinds) | _end_cells("target", kinds)
        self._types |= ends
        return sorted([*(key for key in keys if key[0] not in (_FACT, _ARGUMENT)), *ends], key=itemgetter(0))


def _end_cells(end: str, event: Mapping[Key, T]) -> dict[Key, T]:
    """Those that are about the event itself, with its trigger's value."""
    return {
        (_FACT, f"{end}_{'text' if name == 'trigger' else name.removeprefix('trigger_')}"): it
        for (group, name), it in event.items()
        if group == _FACT or (group == _ARGUMENT and name.startswith("trigger_"))
    }


def _leaf_cells(path: Iterable[object], leaf: Leaf) -> Cells:
    cells: dict[str, object] = {
        "field": ".".join(map(str, path)),
        "value": leaf.text,
        "support": leaf.support,
        "doubt": leaf.doubt,
        "conflicts": _JOINER.join(other.text for other in leaf.conflicts) or None,
    }
    if leaf.concept:
        cells |= {"code": leaf.concept.code, "term": leaf.concept.term}
    if leaf.evidence:
        first = leaf.evidence[0]
        cells |= {"source": first.note, "start": first.start, "end": first.end}
        cells["quote"] = _JOINER.join(span.text for span in leaf.evidence)
    return {(_FACT, name): it for name, it in cells.items()} | {(_QUALITY, "confidence"): leaf.confidence}
