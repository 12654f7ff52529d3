"""Labelled records and their scores, for any record guideline. A published task has its own."""

from collections.abc import Iterator
from pathlib import Path

from notespan.errors import UsageError
from notespan.guidelines import RecordGuideline
from notespan.model import RecordResult
from notespan.parsers import mediqa
from notespan.parsers.record_gold import read_record_gold
from notespan.scoring.records import RecordReport, Records, score_fields
from notespan.tasks.answers.inputs import labelled_cases
from notespan.tasks.answers.scores import AnswerReport, score_answers
from notespan.tasks.dialogues import DialogueReport, score_dialogues


def labelled_records(path: Path, guideline: RecordGuideline) -> Iterator[RecordResult]:
    return (labelled_cases if guideline.answers_questions else read_record_gold)(path, guideline)


def score_records(
    gold: Records, predicted: Records, guideline: RecordGuideline, *, bertscore: str | None = None
) -> RecordReport | AnswerReport | DialogueReport:
    if guideline.answers_questions:
        return score_answers(gold, predicted, guideline, bertscore)
    if mediqa.find_task(guideline):
        return score_dialogues(gold, predicted, guideline, bertscore)
    if bertscore:
        raise UsageError("--bertscore is for note-section, visit-note and patient-answer. Leave it out.")
    return score_fields(gold, predicted, guideline)
