"""The data of a page of records."""

from collections.abc import Sequence

from notespan.guidelines import RecordGuideline
from notespan.guidelines.records import REWORDED
from notespan.model import RecordResult, leaves
from notespan.parsers.letter import mark
from notespan.parsers.spreadsheet import GUARDED
from notespan.review.document import Index, Json
from notespan.tasks.ratings import COLUMNS, COUNTS, SheetRow, sheet_rows


def record_data(
    results: Sequence[RecordResult], guideline: RecordGuideline | None
) -> tuple[list[Json], Json]:
    """The records, and the index of them. A record's rows are those of its rating sheet."""
    records, index = [], Index()
    for result in results:
        rows = list(sheet_rows(result, guideline))
        record = result.model_dump(include={"id", "outcome", "reason", "meta", "rejected"})
        record["sources"] = [source.model_dump() for source in result.sources.values()]
        items = _item_numbers(result)
        record["rows"] = [_row(row, items.get(id(row.leaf))) for row in rows]
        record["copied"] = [
            (" ".join(map(str, path[1:] or path)).replace("_", " "), leaf.value)
            for path, leaf in leaves(result.record)
            if leaf.support == "input"
        ]
        records.append(record)
        stated = [(row["section"], row["leaf"]) for row in record["rows"] if row["leaf"]]
        index.add(result, [(name, {"support": it["support"]}, it.get("confidence")) for name, it in stated])
    listing = index.as_json()
    return records, listing | {
        "types": {kind["type"]: {} for kind in listing["kinds"]},
        "sheet": {"columns": COLUMNS, "counts": COUNTS, "guarded": GUARDED},
    }


def _item_numbers(result: RecordResult) -> dict[int, int]:
    """By a leaf's identity, its place in a list of groups. The sheet lists each field of them apart."""
    return {
        id(leaf): step + 1
        for path, leaf in leaves(result.record)
        for step in path[:-1]
        if isinstance(step, int)
    }


def _row(row: SheetRow, item: int | None) -> Json:
    leaf = row.leaf and row.leaf.model_dump() | {"mark": mark(row.leaf)}
    if leaf and leaf.get("doubt") == REWORDED:
        leaf |= {"support": leaf["mark"], "doubt": None}
    return row._asdict() | {"leaf": leaf, "item": item}
