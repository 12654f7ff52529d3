"""Which extractor serves a guideline. A run knows extractors only by the two protocols here."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Protocol

from notespan.errors import UsageError
from notespan.extractors.llm.chat import Chat
from notespan.extractors.options import Options
from notespan.guidelines import Guideline
from notespan.model import AnyResult, Note

if TYPE_CHECKING:
    from notespan.extractors.local import LocalExtractor

_LOCAL_OPTIONS = {"events", "weights"}


class LlmExtractor(Protocol):
    async def extract(self, note: Note, chat: Chat) -> AnyResult:
        """The same note and the same replies lead to the same requests and the same result."""


class OfflineExtractor(Protocol):
    fingerprint: str
    """Of the model's weights."""

    def extract(self, notes: Sequence[Note]) -> Sequence[AnyResult]: ...


def llm_extractor(guideline: Guideline, options: Options) -> LlmExtractor:
    from notespan.extractors.llm.events import LlmEventExtractor

    guideline.check_types(options.get("events", ()))
    return LlmEventExtractor(guideline, options)


def offline_extractor(guideline: Guideline, options: Options) -> OfflineExtractor:
    from notespan.extractors.local import LocalExtractor

    if unused := sorted(options.keys() - _LOCAL_OPTIONS):
        raise UsageError(f"--{unused[0].replace('_', '-')} is for an LLM. Name one with --model.")
    guideline.check_types(options.get("events", ()))
    weights = options.get("weights")
    extractor = LocalExtractor.for_guideline(guideline, Path(weights) if weights else None)
    return _OnlyTypes(extractor, set(options.get("events") or guideline.events))


class _OnlyTypes:
    def __init__(self, extractor: "LocalExtractor", type_names: set[str]) -> None:
        self.fingerprint = extractor.fingerprint
        self._extractor = extractor
        self._type_names = type_names

    def extract(self, notes: Sequence[Note]) -> Sequence[AnyResult]:
        results = self._extractor.extract(notes)
        for result in results:
            result.events = [event for event in result.events if event.type in self._type_names]
        return results
