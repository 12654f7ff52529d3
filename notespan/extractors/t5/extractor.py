"""A fine-tuned T5 in an LLM's place: asked in its own words, it answers in the JSON a strategy expects."""

import asyncio
import json
from collections import defaultdict
from collections.abc import Awaitable, Coroutine, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any, TypeVar

from tokenizers import Tokenizer

from notespan.extractors.events.extractor import LlmEventExtractor
from notespan.extractors.events.strategies import EventRequest, Topic
from notespan.extractors.local.extractor import as_asked, needs_mapping
from notespan.extractors.local.folder import TOKENIZER, Folder
from notespan.extractors.local.language import language_checked
from notespan.extractors.t5.folder import CONFIG, WEIGHTS, T5Card, T5Settings
from notespan.extractors.t5.formats import T5Format
from notespan.extractors.t5.network import Generation, Generator, load_model
from notespan.guidelines import EventGuideline
from notespan.llm.chat import Reply, Request, together
from notespan.model import Event, Label, Note, Result, Span
from notespan.options import Options
from notespan.schemas.event_reply import EventClaim, EventReplyFormat, Json

T = TypeVar("T")
_TURNS_TO_GATHER = 20
"""Turns of the event loop in which every task gets to its next question. One that is late joins the next."""


class T5Chat:
    """Gathers the questions of many notes, so as to generate their answers in batches."""

    def __init__(
        self, generator: Generator, wording: T5Format, form: EventReplyFormat, max_tokens: int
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

    def _content(self, topic: Topic, claims: Sequence[EventClaim]) -> Json | None:
        if topic.type is None:
            return self._form.write(map(_unplaced_event, claims))
        if topic.trigger is None:
            return {"keywords": [claim.trigger for claim in claims]}
        return self._form.write_arguments(_unplaced_event(claims[0])) if claims else None


def _unplaced_event(claim: EventClaim) -> Event:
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


class T5Reader:
    """The LLM path, with a generator to answer it, in the guideline that the generator was taught."""

    def __init__(
        self,
        guideline: EventGuideline,
        generator: Generator,
        habits: T5Settings,
        type_names: Sequence[str] = (),
    ) -> None:
        self._generator = generator
        self._max_tokens = habits.max_tokens
        self._wording = T5Format(guideline, generator.spells)
        self._form = EventReplyFormat(guideline, type_names)
        options = Options(
            strategy=habits.strategy, chunk_size=habits.chunk_size, events=type_names, shots=0, hints=False
        )
        self._extractor = LlmEventExtractor(guideline, options)

    def read(self, notes: Sequence[Note]) -> list[Result]:
        chat = T5Chat(self._generator, self._wording, self._form, self._max_tokens)
        return _run(chat.serve(together(self._extractor.extract(note, chat) for note in notes)))


class T5Extractor:
    """A model folder's reader, with its results in the guideline that was asked for."""

    def __init__(self, guideline: EventGuideline, path: Path, type_names: Sequence[str] | None) -> None:
        folder = Folder(path, T5Card)
        self.fingerprint = folder.card.fingerprint
        self._languages = folder.card.languages
        self._guideline = guideline
        self._type_names = list(type_names) if type_names else None
        self._mapped = needs_mapping(folder, guideline)
        tokenizer = folder.load(TOKENIZER, lambda file: Tokenizer.from_file(str(file)))
        folder.load(CONFIG, Path.stat)
        model = folder.load(WEIGHTS, lambda _: load_model(path, use_safetensors=True, local_files_only=True))
        asked = [] if self._mapped else self._type_names or list(guideline.events)
        asked = [name for name in asked if name in folder.guideline.events]
        self._reader = T5Reader(folder.guideline, Generator(model, tokenizer), folder.card, asked)

    def extract(self, notes: Sequence[Note]) -> list[Result]:
        """Each note's result, in order."""
        return list(map(self._as_asked, self._reader.read(notes)))

    def _as_asked(self, result: Result) -> Result:
        result = as_asked(language_checked(result, self._languages), self._guideline, self._mapped)
        if self._type_names:
            result.events = [event for event in result.events if event.type in self._type_names]
            result.types = self._type_names
        return result


def _run(work: Coroutine[Any, Any, T]) -> T:
    if not _in_a_loop():
        return asyncio.run(work)
    # As in a notebook. A thread has room for only one loop.
    with ThreadPoolExecutor(1) as thread:
        return thread.submit(asyncio.run, work).result()


def _in_a_loop() -> bool:
    try:
        return asyncio.get_running_loop().is_running()
    except RuntimeError:
        return False
