"""Events: a trigger, with labelled arguments and span arguments."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from notespan.errors import warn
from notespan.extractors.values import events_with_values
from notespan.extras import require
from notespan.guidelines import EventGuideline
from notespan.model import AnyResult, Note, Result
from notespan.options import CHOICE, RECORDS, Options, in_groups
from notespan.schemas.result_types import typed_result
from notespan.tasks import LaterRequests, LlmExtractor, OfflineExtractor, Task

if TYPE_CHECKING:
    from pydantic import BaseModel

    from notespan.extractors.local import LocalExtractor
    from notespan.extractors.t5.extractor import T5Extractor
    from notespan.guidelines.parts import Finding
    from notespan.llm.chat import Message
    from notespan.scoring import Report
    from notespan.scoring.sheets import Sheet
    from notespan.tasks.faults import Disagreements
    from notespan.tasks.mistakes import LabelledNote, Marked


class EventsTask(Task[EventGuideline, Result]):
    yields = "events"
    offline_options = frozenset(in_groups(CHOICE))

    def __init__(self, guideline: EventGuideline) -> None:
        super().__init__(guideline)
        parts = (part for it in guideline.measured.values() for part in it.values())
        self.reads_meta = any(part.type == "date" for part in parts)

    def _check(self, options: Options) -> None:
        options.refuse(in_groups(RECORDS), f"is for records, and {self.guideline.name} gives events.")
        self.guideline.check_types(options.events)
        if options.model and options.weights and not options.focus:
            warn("--weights is not used: with --model, it is only for --focus. Leave out one of the two.")

    def llm_extractor(self, options: Options) -> LlmExtractor:
        from notespan.extractors.events.extractor import LlmEventExtractor

        return LlmEventExtractor(self.guideline, options)

    def offline_extractor(self, options: Options) -> OfflineExtractor:
        from notespan.extractors.local import LocalExtractor
        from notespan.extractors.local.folder import holds_generator

        weights = Path(options.weights) if options.weights else None
        if weights and holds_generator(weights):
            require("train", f"the T5 model in {weights}", "torch", "transformers")
            from notespan.extractors.t5.extractor import T5Extractor

            return _OnlyTypes(T5Extractor(self.guideline, weights, options.events), options.events)
        extractor = LocalExtractor.for_guideline(self.guideline, weights)
        extractor.check_types(options.events)
        return _OnlyTypes(extractor, options.events)

    def completed(self, result: Result) -> Result:
        if self.guideline.measured:
            result = events_with_values(result, self.guideline)
        return self.linker.linked(result) if self.linker else result

    def typed(self, result: Result) -> AnyResult:
        return typed_result(result, self.guideline)

    def prompts(self) -> list[tuple[type[BaseModel], Sequence[Message]]]:
        from notespan.extractors.events.strategies import OneStep
        from notespan.schemas.event_reply import EventReplyFormat

        question = OneStep(self.guideline, EventReplyFormat(self.guideline), None).question
        return [(question.reply_type, question.fixed)]

    def later_requests(self, options: Options) -> LaterRequests:
        from notespan.extractors.events.checks import EventVerifier

        return LaterRequests(EventVerifier(self.guideline, options.events).prompt if options.verify else ())

    def findings_to_check(self, result: Result, options: Options) -> int:
        wanted = set(options.events or self.guideline.events)
        relations = sum({it.source.type, it.target.type} <= wanted for it in result.relations)
        return sum(event.type in wanted for event in result.events) + relations

    def read_gold(self, path: Path) -> Iterator[Result]:
        from notespan.parsers.brat import ResultMaker
        from notespan.parsers.gold import read_gold

        return read_gold(path, self.guideline, ResultMaker(self.guideline))

    def read_results(self, path: Path) -> Iterator[Result]:
        from notespan.parsers.gold import read_labelled

        return read_labelled(path, self.guideline)

    def score(self, gold: Any, predicted: Any, **options: Any) -> Report:
        from notespan.scoring import score

        return score(gold, predicted, schema=self.guideline, **options)

    def score_sheet(self, gold: Path, predicted: Path, asked: Mapping[str, Any]) -> Sheet:
        from notespan.scoring.sheets import event_sheet

        return event_sheet(gold, predicted, schema=self.guideline, **asked)

    def faults(self) -> Iterable[Finding]:
        from notespan.tasks.faults import brat_clashes, event_limits

        return [*brat_clashes(self.guideline), *event_limits(self.guideline)]

    def disagreements(self, gold: Path) -> Disagreements:
        from notespan.tasks.faults import event_disagreements

        return event_disagreements(self.guideline, gold)

    def can_be_shown(self, gold: Result) -> bool:
        from notespan.extractors.events.examples import is_complete

        return all(is_complete(event, self.guideline) for event in gold.events)

    def mark(self, case: LabelledNote, gold: Result, result: Result) -> Marked:
        from notespan.tasks.mistakes import mark_events

        return mark_events(case, gold, result, self.guideline)


class _OnlyTypes:
    def __init__(self, extractor: LocalExtractor | T5Extractor, type_names: Sequence[str]) -> None:
        self.fingerprint = extractor.fingerprint
        self._extractor = extractor
        self._type_names = type_names

    def extract(self, notes: Sequence[Note]) -> Sequence[AnyResult]:
        results = self._extractor.extract(notes)
        if not self._type_names:
            return results
        for result in results:
            result.events = [event for event in result.events if event.type in self._type_names]
            result.types = list(self._type_names)
        return [result.connected() for result in results]
