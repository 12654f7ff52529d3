"""Records: one nested object of fields for each note. Stays, dialogues and answers build on this."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from notespan.errors import UsageError, choices
from notespan.extractors.values import record_with_values
from notespan.guidelines import RecordGuideline
from notespan.guidelines.parts import Finding, values
from notespan.model import AnyResult, Note, RecordResult
from notespan.model.parsed import ParsedResult
from notespan.options import CHOICE, EVENTS, Options, in_groups
from notespan.overlap import check_output
from notespan.parsers.notes import ReadOptions, read_notes
from notespan.parsers.record_gold import checked_records, read_record_gold, read_records
from notespan.parsers.tables import is_table, read_rows
from notespan.parsers.tables.source import is_stored
from notespan.tasks import LaterRequests, LlmExtractor, OfflineExtractor, Task

if TYPE_CHECKING:
    from pydantic import BaseModel

    from notespan.llm.chat import Message
    from notespan.parsers.format import Format
    from notespan.parsers.tables import Table
    from notespan.scoring.records import Records, RecordScores
    from notespan.scoring.sheets import Sheet
    from notespan.tasks.faults import Disagreements
    from notespan.tasks.mistakes import LabelledNote, Marked


class RecordsTask(Task[RecordGuideline, RecordResult]):
    yields = "records"
    reads_meta = True
    offline_options = frozenset({"examples", "embedding", "labels_by"})

    def __init__(self, guideline: RecordGuideline, model: type[BaseModel] | None = None) -> None:
        """`model` is the Pydantic class that the guideline was made from, if it was."""
        super().__init__(guideline)
        self._model = model

    def _defaults(self) -> dict[str, Any]:
        return {"verify": self.guideline.verify, "shots": self.guideline.shots}

    def _check(self, options: Options) -> None:
        options.refuse(in_groups(CHOICE, EVENTS), f"is for events, and {self.guideline.name} gives records.")

    def read(self, path: Path, reading: ReadOptions) -> Iterator[Note]:
        """A table's columns that fill fields travel with each note."""
        if not (is_table(path) and is_stored(path)):
            return read_notes(path, **reading)
        filling = [name for field in self.guideline.slots.values() for name in field.column]
        expected = [reading.get("text_column") or "dialogue", *filling]
        table = read_rows(path, expect=expected, encoding=reading.get("encoding") or "utf-8")
        kept = [*reading.get("keep_columns", ()), *filter(None, map(table.find, filling))]
        columns: ReadOptions = {**self._own_columns(table), **reading, "keep_columns": kept}
        return read_notes(path, **columns)

    def _own_columns(self, table: Table) -> ReadOptions:
        return {}

    def llm_extractor(self, options: Options) -> LlmExtractor:
        from notespan.extractors.records.extractor import LlmRecordExtractor

        return LlmRecordExtractor(self.guideline, options, self._examples(options))

    def offline_extractor(self, options: Options) -> OfflineExtractor:
        from notespan.extractors.records.classifier import ClassifierExtractor

        return ClassifierExtractor(self.guideline, options, self._examples(options))

    def _examples(self, options: Options) -> Iterator[RecordResult]:
        if options.examples:
            yield from self.read_gold(Path(options.examples))

    def completed(self, result: RecordResult) -> RecordResult:
        if any(field.is_checked for field in self.guideline.fields.values()):
            result = record_with_values(result, self.guideline)
        return self.linker.linked(result) if self.linker else result

    def typed(self, result: RecordResult) -> AnyResult:
        """A built-in record needs no change, since its generated types are `TypedDict`s."""
        return ParsedResult.of(result, self._model) if self._model else result

    def prompts(self) -> list[tuple[type[BaseModel], Sequence[Message]]]:
        """A record with too many fields for one reply is asked for in several."""
        from notespan.extractors.records.requests import fixed_messages
        from notespan.schemas.record_reply import reply_formats

        return [(it.reply_type, fixed_messages(self.guideline, it)) for it in reply_formats(self.guideline)]

    def later_requests(self, options: Options) -> LaterRequests:
        from notespan.extractors.records.checks import PROMPT

        return LaterRequests(PROMPT if options.verify else (), options.votes > 1, checks_at_once=True)

    def read_gold(self, path: Path) -> Iterator[RecordResult]:
        return read_record_gold(path, self.guideline)

    def read_results(self, path: Path) -> Iterator[RecordResult]:
        return read_records(path, self.guideline)

    def score(self, gold: Any, predicted: Any, **options: Any) -> RecordScores:
        if unknown := options.keys() - {"bertscore", "agreement"}:
            known = ["agreement", "bertscore", "schema"]
            raise UsageError(f"for records: {choices('option', min(unknown), known)}")
        gold, predicted = (
            side if isinstance(side, Path) else list(checked_records(side, f"the {name}", self.guideline))
            for name, side in (("gold", gold), ("predictions", predicted))
        )
        if options.get("agreement") and not options.get("bertscore"):
            from notespan.scoring.records import score_fields

            return score_fields(gold, predicted, self.guideline, agreement=True)
        return self._score(gold, predicted, options.get("bertscore"))

    def _score(self, gold: Records, predicted: Records, bertscore: str | None) -> RecordScores:
        from notespan.scoring.records import score_fields

        if bertscore:
            raise UsageError("--bertscore is for note-section, visit-note and patient-answer. Leave it out.")
        return score_fields(gold, predicted, self.guideline)

    def score_sheet(self, gold: Path, predicted: Path, asked: Mapping[str, Any]) -> Sheet:
        from notespan.scoring.sheets import record_sheet, refuse_other

        known = {"compare", "intervals", "confusion", "bertscore", "errors", "agreement", "overwrite"}
        refuse_other(asked, known, "records")
        if agreement := asked.get("agreement"):
            refuse_other(asked, known - {"compare", "bertscore"}, "--agreement")
        if errors := asked.get("errors"):
            if errors.is_dir():
                raise UsageError(f"{errors} is a folder. Name a new CSV file.")
            check_output(errors, [gold, predicted, asked.get("compare")], asked.get("overwrite", False))
        score = partial(self.score, gold, bertscore=asked.get("bertscore"), agreement=agreement)
        return record_sheet(
            score,
            predicted,
            asked.get("compare"),
            asked.get("intervals", False),
            asked.get("confusion", False),
            errors,
        )

    @classmethod
    def formats(cls) -> dict[str, Format]:
        from notespan.tasks.ratings import FORMAT

        return {"rating-sheet": FORMAT}

    def faults(self) -> Iterable[Finding]:
        from notespan.tasks.faults import record_limits

        return record_limits(self.guideline)

    def disagreements(self, gold: Path) -> Disagreements:
        from notespan.tasks.faults import record_disagreements, without_labels

        lenient = type(self)(without_labels(self.guideline))
        return record_disagreements(self.guideline, lenient.read_gold(gold))

    def unquoted(self, example: RecordResult) -> Sequence[str]:
        found = values(self.guideline, example)
        return list(dict.fromkeys(keys[-1] for keys, _, leaf in found if leaf.support == "none"))

    def mark(self, case: LabelledNote, gold: RecordResult, result: RecordResult) -> Marked:
        from notespan.tasks.mistakes import field_counts, mark_record

        return mark_record(case, gold, result, self.guideline, field_counts(gold, result, self.guideline))
