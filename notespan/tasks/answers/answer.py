"""A result of a guideline of questions, by stage."""

from typing import cast

from notespan.errors import UsageError
from notespan.guidelines import RecordGuideline, Schema, load_guideline
from notespan.guidelines.records import CLINICIAN_QUESTION, QUESTION, STAGES, entries
from notespan.model import Leaf, RecordResult

UNANSWERED = "The note does not answer this question."


class Answer(RecordResult):
    """What `ask` returns. A stage that did not run, or that failed, is None or empty."""

    @classmethod
    def of(cls, result: RecordResult) -> "Answer":
        return cls.model_construct(**dict(result))

    @property
    def question(self) -> str | None:
        """As a clinician would put it."""
        return self._text("question")

    @property
    def evidence(self) -> list[Leaf[str]]:
        """The essential sentences of the note."""
        return self._held("evidence")

    @property
    def answer(self) -> str | None:
        return self._text("answer")

    @property
    def sentences(self) -> list[Leaf[str]]:
        """Those of the answer, each with its evidence and its support."""
        return self._held("answer")

    @property
    def links(self) -> list[Leaf[str]]:
        """The same for an answer that came with the input."""
        return self._held("links")

    @property
    def unanswered(self) -> bool:
        """The model read the whole note, and found no answer. A failure is never this."""
        return self.outcome == "ok" and [] in (self.record.get("evidence"), self.record.get("answer"))

    def _held(self, stage: str) -> list[Leaf[str]]:
        return cast(list[Leaf[str]], entries(self.record, (stage,)))

    def _text(self, stage: str) -> str | None:
        return " ".join(leaf.text for leaf in self._held(stage)) or None


def is_answer(result: RecordResult) -> bool:
    """A result does not say what kind its guideline was, but it holds what was asked."""
    return bool(result.meta.keys() & {QUESTION, CLINICIAN_QUESTION}) and result.record.keys() <= set(STAGES)


def load_question_guideline(schema: Schema) -> RecordGuideline:
    guideline = load_guideline(schema)
    if not (isinstance(guideline, RecordGuideline) and guideline.answers_questions):
        raise UsageError(
            f"{guideline.name} answers no questions. Name a guideline that has `input: question`."
        )
    return guideline
