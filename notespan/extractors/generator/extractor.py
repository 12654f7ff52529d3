"""Extraction with a fine-tuned T5."""

import asyncio
from collections.abc import Coroutine, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any, TypeVar

from tokenizers import Tokenizer

from notespan.extractors.generator.answering import GeneratorChat
from notespan.extractors.generator.folder import CONFIG, WEIGHTS, Card, Habits
from notespan.extractors.generator.network import Generator, load_model
from notespan.extractors.generator.wording import Wording
from notespan.extractors.llm.asking import together
from notespan.extractors.llm.events import LlmEventExtractor
from notespan.extractors.local.extractor import as_asked, needs_mapping
from notespan.extractors.local.folder import TOKENIZER, Folder
from notespan.extractors.options import Options
from notespan.guidelines import EventGuideline
from notespan.model import Note, Result
from notespan.schemas.event_reply import EventReplyFormat

T = TypeVar("T")


class Reader:
    """The LLM path, with a generator to answer it, in the guideline that the generator was taught."""

    def __init__(
        self, guideline: EventGuideline, generator: Generator, habits: Habits, type_names: Sequence[str] = ()
    ) -> None:
        self._generator = generator
        self._max_tokens = habits.max_tokens
        self._wording = Wording(guideline, generator.spells)
        self._form = EventReplyFormat(guideline, type_names)
        options = Options(
            strategy=habits.strategy, chunk_size=habits.chunk_size, events=type_names, shots=0, hints=False
        )
        self._extractor = LlmEventExtractor(guideline, options)

    def read(self, notes: Sequence[Note]) -> list[Result]:
        chat = GeneratorChat(self._generator, self._wording, self._form, self._max_tokens)
        return _run(chat.serve(together(self._extractor.extract(note, chat) for note in notes)))


class GeneratorExtractor:
    """A model folder's reader, with its results in the guideline that was asked for."""

    def __init__(self, guideline: EventGuideline, path: Path, type_names: Sequence[str] | None) -> None:
        folder = Folder(path, Card)
        self.fingerprint = folder.card.fingerprint
        self._guideline = guideline
        self._type_names = list(type_names) if type_names else None
        self._mapped = needs_mapping(folder, guideline)
        tokenizer = folder.load(TOKENIZER, lambda file: Tokenizer.from_file(str(file)))
        folder.load(CONFIG, Path.stat)
        model = folder.load(WEIGHTS, lambda _: load_model(path, use_safetensors=True, local_files_only=True))
        asked = [] if self._mapped else self._type_names or list(guideline.events)
        asked = [name for name in asked if name in folder.guideline.events]
        self._reader = Reader(folder.guideline, Generator(model, tokenizer), folder.card, asked)

    def extract(self, notes: Sequence[Note]) -> list[Result]:
        """Each note's result, in order."""
        return list(map(self._as_asked, self._reader.read(notes)))

    def _as_asked(self, result: Result) -> Result:
        result = as_asked(result, self._guideline, self._mapped)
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
