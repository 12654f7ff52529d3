"""The seam between what is particular to a kind of guideline and everything above, which only asks it.

A task imports its extractors and scorers when they are asked for, so that each command loads only its own.
"""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar, Generic, Literal, NamedTuple, Protocol, TypeVar

from notespan.errors import UsageError
from notespan.guidelines import BUILT_IN, EventGuideline, RecordGuideline, Schema, load_guideline
from notespan.model import AnyResult, BaseResult, Note, RecordResult, Result
from notespan.options import QUESTIONS, Options, in_groups
from notespan.parsers.notes import ReadOptions, read_notes

if TYPE_CHECKING:
    from pydantic import BaseModel

    from notespan.extractors.codes import Linker
    from notespan.guidelines.parts import Finding
    from notespan.llm.chat import Chat, Message
    from notespan.parsers.format import Format
    from notespan.scoring.sheets import Sheet
    from notespan.tasks.faults import Disagreements
    from notespan.tasks.mistakes import LabelledNote, Marked

GuidelineT = TypeVar("GuidelineT", bound=EventGuideline | RecordGuideline)
ResultT = TypeVar("ResultT", bound=Result | RecordResult)


class LlmExtractor(Protocol):
    async def extract(self, note: Note, chat: Chat) -> AnyResult:
        """The same note and the same replies lead to the same requests and the same result."""


class OfflineExtractor(Protocol):
    fingerprint: str
    """Of the model's weights."""

    def extract(self, notes: Sequence[Note]) -> Sequence[AnyResult]: ...


class LaterRequests(NamedTuple):
    """Those that wait for a note's first replies, so that a dry run cannot see them."""

    check_prompt: Sequence[Message] = ()
    """What a request of the check begins with. Nothing, if there is no check."""
    consolidates: bool = False
    """Votes take a request for each text field that the samples word differently."""
    all_stages: int | None = None
    """For a task in stages, about how many requests all of them take for one note."""
    checks_at_once: bool = False
    """One request checks all that was found in a note, beside the note itself."""


class Task(ABC, Generic[GuidelineT, ResultT]):
    """How one guideline's inputs and gold are read, what extracts and scores it, and the formats it adds."""

    yields: ClassVar[Literal["events", "records"]]
    reads_meta: bool
    """Whether a result depends on the columns that travel with its note."""
    offline_options: ClassVar[frozenset[str]]
    """Those that need no LLM."""
    stages: ClassVar[Sequence[str]] = ()
    """The parts of its work that can be run by themselves."""

    def __init__(self, guideline: GuidelineT) -> None:
        self.guideline = guideline

    # Extraction

    @cached_property
    def linker(self) -> Linker | None:
        if not self.guideline.vocabularies:
            return None
        from notespan.extractors.codes import Linker

        return Linker(self.guideline)

    def options(self, keywords: Mapping[str, Any]) -> Options:
        """What the user gave, checked against this task, with its defaults for the rest."""
        options = Options.of(keywords, stages=self.stages, **self._defaults())
        if not self.stages:
            options.refuse(in_groups(QUESTIONS), f"is for questions, and {self.guideline.name} answers none.")
        self._check(options)
        if not options.examples:
            idle = {"shots": options.shots, "labels_by": options.labels_by != "llm"}
            needing = ["select", "embedding", *filter(idle.get, idle)]
            options.refuse(needing, "needs labelled notes. Name them with --examples.")
        if not options.model:
            options.refuse(options.given - self.offline_options, "is for an LLM. Name one with --model.")
        return options

    def _defaults(self) -> dict[str, Any]:
        return {}

    @abstractmethod
    def _check(self, options: Options) -> None: ...

    def read(self, path: Path, reading: ReadOptions) -> Iterator[Note]:
        """What the guideline extracts from, one for each result: notes, stays, dialogues or questions."""
        return read_notes(path, **reading)

    def gather(self, notes: Iterable[Note | None]) -> Iterable[Note | None]:
        """The same from notes that were read without a guideline. A None only says that none is ready."""
        return notes

    @abstractmethod
    def llm_extractor(self, options: Options) -> LlmExtractor: ...

    @abstractmethod
    def offline_extractor(self, options: Options) -> OfflineExtractor: ...

    @abstractmethod
    def completed(self, result: ResultT) -> ResultT:
        """With what code works out from the placed words. Every engine's results pass through here."""

    @abstractmethod
    def typed(self, result: ResultT) -> AnyResult:
        """The result as Python callers get it."""

    # Forecasts

    @abstractmethod
    def prompts(self) -> list[tuple[type[BaseModel], Sequence[Message]]]:
        """The shape of each reply, with the part of its prompt that all notes share."""

    @abstractmethod
    def later_requests(self, options: Options) -> LaterRequests: ...

    def findings_to_check(self, result: ResultT, options: Options) -> int:
        """How many requests the check of this result takes."""
        return 1

    # Gold, scores and formats

    @abstractmethod
    def read_gold(self, path: Path) -> Iterator[ResultT]:
        """Labelled notes to learn from."""

    @abstractmethod
    def read_results(self, path: Path) -> Iterator[ResultT]:
        """Every note with its outcome, in this guideline's terms."""

    @abstractmethod
    def score(self, gold: Any, predicted: Any, **options: Any) -> Any:
        """Each side is a path, or results."""

    @abstractmethod
    def score_sheet(self, gold: Path, predicted: Path, asked: Mapping[str, Any]) -> Sheet:
        """`asked` has the options of `notespan score` that were given."""

    @classmethod
    def formats(cls) -> dict[str, Format]:
        """The outputs that it adds to those of `tasks.outputs`."""
        return {}

    # Work on the guideline

    @abstractmethod
    def faults(self) -> Iterable[Finding]:
        """What a provider or a file format could not take."""

    @abstractmethod
    def disagreements(self, gold: Path) -> Disagreements: ...

    def unquoted(self, example: ResultT) -> Sequence[str]:
        """The fields of a worked example that would teach a model to give no quotes."""
        return ()

    def can_be_shown(self, gold: ResultT) -> bool:
        """Whether a labelled note will do as an example."""
        return True

    @abstractmethod
    def mark(self, case: LabelledNote, gold: ResultT, result: ResultT) -> Marked:
        """One result against its gold, with its mistakes in words that a critic can use."""


