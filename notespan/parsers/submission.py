"""ArchEHR-QA's submission files, as an output format."""

from collections.abc import Iterable
from itertools import chain

from notespan.errors import UsageError
from notespan.guidelines import Guideline, RecordGuideline
from notespan.model import RecordResult
from notespan.parsers.format import Format, Output


def _check(guideline: Guideline | None) -> None:
    if not (isinstance(guideline, RecordGuideline) and guideline.answers_questions):
        raise UsageError("archehr output holds answers to questions. Name patient-answer with --schema.")


def _write(results: Iterable[RecordResult], output: Output) -> None:
    # A layer above, as the import contract declares: the files number sentences as the stages cut them.
    from notespan.tasks.answers.submissions import write_files

    results = iter(results)
    first = next(results, None)
    _check(output.record_guideline(first.guideline if first else None))
    write_files(chain([first] if first else [], results), output.path)


FORMAT = Format(_write, only_for="records", check=_check)
