"""The four stages, for one case. Each finds None if the model's replies leave it undecided."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import accumulate

from notespan.extractors.llm.asking import Answer, Json, ask, together
from notespan.extractors.llm.chat import Chat, Reply
from notespan.extractors.llm.readings import Reading
from notespan.extractors.llm.voting import Votes, sampled
from notespan.extractors.options import Options
from notespan.extractors.records.consolidating import Candidate, consolidated
from notespan.extractors.records.grounding import leaf_of
from notespan.guidelines.records import REWORDED, Fields
from notespan.model import Leaf, Node, Rejected
from notespan.tasks.answers import wording
from notespan.tasks.answers.case import Case, Excerpt, sentences_of
from notespan.tasks.answers.citing import NO_AGREEMENT, Citation, Citing, Quoted
from notespan.tasks.answers.prompting import Prompter
from notespan.text import one_line

NOT_LINKED = "the links stage was left out"
NO_QUESTION = Reply("invalid", reason="the model wrote no question")

_STATEMENTS_AT_ONCE = 12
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

    async def question(self) -> Reading[Leaf | None]:
        written = await self._write("question", wording.about_question(self.case), self.chat)
        if not written.found:
            return Reading(None, replies=[NO_QUESTION] if written.finished else written.replies)
        text = _first_words(written.found, self.fields["question"].max_words)
        return Reading.after([written], Leaf(value=text, support="none", doubt=REWORDED))

    async def evidence(self, question: str) -> Reading[list[Leaf] | None]:
        """The essential sentences. There are none if the note does not answer."""
        case, prompter = self.case, self.prompters["evidence"]

        async def select(excerpt: Excerpt, chat: Chat) -> Answer:
            message = wording.about_evidence(case, question, excerpt)
            return await prompter.ask(chat, case, message, wording.Quotes, 100 + len(excerpt.text) // 3)

        def quotes(content: Json) -> Iterator[Quoted]:
            return map(Quoted, content.get("quotes", ()))

        def leaf(cited: Citation) -> Leaf:
            span = case.evidence(cited.sentence, cited.match)
            return Leaf(
                value=case.lines[cited.sentence], evidence=[span], support="quoted", confidence=cited.share
            )

        asked = question or case.question
        citing = Citing(case.whole, prompter.room_for_note, select, quotes, "evidence", question=asked)
        chosen = await citing.voted(self.chat, self.options)
        return Reading.after([chosen], None if chosen.found is None else list(map(leaf, chosen.found)))

    async def answer(self, question: str, excerpt: Excerpt) -> Reading[list[Leaf] | None]:
        """Its sentences. There are none if the excerpt does not answer."""
        message = wording.about_note(self.case, question, excerpt)
        samples = await sampled(lambda chat: self._write("answer", message, chat), self.chat, self.options)
        drafts = [sentences_of(sample.found) for sample in samples if sample.found is not None]
        if not drafts or not Votes(sum(map(bool, drafts)), len(drafts)).carried():
            return Reading.after(samples, [] if drafts else None)
        agreed = await self._agreed(drafts)
        sentences = _first_sentences(agreed.found, self.fields["answer"].max_words)
        return Reading.after([*samples, agreed], sentences or None)

    async def _agreed(self, drafts: list[list[str]]) -> Reading[list[Leaf]]:
        """The sentences that at least half of the drafts have, in any wording."""
        voters: dict[str, dict[int, Node]] = defaultdict(dict)
        placed = [
            (n / len(draft), voter, it) for voter, draft in enumerate(drafts) for n, it in enumerate(draft)
        ]
        for _, voter, sentence in sorted(placed):
            voters[sentence][voter] = None
        candidates = [Candidate(sentence, own, supported=True) for sentence, own in voters.items()]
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
        return Reading(kept, rejected, joined.replies if kept else [*joined.replies, NO_AGREEMENT])

    async def links(self, statements: Sequence[Leaf], excerpt: Excerpt, field: str) -> Reading[list[Leaf]]:
        """Each statement with its evidence. `field` is where in the record they are to stand."""
        starts = range(0, len(statements), _STATEMENTS_AT_ONCE)
        batches = await together(
            self._links(statements[start : start + _STATEMENTS_AT_ONCE], excerpt, field) for start in starts
        )
        return Reading.after(batches, [leaf for batch in batches for leaf in batch.found])

    async def _links(self, statements: Sequence[Leaf], whole: Excerpt, field: str) -> Reading[list[Leaf]]:
        prompter, reply_type = self.prompters["links"], wording.links_type(len(statements))

        async def link(excerpt: Excerpt, chat: Chat) -> Answer:
            message = wording.about_statements([it.text for it in statements], excerpt)
            tokens = 100 + len(statements) * (50 + min(len(excerpt.text) // 2, 400))
            return await prompter.ask(chat, self.case, message, reply_type, tokens)

        def quotes(content: Json) -> Iterator[Quoted]:
            for number, own in content.items():
                yield from (Quoted(it["quote"], _as_share(it["confidence"]), int(number)) for it in own)

        threshold = self.fields["links"].min_confidence or 0
        citing = Citing(whole, prompter.room_for_note, link, quotes, field, threshold)
        links = await citing.voted(self.chat, self.options)
        linked = [
            self._with_evidence(statement, [it for it in links.found or () if it.statement == number], field)
            for number, statement in enumerate(statements, 1)
        ]
        return Reading.after([links], linked)

    def _with_evidence(self, statement: Leaf, links: list[Citation], field: str) -> Leaf:
        """Its confidence is the least share that it, or any of its links, won."""
        placed = {}
        for link in links:
            page, start, end = self.case.sentences[link.sentence]
            placed[page.evidence(start, end, link.match)] = page.reader.cite(start, end)
        leaf = leaf_of(statement.value, field, self.fields[field], self.fields[field], placed)
        shares = filter(None, [statement.confidence, *(link.share for link in links)])
        return leaf.model_copy(update={"confidence": min(shares, default=None)})

    async def _write(self, stage: str, message: str, chat: Chat) -> Reading[str | None]:
        """A text that is too long gets one chance to be shortened. It is empty if the model gave none."""
        limit, reply_type = self.fields[stage].max_words, wording.REPLY_TYPES[stage]
        tokens = 100 + _TOKENS_A_WORD * (limit or _USUAL_WORDS)
        first = await self.prompters[stage].ask(chat, self.case, message, reply_type, tokens)
        if first.reply.status != "ok":
            return Reading(None, replies=[first.reply])
        text = one_line(first.content[stage] or "")
        if not limit or len(text.split()) <= limit:
            return Reading(text, replies=[first.reply])
        second = await ask(chat, first.follow_up(wording.too_long(limit)), reply_type)
        return Reading(one_line(second.content.get(stage) or "") or text, replies=[first.reply, second.reply])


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
