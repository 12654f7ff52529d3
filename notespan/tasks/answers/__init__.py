"""Answers to patients' questions, in the stages and the files of ArchEHR-QA."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from notespan.errors import UsageError, choices
from notespan.guidelines import RecordGuideline, Schema
from notespan.guidelines.records import QUESTION, STAGES
from notespan.model import Note, RecordResult
from notespan.options import Options
from notespan.parsers.notes import ReadOptions
from notespan.tasks import LaterRequests, LlmExtractor, task_for
from notespan.tasks.records import RecordsTask

if TYPE_CHECKING:
    from pydantic import BaseModel

    from notespan.llm.chat import Message
    from notespan.parsers.format import Format
    from notespan.scoring.records import Records, RecordScores
    from notespan.tasks.mistakes import LabelledNote, Marked


def answers_task(schema: Schema, question: str | None = None, answers: Path | None = None) -> AnswersTask:
    if not isinstance(task := task_for(schema), AnswersTask):
        name = task.guideline.name
        raise UsageError(f"{name} answers no questions. Name a guideline that has `input: question`.")
    return AnswersTask(task.guideline, question, answers)


class AnswersTask(RecordsTask):
    stages = STAGES

    def __init__(
        self, guideline: RecordGuideline, question: str | None = None, answers: Path | None = None
    ) -> None:
        """`question` is put to every note. `answers` is a key, whose answers are to be linked."""
        super().__init__(guideline)
        self._question = question
        self._answers = answers

    def _check(self, options: Options) -> None:
        super()._check(options)
        options.refuse(["second_pass", "labels_by"], "is not for questions. Leave it out.")
        if not options.model:
            raise UsageError(f"{self.guideline.name} needs an LLM. Name one with --model.")
        for stage in options.stages:
            if stage not in STAGES:
                raise UsageError(f"--stages: {choices('stage', stage, STAGES)}")
        if self._answers and "links" not in options.stages:
            raise UsageError("--answers is for the links stage. Add it to --stages.")

    def read(self, path: Path, reading: ReadOptions) -> Iterator[Note]:
        from notespan.tasks.answers.inputs import read_questions

        return read_questions(path, reading, self._question, self._answers)

    def llm_extractor(self, options: Options) -> LlmExtractor:
        from notespan.tasks.answers.stages import AnswerExtractor

        return AnswerExtractor(self.guideline, options)

    def prompts(self) -> list[tuple[type[BaseModel], Sequence[Message]]]:
        from notespan.tasks.answers.prompts import REPLY_TYPES, fixed_messages

        return [(shape, fixed_messages(self.guideline, stage)) for stage, shape in REPLY_TYPES.items()]

    def later_requests(self, options: Options) -> LaterRequests:
        """For a note that fits one request and answers its question."""
        later, citing = super().later_requests(options), options.votes * (1 + options.reflect)
        each = {"question": 1, "evidence": citing, "answer": options.votes, "links": citing}
        # Without links, an answer has no evidence to check.
        prompt = later.check_prompt if "links" in options.stages else ()
        return later._replace(
            check_prompt=prompt, all_stages=sum(each[stage] for stage in set(options.stages))
        )

    def read_gold(self, path: Path) -> Iterator[RecordResult]:
        from notespan.tasks.answers.inputs import labelled_cases

        return labelled_cases(path, self.guideline)

    def _score(self, gold: Records, predicted: Records, bertscore: str | None) -> RecordScores:
        from notespan.tasks.answers.scores import score_answers

        return score_answers(gold, predicted, self.guideline, bertscore)

    @classmethod
    def formats(cls) -> dict[str, Format]:
        from notespan.tasks.answers.submissions import FORMAT

        return {"archehr": FORMAT}

    def unquoted(self, example: RecordResult) -> Sequence[str]:
        return [name for name in super().unquoted(example) if name != QUESTION]

    def mark(self, case: LabelledNote, gold: RecordResult, result: RecordResult) -> Marked:
        """By each stage's headline measure. A result that is not `ok` misses all that it was asked for."""
        from notespan.tasks.mistakes import Numbers, mark_record, total

        ok = result.outcome == "ok"
        counts: dict[tuple[str, ...], Numbers] = {}
        for stage in gold.record.keys() & result.record.keys() if ok else gold.record:
            ours = gold.model_copy(update={"record": {stage: gold.record[stage]}})
            theirs = result.model_copy(update={"record": {stage: result.record[stage]} if ok else {}})
            in_gold, predicted, percent = total(next(iter(self.score([ours], [theirs]).per_item.values())))
            counts[stage,] = (in_gold, predicted, percent / 100)
        return mark_record(case, gold, result, self.guideline, counts)
