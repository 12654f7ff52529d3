"""Two ways to ask for a passage's events: all at once, or triggers, then arguments, then links."""

from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import product
from typing import NamedTuple

from pydantic import BaseModel

from notespan.anchoring import Unplaced
from notespan.anchoring.marks import place_marked, quote_of
from notespan.extractors.events import prompts
from notespan.extractors.events.examples import Labelled, as_shown
from notespan.extractors.events.links import numbered
from notespan.extractors.events.passage import EventPassage
from notespan.extractors.passes.examples import ExamplePool
from notespan.guidelines import EventGuideline
from notespan.llm.chat import (
    Chat,
    Message,
    ParsedReply,
    Reply,
    Request,
    ask,
    ask_with_examples,
    exchange,
    system,
    together,
    user,
)
from notespan.model import Event, Json, Note, Rejected, Span, mentions
from notespan.schemas.event_links import Findings
from notespan.schemas.event_reply import (
    EventClaim,
    EventReplyFormat,
    Triggers,
    read_claim,
    read_claims,
    read_links,
    write_arguments,
)
from notespan.schemas.strict import strict_schema
from notespan.text import sentences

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
    kind_of: Callable[[Findings], int | None]
    kinds: Collection[int] = _ZERO_ONE_MANY


class EventStrategy(ABC):
    task: str

    def __init__(
        self, guideline: EventGuideline, form: EventReplyFormat, pool: ExamplePool[Findings] | None
    ) -> None:
        self._guideline = guideline
        self._form = form
        self._pool = pool
        self._own_examples = [
            as_shown(result, guideline) for result in guideline.worked_examples if result.text
        ]
        self._instructions = system(prompts.instructions(self.task, guideline, form))

    @abstractmethod
    async def read(self, note: Note, passage: EventPassage, chat: Chat) -> list[Reply]:
        """Add the passage's events to it. Gives the last reply to each question."""

    async def read_links(
        self, note: Note, passage: EventPassage, events: Iterable[Event], chat: Chat, cut: int | None = None
    ) -> list[Reply]:
        """Add the links between events that are already found, or only those across a `cut` in the note."""
        listed = self._form.listed(events)
        before = {it.type for it in listed if cut is None or it.trigger.start < cut}
        after = {it.type for it in listed if cut is None or it.trigger.start >= cut}
        pairs = [*product(before, after), *product(after, before)]
        if len(listed) < 2 or not any(self._form.can_link(*pair) for pair in pairs):
            return []
        here = [it.model_copy(update={"trigger": passage.own_span(it.trigger)}) for it in listed]
        wording = prompts.links_question(passage.text, here)
        answer = await self._ask(self._links_question, wording, Topic(passage.shown), note, chat)
        early = {n for n, it in enumerate(listed, 1) if cut is not None and it.trigger.start < cut}
        claims = [
            it
            for it in read_links(answer.content)
            if cut is None or (it.source in early) != (it.target in early)
        ]
        passage.add_links(claims, self._form, numbered(mentions(listed)))
        return [answer.reply]

    @cached_property
    def _links_question(self) -> Question:
        def links(found: Findings) -> Json:
            return self._form.write_links(self._form.listed(found.events), found.links)

        def show(example: Labelled) -> Iterable[Message]:
            listed = self._form.listed(example.answer.events)
            wording = prompts.links_question(example.text, listed)
            return exchange(wording, links(example.answer)) if len(listed) > 1 else ()

        def kind_of(found: Findings) -> int | None:
            return min(len(links(found)["links"]), 2) if len(self._form.listed(found.events)) > 1 else None

        fixed = (
            system(prompts.instructions(prompts.TWO_STEP, self._guideline, self._form)),
            *self._fixed(show)[1:],
        )
        return Question(fixed, self._form.links_type, show, kind_of)

    def _fixed(self, show: Callable[[Labelled], Iterable[Message]]) -> tuple[Message, ...]:
        return (self._instructions, *(message for example in self._own_examples for message in show(example)))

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
            max_tokens=min(1000 + (5 if self._form.link_types else 2) * len(topic.text), 8000),
        )
        return await ask_with_examples(chat, request, question.reply_type)


class OneStep(EventStrategy):
    task = prompts.ONE_STEP

    @cached_property
    def question(self) -> Question:
        def show(example: Labelled) -> Iterable[Message]:
            answer = self._form.answer(example.answer.events, example.text, example.answer.links)
            return exchange(prompts.events_question(example.text), answer)

        def kind_of(found: Findings) -> int:
            return min(sum(event.type in self._form.types for event in found.events), 2)

        return Question(self._fixed(show), self._form.reply_type, show, kind_of)

    async def read(self, note: Note, passage: EventPassage, chat: Chat) -> list[Reply]:
        wording = prompts.events_question(passage.shown)
        answer = await self._ask(self.question, wording, Topic(passage.shown), note, chat)
        links = read_links(answer.content)
        flaws = passage.add_all(read_claims(answer.content), links)
        replies, corrected = await _corrected(answer, flaws, self._form.reply_type, chat)
        for claim in read_claims(corrected):
            passage.add_correction(claim)
        passage.add_links(links, self._form)
        return replies


class _Found(NamedTuple):
    claim: EventClaim
    context: Sequence[str]
    is_correction: bool


