"""What a run is asked to do, and how it went."""

import hashlib
import os
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import cached_property
from itertools import chain, islice, repeat
from pathlib import Path
from typing import Any, cast

from pydantic import Field

from notespan.guidelines import BUILT_IN, Guideline, load_guideline
from notespan.llm.session import POSTPONED, Usage
from notespan.model import AnyResult, Data, Note, Outcome, Record, Result, leaves
from notespan.options import PATH_OPTIONS, Options
from notespan.parsers.notes import ReadOptions
from notespan.parsers.notes.ids import with_unique_ids
from notespan.parsers.tables import STDIN
from notespan.tasks import AnyTask, task_for
from notespan.text import one_line

_MOST_REASONS = 50
ASKED = "question_sha256"


class Job(Data):
    """A command's arguments. The manifest keeps them, so that `batch collect` needs none again."""

    guideline_source: str
    sources: list[str]
    reading: dict[str, Any] = Field(default_factory=dict)
    settings: dict[str, Any] = Field(default_factory=dict)
    limit: int | None = None
    format: str | None = None
    text: bool = True
    question: str | None = Field(default=None, exclude=True, repr=False)
    """What `ask` puts to every note. It is a patient's words, so the manifest has only its digest."""
    answers: Path | None = Field(default=None, exclude=True)

    def asking(self, question: str | None, answers: Path | None) -> "Job":
        digest = question and hashlib.sha256(os.fsencode(one_line(question))).hexdigest()
        return self.changed(question=question, answers=answers, reading=self.reading | {ASKED: digest})

    def changed(self, **fields: Any) -> "Job":
        return Job(**{name: getattr(self, name) for name in Job.model_fields} | fields)

    @cached_property
    def task(self) -> AnyTask:
        if ASKED not in self.reading:
            return task_for(self.guideline_source)
        from notespan.tasks.answers import answers_task

        return answers_task(self.guideline_source, self.question, self.answers)

    @cached_property
    def options(self) -> Options:
        return self.task.options(self.settings)

    @property
    def guideline(self) -> Guideline:
        return load_guideline(self.guideline_source)

    @property
    def from_pipe(self) -> bool:
        """A pipe can be read only once, and may keep its reader waiting."""
        return any(it == STDIN or Path(it).is_fifo() or Path(it).is_char_device() for it in self.sources)

    def notes(self, output: Path | None = None) -> Iterator[Note]:
        """Every source is opened now, so that a mistake in the last shows before any is paid for."""
        opened = [(source, self._read(source, output)) for source in self.sources]
        if len(opened) == 1:
            return islice(opened[0][1], self.limit)
        placed = chain.from_iterable(zip(repeat(source), notes) for source, notes in opened)
        return islice(with_unique_ids(placed), self.limit)

    def _read(self, source: str, output: Path | None) -> Iterator[Note]:
        notes = self.task.read(
            Path(source), cast(ReadOptions, {k: v for k, v in self.reading.items() if k != ASKED})
        )
        folder = Path(source).resolve()
        if output and folder in output.resolve().parents:
            # The copies of notes in a BRAT output are not new notes.
            ours = f"{output.resolve().relative_to(folder).as_posix()}/"
            return (note for note in notes if not note.id.startswith(ours))
        return notes

    def moved(self, old_base: Path, new_base: Path) -> "Job":
        """With the paths that were relative to one folder made relative to another."""

        def rebased(path: str) -> str:
            whole, base = (old_base / path).resolve(), new_base.resolve()
            return os.path.relpath(whole, base) if whole.drive == base.drive else str(whole)

        paths = {
            name: rebased(path)
            for name in PATH_OPTIONS
            if (path := self.settings.get(name)) and (old_base / path).exists()  # a model's name stays
        }
        schema = self.guideline_source
        return self.changed(
            guideline_source=schema if schema in BUILT_IN else rebased(schema),
            sources=[STDIN] if self.from_pipe else list(map(rebased, self.sources)),
            settings=self.settings | paths,
        )


def _has_values(record: Record) -> bool:
    return any(leaf.support != "input" for _, leaf in leaves(record))


@dataclass
class OutcomeCounts:
    outcomes: Counter[Outcome] = field(default_factory=Counter)
    rejected: int = 0
    """Quotes that could not be placed."""
    waiting: int = 0
    """Notes that count as failed because a budget or a batch has put them off."""
    reasons: Counter[str] = field(default_factory=Counter)
    empty: int = 0
    """Notes that are `ok`, and in which nothing was found."""

    def counting(self, results: Iterable[AnyResult]) -> Iterator[AnyResult]:
        for result in results:
            self.outcomes[result.outcome] += 1
            found = result.events if isinstance(result, Result) else _has_values(result.record)
            self.empty += result.outcome == "ok" and not found
            self.rejected += len(result.rejected)
            self.waiting += result.reason in POSTPONED
            if result.reason and (result.reason in self.reasons or len(self.reasons) < _MOST_REASONS):
                self.reasons[result.reason] += 1
            yield result

    @property
    def all_ok(self) -> bool:
        return self.outcomes["ok"] == self.outcomes.total()

    @property
    def found_nothing(self) -> bool:
        return 0 < self.empty == self.outcomes["ok"] + self.outcomes["partial"]

    @property
    def to_retry(self) -> int:
        return self.outcomes["failed"] + self.outcomes["partial"]


@dataclass
class Summary:
    tally: OutcomeCounts = field(default_factory=OutcomeCounts)
    usage: Usage = field(default_factory=Usage)
    """Of this command alone."""
    reused: int = 0
    """Notes that an earlier command had finished."""
    changed: int = 0
    """Notes done again because they are not what they were."""
    asked_anew: int = 0
    """Notes that an earlier version had not finished, and for which it may have kept replies."""
    up_to_date: bool = False
    """There was nothing to do."""
