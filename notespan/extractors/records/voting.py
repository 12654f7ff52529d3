"""One record from several samples: the values, and the evidence for them, that a majority gave."""

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence

from notespan.anchoring.statements import covering
from notespan.extractors.llm.asking import together
from notespan.extractors.llm.chat import Chat
from notespan.extractors.llm.readings import Reading
from notespan.extractors.llm.voting import Votes, tally
from notespan.extractors.records.consolidating import Candidate, consolidated
from notespan.extractors.records.denials import is_denial
from notespan.extractors.records.grounding import leaf_of
from notespan.extractors.records.guarding import is_guarded, is_worth_guarding
from notespan.extractors.records.merging import denials_set_aside, disputed, lead, with_conflicts, wording
from notespan.extractors.records.passages import Chart
from notespan.guidelines.records import (
    Fields,
    Names,
    RecordField,
    RecordGuideline,
    entries,
    nested,
    slots,
    title,
)
from notespan.model import Evidence, Leaf, Node, Record, Rejected, leaves


async def voted(
    samples: Sequence[Reading[Record]], guideline: RecordGuideline, chart: Chart, chat: Chat
) -> Reading[Record]:
    if len(samples) == 1:
        return samples[0]
    poll = _Poll(guideline, chart, chat, [sample.finished for sample in samples])
    agreed = await poll.group({n: sample.found for n, sample in enumerate(samples)}, guideline.fields, ())
    return Reading.after([*samples, agreed], agreed.found)


