"""Conflicts that the model did not report, found by searching the notes themselves."""

import re
from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property

from notespan.anchoring.folded_text import fold
from notespan.anchoring.words import stem
from notespan.extractors.records.chart import Chart, Page, Piece
from notespan.extractors.records.evidence import denial_pattern, is_denial
from notespan.extractors.records.merger import lead, with_conflicts
from notespan.guidelines.records import Names, RecordField, RecordGuideline, entries, nested
from notespan.model import Leaf, Node, Record
from notespan.text import covering, one_line
from notespan.values.polarity import MIGHT_DENY, denies, polarities

_MOST_SHOWN = 3


def crosscheck(record: Record, guideline: RecordGuideline, chart: Chart) -> Record:
    search = _ConflictSearch(chart)
    held: dict[Names, list[Node]] = {}
    for path, field in guideline.slots.items():
        held[path] = []
        for entry in entries(record, path):
            leaf = lead(entry, field)
            held[path].append(with_conflicts(entry, field, search.against(leaf, field)) if leaf else entry)
    return nested(guideline.fields, held)


class _ConflictSearch:
    def __init__(self, chart: Chart) -> None:
        self._chart = chart
        self._found: dict[str, list[Piece]] = {}

    def against(self, leaf: Leaf, field: RecordField) -> list[Leaf]:
        if is_denial(field, leaf.text):
            return [_leaf(piece) for piece in self._mentions(field)[:_MOST_SHOWN]]
        if leaf.conflicts:
            return []
        found = self._sentences(denial_pattern(tuple(field.denials)).pattern)[-1:] if field.denials else []
        if field.at == "end" and leaf.evidence and not denies(fold(leaf.text)):
            found = [*found, *self._later_denials(leaf)[-1:]]
        return [_leaf(piece) for piece in found]

    def _mentions(self, field: RecordField) -> list[Piece]:
        """The sentences that bring the field up without denying it, each wording once."""
        if not field.cues:
            return []
        cues = list(map(fold, field.cues))
        stems = tuple(map(stem, cues))
        distinct: dict[str, Piece] = {}
        for piece in self._sentences(rf"\b(?:{'|'.join(map(re.escape, cues))})"):
            stated = piece.page.reader.cite(piece.start, piece.end).stated
            if not is_denial(field, piece.text) and any(
                it.stem.startswith(stems) and it.denied is False for it in stated
            ):
                distinct.setdefault(piece.text, piece)
        return list(distinct.values())

    def _sentences(self, pattern: str) -> list[Piece]:
        """The sentences that match. A heading or a question comes with its answer."""
        if pattern not in self._found:
            self._found[pattern] = [
                piece for page in self._chart.pages.values() for piece in _matching(page, pattern)
            ]
        return self._found[pattern]

    def _later_denials(self, leaf: Leaf) -> list[Piece]:
        last = max(map(self._chart.position, leaf.evidence))
        stems = {word.stem for word in polarities(fold(leaf.text))}
        rarest = min((self._denied.get(it, []) for it in stems), key=len, default=[])
        return [
            piece
            for piece, denied in rarest
            if stems <= denied and self._chart.position(piece.page.evidence(piece.start, piece.end)) > last
        ]

    @cached_property
    def _denied(self) -> dict[str, list[tuple[Piece, set[str]]]]:
        """By each word that a sentence denies: the sentence's last copy, and all that it denies."""
        last_copies = {piece.text: piece for piece in self._sentences(MIGHT_DENY)}
        index = defaultdict(list)
        for text, piece in sorted(last_copies.items(), key=lambda it: (it[1].page.number, it[1].start)):
            denied = {word.stem for word in polarities(fold(text)) if word.denied}
            for word in denied:
                index[word].append((piece, denied))
        return index


def _matching(page: Page, pattern: str) -> Iterator[Piece]:
    bounds = page.reader.bounds
    hits = re.finditer(pattern, page.text, re.IGNORECASE)
    for number in dict.fromkeys(n for hit in hits for n in covering(bounds, hit.start(), hit.start() + 1)):
        start, end = bounds[number]
        if page.text[end - 1] in ":?" and number + 1 < len(bounds):
            end = bounds[number + 1][1]
        yield Piece(page, start, end)


def _leaf(piece: Piece) -> Leaf:
    evidence = piece.page.evidence(piece.start, piece.end)
    return Leaf(value=one_line(piece.text), evidence=[evidence], support="quoted")
