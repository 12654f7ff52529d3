"""The reflection pass: a model is shown its answer, and gives it again, corrected."""

from collections.abc import Hashable
from dataclasses import replace

from notespan.extractors.llm.asking import Answer
from notespan.extractors.llm.chat import Chat, Reply, Request

WITHDRAWN = "a sample withdrew it on reflection"

_REFLECT = (
    "Check your answer against the text, strictly. Remove what the text does not directly state, correct"
    " any wrong label or value, and add only what it clearly states and you missed. Keep all that is right."
    " Give the whole answer again, as JSON."
)


def reflection_on(request: Request, reply: Reply) -> Request:
    return Answer(request, reply).follow_up(_REFLECT)


class FirstThoughts:
    """Keeps each reply, so that reading the note a second time pays only for the reflections."""

    def __init__(self, chat: Chat) -> None:
        self._chat = chat
        self._replies: dict[Hashable, Reply] = {}

    async def ask(self, request: Request) -> Reply:
        if request.prompt not in self._replies:
            marked = replace(request, reflection_follows=len(request.turns) == 1)
            self._replies[request.prompt] = await self._chat.ask(marked)
        return self._replies[request.prompt]


class SecondThoughts:
    """Answers each question with the reflection on its first answer. A follow-up gets no reflection."""

    def __init__(self, first: FirstThoughts) -> None:
        self._first = first

    async def ask(self, request: Request) -> Reply:
        reply = await self._first.ask(request)
        if reply.status != "ok" or len(request.turns) > 1:
            return reply
        return await self._first.ask(reflection_on(request, reply))
