"""Chooses among the matches of quotes that belong together."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Collection, Iterator, Sequence
from functools import cached_property
from math import log1p
from typing import NamedTuple

from notespan.anchoring.folded_text import FoldedText
from notespan.anchoring.fuzzy import find_fuzzy
from notespan.anchoring.matches import ABSENT, EMPTY, Candidate, Unplaced, find_literal
from notespan.model import Span
from notespan.text import sentence_ends

# What parts two quotes, counted in characters. A line break after a question or a label leads to its answer.
_COMMA, _STOP, _DRIFT = 10, 60, 8
_STOPS = re.compile(r"[;；。]|\.\s+|(?<![:?\s])[ \t\r]*\n\s*(?![a-z\s])")
_NEARBY = 200


def anchor(text: str, quotes: Sequence[str]) -> list[Span | None]:
    """Place quotes that belong together, such as one event's. None stands for a quote that is refused."""
    return [found if isinstance(found, Span) else None for found in Anchorer(text).place(quotes)]


class _Placement(NamedTuple):
    """A candidate for each quote. The lesser of two is the better."""

    spread: float
    """How many sentences part the quotes from the lead. One far quote counts for less than several near."""
    least_drift: int
    """Of the best matches in these sentences: within a sentence, nearness may outweigh case."""
    distance: int
    chosen: tuple[Candidate, ...]

    @property
    def drift(self) -> int:
        return sum(candidate.drift for candidate in self.chosen)


class _Options:
    """One quote's candidates, by the number of their sentence."""

    def __init__(self, candidates: list[Candidate], ends: list[int]) -> None:
        self.by_sentence: dict[int, list[Candidate]] = {}
        for candidate in candidates:
            self.by_sentence.setdefault(bisect_right(ends, candidate.start), []).append(candidate)
        self.sentences = list(self.by_sentence)
        self.least_drift = {number: min(c.drift for c in found) for number, found in self.by_sentence.items()}

    def near(self, lead: Candidate, sentence: int) -> Iterator[tuple[int, Candidate]]:
        """The candidates just before and after the lead, each with its sentence."""
        at = bisect_left(self.sentences, sentence)
        for number in [sentence] if sentence in self.by_sentence else self.sentences[max(0, at - 1) : at + 1]:
            found = self.by_sentence[number]
            after = bisect_left(found, (lead.start,))
            for candidate in found[max(0, after - 2) : after + 2]:
                yield number, candidate


class Anchorer:
    """Places quotes in one note. Keep it for all of the note's events: it remembers what it has searched."""

    def __init__(self, text: str) -> None:
        self.text = text
        self._found: dict[str, list[Candidate] | Unplaced] = {}
        self._options: dict[str, _Options] = {}
        self._ranked: dict[tuple[str, ...], list[tuple[Candidate, ...]]] = {}

    def place(
        self, quotes: Sequence[str], *, taken: Collection[tuple[int, int]] = ()
    ) -> list[Span | Unplaced]:
        """Place the quotes around the first: in one sentence if possible, then closest, then earliest.

        Of placements that are as good in kind, one is preferred whose lead's bounds are not in `taken`.
        """
        if isinstance(quotes, str):
            raise TypeError("quotes must be a list of strings, not one string")
        found = [self._find(quote) for quote in quotes]
        placeable = tuple(
            quote for quote, result in zip(quotes, found, strict=True) if isinstance(result, list)
        )
        if placeable not in self._ranked:
            self._ranked[placeable] = self._best(placeable, [r for r in found if isinstance(r, list)])
        best = self._ranked[placeable]
        avoided = set(taken) if taken and isinstance(found[0] if found else None, list) else ()
        chosen = iter(next((each for each in best if avoided and each[0][:2] not in avoided), best[0]))
        return [result if isinstance(result, Unplaced) else self._outcome(next(chosen)) for result in found]

    @cached_property
    def _folded(self) -> FoldedText:
        return FoldedText(self.text)

    @cached_property
    def _sentence_ends(self) -> list[int]:
        return sentence_ends(self.text)

    def _outcome(self, candidate: Candidate) -> Span | Unplaced:
        start, end, match, _, refusal = candidate
        if refusal:
            return Unplaced(refusal)
        return Span(start=start, end=end, text=self.text[start:end], match=match)

    def _find(self, quote: str) -> list[Candidate] | Unplaced:
        if quote not in self._found:
            self._found[quote] = self._search(quote.strip())
        return self._found[quote]

    def _search(self, quote: str) -> list[Candidate] | Unplaced:
        if not quote:
            return EMPTY
        literal = find_literal(self._folded, quote)
        if isinstance(literal, list):
            return literal
        fuzzy = find_fuzzy(self._folded, quote)
        return fuzzy if isinstance(fuzzy, list) or literal is ABSENT else literal

    def _best(self, quotes: tuple[str, ...], found: list[list[Candidate]]) -> list[tuple[Candidate, ...]]:
        """The best placement, followed by the others of its kind."""
        if all(len(candidates) == 1 for candidates in found):
            return [tuple(candidates[0] for candidates in found)]
        for quote, candidates in zip(quotes, found, strict=True):
            if quote not in self._options:
                self._options[quote] = _Options(candidates, self._sentence_ends)
        leads, *companions = options = [self._options[quote] for quote in quotes]
        rarest = min((each.sentences for each in options), key=len)
        shared = [number for number in rarest if all(number in each.by_sentence for each in options)]
        best, *others = sorted(
            self._around(lead, sentence, leads.least_drift[sentence], companions)
            for sentence in shared or leads.sentences
            for lead in leads.by_sentence[sentence]
        )
        near = (it for it in others if it.spread == best.spread)
        alike = (it for it in near if it.drift - sum(map(self._is_wrapped, quotes, it.chosen)) <= best.drift)
        return [it.chosen for it in (best, *alike)]

    def _is_wrapped(self, quote: str, candidate: Candidate) -> bool:
        """Whether only a line's end tells the words from the quote. Models write a space for one."""
        words = self.text[candidate.start : candidate.end]
        return "\n" in words and "\n" not in quote and words.split() == quote.split()

    def _around(
        self, lead: Candidate, sentence: int, least_drift: int, companions: list[_Options]
    ) -> _Placement:
        spread, distance, chosen = 0.0, _DRIFT * lead.drift, [lead]
        for options in companions:
            apart, gap, candidate, number = min(
                (
                    abs(number - sentence),
                    self._gap(lead, candidate) + _DRIFT * candidate.drift,
                    candidate,
                    number,
                )
                for number, candidate in options.near(lead, sentence)
            )
            spread += log1p(apart)
            least_drift += options.least_drift[number]
            distance += gap
            chosen.append(candidate)
        return _Placement(round(spread, 6), least_drift, distance, tuple(chosen))

    def _gap(self, one: Candidate, other: Candidate) -> int:
        start, end = min(one.end, other.end), max(one.start, other.start)
        if end - start > _NEARBY:
            return end - start + _STOP
        between = self.text[start:end]
        commas = between.count(",") + between.count("，")
        return len(between) - between.count("\r") + _COMMA * commas + _STOP * len(_STOPS.findall(between))
