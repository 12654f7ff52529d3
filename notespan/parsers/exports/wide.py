"""One row for each record, with a column for each field, and beside it the field's quote and support."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from datetime import date
from typing import Any, get_args

from notespan.errors import UsageError
from notespan.guidelines import Guideline, RecordField, RecordGuideline
from notespan.guidelines.loader import built_in
from notespan.guidelines.records import Fields
from notespan.model import BaseResult, FieldPath, Leaf, Node, Range, RecordResult, Support
from notespan.parsers.exports.rows import Columns, Rows, spooled, write_rows
from notespan.parsers.format import Output
from notespan.parsers.notes import DATE, PATIENT
from notespan.parsers.tables.table import column_key

NOT_DOCUMENTED = "not documented"
NOT_PROCESSED = "not processed"

Cells = dict[int, object]
"""By the number that `FieldColumns` gave each column."""
Parts = dict[str, Any]
"""What stands in a field's columns, by the ending of their names."""

_VALUE = ""
LINK = " = "
"""Stands between the words and the code in `FIELD_linked`, which shows later what a person has changed."""
OF_AMOUNT = ("low", "high", "comparator", "unit")
OF_CODE = ("code", "term", "linked")
PARTS: Columns = dict.fromkeys(
    (_VALUE, *OF_AMOUNT, *OF_CODE, "quote", "support", "doubt", "note", "note_date", "others"), str
) | {"low": float, "high": float, "note_date": date}
_KINDS = {"number": float, "duration": float, "integer": int, "boolean": bool}
_LARGEST_EXACT = 2**53
_SUPPORTS = get_args(Support)


def column_name(path: FieldPath) -> str:
    """Items are counted from 1, as in "specimens.2.site"."""
    return ".".join(str(step + 1) if isinstance(step, int) else step for step in path)


def free_name(name: str, taken: Collection[str]) -> str:
    """A field keeps its name, and any other column gives way. `taken` holds `column_key`s."""
    while column_key(name) in taken:
        name = f"meta_{name}"
    return name


def places(node: Node, fields: Fields, path: FieldPath = ()) -> Iterator[tuple[FieldPath, Any, list[Leaf]]]:
    """Each field of a group, or of the guideline, with its leaves. Only a narrative has several."""
    group = node if isinstance(node, dict) else {}
    for name in {**fields, **group}:
        field, child = fields.get(name), group.get(name)
        listed = child if isinstance(child, list) else [child] if child else []
        if field and field.type == "narrative":
            yield (*path, name), field, [it for it in listed if isinstance(it, Leaf)]
            continue
        numbered = isinstance(child, list) or (field and field.many)
        for number, item in enumerate(listed or [None]):
            at = (*path, name, number) if numbered else (*path, name)
            if isinstance(item, dict) or (field and field.fields):
                yield from places(item, field.fields if field else {}, at)
            else:
                yield at, field, [item] if isinstance(item, Leaf) else []


def parts_of(found: Sequence[Leaf]) -> Parts:
    """An unsupported value is told only in the doubt, so that no sum or filter can take it for a fact."""
    quotes = dict.fromkeys(span.text for leaf in found for span in leaf.evidence)
    parts: Parts = {
        "quote": " | ".join(quotes) or None,
        "support": min((leaf.support for leaf in found), key=_SUPPORTS.index),
        "doubt": " | ".join(doubt for leaf in found for doubt in _doubts(leaf)) or None,
    }
    sound = [leaf for leaf in found if leaf.support != "none"]
    if len(sound) != 1:
        return parts | {_VALUE: "\n".join(leaf.text for leaf in sound) or None}
    (leaf,) = sound
    if isinstance(leaf.value, Range):
        parts |= leaf.value.parts
    else:
        parts[_VALUE] = leaf.value
    if leaf.unit:
        parts["unit"] = leaf.unit
    if leaf.concept:
        parts["code"], parts["term"] = leaf.concept.code, leaf.concept.term
        parts["linked"] = leaf.text + LINK + leaf.concept.code
    return parts


def _doubts(leaf: Leaf) -> Iterator[str]:
    if leaf.support == "none" or leaf.value is None:
        yield f'"{leaf.text}" is left out: {leaf.doubt or "it has no evidence"}'
    elif leaf.doubt:
        yield leaf.doubt
    yield from (f'the notes also say "{other.text}"' for other in leaf.conflicts)


