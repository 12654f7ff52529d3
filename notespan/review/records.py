"""The data of a page of records."""

import json
from collections.abc import Sequence
from functools import reduce

from notespan.guidelines import RecordGuideline
from notespan.guidelines.measures import ANY_UNIT
from notespan.guidelines.records import REWORDED, Names, RecordField, title
from notespan.model import FieldPath, Json, Leaf, Node, RecordResult, leaves
from notespan.parsers.letter import mark
from notespan.parsers.spreadsheet import GUARDED
from notespan.review.document import Index
from notespan.tasks import ratings


def record_data(
    results: Sequence[RecordResult], guideline: RecordGuideline | None
) -> tuple[list[Json], Json]:
    """The records, and the index of them."""
    shape: Json = {"fields": {}}
    for name, field in guideline.fields.items() if guideline else ():
        shape["fields"][name] = _shape((name,), field)
    records, index = [], Index()
    for result in results:
        _widen(shape, result.record, ())
        record = result.model_dump(exclude={"version"}, serialize_as_any=True)
        records.append(record | {"lines": _sheet_lines(result, guideline)})
        facts = [
            (shape["fields"][path[0]]["title"], {"support": _support(leaf)}, leaf.confidence)
            for path, leaf in leaves(result.record)
            if leaf.support != "input"
        ]
        index.add(result, facts)
        for path, leaf in leaves(result.record):
            if leaf.concept:
                index.add_concept(leaf.concept, _shape_at(shape, path)["vocabulary"])
    listing = index.as_json()
    return records, listing | {
        "types": {kind["type"]: {} for kind in listing["kinds"]},
        "shape": shape,
        "reworded": REWORDED,
        "sheet": {
            "columns": [*ratings.COLUMNS, *ratings.PAGE_COLUMNS],
            "counts": ratings.COUNTS,
            "guarded": GUARDED,
            "version": ratings.VERSION,
        },
    }


def _shape_at(shape: Json, path: FieldPath) -> Json:
    return reduce(lambda own, step: own["fields"][step] if isinstance(step, str) else own, path, shape)


def _support(leaf: Leaf) -> str:
    """That the notes disagree matters more than that one of them bears the value out."""
    return "conflict" if leaf.conflicts else "reworded" if leaf.doubt == REWORDED else leaf.support


def _shape(path: Names, field: RecordField) -> Json:
    """What the page needs to show a field, and to let it be filled in."""
    return {
        "title": title(path[-1], field),
        "definition": field.definition or None,
        "caution": field.caution or None,
        "type": field.type,
        "computed": field.is_computed,
        "unit": field.value_unit,
        "anyUnit": field.unit == ANY_UNIT,
        **field.model_dump(include={"minimum", "maximum", "vocabulary"}),
        "list": field.is_list,
        "column": bool(field.column),
        "labels": {name: label.definition for name, label in field.labels.items()} or None,
        "fields": {name: _shape((*path, name), own) for name, own in field.fields.items()} or None,
        "key": field.key or next(iter(field.fields), None),
        "keyed": field.key is not None,
        "sheet": ratings.headings(path),
        "declared": bool(field.model_fields_set),
    }


def _widen(shape: Json, node: Node, path: Names) -> None:
    """Adds what a record shows of fields that no guideline has described."""
    if isinstance(node, list):
        shape["list"] = True
        for item in node:
            _widen(shape, item, path)
    elif isinstance(node, dict):
        shape["fields"] = fields = shape["fields"] or {}
        shape["key"] = shape.get("key") or next(iter(node), None)
        for name, child in node.items():
            if name not in fields:
                fields[name] = _shape((*path, name), RecordField())
            _widen(fields[name], child, (*path, name))
    elif node and not shape["declared"] and not isinstance(node.value, str | None):
        shape["type"] = "boolean" if isinstance(node.value, bool) else "number"
        shape["computed"] |= bool(node.words or node.unit)
        shape["anyUnit"] |= bool(node.unit)
        shape["unit"] = node.unit if shape.setdefault("firstUnit", node.unit) == node.unit else None


def _sheet_lines(result: RecordResult, guideline: RecordGuideline | None) -> Json:
    """By a leaf's path, as JavaScript writes it: its rows on the rating sheet, and its mark there."""
    paths = {id(leaf): path for path, leaf in leaves(result.record)}
    lines: Json = {}
    for row in ratings.sheet_rows(result, guideline):
        if row.leaf:
            key = json.dumps(paths[id(row.leaf)], separators=(",", ":"), ensure_ascii=False)
            lines.setdefault(key, {"mark": mark(row.leaf), "texts": []})["texts"].append(row.value)
    return lines
