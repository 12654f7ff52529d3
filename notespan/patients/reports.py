"""A patient's row from records: for each field, the value of the report that the guideline prefers."""

import datetime as dt
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from notespan.guidelines import RecordField, RecordGuideline
from notespan.guidelines.records import Fields, Names, entries
from notespan.model import FieldPath, Leaf, Node, Range, Record, leaves, plain
from notespan.parsers.exports.wide import column_name, parts_of, places
from notespan.patients.history import Period, Visit, current_versions
from notespan.patients.row import Patient
from notespan.patients.status import NO_NOTES, NOT_DOCUMENTED, NOT_PROCESSED, Status

UNSUPPORTED = "unsupported"


class _Stated(NamedTuple):
    """What one report has under a field."""

    visit: Visit
    items: list[Node]


class RecordPlan:
    def __init__(self, guideline: RecordGuideline) -> None:
        self.guideline = guideline

    def patient(
        self, patient: str, history: Sequence[Visit], day: dt.date | None, days: int | None
    ) -> Patient:
        window = Period.before(day, days)
        known = current_versions(filter(Period.before(day, None).may_hold, history))
        inside = [it for it in known if window.may_hold(it)]
        unprocessed = sum(not window.processed(it) for it in inside)
        visits = [it for it in inside if window.holds(it)]
        record = _chosen(self.guideline.fields, visits, ())
        silence = Status(NO_NOTES if not history else NOT_PROCESSED if unprocessed else NOT_DOCUMENTED)
        origins: dict[int, Visit] = {}
        rivals: defaultdict[FieldPath, list[tuple[Visit, Leaf]]] = defaultdict(list)
        for visit in visits:
            for path, leaf in leaves(visit.record):
                origins[id(leaf)] = visit
                rivals[path].append((visit, leaf))
        variables = {}
        for path, _, found in places(record, self.guideline.fields):
            others = [] if any(isinstance(step, int) for step in path) else rivals[path]
            variables[column_name(path)] = (
                _status(found, origins[id(found[-1])], others) if found else silence
            )
        return Patient(patient, day, len(inside), unprocessed, {}, variables, [], record)


def _chosen(fields: Fields, visits: Sequence[Visit], within: Names) -> Record:
    record: Record = {}
    for name, field in fields.items():
        path = (*within, name)
        if field.fields and not (field.many or field.rollup):
            record[name] = _chosen(field.fields, visits, path)
            continue
        stated = [_Stated(it, items) for it in visits if any(leaves(items := entries(it.record, path)))]
        if field.rollup == "all":
            items = _gathered(field, stated)
        else:  # Of equals, `max` takes the first.
            items = max(reversed(stated), key=lambda it: _rank(field, it)).items if stated else []
        record[name] = items if field.is_list else next(iter(items), None)
    return record


def _sound(node: Node) -> Iterator[Leaf]:
    return (leaf for _, leaf in leaves(node) if leaf.support != "none" and leaf.value is not None)


def _rank(field: RecordField, stated: _Stated) -> tuple[Any, ...]:
    """An unsupported value never displaces a supported one, nor an undated report a dated one."""
    visit, rule = stated.visit, field.rollup
    sizes = []
    if rule in ("highest", "lowest"):
        path, first = field.first_value
        deciding = (leaf for item in stated.items for leaf in _sound(entries(item, path)))
        sizes = [size for leaf in deciding for size in _sizes(first, leaf)]
    best = sorted(-it if rule == "lowest" else it for it in sizes)[-1:]
    age = dt.datetime.max - visit.moment if rule == "earliest" else None
    return any(_sound(stated.items)), best, visit.time is not None, age or dt.timedelta()


def _sizes(field: RecordField, leaf: Leaf) -> list[float]:
    """Labels rise in the guideline's order."""
    if field.labels:
        return [n for n, choice in enumerate(field.choices) if choice == leaf.value]
    if isinstance(value := leaf.value, Range):
        return [end for end in (value.low, value.high) if end is not None]
    if isinstance(value, str):
        digits = value.replace("-", "")
        return [int(digits.ljust(8, "0"))] if field.type == "date" and digits.isdecimal() else []
    return [] if value is None else [value]


def _gathered(field: RecordField, stated: Sequence[_Stated]) -> list[Node]:
    """Each item once. Under one `key`, those of the latest report that supports any."""
    found: dict[str, list[Node]] = {}
    for _, items in stated:
        own = defaultdict(list)
        for item in items:
            named = entries(item, (field.key,)) if field.key else None
            own[repr(plain(named or item)).casefold()].append(item)
        found |= {name: it for name, it in own.items() if name not in found or any(_sound(it))}
    return [item for items in found.values() for item in items]


def _status(found: list[Leaf], visit: Visit, rivals: list[tuple[Visit, Leaf]]) -> Status:
    leaf, parts = found[0], parts_of(found)
    others = [
        f"{it.text} in note {other.note} ({other.day or 'undated'})"
        + f", {UNSUPPORTED}" * (it.support == "none")
        for other, it in rivals
        if not _same(it, leaf)
    ]
    number = parts.get("")
    return Status(
        "\n".join(it.text for it in _sound(list(found))) or UNSUPPORTED,
        parts["doubt"],
        parts["quote"],
        leaf.evidence[0].note if leaf.evidence else visit.note,
        leaf.evidence[0].start if leaf.evidence else None,
        visit.day,
        conflict=bool(others),
        conflict_reason=" | ".join(others) or None,
        number=number if type(number) in (int, float) else None,
    )


def _same(one: Leaf, other: Leaf) -> bool:
    if one.concept and other.concept:
        return one.concept.code == other.concept.code
    return one.text.casefold() == other.text.casefold()