class _Poll:
    """Only the samples that gave an item of a list vote on its fields, but every share is of all samples."""

    def __init__(
        self, guideline: RecordGuideline, chart: Chart, chat: Chat, finished: Sequence[bool]
    ) -> None:
        self._guideline = guideline
        self._chart = chart
        self._chat = chat
        self._finished = finished

    async def group(
        self, given: Mapping[int, Node], fields: Fields, within: Names, item: Candidate | None = None
    ) -> Reading[Record]:
        own = slots(fields)
        polled = await together(
            self._slot({n: entries(it, path) for n, it in given.items()}, (*within, *path), item)
            for path in own
        )
        return Reading.after(
            polled, nested(fields, {path: it.found for path, it in zip(own, polled, strict=True)})
        )

    async def _slot(
        self, given: Mapping[int, list[Node]], path: Names, item: Candidate | None
    ) -> Reading[list[Node]]:
        field = self._field(path)
        candidates = await self._candidates(given, path, item)
        staying = self._staying(candidates.found, path, item)
        lost = set(candidates.found).difference(staying)
        rejected = [
            Rejected(quote=it.text, field=".".join(path), reason=self._votes(it.entries, item).lost)
            for it in candidates.found
            if it in lost
        ]
        agreed: Sequence[Reading[Node] | Reading[Record]]
        if field.fields:
            agreed = await together(self.group(it.entries, field.fields, path, it) for it in staying)
        else:
            agreed = [self._leaf(it, path, item) for it in staying]
        found: list[Node] = [it.found for it in agreed]
        if not field.is_list and found:
            found = [with_conflicts(found[0], field, [it for it in found[1:] if isinstance(it, Leaf)])]
        return Reading.after([candidates, *agreed], denials_set_aside(found, field), rejected)

    async def _candidates(
        self, given: Mapping[int, list[Node]], path: Names, item: Candidate | None
    ) -> Reading[list[Candidate]]:
        field = self._field(path)
        alike: dict[str, dict[int, Node]] = defaultdict(dict)
        places: dict[str, float] = {}  # how far down its list each stood, which keeps a story in order
        # The wordings of an item's key were found to agree when the item was.
        key = item.text if item and self._is_key(path) else None
        for number, own in given.items():
            for position, entry in enumerate(own):
                said = wording(key or _text(entry, field))
                alike[said][number] = entry
                places.setdefault(said, position / len(own))
        candidates = [
            Candidate(
                key or _text(by_sample[min(by_sample)], field),
                by_sample,
                any(leaf.support != "none" for it in by_sample.values() for _, leaf in leaves(it)),
            )
            for _, by_sample in sorted(alike.items(), key=lambda it: places[it[0]])
        ]
        stated = field.fields[field.key] if field.key else field
        # A wrong join would hide one of a guarded field's entries behind another.
        if stated.labels or stated.type not in ("text", "narrative") or field.denials or field.caution:
            return Reading(candidates)
        return await consolidated(candidates, len(given), title(path[-1], field), self._chat)

    def _staying(self, candidates: list[Candidate], path: Names, item: Candidate | None) -> list[Candidate]:
        """Of a field with one value, the first is the value and any other is a conflict."""
        field, guarded = self._field(path), is_guarded(self._guideline, path)
        staying = [
            it
            for it in candidates
            if self._votes(it.entries, item).carried()
            or (guarded and any(is_worth_guarding(entry, field) for entry in it.entries.values()))
        ]
        if field.is_list:
            return staying
        ranked = sorted(
            candidates, key=lambda it: (is_denial(field, it.text), -len(it.entries), not it.supported)
        )
        # Samples that differ over the value have not voted for an empty field.
        answered = self._votes({n for it in candidates for n in it.entries}, item).carried()
        return [it for it in ranked if it in staying] or (ranked[:1] if answered else [])

    def _leaf(self, candidate: Candidate, path: Names, item: Candidate | None) -> Reading[Node]:
        given = [it for it in candidate.entries.values() if isinstance(it, Leaf)]
        chosen = min(
            given,
            key=lambda it: (
                it.support == "none",
                wording(it.text) != wording(candidate.text),
                bool(it.doubt),
            ),
        )
        cited = self._evidence(chosen, [it for it in given if it.support != "none"], path)
        votes = Votes(len(given), Votes.among((item or candidate).entries, self._finished).of)
        leaf = chosen.model_copy(update={"evidence": cited.found, "confidence": votes.share})
        leaf = disputed(leaf, [other for it in given for other in it.conflicts])
        return Reading(leaf if votes.carried() else leaf.doubted(f"only {votes} gave it"), cited.rejected)

    def _evidence(self, chosen: Leaf, supported: Sequence[Leaf], path: Names) -> Reading[list[Evidence]]:
        """What most of the value's voters cite, if the value still passes its checks on that."""
        counted = tally(
            [[it for span in leaf.evidence for it in self._sentences(span)] for leaf in supported]
        )
        carried = {sentence for sentence, votes in counted.items() if votes.carried()}
        kept: list[Evidence] = []
        for leaf in (chosen, *supported):
            wanted = carried.difference(*map(self._sentences, kept))
            kept += [span for span in leaf.evidence if not wanted.isdisjoint(self._sentences(span))]
        if kept != chosen.evidence and not self._bears_out(kept, chosen, path):
            kept = chosen.evidence
        shown = {sentence for span in kept for sentence in self._sentences(span)}
        rejected = [
            Rejected(quote=span.text, field=".".join((*path, "evidence")), reason=counted[touched[0]].lost)
            for leaf in supported
            for span in leaf.evidence
            if (touched := self._sentences(span)) and shown.isdisjoint(touched)
        ]
        return Reading(kept, rejected)

    def _bears_out(self, evidence: list[Evidence], leaf: Leaf, path: Names) -> bool:
        pages = self._chart.pages
        placed = {span: pages[span.note].reader.cite(*pages[span.note].bounds(span)) for span in evidence}
        denying = self._field(path[:-1] if self._is_key(path) else path)
        return leaf_of(leaf.value, path[-1], self._field(path), denying, placed).support != "none"

    def _sentences(self, span: Evidence) -> list[tuple[str, int]]:
        page = self._chart.pages[span.note]
        return [(span.note, number) for number in covering(page.reader.bounds, *page.bounds(span))]

    def _votes(self, voters: Collection[int], item: Candidate | None) -> Votes:
        return Votes(len(voters), len(item.entries)) if item else Votes.among(voters, self._finished)

    def _field(self, path: Names) -> RecordField:
        return self._guideline.fields_along(path)[-1][1]

    def _is_key(self, path: Names) -> bool:
        return len(path) > 1 and self._field(path[:-1]).key == path[-1]


def _text(entry: Node, field: RecordField) -> str:
    """An item without a key is known by all its values."""
    if leaf := lead(entry, field):
        return leaf.text
    return "; ".join(f"{'.'.join(map(str, path))}: {leaf.text}" for path, leaf in leaves(entry))
