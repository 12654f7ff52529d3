"""A question with the sentences of its note, and its answer.

A case travels as a `Note`. What is asked is in its `meta`. If it has `parts`, they are its sentences.
"""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from itertools import accumulate, pairwise
from typing import cast

from notespan.anchoring import Anchorer, Unplaced
from notespan.anchoring.words import content
from notespan.extractors.records.chart import Chart, Piece
from notespan.guidelines.records import CLINICIAN_QUESTION, QUESTION, STAGES, entries
from notespan.model import Evidence, Leaf, Match, Note, RecordResult, note_of
from notespan.text import covering, one_line, statements

_ANSWER = "answer sentence "
"""Followed by an id, the name in `meta` of one sentence of an answer that came with the input."""

_FEWEST_WORDS = 4
_ENOUGH_IN_COMMON = 0.8
UNANSWERED = "The note does not answer this question."


def sentences_of(text: str) -> list[str]:
    return [one_line(text[start:end]) for start, end in statements(text)]


def numbered(sentences: Iterable[str]) -> dict[str, str]:
    return {str(number): sentence for number, sentence in enumerate(sentences, 1)}


def case_meta(question: str, clinician_question: str, answer: Mapping[str, str]) -> dict[str, str]:
    asked = {QUESTION: one_line(question), CLINICIAN_QUESTION: one_line(clinician_question)}
    given = {_ANSWER + name: sentence for name, sentence in answer.items()}
    return {name: text for name, text in asked.items() if text} | given


class Case:
    def __init__(self, note: Note) -> None:
        self.id = note.id
        self.clinician_question = note.meta.get(CLINICIAN_QUESTION, "").strip()
        self.question = note.meta.get(QUESTION, "").strip() or self.clinician_question
        self.given_answer = {
            name.removeprefix(_ANSWER): text for name, text in note.meta.items() if name.startswith(_ANSWER)
        }
        """Its sentences, by id."""
        self.chart = Chart(note)
        self.sentences = [
            Piece(page, *bounds)
            for page in self.chart.pages.values()
            if page.text.strip()
            for bounds in ([(0, len(page.text))] if note.parts else page.reader.bounds)
        ]
        self.lines = [one_line(page.text[start:end]) for page, start, end in self.sentences]

    @classmethod
    def of(cls, result: RecordResult) -> "Case":
        return cls(note_of(result))

    @cached_property
    def whole(self) -> "Excerpt":
        return Excerpt(dict(enumerate(self.lines)))

    def excerpt(self, numbers: Iterable[int]) -> "Excerpt":
        """Each sentence keeps its heading: "Warfarin" may have stood under "Stopped:"."""
        return Excerpt({n: f"{self._headings[n]} {self.lines[n]}".lstrip() for n in sorted(numbers)})

    @cached_property
    def _headings(self) -> list[str]:
        """A heading holds to the end of its paragraph or the next heading, and a question for one line."""
        headings = [""]
        for (before, this), (previous, line) in zip(
            pairwise(self.sentences), pairwise(self.lines), strict=True
        ):
            in_paragraph = this.page is before.page and this.page.text.count("\n", before.end, this.start) < 2
            if previous.endswith((":", "?")):
                headings.append(previous)
            elif in_paragraph and headings[-1].endswith(":") and ": " not in line + " ":
                headings.append(headings[-1])
            else:
                headings.append("")
        return headings

    def evidence(self, number: int, match: Match = "exact") -> Evidence:
        page, start, end = self.sentences[number]
        return page.evidence(start, end, match)

    def cited(self, leaves: Iterable[Leaf]) -> list[int]:
        """The numbers of the sentences that the leaves' evidence touches."""
        numbers: set[int] = set()
        for span in (span for leaf in leaves for span in leaf.evidence):
            first, bounds = self._pages.get(span.note, (0, []))
            numbers.update(first + n for n in covering(bounds, *self.chart.pages[span.note].bounds(span)))
        return sorted(numbers)

    @cached_property
    def _pages(self) -> dict[str, tuple[int, list[tuple[int, int]]]]:
        """The number of each page's first sentence, and the bounds of all of them."""
        pages: dict[str, tuple[int, list[tuple[int, int]]]] = {}
        for number, (page, start, end) in enumerate(self.sentences):
            pages.setdefault(page.id, (number, []))[1].append((start, end))
        return pages


