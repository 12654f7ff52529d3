"""Running guidelines on labelled notes, within a budget of calls."""

import asyncio
import warnings
from collections.abc import Collection, Iterable, Sequence
from dataclasses import replace
from itertools import product
from math import ceil
from typing import NamedTuple, cast

from pydantic import BaseModel

from notespan.errors import EndpointError, InputError, NotespanError, NotespanWarning
from notespan.guidelines import EventGuideline, Guideline
from notespan.guidelines.editor import Place
from notespan.llm.chat import ParsedReply, Reply, Request, ask
from notespan.llm.session import RecordingChat, Session, request_key
from notespan.model import AnyResult, RecordResult
from notespan.options import Options
from notespan.runs.engine import describe_fault
from notespan.tasks import LlmExtractor, task_for
from notespan.tasks.mistakes import LabelledNote, Marked, ModelMistake, Numbers, total

_MARGIN = 1.1


class Judge:
    """It scores only what the gold has somewhere. Anything else could only teach a model to leave it out."""

    def __init__(self, guideline: Guideline, cases: Iterable[LabelledNote], wanted: Collection[str]) -> None:
        """`wanted` are the event types or stages to score, if not all."""
        self._task = task_for(guideline)
        self.scored = {
            place
            for case in cases
            for place, (in_gold, _, _) in self._compare(case, case.gold).counts.items()
            if in_gold and (not wanted or place[1] in wanted or _joins(guideline, place, wanted))
        }
        if not self.scored:
            raise InputError(
                f"the gold has no label of what is to be optimised. See what differs with: notespan schema"
                f" {guideline.name} --check --gold GOLD"
            )

    @property
    def passes(self) -> list[str | None]:
        """The extractions that a note takes. Stages go alone, so that none inherits a mistake."""
        return [place[1] for place in sorted(self.scored)] if self._task.stages else [None]

    def mark(self, case: LabelledNote, result: AnyResult, stage: str | None = None) -> Marked:
        """A result that is not `ok` scores as `notespan score` has it, and teaches nothing."""
        counts, mistakes = self._compare(case, self._task.completed(result))
        scored = {place for place in self.scored if stage in (None, place[1])}
        return Marked(
            {place: numbers for place, numbers in counts.items() if place in scored},
            [mistake for mistake in mistakes if mistake.scored in scored and result.outcome == "ok"],
        )

    def _compare(self, case: LabelledNote, result: AnyResult) -> Marked:
        # The warnings are about corpora, and this is one note.
        with warnings.catch_warnings(action="ignore", category=NotespanWarning):
            return self._task.mark(case, case.gold, result)


def _joins(guideline: Guideline, place: Place, type_names: Collection[str]) -> bool:
    """Whether the place is that of a relation which can hold between these types of event."""
    if not isinstance(guideline, EventGuideline) or place[0] != "relations":
        return False
    return any(guideline.relations[place[1]].joins(*ends) for ends in product(type_names, repeat=2))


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
        request = replace(request, max_tokens=self.options.max_tokens or request.max_tokens)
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
    def __init__(self, model: BudgetedModel, judge: Judge, examples: str | None, retrieves: bool) -> None:
        """`examples` holds the notes that may be shown, in place of the user's file of them.

        Unless the user `retrieves` from them, they serve only a guideline that names its examples.
        """
        self.budget = model.budget
        self._model = model
        self._judge = judge
        self._examples = examples
        self._retrieves = retrieves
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
            examples = self._examples if guideline.example_ids or self._retrieves else None
            task, options = task_for(guideline), replace(self._model.options, examples=examples)
            extractors = {
                stage: task.llm_extractor(replace(options, stages=(stage,)) if stage else options)
                for stage in self._judge.passes
            }
            self._latest = guideline.fingerprint, extractors
        return self._latest[1]

    async def _extract_all(
        self, extractors: dict[str | None, LlmExtractor], cases: Sequence[LabelledNote]
    ) -> list[tuple[dict[str | None, AnyResult], RecordingChat]]:
        """An error waits for the other notes, whose replies are being paid for."""

        async def extract(case: LabelledNote) -> tuple[dict[str | None, AnyResult], RecordingChat]:
            chat = RecordingChat(self._model)
            labelled = case.gold.record if isinstance(case.gold, RecordResult) else {}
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
