"""The output format that a guideline's task writes."""

from collections.abc import Iterable
from itertools import chain

from notespan.errors import UsageError
from notespan.guidelines import Guideline, RecordGuideline
from notespan.guidelines.task import Task
from notespan.model import RecordResult
from notespan.parsers.format import Format, Output


def _task_of(guideline: Guideline | None) -> Task:
    if isinstance(guideline, RecordGuideline) and guideline.task:
        return guideline.task
    raise UsageError("archehr output holds answers to questions. Name patient-answer with --schema.")


def _write(results: Iterable[RecordResult], output: Output) -> None:
    results = iter(results)
    first = next(results, None)
    task = _task_of(output.record_guideline(first.guideline if first else None))
    task.write_submission(chain([first] if first else [], results), output.path)


FORMAT = Format(_write, only_for="records", check=_task_of)
