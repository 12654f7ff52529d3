"""Asking a model the same thing several times, and counting which of its answers agree."""

import asyncio
from collections import defaultdict
from collections.abc import Awaitable, Callable, Collection, Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from statistics import fmean
from typing import TypeVar

from notespan.extractors.llm.asking import together
from notespan.extractors.llm.chat import Chat, Reply, Request
from notespan.extractors.options import VOTING_TEMPERATURE, Options

T = TypeVar("T")
Choice = TypeVar("Choice", bound=Hashable)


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
    votes = options.get("votes", 1)
    if votes == 1:
        return [await work(chat)]
    temperature = options.get("temperature", VOTING_TEMPERATURE)
    gates: dict[Hashable, asyncio.Event] = {}
    return await together(work(_Sample(chat, number, temperature, gates)) for number in range(votes))


@dataclass(frozen=True)
class _Sample:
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
