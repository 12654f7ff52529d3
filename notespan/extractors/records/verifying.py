"""A second reading, in which the model checks each value against its evidence in context."""

from functools import cache
from typing import Any

from notespan.extractors.llm.chat import Chat
from notespan.extractors.llm.readings import Reading
from notespan.extractors.llm.verifying import NOT_CONFIRMED, Excerpts, Statement, checking_prompt, confirmed
from notespan.extractors.records.passages import Chart
from notespan.guidelines.records import RecordGuideline, title
from notespan.model import FieldPath, Leaf, Node, Record, leaves

PROMPT = checking_prompt(
    "A relative's condition is not the patient's, and one that was only suspected or was ruled out is not"
    " a finding."
)
_MOST_EXCERPTS = 4


async def verify(record: Record, guideline: RecordGuideline, chart: Chart, chat: Chat) -> Reading[Record]:
    """The record with each `quoted` value `verified` or doubted."""

    @cache
    def excerpts(note: str) -> Excerpts:
        return Excerpts(chart.pages[note].clean, chart.pages[note].reader.bounds)

    def excerpt(leaf: Leaf) -> str:
        cited = leaf.evidence[-_MOST_EXCERPTS:]
        notes = dict.fromkeys(span.note for span in cited)
        return " ... ".join(excerpts(note).around(it for it in cited if it.note == note) for note in notes)

    asked = {
        path: Statement(excerpt(leaf), claim(record, path, leaf, guideline))
        for path, leaf in leaves(record)
        if leaf.support == "quoted" and not guideline.fields_along(path)[-1][1].topic
    }
    checks = await confirmed(asked.values(), PROMPT, chat)
    verdicts = {path: holds for path, holds in zip(asked, checks.found, strict=True) if holds is not None}
    return Reading.after([checks], {name: _judged(node, (name,), verdicts) for name, node in record.items()})


def claim(record: Record, path: FieldPath, leaf: Leaf, guideline: RecordGuideline) -> str:
    """The value under its field's title. In a list's item, it is said of that item's key."""
    *groups, (name, field) = guideline.fields_along(path)
    subject = ""
    if groups and isinstance(path[-2], int):
        item: Any = record
        for step in path[:-1]:
            item = item[step]
        key = groups[-1][1].key
        named = item.get(key) if key != name else None
        subject = f"{title(*groups[-1])}{f' ({named.text})' if named else ''}, "
    return f"{subject}{title(name, field)}: {leaf.text}"


def _judged(node: Node, path: FieldPath, verdicts: dict[FieldPath, bool]) -> Node:
    if isinstance(node, dict):
        return {name: _judged(child, (*path, name), verdicts) for name, child in node.items()}
    if isinstance(node, list):
        return [_judged(child, (*path, index), verdicts) for index, child in enumerate(node)]
    if node is None or path not in verdicts:
        return node
    return node.model_copy(update={"support": "verified"}) if verdicts[path] else node.doubted(NOT_CONFIRMED)
