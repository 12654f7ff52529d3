"""How any note is read: in parts that the model can take, in samples that vote, and with reflection."""

import asyncio
import math
from collections import defaultdict
from collections.abc import Awaitable, Callable, Collection, Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from statistics import fmean
from typing import Any, Generic, NamedTuple, Protocol, Self, TypeVar

from notespan.llm.chat import Chat, ParsedReply, Reply, Request, Status, together
from notespan.model import Outcome, Rejected
from notespan.options import VOTING_TEMPERATURE, Options

T = TypeVar("T")
Choice = TypeVar("Choice", bound=Hashable)
_Verdict = tuple[Outcome, str | None]
"""A note's outcome, and the reason if that is not `ok`."""
WITHDRAWN = "a sample withdrew it on reflection"
NOT_CONFIRMED = "a second reading did not confirm it"

_REFLECT = (
    "Check your answer against the text, strictly. Remove what the text does not directly state, correct"
    " any wrong label or value, and add only what it clearly states and you missed. Keep all that is right."
    " Give the whole answer again, as JSON."
)


@dataclass(frozen=True, repr=False)
class StepResult(Generic[T]):
    """What one step kept, what it set aside, and the last reply to each of its questions."""

    found: T
    rejected: Sequence[Rejected] = ()
    replies: Sequence[Reply] = ()

    @classmethod
    def after(
        cls, steps: Sequence["StepResult[Any]"], found: T, rejected: Iterable[Rejected] = ()
    ) -> "StepResult[T]":
        """With all that the steps set aside, each once, and all their replies."""
        earlier = (it for step in steps for it in step.rejected)
        return cls(
            found, list(dict.fromkeys([*earlier, *rejected])), [it for step in steps for it in step.replies]
        )

    @property
    def finished(self) -> bool:
        return all(reply.status == "ok" for reply in self.replies)


class Splittable(Protocol):
    @property
    def text(self) -> str: ...

    def split(self, limit: int, /) -> Iterable[Self]: ...


PartT = TypeVar("PartT", bound=Splittable)


class SplitRule(NamedTuple):
    """When a part that was too much for the model is read again in smaller ones."""

    shortest: int
    """In characters."""
    most_splits: int
    share: float = 0.6
    """The size of the smaller ones."""


async def read_in_parts(
    parts: Iterable[PartT],
    read: Callable[[PartT], Awaitable[StepResult[T]]],
    rules: Mapping[Status, SplitRule],
    splits_left: float = math.inf,
) -> list[StepResult[T]]:
    """Each part as finally read, in order. `rules` are by the status of the reply that calls for a split."""

    async def read_one(part: PartT) -> list[StepResult[T]]:
        step, length = await read(part), len(part.text.strip())
        rule = next((rules[reply.status] for reply in step.replies if reply.status in rules), None)
        if not rule or not splits_left or length < rule.shortest:
            return [step]
        smaller = list(part.split(int(len(part.text) * rule.share)))
        if any(len(it.text) == len(part.text) for it in smaller):
            return [step]
        return await read_in_parts(smaller, read, rules, min(splits_left, rule.most_splits) - 1)

    return [step for steps in await together(map(read_one, parts)) for step in steps]


@dataclass(frozen=True)
class Votes:
    """How one choice fared."""

    count: int
    of: int
    confidence: float = 1
    """The mean of what its voters stated."""

    @classmethod
    def among(cls, voters: Collection[int], finished: Sequence[bool], confidence: float = 1) -> "Votes":
        """A sample that did not finish votes for what it found, and against nothing."""
        return cls(len(voters), sum(done or n in voters for n, done in enumerate(finished)), confidence)

    def carried(self, threshold: float = 0) -> bool:
        """Half is enough: a tie is no reason to lose a finding."""
        return 2 * self.count >= self.of and self.confidence >= threshold

    @property
    def share(self) -> float | None:
        """None where a sample stands alone, since that was no vote."""
        return round(self.count / self.of, 3) if self.of > 1 else None

    @property
    def lost(self) -> str:
        """The reason to list a choice under `rejected` with."""
        return f"voted out: {self} gave it"

    def __str__(self) -> str:
        return f"{self.count} of {self.of} samples"


