"""Running guidelines on labelled notes, within a budget of calls."""

import asyncio
from collections.abc import Sequence
from dataclasses import replace
from math import ceil
from typing import NamedTuple, cast

from pydantic import BaseModel

from notespan.authoring.optimize.cases import LabelledNote
from notespan.authoring.optimize.judge import Judge, ModelMistake, Numbers, total
from notespan.errors import EndpointError, NotespanError
from notespan.guidelines import Guideline
from notespan.llm.cache import request_key
from notespan.llm.chat import ParsedReply, Reply, Request, ask
from notespan.llm.session import RecordingChat, Session
from notespan.model import AnyResult, RecordResult
from notespan.options import Options
from notespan.runs.choosing import LlmExtractor, llm_extractor
from notespan.runs.engine import describe_fault

_MARGIN = 1.1


class OutOfCalls(NotespanError):
    """The next step would pass the budget."""


class Budget:
    """Counts each distinct request, even if its reply was kept. So a resumed search takes the same path."""

    def __init__(self, limit: int) -> None:
        self.limit = limit
        self._asked: set[bytes] = set()

    @property
    def spent(self) -> int:
        return len(self._asked)

    def charge(self, key: bytes) -> None:
        if key not in self._asked and self.spent >= self.limit:
            raise OutOfCalls
        self._asked.add(key)


class BudgetedModel(NamedTuple):
    """A `Chat` on a budget."""

    session: Session
    options: Options
    budget: Budget

    async def ask(self, request: Request) -> Reply:
        # The user's limit is part of the request, so that raising it gets past a kept, cut-off reply.
        request = replace(request, max_tokens=self.options.get("max_tokens", request.max_tokens))
        self.budget.charge(request_key(request, self.options))
        return await self.session.ask(request)

    def answer(self, request: Request, reply_type: type[BaseModel]) -> ParsedReply:
        return self.session.run(ask(self, request, reply_type))


class Run(NamedTuple):
    """How one guideline did on one note."""

    counts: Numbers
    mistakes: list[ModelMistake]
    trouble: str | None
    """Why the result is not `ok`."""
    failure: str | None
    """Why a request got no reply. That is the endpoint's doing, and says nothing of the guideline."""


class Runner:
    def __init__(self, model: BudgetedModel, judge: Judge, examples: str | None) -> None:
        """`examples` holds the notes that may be shown, in place of the user's file of them."""
        self.budget = model.budget
        self._model = model
        self._judge = judge
        self._examples = examples
        self._runs: dict[tuple[str, LabelledNote], Run] = {}
        self._latest: tuple[str, dict[str | None, LlmExtractor]] = ("", {})
        self._requests = 0

    def calls_for(self, notes: int) -> int:
        """A little more than so many notes have taken until now."""
        each = self._requests / len(self._runs) if self._runs else len(self._judge.passes)
        return ceil(notes * each * _MARGIN)

    def not_yet_run(self, guideline: Guideline, cases: Sequence[LabelledNote]) -> list[LabelledNote]:
        return [case for case in cases if (guideline.fingerprint, case) not in self._runs]

    def run(self, guideline: Guideline, cases: Sequence[LabelledNote]) -> list[Run]:
        if new := self.not_yet_run(guideline, cases):
            extractors = self._extractors(guideline)
            outcomes = self._model.session.run(self._extract_all(extractors, new))
            for case, outcome in zip(new, outcomes, strict=True):
                self._runs[guideline.fingerprint, case] = self._marked(case, *outcome)
        runs = [self._runs[guideline.fingerprint, case] for case in cases]
        if len(runs) > 2 and all(run.failure for run in runs):
            raise EndpointError(f"{len(runs)} notes in a row failed. The last: {runs[-1].failure}.")
        return runs

    def _extractors(self, guideline: Guideline) -> dict[str | None, LlmExtractor]:
        if self._latest[0] != guideline.fingerprint:
            options = self._model.options.copy()
            if self._examples and (guideline.example_ids or "examples" in options):
                options["examples"] = self._examples
            passes = self._judge.passes.items()
            self._latest = (
                guideline.fingerprint,
                {it: llm_extractor(guideline, options | own) for it, own in passes},
            )
        return self._latest[1]

    async def _extract_all(
        self, extractors: dict[str | None, LlmExtractor], cases: Sequence[LabelledNote]
    ) -> list[tuple[dict[str | None, AnyResult], RecordingChat]]:
        """An error waits for the other notes, whose replies are being paid for."""

        async def extract(case: LabelledNote) -> tuple[dict[str | None, AnyResult], RecordingChat]:
            chat, labelled = (
                RecordingChat(self._model),
                case.gold.record if isinstance(case.gold, RecordResult) else {},
            )
            wanted = [stage for stage in extractors if stage is None or stage in labelled]
            return {stage: await extractors[stage].extract(case.note, chat) for stage in wanted}, chat

        outcomes = await asyncio.gather(*map(extract, cases), return_exceptions=True)
        for outcome in outcomes:
            if isinstance(outcome, Exception) and not isinstance(outcome, NotespanError | OSError):
                raise NotespanError(f"{describe_fault(outcome)}.")
            if isinstance(outcome, BaseException):
                raise outcome
        return cast(list[tuple[dict[str | None, AnyResult], RecordingChat]], outcomes)

    def _marked(self, case: LabelledNote, results: dict[str | None, AnyResult], chat: RecordingChat) -> Run:
        self._requests += len(chat.exchanges)
        marked = [self._judge.mark(case, result, stage) for stage, result in results.items()]
        failures = (reply.reason or reply.status for _, reply in chat.exchanges if reply.status == "failed")
        return Run(
            total(numbers for each in marked for numbers in each.counts.values()),
            [mistake for each in marked for mistake in each.mistakes],
            next((it.reason or it.outcome for it in results.values() if it.outcome != "ok"), None),
            next(failures, None),
        )


def f1(runs: Sequence[Run]) -> float:
    """Nothing found where there is nothing to find is a perfect score."""
    gold, predicted, correct = total(run.counts for run in runs)
    return 2 * correct / (gold + predicted) if gold + predicted else 1.0


def errors(runs: Sequence[Run]) -> float:
    gold, predicted, correct = total(run.counts for run in runs)
    return gold + predicted - 2 * correct


def not_ok(runs: Sequence[Run]) -> int:
    return sum(bool(run.trouble) for run in runs)


def comparable(before: Sequence[Run], after: Sequence[Run]) -> tuple[list[Run], list[Run]]:
    """The notes that the endpoint answered both times."""
    pairs = [pair for pair in zip(before, after, strict=False) if not any(run.failure for run in pair)]
    return [old for old, _ in pairs], [new for _, new in pairs]
