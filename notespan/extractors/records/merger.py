"""One record from several replies. Nothing is dropped: what disagrees is kept as a conflict."""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Sequence

from notespan.anchoring.folded_text import fold
from notespan.anchoring.words import content
from notespan.extractors.records.chart import Chart
from notespan.extractors.records.evidence import PlacedClaims, is_denial
from notespan.guidelines.records import Fields, Names, RecordField, RecordGuideline, nested, slots
from notespan.model import Leaf, Node, Record, leaves
from notespan.values.polarity import denies


def merge(drafts: Sequence[PlacedClaims], fields: Fields, chart: Chart) -> Record:
    held: dict[Names, Sequence[Node]] = {}
    for path, field in slots(fields).items():
        given = [entry for draft in drafts for entry in draft.get(path, ())]
        if field.fields:
            found: list[Node] = list(_merge_items([it for it in given if isinstance(it, dict)], field, chart))
        else:
            found = list(_merge_leaves([it for it in given if isinstance(it, Leaf)], field, chart))
        held[path] = denials_set_aside(found, field)
    return nested(fields, held)


def lead(entry: Node, field: RecordField) -> Leaf | None:
    """The leaf that stands for an entry: itself, or its key."""
    node = entry.get(field.key or "") if isinstance(entry, dict) else entry
    return node if isinstance(node, Leaf) else None


def with_conflicts(entry: Node, field: RecordField, others: Iterable[Leaf]) -> Node:
    if not (leaf := lead(entry, field)):
        return entry
    leaf = disputed(leaf, others)
    return entry | {field.key or "": leaf} if isinstance(entry, dict) else leaf


def disputed(leaf: Leaf, others: Iterable[Leaf]) -> Leaf:
    flat = [it.model_copy(update={"conflicts": []}) for other in others for it in (other, *other.conflicts)]
    distinct = {wording(it.text): it for it in (*leaf.conflicts, *flat)}
    return leaf.model_copy(update={"conflicts": list(distinct.values())})


def wording(text: str) -> str:
    return " ".join(fold(text).split()).rstrip(" .")


def _merge_leaves(given: list[Leaf], field: RecordField, chart: Chart) -> list[Leaf]:
    alike = defaultdict(list)
    for leaf in given:
        alike[wording(leaf.text)].append(leaf)
    distinct = [_as_one(group) for group in alike.values()]
    if field.type == "narrative" or len(distinct) < 2:
        return distinct
    if not field.is_list:
        return [_settled(distinct, field, chart)]
    # In a list, only the same thing both affirmed and denied is a conflict.
    by_subject: dict[Hashable, list[Leaf]] = defaultdict(list)
    for leaf in distinct:
        by_subject[frozenset(content(leaf.text))].append(leaf)
    merged = []
    for group in by_subject.values():
        opposed = len({denies(fold(leaf.text)) for leaf in group}) > 1
        merged += [_settled(group, field, chart)] if opposed else group
    return merged


def _as_one(group: list[Leaf]) -> Leaf:
    """The same value given several times has the evidence of each time that it was supported."""
    supported = [leaf for leaf in group if leaf.support != "none"] or group[:1]
    evidence = dict.fromkeys(span for leaf in supported for span in leaf.evidence)
    return supported[0].model_copy(update={"evidence": list(evidence)})


def _settled(rivals: list[Leaf], field: RecordField, chart: Chart) -> Leaf:
    """A supported value leads, and a denial does not. Then the latest does, or the earliest `at: start`."""

    def rank(leaf: Leaf) -> tuple[bool, bool, tuple[int, int]]:
        times = [chart.position(span) for span in leaf.evidence] or [(0, 0)]
        note, offset = min(times)
        time = (-note, -offset) if field.at == "start" else max(times)
        return leaf.support != "none", not is_denial(field, leaf.text), time

    best = max(rivals, key=rank)
    return disputed(best, [leaf for leaf in rivals if leaf is not best and not _says_less(leaf, best, field)])


def _says_less(leaf: Leaf, other: Leaf, field: RecordField) -> bool:
    """Whether the value only leaves out words of the other, as "pneumonia" does of "lobar pneumonia"."""
    if field.labels or not isinstance(leaf.value, str) or denies(fold(leaf.text)) != denies(fold(other.text)):
        return False
    return f" {wording(leaf.text)} " in f" {wording(other.text)} "


def _merge_items(given: list[PlacedClaims], field: RecordField, chart: Chart) -> list[Record]:
    """Items are one if they have the same key, or else the same values."""
    alike = defaultdict(list)
    for item in given:
        key = item.get((field.key or "",))
        alike[_identity({(): key} if key else item)].append(item)
    return [merge(group, field.fields, chart) for group in alike.values()]


def _identity(item: PlacedClaims) -> Hashable:
    return tuple(
        (path, wording(entry.text) if isinstance(entry, Leaf) else _identity(entry))
        for path, held in item.items()
        for entry in held
    )


def denials_set_aside(found: list[Node], field: RecordField) -> list[Node]:
    """Beside any real entry, a denial is not an entry but a conflict."""
    if not (field.denials and field.is_list):
        return found
    denying = {
        n: leaf for n, it in enumerate(found) if (leaf := lead(it, field)) and is_denial(field, leaf.text)
    }
    real = [entry for n, entry in enumerate(found) if n not in denying]
    if not any(lead(entry, field) for entry in real):
        return [entry for n, entry in enumerate(found) if n not in list(denying)[1:]]
    return [with_conflicts(entry, field, denying.values()) for entry in real]


def is_guarded(guideline: RecordGuideline, path: Names) -> bool:
    """The guideline shows that a field matters by giving it, or its group, denials or a caution."""
    return any(field.denials or field.caution for _, field in guideline.fields_along(path))


def is_worth_guarding(entry: Node, field: RecordField) -> bool:
    """Whether the entry states something, on evidence that passed the checks."""
    stating = [leaf] if (leaf := lead(entry, field)) else [leaf for _, leaf in leaves(entry)]
    return any(leaf.support != "none" and not is_denial(field, leaf.text) for leaf in stating)
