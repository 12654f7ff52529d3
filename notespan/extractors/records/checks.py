"""A record's second readings: the check of each value against its evidence, and the model's reflection."""

from collections.abc import Callable
from functools import cache
from typing import Any

from notespan.extractors.passes.checks import (
    NOT_CONFIRMED,
    Excerpts,
    StatementToCheck,
    checking_prompt,
    confirmed,
)
from notespan.extractors.passes.samples import WITHDRAWN, StepResult
from notespan.extractors.records.chart import Chart
from notespan.extractors.records.evidence import PlacedClaims
from notespan.extractors.records.merger import is_guarded, is_worth_guarding, merge, wording
from notespan.guidelines.records import RecordField, RecordGuideline, entries, slots, title
from notespan.llm.chat import Chat
from notespan.model import FieldPath, Leaf, Node, Record, Rejected, leaves

PROMPT = checking_prompt(
    "A relative's condition is not the patient's, and one that was only suspected or was ruled out is not"
    " a finding."
)
_MOST_EXCERPTS = 4


async def verify(record: Record, guideline: RecordGuideline, chart: Chart, chat: Chat) -> StepResult[Record]:
    """The record with each `quoted` value `verified` or doubted."""

    @cache
    def excerpts(note: str) -> Excerpts:
        return Excerpts(chart.pages[note].clean, chart.pages[note].reader.bounds)

    def excerpt(leaf: Leaf) -> str:
        cited = leaf.evidence[-_MOST_EXCERPTS:]
        notes = dict.fromkeys(span.note for span in cited)
        return " ... ".join(excerpts(note).around(it for it in cited if it.note == note) for note in notes)

    asked = {
        path: StatementToCheck(excerpt(leaf), claim(record, path, leaf, guideline))
        for path, leaf in leaves(record)
        if leaf.support == "quoted" and not guideline.fields_along(path)[-1][1].topic
    }
    checks = await confirmed(asked.values(), PROMPT, chat)
    verdicts = {path: holds for path, holds in zip(asked, checks.found, strict=True) if holds is not None}
    return StepResult.after(
        [checks], {name: _judged(node, (name,), verdicts) for name, node in record.items()}
    )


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


def revised(
    guideline: RecordGuideline, chart: Chart, draft: Record, reflection: Record
) -> StepResult[Record]:
    """A guarded field gets the draft's entries back. Those that the reflection repeats merge into its own."""
    fields = guideline.slots
    stated = {
        path: [_drafted(it, field) for it in entries(reflection, path)] for path, field in fields.items()
    }
    restored = {
        path: [
            _drafted(it, field, lambda leaf: leaf.doubted(WITHDRAWN))
            for it in entries(draft, path)
            if is_worth_guarding(it, field)
        ]
        for path, field in fields.items()
        if is_guarded(guideline, path)
    }
    record = merge([stated, restored], guideline.fields, chart)
    standing = {wording(claim(record, path, leaf, guideline)) for path, leaf in leaves(record)}
    withdrawn = [
        Rejected(quote=leaf.text, field=".".join(it for it in path if isinstance(it, str)), reason=WITHDRAWN)
        for path, leaf in leaves(draft)
        if wording(claim(draft, path, leaf, guideline)) not in standing
    ]
    return StepResult(record, withdrawn)


def _drafted(
    entry: Node, field: RecordField, change: Callable[[Leaf], Leaf] = lambda leaf: leaf
) -> Leaf | PlacedClaims:
    """An entry of a record, in the form that `merge` takes."""
    if isinstance(entry, Leaf):
        return change(entry)
    return {
        path: [_drafted(it, inner, change) for it in entries(entry, path)]
        for path, inner in slots(field.fields).items()
    }