class TwoStep(EventStrategy):
    task = prompts.TWO_STEP

    async def read(self, note: Note, passage: EventPassage, chat: Chat) -> list[Reply]:
        by_type = await together(self._read_type(name, note, passage, chat) for name in self._form.types)
        # Placed only now, so that the result does not depend on which reply came first.
        for found in sorted((it for _, own in by_type for it in own), key=lambda it: it.is_correction):
            (passage.add_correction if found.is_correction else passage.add)(found.claim, found.context)
        linking = await self.read_links(note, passage, passage.events, chat) if self._form.link_types else []
        return [*(reply for replies, _ in by_type for reply in replies), *linking]

    async def _read_type(
        self, type_name: str, note: Note, passage: EventPassage, chat: Chat
    ) -> tuple[list[Reply], list[_Found]]:
        wording = prompts.triggers_question(passage.shown, type_name)
        topic = Topic(passage.shown, type_name)
        answer = await self._ask(self._triggers_questions[type_name], wording, topic, note, chat)
        quotes = answer.content.get("triggers", [])
        unplaced = [
            EventClaim(type_name, quote, ()) for quote, context in _locate(quotes, passage) if context is None
        ]
        flaws = [flaw for claim in unplaced if (flaw := passage.flaw(claim))]
        replies, corrected = await _corrected(answer, flaws, Triggers, chat)
        better = [it for it in corrected.get("triggers", ()) if it not in quotes]
        found = []
        steps = await together(
            self._read_arguments(
                topic._replace(trigger=quote, context=context), quote in better, note, passage, chat
            )
            for quote, context in _locate(quotes + better, passage)
            if context is not None
        )
        for own_replies, own in steps:
            replies += own_replies
            found += own
        return replies, [*(_Found(claim, (), False) for claim in unplaced), *found]

    async def _read_arguments(
        self, topic: Topic, is_correction: bool, note: Note, passage: EventPassage, chat: Chat
    ) -> tuple[list[Reply], list[_Found]]:
        text, type_name, trigger, context = topic
        assert type_name and trigger
        if all(it.events for it in self._form.types[type_name].arguments.values()):
            return [], [_Found(EventClaim(type_name, trigger, ()), context, is_correction)]
        question = self._arguments_questions[type_name]
        wording = prompts.arguments_question(text, type_name, trigger, context)
        answer = await self._ask(question, wording, topic, note, chat)
        if answer.reply.status != "ok":
            return [answer.reply], []
        claim = read_claim(type_name, trigger, answer.content)
        flaw = passage.flaw(claim, context)
        replies, corrected = await _corrected(answer, [flaw] if flaw else [], question.reply_type, chat)
        found = [_Found(claim, context, is_correction)]
        if corrected:
            found.append(_Found(read_claim(type_name, trigger, corrected), context, True))
        return replies, found

    @cached_property
    def _triggers_questions(self) -> dict[str, Question]:
        return {name: self._triggers_question(name) for name in self._form.types}

    @cached_property
    def _arguments_questions(self) -> dict[str, Question]:
        return {name: self._arguments_question(name) for name in self._form.types}

    def _triggers_question(self, type_name: str) -> Question:
        def triggers(found: Findings) -> list[Span]:
            return [event.trigger for event in found.events if event.type == type_name]

        def show(example: Labelled) -> Iterable[Message]:
            quotes = [quote_of(it, example.text) for it in triggers(example.answer)]
            return exchange(prompts.triggers_question(example.text, type_name), {"triggers": quotes})

        return Question(self._fixed(show), Triggers, show, lambda found: min(len(triggers(found)), 2))

    def _arguments_question(self, type_name: str) -> Question:
        def first(found: Findings) -> Event | None:
            return next((event for event in found.events if event.type == type_name), None)

        def show(example: Labelled) -> Iterable[Message]:
            if not (event := first(example.answer)):
                return ()
            claim = self._form.claim(event, example.text)
            wording = prompts.arguments_question(example.text, type_name, claim.trigger, [])
            return exchange(wording, write_arguments(claim))

        def has_options(found: Findings) -> int | None:
            if not (event := first(found)):
                return None
            arguments = self._form.types[type_name].arguments
            chosen = (name for name, it in event.labels.items() if it.label != arguments[name].default)
            return int(any(not arguments[name].required for name in (*chosen, *event.spans)))

        # One example without optional arguments and two with, so that neither looks like the rule.
        return Question(self._fixed(show), self._form.arguments_type(type_name), show, has_options, (0, 1, 1))


def _locate(quotes: Sequence[str], passage: EventPassage) -> Iterator[tuple[str, list[str] | None]]:
    """Each distinct trigger, with its sentence if another has the same words, or None if it is not there."""
    counts = Counter(quotes)
    taken: list[tuple[int, int]] = []
    for quote in quotes:
        (span,) = place_marked(passage.anchorer, [quote], taken)
        if isinstance(span, Unplaced):
            yield quote, None
        elif (span.start, span.end) not in taken:
            taken.append((span.start, span.end))
            around = sentences(passage.text) if counts[quote] > 1 else []
            yield quote, [passage.text[start:end] for start, end in around if start <= span.start < end]


async def _corrected(
    answer: ParsedReply, flaws: Sequence[Rejected], reply_type: type[BaseModel], chat: Chat
) -> tuple[list[Reply], Json]:
    """The replies that the note's outcome rests on, and what the model says when it is told of its flaws."""
    if not flaws or answer.reply.status != "ok":
        return [answer.reply], {}
    wording = prompts.correction(flaws, with_ids="links" in answer.content)
    again = await ask(chat, answer.follow_up(wording), reply_type, repair=False)
    if again.reply.status == "failed":  # it never came, so a later run should ask for it
        return [answer.reply, again.reply], {}
    return [answer.reply], again.content