def tally(
    ballots: Sequence[Iterable[Choice] | Mapping[Choice, float]], finished: Sequence[bool] | None = None
) -> dict[Choice, Votes]:
    """Each choice's votes, in order of first mention. A ballot is a sample's choices, or their confidence."""
    stated: dict[Choice, dict[int, float]] = defaultdict(dict)
    for voter, ballot in enumerate(ballots):
        for choice in ballot:
            stated[choice][voter] = ballot[choice] if isinstance(ballot, Mapping) else 1
    finished = finished or [True] * len(ballots)
    return {choice: Votes.among(by, finished, round(fmean(by.values()), 6)) for choice, by in stated.items()}


async def sampled(work: Callable[[Chat], Awaitable[T]], chat: Chat, options: Options) -> list[T]:
    """The work done `votes` times, each with replies of its own."""
    votes = options.votes
    if votes == 1:
        return [await work(chat)]
    temperature = options.temperature or VOTING_TEMPERATURE
    gates: dict[Hashable, asyncio.Event] = {}
    return await together(work(_SampleChat(chat, number, temperature, gates)) for number in range(votes))


@dataclass(frozen=True)
class _SampleChat:
    chat: Chat
    number: int
    temperature: float
    gates: dict[Hashable, asyncio.Event]

    async def ask(self, request: Request) -> Reply:
        # The samples of one prompt go out back to back, so that a server with one slot reads it only once.
        prompt = request.prompt
        if prompt not in self.gates:
            self.gates[prompt] = asyncio.Event()
            asyncio.get_running_loop().call_soon(self.gates[prompt].set)
        await self.gates[prompt].wait()
        return await self.chat.ask(replace(request, sample=self.number, temperature=self.temperature))


def reflection_on(request: Request, reply: Reply) -> Request:
    return ParsedReply(request, reply).follow_up(_REFLECT)


class FirstAnswerChat:
    """Keeps each reply, so that reading the note a second time pays only for the reflections."""

    def __init__(self, chat: Chat) -> None:
        self._chat = chat
        self._replies: dict[Hashable, Reply] = {}

    async def ask(self, request: Request) -> Reply:
        if request.prompt not in self._replies:
            marked = replace(request, reflection_follows=len(request.turns) == 1)
            self._replies[request.prompt] = await self._chat.ask(marked)
        return self._replies[request.prompt]


class ReflectedChat:
    """Answers each question with the reflection on its first answer. A follow-up gets no reflection."""

    def __init__(self, first: FirstAnswerChat) -> None:
        self._first = first

    async def ask(self, request: Request) -> Reply:
        reply = await self._first.ask(request)
        if reply.status != "ok" or len(request.turns) > 1:
            return reply
        return await self._first.ask(reflection_on(request, reply))


def verdict(replies: Sequence[Reply], found_any: bool) -> _Verdict:
    """A note's outcome, from the last reply for each of its parts."""
    troubles = [reply for reply in replies if reply.status != "ok"]
    if not troubles:
        return "ok", None
    reason = "; ".join(dict.fromkeys(reply.reason or reply.status for reply in troubles))
    if found_any or len(troubles) < len(replies):
        return "partial", reason
    statuses = {reply.status for reply in troubles}
    return "filtered" if "filtered" in statuses else "refused" if "refused" in statuses else "failed", reason


async def read_samples(
    read: Callable[[Chat], Awaitable[StepResult[T]]],
    revised: Callable[[T, T], StepResult[T]],
    chat: Chat,
    options: Options,
) -> list[StepResult[T]]:
    """`revised` takes a draft and its reflection, and says what stands and what was withdrawn."""

    async def read_and_reflect(chat: Chat) -> StepResult[T]:
        first = FirstAnswerChat(chat)
        draft = await read(first)
        if not draft.finished:
            return draft
        reflection = await read(ReflectedChat(first))
        # What an unfinished reflection leaves out, it has not withdrawn.
        stands = revised(draft.found, reflection.found) if reflection.finished else StepResult(draft.found)
        return StepResult.after([draft, reflection, stands], stands.found)

    return await sampled(read_and_reflect if options.reflect else read, chat, options)


def outcome_of(whole: StepResult[T], samples: Sequence[StepResult[T]], found_any: bool) -> _Verdict:
    """Any sample that did not finish makes the note partial, so an `ok` note's shares are of all samples."""
    outcome, reason = verdict(whole.replies, found_any)
    unfinished = sum(not sample.finished for sample in samples)
    if outcome == "partial" and unfinished and len(samples) > 1:
        reason = f"{unfinished} of {len(samples)} samples did not finish: {reason}"
    return outcome, reason
