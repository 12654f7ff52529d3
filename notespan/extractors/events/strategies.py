"""Two ways to ask for a passage's events: all at once, or triggers first and then each one's arguments."""

from abc import ABC, abstractmethod
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import NamedTuple

from pydantic import BaseModel

from notespan.anchoring import Unplaced
from notespan.extractors.events import prompts as prompts
from notespan.extractors.events.passage import EventPassage
from notespan.extractors.events.prompts import Hint, KnownTriggers
from notespan.extractors.passes.examples import ExamplePool, WorkedExample
from notespan.guidelines import EventGuideline
from notespan.llm.chat import (
    Chat,
    Json,
    Message,
    ParsedReply,
    Reply,
    Request,
    ask,
    exchange,
    system,
    together,
    user,
)
from notespan.model import Event, Note
from notespan.schemas.event_reply import NOT_MENTIONED, EventClaim, EventReplyFormat, Triggers, keywords_type
from notespan.schemas.strict import strict_schema
from notespan.text import sentences

Labelled = WorkedExample[list[Event]]
_ZERO_ONE_MANY = (0, 1, 2)


class Topic(NamedTuple):
    """What is asked of a text: its events, the triggers of a type, or the arguments of a trigger."""

    text: str
    type: str | None = None
    trigger: str | None = None
    context: Sequence[str] = ()


@dataclass(frozen=True, kw_only=True)
class EventRequest(Request):
    topic: Topic = field(repr=False, compare=False)
    """For a fine-tuned model, which has its own words for each question."""


@dataclass(frozen=True)
class Question:
    """One thing to ask about any passage, and how to show it answered."""

    fixed: tuple[Message, ...]
    reply_type: type[BaseModel]
    show: Callable[[Labelled], Iterable[Message]]
    kind_of: Callable[[list[Event]], int | None]
    kinds: Collection[int] = _ZERO_ONE_MANY


class EventStrategy(ABC):
    task: str

    def __init__(
        self,
        guideline: EventGuideline,
        form: EventReplyFormat,
        pool: ExamplePool[list[Event]] | None,
        hints: bool = True,
    ) -> None:
        self._form = form
        self._pool = pool
        self._own_examples = [
            WorkedExample(Note(result.id, result.text), result.text, result.events)
            for result in guideline.worked_examples
            if result.text
        ]
        examples = [*self._own_examples, *(pool.examples if pool else ())] if hints else []
        self._known = KnownTriggers(examples)
        self._hinting = bool(examples)
        self._instructions = system(prompts.instructions(self.task, guideline, form, hints=self._hinting))

    @abstractmethod
    async def read(self, note: Note, passage: EventPassage, chat: Chat) -> list[Reply]:
        """Add the passage's events to it. Gives the last reply to each question."""

    def _fixed(self, show: Callable[[Labelled], Iterable[Message]]) -> tuple[Message, ...]:
        return (self._instructions, *(message for example in self._own_examples for message in show(example)))

    def _hints(self, text: str, source: Note, type_names: Collection[str]) -> list[Hint] | None:
        return self._known.hints(text, source, type_names) if self._hinting else None

    def _undisputed(
        self, claims: Sequence[EventClaim], note: Note, passage: EventPassage
    ) -> list[EventClaim]:
        """A model that finds nothing of one type is apt to borrow the trigger of another."""
        alike = defaultdict(list)
        for claim in claims:
            alike[claim.trigger.casefold()].append(claim)
        kept = []
        for claim in claims:
            others = (it for it in alike[claim.trigger.casefold()] if it.type != claim.type)
            rivals = {other.type for other in others if passage.on_one_trigger(claim, other)}
            if rivals and (owner := self._known.rightful_type(claim.type, rivals, claim.trigger, note)):
                passage.reject(claim.trigger, f"{claim.type}.trigger", f"these words name the {owner} event")
            else:
                kept.append(claim)
        return kept

    async def _ask(
        self, question: Question, wording: str, topic: Topic, note: Note, chat: Chat
    ) -> ParsedReply:
        chosen = self._pool.choose(note, topic.text, question.kind_of, question.kinds) if self._pool else []
        request = EventRequest(
            topic=topic,
            schema=strict_schema(question.reply_type),
            fixed=question.fixed,
            retrieved=tuple(message for example in chosen for message in question.show(example)),
            turns=(user(wording),),
            # Ample for the densest text, yet soon reached by a model that is looping.
            max_tokens=min(400 + len(topic.text), 4000),
        )
        return await ask(chat, request, question.reply_type)