AnyTask = Task[Any, Any]


def task_for(schema: Schema) -> AnyTask:
    guideline = load_guideline(schema)
    if isinstance(guideline, EventGuideline):
        from notespan.tasks.events import EventsTask

        return EventsTask(guideline)
    if guideline.answers_questions:
        from notespan.tasks.answers import AnswersTask

        return AnswersTask(guideline)
    if guideline.input == "stay":
        from notespan.tasks.stays import StaysTask

        return StaysTask(guideline)

    from notespan.tasks.dialogues import DialoguesTask, find_subtask
    from notespan.tasks.records import RecordsTask

    if guideline.input == "dialogue" or find_subtask(guideline):
        return DialoguesTask(guideline)
    return RecordsTask(guideline, schema if isinstance(schema, type) else None)


def built_in_task(result: BaseResult) -> AnyTask | None:
    """That of the guideline which the result names, if it is built in."""
    return task_for(result.guideline) if result.guideline in BUILT_IN else None


def task_to_score(gold: object, predicted: object, schema: Schema | None) -> AnyTask | None:
    """That of the schema, or else of the first prediction. Events can be scored without one."""
    if schema is not None:
        return task_for(schema)
    first = predicted[0] if isinstance(predicted, Sequence) and predicted else None
    if isinstance(predicted, Path):
        from notespan.parsers.corrections import is_corrections, read_corrected_records, saved_kind
        from notespan.parsers.record_gold import is_jsonl
        from notespan.parsers.results import read_results
        from notespan.parsers.tools import is_export

        if is_export(predicted):
            return None
        suffixes = [it.suffix.lower() if isinstance(it, Path) else "" for it in (gold, predicted)]
        if suffixes[1] == ".csv":
            raise UsageError(
                f"{predicted} is a table. Name its guideline with --schema, such as note-section."
            )
        if suffixes[0] in (".xml", ".json") and suffixes[1] == ".json" and not is_corrections(predicted):
            raise UsageError(f"name the guideline of {predicted} with --schema, such as patient-answer.")
        first = next(read_results(predicted), None) if is_jsonl(predicted) else None
        if saved_kind(predicted) == "records":
            first = next(read_corrected_records(predicted))
    if not isinstance(first, RecordResult):
        return None
    if task := built_in_task(first):
        return task
    holder = predicted if isinstance(predicted, Path) else "the list of predictions"
    raise UsageError(f"{holder} holds records. Name their guideline with --schema.")
