"""Events from a note by way of an LLM."""

from collections.abc import Iterable, Sequence
from functools import partial
from pathlib import Path

from notespan.extractors.events.checks import EventVerifier
from notespan.extractors.events.examples import example_pool
from notespan.extractors.events.passage import LEFT_OUT, EventPassage
from notespan.extractors.events.strategies import OneStep, TwoStep
from notespan.extractors.events.votes import revised, voted
from notespan.extractors.forms import as_answered
from notespan.extractors.passes.samples import (
    SplitRule,
    StepResult,
    Votes,
    outcome_of,
    read_in_parts,
    read_samples,
)
from notespan.guidelines import EventGuideline
from notespan.llm.chat import Chat, Status, together
from notespan.model import Event, Note, Relation, Result
from notespan.options import Options
from notespan.schemas.event_links import Findings
from notespan.schemas.event_reply import EventReplyFormat
from notespan.text import sentences

_STRATEGIES = {"one-step": OneStep, "two-step": TwoStep}
_LOST = "the model gave an event that could not be tied to the note (see `rejected`)"
_SPLITS: dict[Status, SplitRule] = {"cut_off": SplitRule(80, 3, share=2 / 3), "too_long": SplitRule(80, 4)}
# A list of medicines with its links can take a reply that is eight times its own length.
_LINKED_SPLITS: dict[Status, SplitRule] = _SPLITS | {"cut_off": SplitRule(80, 5)}
_AROUND_A_CUT = 500


class LlmEventExtractor:
    def __init__(self, guideline: EventGuideline, options: Options) -> None:
        self._guideline = guideline
        self._types = list(options.events) or None
        form = EventReplyFormat(guideline, options.events)
        self._has_links = bool(form.link_types)
        strategy = _STRATEGIES[options.strategy]
        self._strategy = strategy(guideline, form, example_pool(guideline, options))
        self._options = options
        self._verifier = EventVerifier(guideline, self._types) if options.verify else None
        self._filter = None
        if options.focus:
            from notespan.extractors.local import sentence_filter

            weights = options.weights
            self._filter = sentence_filter(guideline, Path(weights) if weights else None)

    async def extract(self, note: Note, chat: Chat) -> Result:
        clean = as_answered(note.text)
        text = _blank_outside(clean.text, self._filter.keep(clean.text)) if self._filter else clean.text
        whole = EventPassage(self._guideline, clean, 0, text)
        samples = await read_samples(partial(self._read_whole, note, whole), revised, chat, self._options)
        kept = voted(samples, self._guideline) if len(samples) > 1 else samples[0]
        found_any = bool(kept.found.events)
        if self._verifier and found_any:
            checked = await self._verifier.verify(kept.found, clean, text, chat)
            kept = StepResult.after([kept, checked], checked.found)
        outcome, reason = outcome_of(kept, samples, found_any)
        # What a minority of the samples lost would have been voted out.
        losing = sum(any(it.reason.endswith(LEFT_OUT) for it in sample.rejected) for sample in samples)
        if outcome == "ok" and Votes(losing, len(samples)).carried():
            outcome, reason = "partial", _LOST
        return kept.found.result(
            note,
            self._guideline,
            outcome=outcome,
            reason=reason,
            rejected=list(kept.rejected),
            types=self._types,
        )

    async def _read_whole(self, note: Note, whole: EventPassage, chat: Chat) -> StepResult[Findings]:
        async def read(passage: EventPassage) -> StepResult[EventPassage]:
            replies = await self._strategy.read(note, passage, chat)
            return StepResult(passage, passage.rejected, replies)

        rules = _LINKED_SPLITS if self._has_links else _SPLITS
        parts = await read_in_parts(whole.split(self._options.chunk_size), read, rules)
        passages = [part.found for part in parts]
        events = [event for passage in passages for event in passage.events]
        cuts = [passage.start for passage in passages[1:]] if self._has_links else []
        across = await together(self._read_across(cut, note, whole, events, chat) for cut in cuts)
        links = [
            *(it for part in passages for it in part.links),
            *(it for step in across for it in step.found),
        ]
        return StepResult.after([*parts, *across], Findings(events, list(dict.fromkeys(links))))

    async def _read_across(
        self, cut: int, note: Note, whole: EventPassage, events: Sequence[Event], chat: Chat
    ) -> StepResult[list[Relation]]:
        """The links between the sentences on either side of a cut, which neither passage could give."""
        start = max(len(whole.text[:cut].rstrip()) - _AROUND_A_CUT, 0)
        end = len(whole.text) - len(whole.text[cut:].lstrip()) + _AROUND_A_CUT
        near = [it for it in sentences(whole.text) if start < it[1] and it[0] < end]
        start, end = max(near[0][0], start - _AROUND_A_CUT), min(near[-1][1], end + _AROUND_A_CUT)
        seam = EventPassage(self._guideline, whole.note, start, whole.text[start:end])
        stored = whole.note.span(start, end)
        inside = [it for it in events if stored.start <= it.trigger.start and it.trigger.end <= stored.end]
        replies = await self._strategy.read_links(note, seam, inside, chat, whole.note.span(cut, end).start)
        return StepResult(seam.links, seam.rejected, replies)


def _blank_outside(text: str, kept: Iterable[tuple[int, int]]) -> str:
    """Line breaks in place of all the rest, so that offsets still hold."""
    pieces = []
    position = 0
    for start, end in kept:
        pieces += ["\n" * (start - position), text[start:end]]
        position = end
    return "".join(pieces)
