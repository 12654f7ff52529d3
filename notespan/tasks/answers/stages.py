"""The four stages, and a case's record from those that were chosen. An undecided stage finds None."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import accumulate
from typing import Any

from notespan.extractors.passes.samples import StepResult, Votes, sampled, verdict
from notespan.extractors.records.checks import verify
from notespan.extractors.records.evidence import leaf_of
from notespan.extractors.records.votes import Proposal, consolidated
from notespan.guidelines import RecordGuideline
from notespan.guidelines.records import REWORDED, Fields
from notespan.llm.chat import Chat, ParsedReply, Reply, ask, together
from notespan.model import Json, Leaf, Node, Note, Record, RecordResult, Rejected, leaves
from notespan.options import Options
from notespan.tasks.answers import prompts
from notespan.tasks.answers.case import Case, Excerpt, sentences_of
from notespan.tasks.answers.citations import NO_AGREEMENT, Citation, CitationStage, CitedQuote
from notespan.tasks.answers.prompts import Prompter, example_pool
from notespan.text import one_line

NOT_LINKED = "the links stage was left out"
NO_QUESTION = Reply("invalid", reason="the model wrote no question")

_STATEMENTS_AT_ONCE = 12
_PAST_THE_LIMIT = "past the answer's limit of words"
_TOKENS_A_WORD = 8
"""Enough for a text of several times the limit to reach its end, and be shortened."""
_USUAL_WORDS = 200


@dataclass(frozen=True, repr=False)
class Stages:
    fields: Fields
    prompters: Mapping[str, Prompter]
    options: Options
    case: Case
    chat: Chat

    async def question(self) -> StepResult[Leaf | None]:
        written = await self._write("question", prompts.about_question(self.case), self.chat)
        if not written.found:
            return StepResult(None, replies=[NO_QUESTION] if written.finished else written.replies)
        text = _first_words(written.found, self.fields["question"].max_words)
        return StepResult.after([written], Leaf(value=text, support="none", doubt=REWORDED))

    async def evidence(self, question: str) -> StepResult[list[Leaf] | None]:
        """The essential sentences. There are none if the note does not answer."""
        case, prompter = self.case, self.prompters["evidence"]

        async def select(excerpt: Excerpt, chat: Chat) -> ParsedReply:
            message = prompts.about_evidence(case, question, excerpt)
            return await prompter.ask(chat, case, message, prompts.QuotesReply, 100 + len(excerpt.text) // 3)

        def quotes(content: Json) -> Iterator[CitedQuote]:
            return map(CitedQuote, content.get("quotes", ()))

        def leaf(cited: Citation) -> Leaf:
            span = case.evidence(cited.sentence, cited.match)
            return Leaf(
                value=case.lines[cited.sentence], evidence=[span], support="quoted", confidence=cited.share
            )

        asked = question or case.question
        citing = CitationStage(case.whole, prompter.room_for_note, select, quotes, "evidence", question=asked)
        chosen = await citing.voted(self.chat, self.options)
        return StepResult.after([chosen], None if chosen.found is None else list(map(leaf, chosen.found)))

    async def answer(self, question: str, excerpt: Excerpt) -> StepResult[list[Leaf] | None]:
        """Its sentences. There are none if the excerpt does not answer."""
        message = prompts.about_note(self.case, question, excerpt)
        samples = await sampled(lambda chat: self._write("answer", message, chat), self.chat, self.options)
        drafts = [sentences_of(sample.found) for sample in samples if sample.found is not None]
        if not drafts or not Votes(sum(map(bool, drafts)), len(drafts)).carried():
            return StepResult.after(samples, [] if drafts else None)
        agreed = await self._agreed(drafts)
        sentences = _first_sentences(agreed.found, self.fields["answer"].max_words)
        dropped = [
            Rejected(quote=it.text, field="answer", reason=_PAST_THE_LIMIT)
            for it in agreed.found[len(sentences) :]
        ]
        return StepResult.after([*samples, agreed], sentences or None, dropped)

    async def _agreed(self, drafts: list[list[str]]) -> StepResult[list[Leaf]]:
        """The sentences that at least half of the drafts have, in any wording."""
        voters: dict[str, dict[int, Node]] = defaultdict(dict)
        placed = [
            (n / len(draft), voter, it) for voter, draft in enumerate(drafts) for n, it in enumerate(draft)
        ]
        for _, voter, sentence in sorted(placed):
            voters[sentence][voter] = None
        candidates = [Proposal(sentence, own, supported=True) for sentence, own in voters.items()]
        joined = await consolidated(candidates, len(drafts), "Answer", self.chat)
        kept: list[Leaf] = []
        rejected = []
        for candidate in joined.found:
            if (votes := Votes(len(candidate.entries), len(drafts))).carried():
                kept.append(
                    Leaf(value=candidate.text, support="none", doubt=NOT_LINKED, confidence=votes.share)
                )
            else:
                rejected.append(Rejected(quote=candidate.text, field="answer", reason=votes.lost))
        return StepResult(kept, rejected, joined.replies if kept else [*joined.replies, NO_AGREEMENT])

    async def links(self, statements: Sequence[Leaf], excerpt: Excerpt, field: str) -> StepResult[list[Leaf]]:
        """Each statement with its evidence. `field` is where in the record they are to stand."""
        starts = range(0, len(statements), _STATEMENTS_AT_ONCE)
        batches = await together(
            self._links(statements[start : start + _STATEMENTS_AT_ONCE], excerpt, field) for start in starts
        )
        return StepResult.after(batches, [leaf for batch in batches for leaf in batch.found])

    async def _links(self, statements: Sequence[Leaf], whole: Excerpt, field: str) -> StepResult[list[Leaf]]:
        prompter, reply_type = self.prompters["links"], prompts.links_type(len(statements))

        async def link(excerpt: Excerpt, chat: Chat) -> ParsedReply:
            message = prompts.about_statements([it.text for it in statements], excerpt)
            tokens = 100 + len(statements) * (50 + min(len(excerpt.text) // 2, 400))
            return await prompter.ask(chat, self.case, message, reply_type, tokens)

        def quotes(content: Json) -> Iterator[CitedQuote]:
            for number, own in content.items():
                yield from (CitedQuote(it["quote"], _as_share(it["confidence"]), int(number)) for it in own)

        threshold = self.fields["links"].min_confidence or 0
        citing = CitationStage(whole, prompter.room_for_note, link, quotes, field, threshold)
        links = await citing.voted(self.chat, self.options)
        linked = [
            self._with_evidence(statement, [it for it in links.found or () if it.statement == number], field)
            for number, statement in enumerate(statements, 1)
        ]
        return StepResult.after([links], linked)

    def _with_evidence(self, statement: Leaf, links: list[Citation], field: str) -> Leaf:
        """Its confidence is the least share that it, or any of its links, won."""
        placed = {}
        for link in links:
            page, start, end = self.case.sentences[link.sentence]
            placed[page.evidence(start, end, link.match)] = page.reader.cite(start, end)
        leaf = leaf_of(statement.stated, field, self.fields[field], self.fields[field], placed)
        shares = filter(None, [statement.confidence, *(link.share for link in links)])
        return leaf.model_copy(update={"confidence": min(shares, default=None)})

    async def _write(self, stage: str, message: str, chat: Chat) -> StepResult[str | None]:
        """A text that is too long gets one chance to be shortened. It is empty if the model gave none."""
        limit, reply_type = self.fields[stage].max_words, prompts.REPLY_TYPES[stage]
        tokens = 100 + _TOKENS_A_WORD * (limit or _USUAL_WORDS)
        first = await self.prompters[stage].ask(chat, self.case, message, reply_type, tokens)
        if first.reply.status != "ok":
            return StepResult(None, replies=[first.reply])
        text = one_line(first.content[stage] or "")
        if not limit or len(text.split()) <= limit:
            return StepResult(text, replies=[first.reply])
        second = await ask(chat, first.follow_up(prompts.too_long(limit)), reply_type)
        return StepResult(
            one_line(second.content.get(stage) or "") or text, replies=[first.reply, second.reply]
        )


def _as_share(confidence: float) -> float:
    """Some models give a percentage."""
    return min(confidence / 100, 1) if confidence > 1 else max(confidence, 0)


def _first_words(text: str, limit: int | None) -> str:
    """A cut is marked, since it may change the sense."""
    words = text.split()
    return text if not limit or len(words) <= limit else " ".join(words[:limit]) + "…"


def _first_sentences(sentences: list[Leaf], limit: int | None) -> list[Leaf]:
    sizes = accumulate(len(sentence.text.split()) for sentence in sentences)
    fitting = [it for it, size in zip(sentences, sizes, strict=True) if not limit or size <= limit]
    return fitting or [it.model_copy(update={"value": _first_words(it.text, limit)}) for it in sentences[:1]]


class AnswerExtractor:
    """An `LlmExtractor`. A record has a key for each stage that was chosen and came to a result."""

    def __init__(self, guideline: RecordGuideline, options: Options) -> None:
        self._guideline = guideline
        self._options = options
        pool = example_pool(guideline, options)
        self._prompters = {stage: Prompter(guideline, stage, pool, options) for stage in options.stages}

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
        if self._options.verify:
            claims = {stage: node for stage, node in done.found.items() if stage in ("answer", "links")}
            done = _joined(done, await verify(claims, guideline, case.chart, chat, self._options.context))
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

    async def _question(self, stages: Stages) -> StepResult[Record]:
        if "question" not in self._prompters:
            return StepResult({})
        return _under("question", await stages.question())

    async def _question_and_answer(self, stages: Stages) -> StepResult[Record]:
        question = await self._question(stages)
        reworded = leaf.text if isinstance(leaf := question.found.get("question"), Leaf) else ""
        return _joined(question, await self._answer(stages, reworded))

    async def _answer(self, stages: Stages, question: str) -> StepResult[Record]:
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
            return _joined(done, StepResult({"answer": []}))
        done = _joined(done, _under("answer", answer := await stages.answer(question, excerpt)))
        if not answer.found or "links" not in self._prompters:
            return done
        return _joined(done, _under("answer", await stages.links(answer.found, excerpt, "answer")))

    async def _given_links(self, stages: Stages) -> StepResult[Record]:
        if "links" not in self._prompters:
            return StepResult({})
        given: list[Leaf] = [Leaf(value=it, support="input") for it in stages.case.given_answer.values()]
        return _under("links", await stages.links(given, stages.case.whole, "links"))


def _under(stage: str, step: StepResult[Any]) -> StepResult[Record]:
    return StepResult.after([step], {} if step.found is None else {stage: step.found})


def _joined(*steps: StepResult[Record]) -> StepResult[Record]:
    """What a later step says of a stage takes the place of what an earlier one did."""
    return StepResult.after(steps, {stage: node for step in steps for stage, node in step.found.items()})
