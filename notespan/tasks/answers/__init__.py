"""Answers to patients' questions, in the stages and the files of ArchEHR-QA.

This module is the `Task` of each guideline with `input: question`. Its parts are imported when needed.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from pydantic import BaseModel

    from notespan.extractors.choosing import LlmExtractor
    from notespan.extractors.llm.chat import Message
    from notespan.extractors.options import Options
    from notespan.guidelines import RecordGuideline
    from notespan.guidelines.task import Records, RecordScores
    from notespan.model import RecordResult


def extractor(guideline: RecordGuideline, options: Options) -> LlmExtractor:
    from notespan.tasks.answers.answering import Answerer

    return Answerer(guideline, options)


def prompts(guideline: RecordGuideline) -> list[tuple[type[BaseModel], Sequence[Message]]]:
    from notespan.tasks.answers.wording import REPLY_TYPES, fixed_messages

    return [(reply_type, fixed_messages(guideline, stage)) for stage, reply_type in REPLY_TYPES.items()]


def read_gold(path: Path, guideline: RecordGuideline) -> Iterator[RecordResult]:
    from notespan.tasks.answers.gold import labelled_cases

    return labelled_cases(path, guideline)


def score(
    gold: Records, predicted: Records, guideline: RecordGuideline, bertscore: str | None
) -> RecordScores:
    from notespan.tasks.answers.scores import score_answers

    return score_answers(gold, predicted, guideline, bertscore)


def write_submission(results: Iterable[RecordResult], folder: Path) -> None:
    from notespan.tasks.answers.submissions import write_files

    write_files(results, folder)
