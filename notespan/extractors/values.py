"""Values for any engine's result: computed from the words that it placed, and held to their limits."""

import datetime as dt
from collections.abc import Mapping
from contextlib import suppress
from typing import Any

from notespan.guidelines import EventGuideline, RecordField, RecordGuideline
from notespan.guidelines.base import Mistake
from notespan.guidelines.measures import Measured
from notespan.guidelines.records import Fields
from notespan.model import (
    Evidence,
    Leaf,
    Node,
    Reading,
    Record,
    RecordResult,
    Result,
    Source,
    Span,
    ValueSpan,
)
from notespan.parsers.notes.options import DATE
from notespan.parsers.tables.dates import parse_date

Sources = Mapping[str, Source]
NOT_QUOTED = "its quotes do not hold these words"


def date_of(meta: Mapping[str, str]) -> dt.date | None:
    """Of a note. One of a stay has a `time`."""
    with suppress(ValueError):
        if moment := parse_date(meta.get(DATE) or meta.get("time", "")):
            return moment.date()
    return None


def events_with_values(result: Result, guideline: EventGuideline) -> Result:
    today = date_of(result.meta)
    events = []
    for event in result.events:
        valued: dict[str, object] = {}
        for name, part in guideline.measured.get(event.type, {}).items():
            spans = [event.trigger] if name == "trigger" else getattr(event, name, None) or []
            read = [_span_with_value(span, part, result.text, today) for span in spans]
            valued[name] = read[0] if name == "trigger" else read
        events.append(event.model_copy(update=valued) if valued else event)
    return result.model_copy(update={"events": events})


def _span_with_value(span: Span, part: Measured, text: str | None, today: dt.date | None) -> ValueSpan:
    if text:
        words = text[slice(*part.whole(text, span.start, span.end))]
    else:
        words = (isinstance(span, ValueSpan) and span.words) or span.text
    value, unit, doubt = part.read(words, today)
    own = {"value": value, "unit": unit, "doubt": doubt, "words": None if words == span.text else words}
    return ValueSpan.model_validate(span.__dict__ | own)


def record_with_values(result: RecordResult, guideline: RecordGuideline) -> RecordResult:
    sources = (
        result.sources if result.notes else {result.id: Source(id="", meta=result.meta, text=result.text)}
    )
    return result.model_copy(update={"record": _group(result.record, guideline.fields, sources)})


def _group(record: Record, fields: Fields, sources: Sources) -> Record:
    return {name: _node(node, fields[name], sources) for name, node in record.items()}


def _node(node: Node, field: RecordField, sources: Sources) -> Node:
    if isinstance(node, Leaf):
        return leaf_with_value(node, field, sources)
    if isinstance(node, list):
        items = [_node(item, field, sources) for item in node]
        breach = field.count_breach(len(items))
        return [_unsupported(item, breach) for item in items] if breach else items
    return node and _group(node, field.fields, sources)


def _unsupported(node: Node, why: str) -> Node:
    if isinstance(node, dict):
        return {name: _unsupported(child, why) for name, child in node.items()}
    if isinstance(node, list):
        return [_unsupported(child, why) for child in node]
    if node is None or node.support == "reviewed":
        return node
    return (node if why in (node.doubt or "") else node.doubted(why)).model_copy(update={"support": "none"})


def leaf_with_value(leaf: Leaf, field: RecordField, sources: Sources) -> Leaf:
    """What a person or a column gave stays as it is, and so does gold that cites nothing."""
    is_bare_gold = not (leaf.evidence or leaf.doubt)
    if not field.is_checked or leaf.support in ("reviewed", "input") or is_bare_gold:
        return leaf
    changes: dict[str, Any] = {"conflicts": [leaf_with_value(it, field, sources) for it in leaf.conflicts]}
    if field.is_computed:
        reading, changes["words"], changes["evidence"] = _computed(leaf, field, sources)
    else:
        reading = _limited(leaf, field)
        changes["words"] = leaf.text if reading.doubt else None
    changes |= {"value": reading.value, "unit": reading.unit}
    doubt = reading.doubt
    if not doubt and (leaf.value is None or leaf.doubt == NOT_QUOTED):
        changes |= {"support": "quoted", "doubt": None} if leaf.evidence else {}
    if doubt:
        changes |= {"support": "none", "doubt": leaf.doubt if doubt in (leaf.doubt or "") else doubt}
    return leaf.model_copy(update=changes)


def _limited(leaf: Leaf, field: RecordField) -> Reading:
    """A value that the model gave itself. A null is tried again, as its limits may have changed."""
    try:
        value = field.value(leaf.text) if leaf.value is None else leaf.value
    except Mistake:
        return Reading(None, doubt=leaf.doubt)
    breach = next(field.breaches(value), None)
    return Reading(None, doubt=breach) if breach else Reading(value, leaf.unit)


def _computed(leaf: Leaf, field: RecordField, sources: Sources) -> tuple[Reading, str, list[Evidence]]:
    """The reading, the note's own words for it, and the evidence, which is made to hold all of them."""
    stated, evidence = leaf.words or leaf.text, list(leaf.evidence)
    for number, cited in enumerate(evidence):
        source = sources.get(cited.note) or Source(id=cited.note)
        today = date_of(source.meta) if field.type == "date" else None
        if found := field.find(stated, cited.text, today):
            text, shift = (source.text, 0) if source.text else (cited.text, cited.start)
            start, end = field.whole(text, *(cited.start - shift + it for it in found))
            first, last = min(start, cited.start - shift), max(end, cited.end - shift)
            place = {"start": first + shift, "end": last + shift, "text": text[first:last]}
            evidence[number] = cited.model_copy(update=place)
            return field.read(text[start:end], today), text[start:end], evidence
    return Reading(None, doubt=NOT_QUOTED if evidence else leaf.doubt), stated, evidence
