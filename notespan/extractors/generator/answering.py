"""A generator in an LLM's place: asked in its own words, it answers in the JSON that a strategy expects."""

import asyncio
import json
from collections import defaultdict
from collections.abc import Awaitable, Sequence
from typing import TypeVar

from notespan.extractors.generator.network import Generation, Generator
from notespan.extractors.generator.wording import Wording
from notespan.extractors.llm.chat import Reply, Request
from notespan.extractors.llm.event_strategies import EventRequest, Topic
from notespan.model import Event, Label, Span
from notespan.schemas.event_reply import Claim, EventReplyFormat, Json

T = TypeVar("T")
_TURNS_TO_GATHER = 20
"""Turns of the event loop in which every task gets to its next question. One that is late joins the next."""


class GeneratorChat:
    """Gathers the questions of many notes, so as to generate their answers in batches."""

    def __init__(
        self, generator: Generator, wording: Wording, form: EventReplyFormat, max_tokens: int
    ) -> None:
        self._generator = generator
        self._wording = wording
        self._form = form
        self._max_tokens = max_tokens
        self._waiting: dict[str, asyncio.Future[Generation]] = {}

    async def serve(self, work: Awaitable[T]) -> T:
        """Answer whatever the work asks, until it is done."""
        task = asyncio.ensure_future(work)
        while not task.done():
            for _ in range(_TURNS_TO_GATHER):
                await asyncio.sleep(0)
            for prompt, generation in self._generator.generate(list(self._waiting), self._max_tokens):
                self._waiting.pop(prompt).set_result(generation)
                await asyncio.sleep(0)  # where Ctrl-C takes effect
        return task.result()

    async def ask(self, request: Request) -> Reply:
        if not isinstance(request, EventRequest) or len(request.turns) > 1:
            return Reply("invalid", reason="the model was not trained to answer a further question")
        topic = request.topic
        future = asyncio.get_running_loop().create_future
        awaited = [self._waiting.setdefault(prompt, future()) for prompt in self._wording.prompts(topic)]
        answers = await asyncio.gather(*awaited)
        cut_off = not all(answer.finished for answer in answers)
        claims = self._wording.read(topic, [answer.text for answer in answers], cut_off=cut_off)
        content = json.dumps(self._content(topic, [claim for claim in claims if claim]))
        if all(claims):
            return Reply("ok", content)
        # Both have one cure: to read the passage again in smaller ones and, failing that, keep what is whole.
        trouble = "was cut off" if cut_off else "did not fit its format"
        return Reply("cut_off", content, reason=f"the model's answer {trouble}")

    def _content(self, topic: Topic, claims: Sequence[Claim]) -> Json | None:
        if topic.type is None:
            return self._form.write(map(_unplaced_event, claims))
        if topic.trigger is None:
            return {"keywords": [claim.trigger for claim in claims]}
        return self._form.write_arguments(_unplaced_event(claims[0])) if claims else None


def _unplaced_event(claim: Claim) -> Event:
    """The claim in the shape that the reply format writes. Its offsets mean nothing."""
    labels, spans = {}, defaultdict(list)
    for name, label, quote in claim.arguments:
        span = Span(start=0, end=0, text=quote or claim.trigger)
        if label:
            labels[name] = Label(label=label, span=span)
        else:
            spans[name].append(span)
    trigger = Span(start=0, end=0, text=claim.trigger)
    return Event.model_validate({"type": claim.type, "trigger": trigger, **labels, **spans})
