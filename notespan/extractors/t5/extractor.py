"""A fine-tuned T5 in an LLM's place: asked in its own words, it answers in the JSON a strategy expects."""

import asyncio
import json
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from tokenizers import Tokenizer

from notespan.extractors.events.extractor import LlmEventExtractor
from notespan.extractors.events.strategies import EventRequest, Topic
from notespan.extractors.local.extractor import as_asked, check_learnt, needs_mapping
from notespan.extractors.local.folder import TOKENIZER, Folder
from notespan.extractors.local.language import language_checked
from notespan.extractors.t5.folder import CONFIG, WEIGHTS, T5Card, T5Settings
from notespan.extractors.t5.formats import T5Format
from notespan.extractors.t5.network import Generation, Generator, load_model
from notespan.guidelines import EventGuideline
from notespan.llm.chat import Postponed, Reply, Request
from notespan.llm.session import background_loop
from notespan.model import Json, Note, Result
from notespan.options import Options
from notespan.schemas.event_reply import EventClaim, EventReplyFormat, write_arguments


class T5Chat:
    """Postpones each new question until `answer_waiting`, so as to answer those of many notes in batches."""

    def __init__(
        self, generator: Generator, wording: T5Format, form: EventReplyFormat, max_tokens: int
    ) -> None:
        self._generator = generator
        self._wording = wording
        self._form = form
        self._max_tokens = max_tokens
        self._waiting: dict[str, None] = {}
        self._answers: dict[str, Generation] = {}

    def answer_waiting(self) -> None:
        self._answers.update(self._generator.generate(list(self._waiting), self._max_tokens))
        self._waiting.clear()

    async def ask(self, request: Request) -> Reply:
        if not isinstance(request, EventRequest) or len(request.turns) > 1:
            return Reply("invalid", reason="the model was not trained to answer a further question")
        topic = request.topic
        prompts = self._wording.prompts(topic)
        if new := [prompt for prompt in prompts if prompt not in self._answers]:
            self._waiting.update(dict.fromkeys(new))
            raise Postponed
        answers = [self._answers[prompt] for prompt in prompts]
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
            return self._form.write(claims)
        if topic.trigger is None:
            return {"triggers": [claim.trigger for claim in claims]}
        return write_arguments(claims[0]) if claims else None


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
        asked = {"strategy": habits.strategy, "chunk_size": habits.chunk_size, "events": type_names or None}
        options = Options.of(asked | {"shots": 0})
        self._extractor = LlmEventExtractor(guideline, options)

    def read(self, notes: Sequence[Note]) -> list[Result]:
        chat = T5Chat(self._generator, self._wording, self._form, self._max_tokens)
        done: dict[int, Result] = {}

        async def advance() -> None:
            for number, note in enumerate(notes):
                if number not in done:
                    with suppress(Postponed):
                        done[number] = await self._extractor.extract(note, chat)

        while True:
            asyncio.run_coroutine_threadsafe(advance(), background_loop()).result()
            if len(done) == len(notes):
                return [done[number] for number in range(len(notes))]
            chat.answer_waiting()


class T5Extractor:
    """A model folder's reader, with its results in the guideline that was asked for."""

    def __init__(self, guideline: EventGuideline, path: Path, type_names: Sequence[str] | None) -> None:
        folder = Folder(path, T5Card)
        self.fingerprint = folder.card.fingerprint
        self._languages = folder.card.languages
        self._guideline = guideline
        self._mapped = needs_mapping(folder, guideline)
        if not self._mapped:
            check_learnt(folder, guideline, type_names or ())
        tokenizer = folder.load(TOKENIZER, lambda file: Tokenizer.from_file(str(file)))
        folder.load(CONFIG, Path.stat)
        model = folder.load(WEIGHTS, lambda _: load_model(path, use_safetensors=True, local_files_only=True))
        asked = [] if self._mapped else list(type_names or guideline.events)
        asked = [name for name in asked if name in folder.guideline.events]
        self._reader = T5Reader(folder.guideline, Generator(model, tokenizer), folder.card, asked)

    def extract(self, notes: Sequence[Note]) -> list[Result]:
        """Each note's result, in order."""
        results = (language_checked(result, self._languages) for result in self._reader.read(notes))
        return [as_asked(result, self._guideline, self._mapped) for result in results]
