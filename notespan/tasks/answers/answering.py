"""A case's record, from the stages that were chosen."""

from typing import Any

from notespan.errors import UsageError
from notespan.extractors.llm.asking import together, verdict
from notespan.extractors.llm.chat import Chat
from notespan.extractors.llm.readings import Reading, reflects
from notespan.extractors.options import Options, flag
from notespan.extractors.records.verifying import verify
from notespan.guidelines import RecordGuideline
from notespan.guidelines.base import choices
from notespan.guidelines.records import STAGES
from notespan.model import Leaf, Note, Record, RecordResult, leaves
from notespan.tasks.answers.case import Case
from notespan.tasks.answers.prompting import Prompter, example_pool
from notespan.tasks.answers.stages import Stages


class Answerer:
    """An `LlmExtractor`. A record has a key for each stage that was chosen and came to a result."""

    def __init__(self, guideline: RecordGuideline, options: Options) -> None:
        if unfit := options.keys() & {"second_pass", "labels_by"}:
            raise UsageError(f"{flag(min(unfit))} is not for questions. Leave it out.")
        chosen = options.get("stages", STAGES)
        for stage in chosen:
            if stage not in STAGES:
                raise UsageError(f"--stages: {choices('stage', stage, STAGES)}")
        self._guideline = guideline
        self._options = options
        pool = example_pool(guideline, options)
        self._prompters = {stage: Prompter(guideline, stage, pool, options) for stage in chosen}

    async def extract(self, note: Note, chat: Chat) -> RecordResult:
        guideline, case = self._guideline, Case(note)
        if lack := self._lack(case):
            return guideline.result(note, outcome="failed", reason=lack)
        stages = Stages(guideline.fields, self._prompters, self._options, case, chat)
        # What came with the input takes the place of an earlier stage's result, so it waits for none.
        if case.clinician_question:
            work = [self._question(stages), self._answer(stages, case.clinician_question)]
        else:
            work = [self._question_and_answer(stages)]
        done = _joined(*await together([*work, self._given_links(stages)]))
        if self._options.get("verify", guideline.verify):
            claims = {stage: node for stage, node in done.found.items() if stage in ("answer", "links")}
            done = _joined(done, await verify(claims, guideline, case.chart, chat))
        outcome, reason = verdict(done.replies, any(leaf.evidence for _, leaf in leaves(done.found)))
        record = done.found if outcome in ("ok", "partial") else {}
        return guideline.result(note, record, outcome=outcome, reason=reason, rejected=list(done.rejected))

    def _lack(self, case: Case) -> str | None:
        chosen = self._prompters.keys()
        if not case.question and chosen != {"links"}:
            return "there is no question"
        if not case.lines and chosen != {"question"}:
            return "the note is empty"
        if "links" in chosen and "answer" not in chosen and not case.given_answer:
            return "there is no answer to link. Give one with --answers, or add the answer stage"
        return None

    async def _question(self, stages: Stages) -> Reading[Record]:
        return _under("question", await stages.question()) if "question" in self._prompters else Reading({})

    async def _question_and_answer(self, stages: Stages) -> Reading[Record]:
        question = await self._question(stages)
        reworded = leaf.text if isinstance(leaf := question.found.get("question"), Leaf) else ""
        return _joined(question, await self._answer(stages, reworded))

    async def _answer(self, stages: Stages, question: str) -> Reading[Record]:
        """Without the evidence stage, the answer is written from the whole note."""
        done, excerpt = _joined(), stages.case.whole
        if "evidence" in self._prompters:
            done = _under("evidence", essential := await stages.evidence(question))
            if essential.found is None:
                return done
            excerpt = stages.case.excerpt(stages.case.cited(essential.found))
        if "answer" not in self._prompters:
            return done
        if not excerpt.lines:
            return _joined(done, Reading({"answer": []}))
        done = _joined(done, _under("answer", answer := await stages.answer(question, excerpt)))
        if not answer.found or "links" not in self._prompters:
            return done
        return _joined(done, _under("answer", await stages.links(answer.found, excerpt, "answer")))

    async def _given_links(self, stages: Stages) -> Reading[Record]:
        if "links" not in self._prompters:
            return Reading({})
        given: list[Leaf] = [Leaf(value=it, support="input") for it in stages.case.given_answer.values()]
        return _under("links", await stages.links(given, stages.case.whole, "links"))


def requests_a_case(options: Options) -> int:
    """For a note that fits one request and answers its question, without verification."""
    votes = options.get("votes", 1)
    citing = votes * (1 + reflects(options))
    each = {"question": 1, "evidence": citing, "answer": votes, "links": citing}
    return sum(each[stage] for stage in set(options.get("stages", STAGES)))


def _under(stage: str, step: Reading[Any]) -> Reading[Record]:
    return Reading.after([step], {} if step.found is None else {stage: step.found})


def _joined(*steps: Reading[Record]) -> Reading[Record]:
    """What a later step says of a stage takes the place of what an earlier one did."""
    return Reading.after(steps, {stage: node for step in steps for stage, node in step.found.items()})