class OneStep(EventStrategy):
    task = prompts.ONE_STEP

    @cached_property
    def question(self) -> Question:
        def show(example: Labelled) -> Iterable[Message]:
            return exchange(
                self._wording(example.text, example.source),
                self._form.write(example.answer, self._dismissed(example)),
            )

        def kind_of(events: list[Event]) -> int:
            return min(sum(event.type in self._form.types for event in events), 2)

        return Question(self._fixed(show), self._form.reply_type, show, kind_of)

    def _dismissed(self, example: Labelled) -> list[str]:
        """A word that is no event here: a wrong hint, or the trigger of a type that was not asked for."""
        asked = " ".join(it.trigger.text for it in example.answer if it.type in self._form.types)
        hinted = [word for word, _ in self._hints(example.text, example.source, self._form.types) or ()]
        others = [it.trigger.text for it in example.answer if it.type not in self._form.types]
        return [word for word in (*hinted, *others) if word not in asked][:1]

    def _wording(self, text: str, source: Note) -> str:
        return prompts.events_question(text, self._form.types, self._hints(text, source, self._form.types))

    async def read(self, note: Note, passage: EventPassage, chat: Chat) -> list[Reply]:
        wording = self._wording(passage.shown, note)
        answer = await self._ask(self.question, wording, Topic(passage.shown), note, chat)
        claims = self._undisputed(self._form.read(answer.content), note, passage)
        unplaced = [claim for claim in claims if not passage.add(claim)]
        if not unplaced or answer.reply.status != "ok":
            return [answer.reply]
        failures, keywords = await _repair(answer, [(it.type, it.trigger) for it in unplaced], chat)
        for claim, keyword in zip(unplaced, keywords, strict=False):
            if keyword != NOT_MENTIONED:
                passage.add_repaired(replace(claim, trigger=keyword))
        return [answer.reply, *failures]


