"""What stands of a record once the model has reflected on it."""

from collections.abc import Callable

from notespan.extractors.passes.samples import WITHDRAWN, StepResult
from notespan.extractors.records.chart import Chart
from notespan.extractors.records.checks import claim
from notespan.extractors.records.evidence import PlacedClaims
from notespan.extractors.records.merger import is_guarded, is_worth_guarding, merge, wording
from notespan.guidelines.records import RecordField, RecordGuideline, entries, slots
from notespan.model import Leaf, Node, Record, Rejected, leaves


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
