"""A record from a note or a stay by way of an LLM."""

from collections.abc import Iterable
from functools import partial

from notespan.errors import UsageError
from notespan.extractors.passes.examples import ExamplePool, chosen_embedder, named_examples
from notespan.extractors.passes.samples import StepResult, outcome_of, read_samples
from notespan.extractors.records.chart import Chart
from notespan.extractors.records.checks import verify
from notespan.extractors.records.conflicts import crosscheck
from notespan.extractors.records.evidence import EvidencePlacer, from_columns
from notespan.extractors.records.merger import merge
from notespan.extractors.records.reflection import revised
from notespan.extractors.records.requests import FieldRequester, usable_examples
from notespan.extractors.records.votes import voted
from notespan.guidelines.records import Names, RecordGuideline, entries, nested
from notespan.llm.chat import Chat, together
from notespan.model import Leaf, Note, Record, RecordResult, leaves
from notespan.options import LabelsBy, Options
from notespan.schemas.record_reply import reply_formats


class LlmRecordExtractor:
    def __init__(self, guideline: RecordGuideline, options: Options, gold: Iterable[RecordResult]) -> None:
        """`gold` is what --examples holds."""
        self._guideline = guideline
        self._options = options
        self._labels_by = _labels_by(guideline, options)
        self._classifier = pool = None
        named = named_examples(guideline, options)
        if options.examples:
            examples, embed = usable_examples(gold, options.examples), chosen_embedder(options)
            if options.shots or named:
                pool = ExamplePool(examples, options, named)
            if self._labels_by != "llm":
                from notespan.extractors.records.classifier import LabelClassifier  # scipy is slow to import

                self._classifier = LabelClassifier(guideline, examples, embed)
        self._requesters = [
            FieldRequester(guideline, form, pool, options) for form in reply_formats(guideline)
        ]

    async def extract(self, note: Note, chat: Chat) -> RecordResult:
        guideline, chart = self._guideline, Chart(note)
        samples = await read_samples(
            partial(self._read, note, chart), partial(revised, guideline, chart), chat, self._options
        )
        agreed = await voted(samples, guideline, chart, chat)
        record = crosscheck(agreed.found, guideline, chart)
        found_any = any(leaves(record))
        outcome, reason = outcome_of(agreed, samples, found_any)
        if outcome not in ("ok", "partial"):
            return guideline.result(note, outcome=outcome, reason=reason)
        held = {path: entries(record, path) for path in guideline.slots}
        record = nested(
            guideline.fields, {**held, **self._classified(record, chart), **from_columns(note, guideline)}
        )
        if self._options.verify:
            checked = await verify(record, guideline, chart, chat, self._options.context)
            record = checked.found
            outcome, reason = outcome_of(StepResult.after([agreed, checked], record), samples, found_any)
        return guideline.result(note, record, outcome=outcome, reason=reason, rejected=list(agreed.rejected))

    async def _read(self, note: Note, chart: Chart, chat: Chat) -> StepResult[Record]:
        guideline, placer = self._guideline, EvidencePlacer(note)
        asked = await together(requester.read(note, chart.whole, chat) for requester in self._requesters)
        parts = [part for own in asked for part in own]
        placed = [placer.ground(claims, guideline.slots, on) for part in parts for on, claims in part.found]
        return StepResult.after(parts, merge(placed, guideline.fields, chart), placer.rejected)

    def _classified(self, record: Record, chart: Chart) -> dict[Names, list[Leaf]]:
        """Where the classifier prevails: always, or in an ensemble on the labels that it is trusted with."""
        if not self._classifier:
            return {}
        prevailing = {}
        for path, leaf in self._classifier.decide(chart).items():
            field = self._classifier.fields[path]
            trusted = [
                it for it, label in zip(field.choices, field.labels.values(), strict=True) if label.classifier
            ]
            if self._labels_by == "classifier" or (
                leaf and (leaf.value in trusted or not entries(record, path))
            ):
                prevailing[path] = [leaf] if leaf else []
        return prevailing


def _labels_by(guideline: RecordGuideline, options: Options) -> LabelsBy:
    fields = guideline.label_slots.values()
    has_ensemble = any(label.classifier for field in fields for label in field.labels.values())
    chosen = options.labels_by or "llm"
    if chosen == "classifier" and not fields:
        raise UsageError(f"--labels-by: {guideline.name} has no field that takes one label. Leave it out.")
    if chosen == "ensemble" and not has_ensemble:
        raise UsageError(
            "--labels-by ensemble: mark the labels on which the classifier prevails `classifier: true`."
        )
    return chosen
