"""The notes of one record as a model reads them, and the way back from a quote to the original note."""

import re
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

from notespan.anchoring import Anchorer, Unplaced
from notespan.anchoring.matches import ABSENT
from notespan.model import Evidence, Match, Note
from notespan.text import Bounds, CleanText, covering, split
from notespan.values.support import Cited, EvidenceReader

_INLINE_HEADING = re.compile(r"[^\W\d][^:.\n]{0,40}:(?=\s)")
_FEWEST_COPIED_WORDS = 5
_LONGEST_HEADING = 60


class Page:
    """One note."""

    def __init__(self, note: Note, number: int, in_stay: bool) -> None:
        self.id = note.id
        self.number = number
        self.clean = CleanText(note.text)
        self.text = self.clean.text
        self.reader = EvidenceReader(self.text, note.meta.get("time", ""))
        self.type = note.meta.get("type")
        label = ", ".join(filter(None, (self.type, note.meta.get("time"))))
        self.heading = f"[{label or f'Note {number + 1}'}]\n" if in_stay else ""

    def evidence(self, start: int, end: int, match: Match = "exact") -> Evidence:
        return Evidence(note=self.id, **dict(self.clean.span(start, end, match)))

    def sentences(self, evidence: Evidence) -> range:
        """The numbers of those that it touches."""
        return covering(self.reader.bounds, *self.bounds(evidence))

    def bounds(self, evidence: Evidence) -> tuple[int, int]:
        """The way back from `evidence`, to offsets of the cleaned text."""
        if len(self.text) == len(self.clean.stored):
            return evidence.start, evidence.end
        offsets = range(len(self.text) + 1)
        start = bisect_right(offsets, evidence.start - 1, key=lambda at: self.clean.span(at, at).start)
        return start, start + len(CleanText(evidence.text).text)


class Piece(NamedTuple):
    page: Page
    start: int
    end: int

    @property
    def text(self) -> str:
        return self.page.text[self.start : self.end]


class Chart:
    """All that one record is made from: a note, or the notes of a stay."""

    def __init__(self, note: Note) -> None:
        parts = note.parts or (note,)
        self.pages = {part.id: Page(part, number, bool(note.parts)) for number, part in enumerate(parts)}

    @cached_property
    def whole(self) -> "ChartPassage":
        """Less what is copied forward: sentences that the notes of the same type before and after both have.

        So the first and the last copy are always read, and an order that is given again comes last.
        """
        by_type = defaultdict(list)
        for page in self.pages.values():
            by_type[page.type].append(page)
        copied: dict[Page, list[Bounds]] = {}
        for pages in (it for it in by_type.values() if len(it) > 2):
            own = [dict(_long_sentences(page)) for page in pages]
            for page, before, now, after in zip(pages[1:], own, own[1:], own[2:], strict=False):
                shared = set(before.values()) & set(after.values())
                copied[page] = [bounds for bounds, sentence in now.items() if sentence in shared]
        return ChartPassage([it for page in self.pages.values() for it in _less(page, copied.get(page, []))])

    def around(self, evidence: Iterable[Evidence]) -> "ChartPassage":
        """The evidence's sentences, each with the one before and the one after."""
        shown: set[tuple[Page, int]] = set()
        for span in evidence:
            page = self.pages[span.note]
            touched = page.sentences(span)
            near = range(max(touched.start - 1, 0), min(touched.stop + 1, len(page.reader.bounds)))
            shown.update((page, number) for number in near)
        ordered = sorted(shown, key=lambda it: (it[0].number, it[1]))
        return ChartPassage([Piece(page, *page.reader.bounds[number]) for page, number in ordered], "[...]")

    def position(self, evidence: Evidence) -> tuple[int, int]:
        """Sorts by time."""
        return self.pages[evidence.note].number, evidence.start


def _long_sentences(page: Page) -> Iterator[tuple[Bounds, tuple[str, str]]]:
    """Each with its heading. Not a note's last, since a cut is only marked between two pieces."""
    text, heading = page.text, ""
    for start, end in page.reader.bounds[:-1]:
        if inline := _INLINE_HEADING.match(text, start, min(end + 1, len(text))):
            heading, start = inline[0].casefold(), inline.end()
        sentence = text[start:end]
        words = sentence.casefold().split()
        if sentence.endswith((":", "?")) or (sentence.isupper() and len(sentence) < _LONGEST_HEADING):
            heading = " ".join(words)
        elif len(words) >= _FEWEST_COPIED_WORDS:
            yield (start, end), (heading, " ".join(words))
        if text.startswith("\n\n", end) and not sentence.endswith(":") and words:
            heading = ""


def _less(page: Page, left_out: Sequence[Bounds]) -> Iterator[Piece]:
    kept_from = 0
    for start, end in left_out:
        yield from _trimmed(page, kept_from, start)
        kept_from = end
    yield from _trimmed(page, kept_from, len(page.text))


def _trimmed(page: Page, start: int, end: int) -> Iterator[Piece]:
    text = page.text[start:end]
    if length := len(text.strip()):
        start += len(text) - len(text.lstrip())
        yield Piece(page, start, start + length)


def _between(previous: Piece | None, piece: Piece, cut: str) -> str:
    """A cut is marked, lest a heading that has lost its text seem to head the next."""
    if previous is None or previous.page is not piece.page:
        return "\n\n" * bool(previous) + piece.page.heading
    gap = piece.page.text[previous.end : piece.start]
    return gap[: len(gap) - len(gap.lstrip())] + cut + gap[len(gap.rstrip()) :] if gap.strip() else gap


class ChartPassage:
    """Pieces of notes that are read in one go, each note under its type and time."""

    def __init__(self, pieces: Sequence[Piece], cut: str = "[as before]") -> None:
        self._pieces = pieces
        self._starts = []
        parts, length = [], 0
        for previous, piece in zip([None, *pieces], pieces, strict=False):
            lead = _between(previous, piece, cut)
            self._starts.append(length + len(lead))
            parts += [lead, piece.text]
            length += len(lead) + piece.end - piece.start
        self.text = "".join(parts)

    def split(self, limit: int) -> list["ChartPassage"]:
        """Passages of about `limit` characters at most, cut between notes where that can be."""
        if len(self.text) <= limit:
            return [self] if self._pieces else []
        groups: list[list[Piece]] = []
        room = 0
        for piece in self._small_pieces(limit):
            size = piece.end - piece.start + len(piece.page.heading) + 2
            if size > room:
                groups.append([])
                room = limit
            groups[-1].append(piece)
            room -= size
        return [ChartPassage(group) for group in groups]

    def _small_pieces(self, limit: int) -> Iterator[Piece]:
        for page, start, end in self._pieces:
            for first, last in split(page.text[start:end], limit):
                yield from _trimmed(page, start + first, start + last)

    @cached_property
    def _anchorer(self) -> Anchorer:
        return Anchorer(self.text)

    def place(self, quotes: Sequence[str]) -> Iterable[list[tuple[Evidence, Cited]] | Unplaced]:
        """Each quote's evidence. One that runs over left-out text, or into the next note, gives several."""
        for span in self._anchorer.place(quotes):
            if isinstance(span, Unplaced):
                yield span
                continue
            found = []
            for number in range(
                max(0, bisect_right(self._starts, span.start) - 1), bisect_right(self._starts, span.end)
            ):
                page, first, last = self._pieces[number]
                shift = first - self._starts[number]
                for _, start, end in _trimmed(
                    page, max(first, span.start + shift), max(first, min(last, span.end + shift))
                ):
                    found.append((page.evidence(start, end, span.match), page.reader.cite(start, end)))
            yield found or ABSENT
