"""The parts of any guideline by their place in its file, and where results use them."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from typing import Literal, NamedTuple

from notespan.guidelines import Guideline, RecordField, RecordGuideline
from notespan.guidelines.base import Defined, Keys, all_parts
from notespan.model import AnyResult, Leaf, RecordResult, Result, leaves


class Finding(NamedTuple):
    level: Literal["problem", "advice"]
    keys: Keys
    message: str


def parts(guideline: Guideline, *, groups: bool = False) -> Iterator[tuple[Keys, Defined]]:
    """Those that a model is asked for."""
    for keys, part in all_parts(guideline):
        if not isinstance(part, RecordField) or (part.is_asked and (groups or not part.fields)):
            yield keys, part


def uses(guideline: Guideline, results: Iterable[AnyResult]) -> Counter[Keys]:
    """How often each of the guideline's parts occurs in these results."""
    return Counter(keys for result in results for keys in _used(guideline, result))


def _used(guideline: Guideline, result: AnyResult) -> Iterator[Keys]:
    if isinstance(result, Result):
        yield from (("relations", relation.type) for relation in result.relations)
        for event in result.events:
            yield "events", event.type
            for name in (*event.labels, *event.spans):
                yield "events", event.type, "arguments", name
            for name, got in event.labels.items():
                yield "events", event.type, "arguments", name, "labels", got.label
    elif isinstance(guideline, RecordGuideline):
        for keys, field, leaf in values(guideline, result):
            yield keys
            if (label := label_of(field, leaf)) is not None:
                yield *keys, "labels", label


def values(guideline: RecordGuideline, result: RecordResult) -> Iterator[tuple[Keys, RecordField, Leaf]]:
    """Each leaf of a record, behind its field."""
    for path, leaf in leaves(result.record):
        along = guideline.fields_along(path)
        yield field_keys(name for name, _ in along), along[-1][1], leaf


def field_keys(names: Iterable[str]) -> Keys:
    return tuple(key for name in names for key in ("fields", name))


def label_of(field: RecordField, leaf: Leaf) -> str | None:
    """The label that the value stands for, as the guideline spells it."""
    try:
        value = field.value(leaf.text)
    except ValueError:
        return None
    return next((label for label, it in zip(field.labels, field.choices, strict=True) if it == value), None)


def unused(guideline: Guideline, used: Counter[Keys]) -> dict[Keys, list[str]]:
    """The parts that never occur, by their list. Those below such a part go without saying."""
    missing = dict.fromkeys(keys for keys, _ in parts(guideline) if not used[keys])
    return by_list(keys for keys in missing if keys[:-2] not in missing)


def by_list(found: Iterable[Keys]) -> dict[Keys, list[str]]:
    """So that ten labels of one argument make one finding."""
    grouped = defaultdict(list)
    for keys in found:
        grouped[keys[:-1]].append(str(keys[-1]))
    return grouped