class Excerpt:
    """Some sentences as a model reads them: one to a line."""

    def __init__(self, lines: dict[int, str]) -> None:
        self.lines = lines
        self.text = "\n".join(lines.values())

    def split(self, limit: int) -> Iterator["Excerpt"]:
        """Excerpts of at most `limit` characters, or else of one sentence."""
        lines: dict[int, str] = {}
        size = 0
        for number, line in self.lines.items():
            if lines and size + len(line) > limit:
                yield Excerpt(lines)
                lines, size = {}, 0
            lines[number] = line
            size += len(line) + 1
        if lines:
            yield Excerpt(lines)

    def find(self, quote: str, question: str = "") -> dict[int, Match] | Unplaced:
        """The sentences that a quote stands for. It only points: a result has the note's own words."""
        quote = one_line(quote)
        if quote in self._numbers_by_line:  # not a longer sentence that happens to hold it
            return {self._numbers_by_line[quote]: "exact"}
        (span,) = self._anchorer.place([quote])
        if isinstance(span, Unplaced):
            return span if (closest := self._closest(quote, question)) is None else {closest: "fuzzy"}
        return {self._numbers[at]: span.match for at in covering(self._bounds, span.start, span.end)}

    def _closest(self, quote: str, question: str) -> int | None:
        """The one sentence that holds nearly all the words of a quote that was reworded.

        A small model mixes in the question's words. They are not required, if the quote has enough others.
        """
        if len(wanted := content(quote)) < _FEWEST_WORDS:
            return None
        required = own if len(own := wanted - content(question)) >= _FEWEST_WORDS else wanted
        fits = [(len(required & words) / len(required), len(wanted & words)) for words in self._contents]
        best = max(fits, default=(0, 0))
        is_clear = best[0] >= _ENOUGH_IN_COMMON and fits.count(best) == 1
        return self._numbers[fits.index(best)] if is_clear else None

    @cached_property
    def _numbers(self) -> Sequence[int]:
        return list(self.lines)

    @cached_property
    def _numbers_by_line(self) -> dict[str, int]:
        return {line: number for number, line in reversed(self.lines.items())}

    @cached_property
    def _bounds(self) -> list[tuple[int, int]]:
        starts = accumulate((len(line) + 1 for line in self.lines.values()), initial=0)
        return [(start, start + len(line)) for start, line in zip(starts, self.lines.values(), strict=False)]

    @cached_property
    def _anchorer(self) -> Anchorer:
        return Anchorer(self.text)

    @cached_property
    def _contents(self) -> list[set[str]]:
        return list(map(content, self.lines.values()))


class Answer(RecordResult):
    """What `ask` returns. A stage that did not run, or that failed, is None or empty."""

    @classmethod
    def of(cls, result: RecordResult) -> "Answer":
        return cls.model_construct(**dict(result))

    @property
    def question(self) -> str | None:
        """As a clinician would put it."""
        return self._text("question")

    @property
    def evidence(self) -> list[Leaf[str]]:
        """The essential sentences of the note."""
        return self._held("evidence")

    @property
    def answer(self) -> str | None:
        return self._text("answer")

    @property
    def sentences(self) -> list[Leaf[str]]:
        """Those of the answer, each with its evidence and its support."""
        return self._held("answer")

    @property
    def links(self) -> list[Leaf[str]]:
        """The same for an answer that came with the input."""
        return self._held("links")

    @property
    def unanswered(self) -> bool:
        """The model read the whole note, and found no answer. A failure is never this."""
        return self.outcome == "ok" and [] in (self.record.get("evidence"), self.record.get("answer"))

    def _held(self, stage: str) -> list[Leaf[str]]:
        return cast(list[Leaf[str]], entries(self.record, (stage,)))

    def _text(self, stage: str) -> str | None:
        return " ".join(leaf.text for leaf in self._held(stage)) or None


def is_answer(result: RecordResult) -> bool:
    """A result does not say what kind its guideline was, but it holds what was asked."""
    return bool(result.meta.keys() & {QUESTION, CLINICIAN_QUESTION}) and result.record.keys() <= set(STAGES)
