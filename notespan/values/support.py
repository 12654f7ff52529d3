"""Whether a value plainly contradicts its evidence, and in which words."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import product
from typing import NamedTuple

from notespan.anchoring.folded_text import fold
from notespan.anchoring.words import words
from notespan.text import ITEM_NUMBER, Bounds, covering, statements
from notespan.values.details import details, misread
from notespan.values.polarity import Stated, denies, is_short_answer, polarities

DIFFERS = 'it says "{}" where its evidence says "{}"'
_OPPOSITE_PREFIXES = ("a", "ab", "un", "ir")
_SHORTEST_OPPOSITE = 6
_WORD = re.compile(r"[a-z]+|\w")
_NEXT_ITEM = re.compile(r"[,;.]|\b(?:or|and|no|not)\b")
_AFFIRMS = re.compile(r"\W*(?:yes|positive|present)\W*")


class Cited(NamedTuple):
    """One piece of evidence, with what its sentence makes of its words."""

    text: str
    stated: Sequence[Stated]
    context: str
    """Folded. Its whole sentences, with the answer to a question or the question to an answer."""
    written: str = ""
    """The date of its note, which a value may give for what happened that day."""


class EvidenceReader:
    """Reads evidence in the context of one text."""

    def __init__(self, text: str, written: str = "") -> None:
        self.text = text
        self.bounds: list[Bounds] = statements(text)
        self._written = written

    def cite(self, start: int, end: int) -> Cited:
        """The words keep their sentence's sense: "chest pain" may be cut from "denies chest pain"."""
        touched = covering(self.bounds, start, end)
        stated: list[Stated] = []
        context = []
        for number in touched:
            first = self.bounds[number][0]
            sentence, following = self._sentence(number), self._sentence(number + 1)
            quoted = range(len(fold(self.text[first : max(first, start)])), len(fold(self.text[first:end])))
            stated += [word for word in polarities(sentence, following) if word.start in quoted]
            context += [sentence, following] if sentence.endswith(("?", ":")) else [sentence]
        if touched and is_short_answer(answer := self._sentence(touched[0])):
            question = self._sentence(touched[0] - 1)
            stated += polarities(question, answer) if question.endswith(("?", ":")) else []
        return Cited(self.text[start:end], stated, " ".join(context), self._written)

    def _sentence(self, number: int) -> str:
        return fold(self.text[slice(*self.bounds[number])]) if 0 <= number < len(self.bounds) else ""


def difference(value: str, evidence: Sequence[Cited]) -> str | None:
    """How the value contradicts its evidence. What it only adds or rewords is for the model's check."""
    value = value[numbered.end() :] if (numbered := ITEM_NUMBER.match(value)) else value
    if ours := details(value):
        quoted = [it for piece in evidence for it in details(piece.text)]
        dates = [it._replace(owner=None) for piece in evidence for it in details(piece.written)]
        if found := misread(ours, quoted, dates):
            return DIFFERS.format(*found)
    return other_polarity(value, evidence)


def other_polarity(value: str, evidence: Sequence[Cited]) -> str | None:
    """How the value denies what its evidence affirms, or affirms what it denies."""
    theirs = defaultdict(set)
    for piece in evidence:
        for word in piece.stated:
            theirs[word.stem].add(word.denied)
    folded = fold(value)
    if _AFFIRMS.fullmatch(folded) and {it for found in theirs.values() for it in found} == {True}:
        return f'it says "{folded}" of what its evidence denies'
    ours = [word for start, end in statements(folded) for word in _within(folded, start, end)]
    # "No pain at rest, but pain on walking" says both, and so contradicts neither.
    both = {it.stem for it in ours if it.denied} & {it.stem for it in ours if not it.denied}
    for word in (it for it in ours if it.denied is not None and it.stem not in both):
        if theirs.get(word.stem) == {not word.denied}:
            named = _WORD.findall(folded[word.start :])[0]
            does, did = ("denies", "states") if word.denied else ("states", "denies")
            return f'it {does} "{named}", which its evidence {did}'
    for initials in _affirmed_initials(ours):
        if theirs.get(initials) == {True}:
            return f'it states "{initials.upper()}", which its evidence denies'
    context = " ".join(piece.context for piece in evidence)
    return _reversed_copy(folded, context) or _opposite(folded, context)


def _reversed_copy(ours: str, theirs: str) -> str | None:
    """The same words but for one negation, however far that reaches. In a list it may be a mere repeat."""
    for longer, shorter, change in ((ours, theirs, "adds"), (theirs, ours, "drops")):
        more, fewer = words(longer), [word.key for word in words(shorter)]
        for at, word in enumerate(more if len(more) == len(fewer) + 1 else ()):
            if word.kind == "negation" and [it.key for it in (*more[:at], *more[at + 1 :])] == fewer:
                is_repeat = (
                    at and denies(shorter) and _NEXT_ITEM.search(longer, more[at - 1].start, word.start)
                )
                if not is_repeat and not longer.startswith(",", word.end):
                    return f'it {change} "{word.text}"'
    return None


def _opposite(ours: str, theirs: str) -> str | None:
    """A word that the other side reverses, as "unstable" does "stable"."""
    if denies(ours) or denies(theirs):
        return None
    mine, others = set(_WORD.findall(ours)), set(_WORD.findall(theirs))
    for word, prefix in product(sorted(mine - others), _OPPOSITE_PREFIXES):
        for other in {prefix + word, word.removeprefix(prefix)} & (others - mine):
            if min(len(word), len(other)) >= _SHORTEST_OPPOSITE:
                return DIFFERS.format(word, other)
    return None


def _within(folded: str, start: int, end: int) -> Iterator[Stated]:
    return (word._replace(start=word.start + start) for word in polarities(folded[start:end]))


def _affirmed_initials(stated: Sequence[Stated]) -> Iterator[str]:
    """Such as "dvt" for "deep vein thrombosis". Two letters would match by chance."""
    for length in (3, 4):
        for run in zip(*(stated[at:] for at in range(length)), strict=False):
            if all(word.denied is False for word in run):
                yield "".join(word.stem[0] for word in run)