class TwoStep(EventStrategy):
    task = prompts.TWO_STEP

    async def read(self, note: Note, passage: EventPassage, chat: Chat) -> list[Reply]:
        by_type = await together(self._read_type(name, note, passage, chat) for name in self._form.types)
        # Placed only now, so that the result does not depend on which reply came first.
        given = [it for _, claims in by_type for it in claims]
        undisputed = set(self._undisputed([claim for claim, _, _ in given], note, passage))
        found = [it for it in given if it[0] in undisputed]
        for claim, context, repaired in found:
            if not repaired:
                passage.add(claim, context)
        for claim, _, repaired in found:
            if repaired:
                passage.add_repaired(claim)
        return [reply for replies, _ in by_type for reply in replies]

    async def _read_type(
        self, type_name: str, note: Note, passage: EventPassage, chat: Chat
    ) -> tuple[list[Reply], list[tuple[EventClaim, list[str], bool]]]:
        """The replies, and each claim with its sentence and whether its trigger is a repair."""
        replies, quotes, repairs = await self._ask_triggers(type_name, note, passage, chat)
        claims = []
        for quote, context in _locate(quotes + repairs, passage):
            arguments: Json = {}
            if context is not None and self._form.types[type_name].arguments:
                wording = prompts.arguments_question(passage.shown, type_name, quote, context)
                topic = Topic(passage.shown, type_name, quote, context)
                answer = await self._ask(self._arguments_questions[type_name], wording, topic, note, chat)
                replies.append(answer.reply)
                if not (arguments := answer.content):
                    continue
            claim = self._form.read_arguments(type_name, quote, arguments)
            claims.append((claim, context or [], quote in repairs))
        return replies, claims

    def _wording(self, text: str, source: Note, type_name: str) -> str:
        return prompts.triggers_question(text, type_name, self._hints(text, source, [type_name]))

    async def _ask_triggers(
        self, type_name: str, note: Note, passage: EventPassage, chat: Chat
    ) -> tuple[list[Reply], list[str], list[str]]:
        wording = self._wording(passage.shown, note, type_name)
        topic = Topic(passage.shown, type_name)
        answer = await self._ask(self._triggers_questions[type_name], wording, topic, note, chat)
        quotes = answer.content.get("keywords", [])
        unplaced = [quote for quote, context in _locate(quotes, passage) if context is None]
        if not unplaced or answer.reply.status != "ok":
            return [answer.reply], quotes, []
        failures, keywords = await _repair(answer, [(type_name, quote) for quote in unplaced], chat)
        return (
            [answer.reply, *failures],
            quotes,
            [it for it in keywords if it not in (*quotes, NOT_MENTIONED)],
        )

    @cached_property
    def _triggers_questions(self) -> dict[str, Question]:
        return {name: self._triggers_question(name) for name in self._form.types}

    @cached_property
    def _arguments_questions(self) -> dict[str, Question]:
        return {name: self._arguments_question(name) for name in self._form.types}

    def _triggers_question(self, type_name: str) -> Question:
        def triggers(events: list[Event]) -> list[str]:
            return [event.trigger.text for event in events if event.type == type_name]

        def show(example: Labelled) -> Iterable[Message]:
            wording = self._wording(example.text, example.source, type_name)
            return exchange(wording, {"keywords": triggers(example.answer)})

        return Question(self._fixed(show), Triggers, show, lambda events: min(len(triggers(events)), 2))

    def _arguments_question(self, type_name: str) -> Question:
        def first(events: list[Event]) -> Event | None:
            return next((event for event in events if event.type == type_name), None)

        def show(example: Labelled) -> Iterable[Message]:
            if not (event := first(example.answer)):
                return ()
            wording = prompts.arguments_question(example.text, type_name, event.trigger.text, [])
            return exchange(wording, self._form.write_arguments(event))

        def has_details(events: list[Event]) -> int | None:
            event = first(events)
            return None if event is None else int(bool(self._form.write_arguments(event).get("details")))

        # One example without optional arguments and two with, so that neither looks like the rule.
        return Question(self._fixed(show), self._form.arguments_type(type_name), show, has_details, (0, 1, 1))


def _locate(quotes: Sequence[str], passage: EventPassage) -> Iterator[tuple[str, list[str] | None]]:
    """Each distinct trigger, with its sentence if another has the same words, or None if it is not there."""
    counts = Counter(quotes)
    taken: list[tuple[int, int]] = []
    for quote in quotes:
        (span,) = passage.anchorer.place([quote], taken=taken)
        if isinstance(span, Unplaced):
            yield quote, None
        elif (span.start, span.end) not in taken:
            taken.append((span.start, span.end))
            around = sentences(passage.text) if counts[quote] > 1 else []
            yield quote, [passage.text[start:end] for start, end in around if start <= span.start < end]


async def _repair(
    answer: ParsedReply, unplaced: Sequence[tuple[str, str]], chat: Chat
) -> tuple[list[Reply], list[str]]:
    """A better keyword for each type and misquoted trigger, behind the reply itself if it never came.

    That leaves the note unfinished, whereas a poor repair only leaves the quotes rejected.
    """
    reply_type = keywords_type(tuple(type_name for type_name, _ in unplaced))
    request = replace(answer.follow_up(prompts.misquoted(unplaced)), schema=strict_schema(reply_type))
    repaired = await ask(chat, request, reply_type, repair=False)
    if repaired.reply.status == "ok":
        return [], list(repaired.content.values())
    return [repaired.reply] if repaired.reply.status == "failed" else [], []
