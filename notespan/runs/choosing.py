"""Which extractor serves a guideline. A run knows extractors only by the two protocols here."""

import warnings
from collections.abc import Collection, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Protocol

from notespan.errors import NotespanWarning, UsageError
from notespan.guidelines import Guideline, RecordGuideline
from notespan.llm.chat import Chat, Message
from notespan.model import AnyResult, Note
from notespan.options import Options, flag

if TYPE_CHECKING:
    from notespan.extractors.local import LocalExtractor

_LOCAL_OPTIONS = {"events", "weights"}
_CLASSIFIER_OPTIONS = {"examples", "embedding", "labels_by"}
_ONLY_FOR_EVENTS = {"events", "weights", "strategy", "hints", "chunk_size", "focus"}
_ONLY_FOR_RECORDS = {"second_pass", "context", "labels_by"}
_NEED_EXAMPLES = {"embedding", "labels_by"}


class LlmExtractor(Protocol):
    async def extract(self, note: Note, chat: Chat) -> AnyResult:
        """The same note and the same replies lead to the same requests and the same result."""


class OfflineExtractor(Protocol):
    fingerprint: str
    """Of the model's weights."""

    def extract(self, notes: Sequence[Note]) -> Sequence[AnyResult]: ...


def llm_extractor(guideline: Guideline, options: Options) -> LlmExtractor:
    _check_kind(guideline, options)
    if options.get("votes", 1) > 1 and options.get("temperature") == 0:
        raise UsageError(
            "--votes needs samples that can differ. Raise --temperature above 0, or leave it out."
        )
    if isinstance(guideline, RecordGuideline) and guideline.answers_questions:
        from notespan.tasks.answers.stages import AnswerExtractor

        return AnswerExtractor(guideline, options)
    if isinstance(guideline, RecordGuideline):
        from notespan.extractors.records.extractor import LlmRecordExtractor

        return LlmRecordExtractor(guideline, options)

    from notespan.extractors.events.extractor import LlmEventExtractor

    guideline.check_types(options.get("events", ()))
    if "weights" in options and not options.get("focus"):
        message = "--weights is not used: with --model, it is only for --focus. Leave out one of the two."
        warnings.warn(message, NotespanWarning, stacklevel=2)
    return LlmEventExtractor(guideline, options)


def verification_prompt(guideline: Guideline, options: Options) -> tuple[Message, ...]:
    """What each request of the verification pass begins with. Nothing, if there is no such pass."""
    if isinstance(guideline, RecordGuideline):
        from notespan.extractors.records.checks import PROMPT

        linked = "links" in options.get("stages", ["links"])  # or else an answer has no evidence to check
        return PROMPT if linked and options.get("verify", guideline.verify) else ()

    from notespan.extractors.events.checks import EventVerifier

    return EventVerifier(guideline, options.get("events")).prompt if options.get("verify") else ()


def offline_extractor(guideline: Guideline, options: Options) -> OfflineExtractor:
    _check_kind(guideline, options)
    if isinstance(guideline, RecordGuideline):
        from notespan.extractors.records.classifier import ClassifierExtractor

        _refuse(options.keys() - _CLASSIFIER_OPTIONS, "is for an LLM. Name one with --model.")
        return ClassifierExtractor(guideline, options)

    from notespan.extractors.local import LocalExtractor
    from notespan.extractors.local.folder import holds_generator
    from notespan.extractors.t5 import open_generator

    _refuse(options.keys() - _LOCAL_OPTIONS, "is for an LLM. Name one with --model.")
    guideline.check_types(options.get("events", ()))
    weights = options.get("weights")
    if weights and holds_generator(Path(weights)):
        return open_generator(guideline, Path(weights), options.get("events"))
    extractor = LocalExtractor.for_guideline(guideline, Path(weights) if weights else None)
    return _OnlyTypes(extractor, options.get("events"))


def _check_kind(guideline: Guideline, options: Options) -> None:
    if not (isinstance(guideline, RecordGuideline) and guideline.answers_questions):
        _refuse(options.keys() & {"stages"}, f"is for questions, and {guideline.name} answers none.")
    if isinstance(guideline, RecordGuideline):
        _refuse(options.keys() & _ONLY_FOR_EVENTS, f"is for events, and {guideline.name} gives records.")
    else:
        _refuse(options.keys() & _ONLY_FOR_RECORDS, f"is for records, and {guideline.name} gives events.")
    if "examples" not in options and options.get("labels_by") != "llm":
        _refuse(options.keys() & _NEED_EXAMPLES, "needs labelled notes. Name them with --examples.")


def _refuse(names: Collection[str], why: str) -> None:
    if names:
        raise UsageError(f"{flag(min(names))} {why}")


class _OnlyTypes:
    def __init__(self, extractor: "LocalExtractor", type_names: Sequence[str] | None) -> None:
        self.fingerprint = extractor.fingerprint
        self._extractor = extractor
        self._type_names = type_names

    def extract(self, notes: Sequence[Note]) -> Sequence[AnyResult]:
        results = self._extractor.extract(notes)
        if self._type_names:
            for result in results:
                result.events = [event for event in result.events if event.type in self._type_names]
                result.types = list(self._type_names)
        return results
