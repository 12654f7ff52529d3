"""Asking a model for a record's values and their quotes, in as many parts as its context window needs."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from notespan.errors import UsageError
from notespan.extractors.llm.asking import ask, together
from notespan.extractors.llm.chat import Chat, Message, Reply, Request, system, user
from notespan.extractors.llm.retrieval import ExamplePool
from notespan.extractors.records import prompts
from notespan.extractors.records.examples import as_example, show
from notespan.extractors.records.passages import Passage
from notespan.guidelines import RecordGuideline
from notespan.model import Note, Record, leaves
from notespan.schemas.record_reply import Draft, RecordReplyFormat
from notespan.schemas.strict import strict_schema

CHARACTERS_PER_TOKEN = 3
"""Low, since clinical text is full of numbers and abbreviations."""

_LONGEST_REPLY = 8_000
_SHORTEST_PART = 600
_SHORTEST_CUT_OFF = 3_000
_MOST_SPLITS = 6


class Drafted(NamedTuple):
    passage: Passage
    draft: Draft
    reply: Reply


def fixed_messages(guideline: RecordGuideline, form: RecordReplyFormat) -> tuple[Message, ...]:
    shown = (message for result in guideline.worked_examples for message in show(as_example(result), form))
    return (system(prompts.instructions(guideline, form)), *shown)


class Drafter:
    """Asks for the fields of one reply format."""

    def __init__(
        self,
        guideline: RecordGuideline,
        form: RecordReplyFormat,
        pool: ExamplePool[Record] | None,
        *,
        context: int,
        second_pass: bool,
    ) -> None:
        self._form = form
        self._pool = pool
        self._second_pass = second_pass
        self._fixed = fixed_messages(guideline, form)
        replies = 2 if second_pass else 1
        self._longest_reply = min(context // (3 + replies), _LONGEST_REPLY)
        self._room = (context - replies * self._longest_reply) * CHARACTERS_PER_TOKEN - size(self._fixed)
        if self._room < _SHORTEST_PART:
            raise UsageError(
                f"--context {context} leaves no room for notes: the guideline alone takes about"
                f" {size(self._fixed) // CHARACTERS_PER_TOKEN} tokens. Use a model with a longer context."
            )

    async def draft(self, note: Note, whole: Passage, chat: Chat) -> list[Drafted]:
        """The drafts of each part of the passage, in its order."""
        own = Note(note.id, whole.text)
        return await self._draft_all(own, whole.split(self._room), chat, _MOST_SPLITS)

    async def _draft_all(self, own: Note, passages: list[Passage], chat: Chat, splits: int) -> list[Drafted]:
        parts = await together(self._draft_one(own, passage, chat, splits) for passage in passages)
        return [drafted for part in parts for drafted in part]

    async def _draft_one(self, own: Note, passage: Passage, chat: Chat, splits: int) -> list[Drafted]:
        request = Request(
            schema=strict_schema(self._form.reply_type),
            fixed=self._fixed,
            retrieved=self._retrieved(own, passage),
            turns=(user(passage.text),),
            max_tokens=min(200 + 50 * len(self._form.keys) + len(passage.text), self._longest_reply),
        )
        answer = await ask(chat, request, self._form.reply_type)
        if answer.reply.status == "too_long" and request.retrieved:
            answer = await ask(chat, replace(request, retrieved=()), self._form.reply_type)
        # A short passage whose reply is cut off has a model that loops. Halves would only loop twice.
        shortest = {"too_long": _SHORTEST_PART, "cut_off": _SHORTEST_CUT_OFF}.get(answer.reply.status)
        if shortest and splits and len(passage.text) >= shortest:
            left = splits - 1 if answer.reply.status == "too_long" else min(splits - 1, 1)
            return await self._draft_all(own, passage.split(len(passage.text) * 3 // 5), chat, left)
        answers = [answer]
        if self._second_pass and answer.reply.status == "ok":
            answers.append(await ask(chat, answer.follow_up(prompts.SECOND_PASS), self._form.reply_type))
        return [Drafted(passage, self._form.read(each.content), each.reply) for each in answers]

    def _retrieved(self, own: Note, passage: Passage) -> tuple[Message, ...]:
        chosen = self._pool.choose(own, passage.text, _kind, (0, 1, 2)) if self._pool else []
        return fitting([show(example, self._form) for example in chosen], self._room - len(passage.text))


def _kind(record: Record) -> int:
    return min(sum(1 for _ in leaves(record)), 2)


def fitting(examples: Sequence[tuple[Message, ...]], room: int) -> tuple[Message, ...]:
    """As many examples as there are characters for. The last is the best, and is the first to be taken."""
    messages: tuple[Message, ...] = ()
    for example in reversed(examples):
        if size(example + messages) <= room:
            messages = example + messages
    return messages


def size(messages: Sequence[Message]) -> int:
    return sum(len(message["content"]) for message in messages)