class FieldColumns:
    """Makes each record's cells, and keeps track of the columns that they need."""

    def __init__(self, more: Sequence[str] = ()) -> None:
        """`more` are the parts that each field has beside the usual ones."""
        self._always = (_VALUE, "quote", "support", "doubt", *more)
        self._numbers: dict[FieldPath, dict[str, int]] = {}
        self._kinds: defaultdict[FieldPath, set[type]] = defaultdict(set)
        self._count = 0

    def cells(self, record: Node, fields: Fields, more: Mapping[str, Parts] | None = None) -> Cells:
        """`more` has the further parts, by column."""
        cells: Cells = {}
        for path, field, found in places(record, fields):
            if path not in self._numbers:
                self._declare(path, field)
            if found:
                parts, numbers = (
                    parts_of(found) | (more[column_name(path)] if more else {}),
                    self._numbers[path],
                )
                if not parts.keys() <= numbers.keys():
                    self._add(path, parts)
                if (value := parts.get(_VALUE)) is not None:
                    too_large = isinstance(value, int) and abs(value) > _LARGEST_EXACT
                    self._kinds[path].add(str if too_large else type(value))
                cells |= {numbers[part]: it for part, it in parts.items() if it is not None}
        return cells

    def _declare(self, path: FieldPath, field: RecordField | None) -> None:
        """With a guideline, the columns do not depend on what was found, but for the length of a list."""
        self._add(path, self._always)
        if field:
            self._kinds[path].add(_KINDS.get(field.type, str))
            self._add(path, OF_CODE if field.vocabulary else ())
            self._add(path, OF_AMOUNT if field.is_computed and field.type != "date" else ())

    def _add(self, path: FieldPath, parts: Iterable[str]) -> None:
        numbers = self._numbers.setdefault(path, {})
        for part in parts:
            if part not in numbers:
                numbers[part], self._count = self._count, self._count + 1

    def table(
        self, first: Iterable[tuple[str, type]], rows: Iterable[tuple[Sequence[object], str, Cells]]
    ) -> tuple[Columns, Rows]:
        """Each row has the cells of the `first` columns, the support of an empty field, and its fields."""
        paths = self._paths()
        taken = {column_key(column_name(path)) for path in paths}

        def named(name: str) -> str:
            taken.add(column_key(name := free_name(name, taken)))
            return name

        columns = {named(name): kind for name, kind in first}
        numbers, supports, mixed = [], [], []
        for path in paths:
            own, name, kinds = self._numbers[path], column_name(path), self._kinds[path]
            kind = next(iter(kinds)) if len(kinds) == 1 else float if kinds == {int, float} else str
            columns[name] = kind
            columns |= {named(f"{name}_{part}"): it for part, it in PARTS.items() if part and part in own}
            numbers += [own[part] for part in PARTS if part in own]
            supports.append(own["support"])
            mixed += [own[_VALUE]] if kind is str else []

        def filled() -> Rows:
            for start, silence, cells in rows:
                cells = dict.fromkeys(supports, silence) | cells
                cells |= {number: str(cells[number]) for number in mixed if number in cells}
                yield [*start, *map(cells.get, numbers)]

        return columns, filled()

    def _paths(self) -> list[FieldPath]:
        """In the order of the fields. Without a guideline, an empty list of groups looks like a value."""
        ranks: dict[FieldPath, int] = {}
        for path in self._numbers:
            for depth in range(1, len(path) + 1):
                ranks.setdefault(path[:depth], len(ranks))
        groups = {path[:-1] for path in ranks}
        paths = (path for path in self._numbers if path not in groups or self._kinds[path])
        return sorted(paths, key=lambda path: [ranks[path[: n + 1]] for n in range(len(path))])


class WideTable:
    def __init__(self, guideline: Guideline | None) -> None:
        self._given = guideline
        self._columns = FieldColumns()
        self._meta: dict[str, None] = {}
        if isinstance(guideline, RecordGuideline):
            self._columns.cells(None, guideline.fields)

    def cells(self, result: BaseResult) -> tuple[object, ...]:
        if not isinstance(result, RecordResult):
            raise UsageError("a wide table is for records, and these are events. Leave out wide=True.")
        guideline = self._given or built_in(result.guideline)
        fields = guideline.fields if isinstance(guideline, RecordGuideline) else {}
        self._meta |= dict.fromkeys(result.meta)
        cells = self._columns.cells(dict(result.record), fields)
        return result.id, result.meta, result.outcome, result.reason, cells

    def table(self, rows: Iterable[Any]) -> tuple[Columns, Rows]:
        """Call it once all the rows are made. An input column gives way to ours."""
        kept = sorted(self._meta, key=lambda name: (name != PATIENT, name != DATE))
        return self._columns.table(
            [(name, str) for name in ("note_id", "outcome", *kept, "reason")],
            (
                (
                    [name, outcome, *map(meta.get, kept), reason],
                    NOT_DOCUMENTED if outcome == "ok" else NOT_PROCESSED,
                    cells,
                )
                for name, meta, outcome, reason, cells in rows
            ),
        )


def write(results: Iterable[BaseResult], output: Output) -> None:
    layout = WideTable(output.guideline)
    with spooled(map(layout.cells, results), output.path) as rows:
        write_rows(output.path, *layout.table(rows))
