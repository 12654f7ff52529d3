"""A note read as many times as were asked for, each time with its reflection. For any guideline."""

from collections.abc import Awaitable, Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

from notespan.extractors.llm.asking import Verdict, verdict
from notespan.extractors.llm.chat import Chat, Reply
from notespan.extractors.llm.reflecting import FirstThoughts, SecondThoughts
from notespan.extractors.llm.voting import sampled
from notespan.extractors.options import Options
from notespan.model import Rejected

T = TypeVar("T")


@dataclass(frozen=True, repr=False)
class Reading(Generic[T]):
    """What one step kept, what it set aside, and the last reply to each of its questions."""

    found: T
    rejected: Sequence[Rejected] = ()
    replies: Sequence[Reply] = ()

    @classmethod
    def after(
        cls, steps: Sequence["Reading[Any]"], found: T, rejected: Iterable[Rejected] = ()
    ) -> "Reading[T]":
        """With all that the steps set aside, each once, and all their replies."""
        earlier = (it for step in steps for it in step.rejected)
        return cls(
            found, list(dict.fromkeys([*earlier, *rejected])), [it for step in steps for it in step.replies]
        )

    @property
    def finished(self) -> bool:
        return all(reply.status == "ok" for reply in self.replies)


async def read_samples(
    read: Callable[[Chat], Awaitable[Reading[T]]],
    revised: Callable[[T, T], Reading[T]],
    chat: Chat,
    options: Options,
) -> list[Reading[T]]:
    """`revised` takes a draft and its reflection, and says what stands and what was withdrawn."""

    async def read_and_reflect(chat: Chat) -> Reading[T]:
        first = FirstThoughts(chat)
        draft = await read(first)
        if not draft.finished:
            return draft
        reflection = await read(SecondThoughts(first))
        # What an unfinished reflection leaves out, it has not withdrawn.
        stands = revised(draft.found, reflection.found) if reflection.finished else Reading(draft.found)
        return Reading.after([draft, reflection, stands], stands.found)

    return await sampled(read_and_reflect if reflects(options) else read, chat, options)


def reflects(options: Options) -> bool:
    return options.get("reflect", options.get("verify", False))


def outcome_of(whole: Reading[T], samples: Sequence[Reading[T]], found_any: bool) -> Verdict:
    """Any sample that did not finish makes the note partial, so an `ok` note's shares are of all samples."""
    outcome, reason = verdict(whole.replies, found_any)
    unfinished = sum(not sample.finished for sample in samples)
    if outcome == "partial" and unfinished and len(samples) > 1:
        reason = f"{unfinished} of {len(samples)} samples did not finish: {reason}"
    return Verdict(outcome, reason)
