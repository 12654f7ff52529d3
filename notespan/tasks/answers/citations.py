"""Having a model cite sentences of a note: in as many parts and samples as it takes, with the votes counted.

Choosing evidence and linking an answer are both this.
"""

from collections.abc import Awaitable, Callable, Iterable
from dataclasses import dataclass
from typing import NamedTuple

from notespan.anchoring import Unplaced
from notespan.extractors.passes.samples import (
    WITHDRAWN,
    SplitRule,
    StepResult,
    Votes,
    read_in_parts,
    read_samples,
    tally,
)
from notespan.llm.chat import Chat, ParsedReply, Reply, Status
from notespan.model import Json, Match, Rejected
from notespan.options import Options
from notespan.tasks.answers.case import Excerpt

NOTHING_PLACED = Reply("invalid", reason="none of the model's quotes is in the note")
NO_AGREEMENT = Reply("invalid", reason="the samples agree on no sentence")

_SPLITS: dict[Status, SplitRule] = {"too_long": SplitRule(1_200, 20)}


class CitedQuote(NamedTuple):
    quote: str
    confidence: float = 1
    statement: int = 0
    """The number of the statement that it is for, if there are several."""


class Citation(NamedTuple):
    statement: int
    sentence: int
    match: Match
    share: float | None
    """Of the votes."""


Ballot = dict[tuple[int, int], tuple[float, Match]]
"""By statement and sentence: how sure the model was, and how its quote compared."""


@dataclass(frozen=True, repr=False)
class CitationStage:
    whole: Excerpt
    room: int
    """The most characters of it in one request."""
    ask: Callable[[Excerpt, Chat], Awaitable[ParsedReply]]
    quotes: Callable[[Json], Iterable[CitedQuote]]
    field: str
    """For what is rejected."""
    threshold: float = 0
    question: str = ""
    """If the quotes are to answer one. A model that only misquotes has then not said that none does."""

    async def voted(self, chat: Chat, options: Options) -> StepResult[list[Citation] | None]:
        """In the order of the note. None if there are none, and yet the samples did not say so."""
        samples = await read_samples(self._sample, self._revised, chat, options)
        finished = [sample.finished for sample in samples]
        ballots = [{link: sure for link, (sure, _) in sample.found.items()} for sample in samples]
        kept, rejected = [], []
        for link, votes in sorted(tally(ballots, finished).items()):
            if votes.carried(self.threshold):
                match = next(sample.found[link][1] for sample in samples if link in sample.found)
                kept.append(Citation(*link, match, votes.share))
            else:
                doubted = f"a confidence of {votes.confidence:.2f}, below {self.threshold}"
                rejected.append(self._set_aside(link[1], doubted if votes.carried() else votes.lost))
        answered = Votes.among([n for n, ballot in enumerate(ballots) if ballot], finished)
        if self.question and not kept and answered.count and answered.carried():
            return StepResult.after([*samples, StepResult(None, replies=[NO_AGREEMENT])], None, rejected)
        return StepResult.after(samples, kept if kept or any(finished) else None, rejected)

    async def _sample(self, chat: Chat) -> StepResult[Ballot]:
        async def read(part: Excerpt) -> StepResult[tuple[Excerpt, ParsedReply]]:
            answer = await self.ask(part, chat)
            return StepResult((part, answer), replies=[answer.reply])

        parts = [step.found for step in await read_in_parts(self.whole.split(self.room), read, _SPLITS)]
        ballot: Ballot = {}
        rejected = []
        for excerpt, answer in parts:
            for quote, confidence, statement in self.quotes(answer.content):
                if isinstance(found := excerpt.find(quote, self.question) if quote.strip() else {}, Unplaced):
                    rejected.append(Rejected(quote=quote, field=self.field, reason=found.reason))
                    continue
                for sentence, match in found.items():
                    if confidence > ballot.get((statement, sentence), (-1, match))[0]:
                        ballot[statement, sentence] = confidence, match
        replies = [answer.reply for _, answer in parts]
        misquoted = self.question and rejected and not ballot
        return StepResult(ballot, rejected, [*replies, NOTHING_PLACED] if misquoted else replies)

    def _revised(self, draft: Ballot, reflection: Ballot) -> StepResult[Ballot]:
        return StepResult(
            reflection, [self._set_aside(it[1], WITHDRAWN) for it in draft if it not in reflection]
        )

    def _set_aside(self, sentence: int, reason: str) -> Rejected:
        return Rejected(quote=self.whole.lines[sentence], field=self.field, reason=reason)
