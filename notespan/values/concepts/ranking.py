"""How well a mention fits the entries whose terms are near it."""

import math
from collections import defaultdict
from collections.abc import Iterator
from itertools import product
from operator import mul
from typing import NamedTuple

from rapidfuzz.fuzz import ratio

from notespan.values.concepts.index import Index
from notespan.values.concepts.terms import Origin, spelling
from notespan.values.concepts.words import is_decisive, kind, opposed, word_of, words_of

_NEAREST = 24
_UNKNOWN = 0.7
"""The weight of a word that the vocabulary lacks, beside that of its rarest."""
_VOTES = {Origin.LOOSE: 0.3, Origin.SYNONYM: 1, Origin.PREFERRED: 3, Origin.GOLD: 10}
_SAME_SPELLING = 4
_BEST_INEXACT = 0.95


class Signs(NamedTuple):
    """What speaks for and against a term."""

    said: float
    """The share of the term that the mention says."""
    mutual: float
    """That, times the share of the mention that the term says."""
    usual: float
    """How usual the mention's words are in all of the entry's terms."""
    letters: float
    unexplained: float
    """The weightiest word of the mention that none of the entry's terms has."""
    added: float
    """The words of the term that the mention lacks, as far as the entry's other terms have them too."""
    fragment: float
    """The mention is one word, and the term says more."""
    preferred: float
    in_gold: float
    uses: float


# Fitted by `benchmarks/codes.py --fit`. They give the log odds that the entry is right, rather than none.
WEIGHTS, BIAS = Signs(3.5, 2.8, 2.4, 1.8, -2.8, -1.3, -2.5, 1.0, 1.8, 0.1), -5.0


class Candidate(NamedTuple):
    entry: int
    signs: Signs
    qualifiers: list[str]
    """Words of the term, such as "acute", that the mention lacks."""


def votes(index: Index, written: list[str]) -> dict[int, float]:
    """For each entry that has a term of just these words, how much speaks for it."""
    terms, own = index.with_words(words_of(written)), spelling(written)
    found: dict[int, float] = defaultdict(float)
    columns = (column[terms].tolist() for column in (index.entry, index.origin, index.spelling))
    for entry, origin, spelt in zip(*columns, strict=True):
        found[entry] += _VOTES[origin] * (_SAME_SPELLING if spelt == own else 1)
    return {entry: count * (1 + math.log1p(index.uses[entry])) for entry, count in found.items()}


def respaced(index: Index, written: list[str]) -> list[str]:
    """With words joined or split as the vocabulary has them: "club foot", "heartfailure"."""
    for at in range(len(written) - 1):
        joined = [*written[:at], written[at] + written[at + 1], *written[at + 2 :]]
        if not written[at + 1][0].isdigit() and len(index.with_words(words_of(joined))):
            return joined
    return [part for token in written for part in _parts(index, token)]


def _parts(index: Index, token: str) -> tuple[str, ...]:
    if len(token) > 6 and token.isalpha() and not index.likes(word_of(token) or token):
        for at in range(3, len(token) - 3):
            parts = token[:at], token[at:]
            if all(word_of(part) in index.ids for part in parts) and not opposed(token, parts[1]):
                return parts
    return (token,)


def candidates(index: Index, words: list[str], unseen: float) -> Iterator[Candidate]:
    """The near terms that do not contradict the words. `unseen` is `in_gold` for an entry that gold lacks."""
    likes = [index.likes(word) for word in words]
    weights = [index.weights.item(next(iter(alike))) if alike else _UNKNOWN * index.rarest for alike in likes]
    whole, in_order = sum(weights), " ".join(sorted(words))
    meets = {word: (fit, at) for at, alike in enumerate(likes) for word, fit in alike.items()}
    meets |= {index.ids[word]: (1, at) for at, word in enumerate(words) if word in index.ids}
    by_entry: dict[int, tuple[float, float] | None] = {}

    def of_entry(name: list[str], shares: dict[int, float]) -> tuple[float, float] | None:
        usual = unexplained = 0.0
        for word, alike, weight in zip(words, likes, weights, strict=True):
            best = typical = 0.0
            for other in alike.keys() & shares.keys():
                best, typical = max(best, alike[other]), max(typical, alike[other] * shares[other] ** 0.5)
            if best < 1 and any(opposed(word, it) for it in name if it not in words):
                return None
            usual, unexplained = usual + typical * weight, max(unexplained, (1 - best) * weight)
        return usual / whole, unexplained / index.rarest

    for term in index.nearest(likes, weights, _NEAREST):
        entry = index.entry.item(term)
        name, shares = index.profile(entry)
        if entry not in by_entry:
            by_entry[entry] = of_entry(name, shares)
        if not (overall := by_entry[entry]):
            continue
        said = heft = added = 0.0
        fits, spelt, extra = [0.0] * len(words), [], []
        for word in index.words(term):
            weight, (fit, at) = index.weights.item(word), meets.get(word, (0, 0))
            said, heft, added = said + fit * weight, heft + weight, added + (1 - fit) * weight * shares[word]
            fits[at] = max(fits[at], fit)
            spelt.append(index.spelt[word])
            if not fit:
                extra.append(spelt[-1])
        if extra and _contradicts(words, fits, extra, name):
            continue
        uses = index.uses.item(entry)
        signs = Signs(
            said / heft,
            said / heft * sum(map(mul, fits, weights)) / whole,
            overall[0],
            ratio(in_order, " ".join(sorted(spelt))) / 100,
            overall[1],
            added / index.rarest,
            len(words) == 1 and bool(extra),
            spelt == name,
            1 if uses else unseen,
            math.log1p(uses),
        )
        yield Candidate(entry, signs, [word for word in extra if kind(word)])


def _contradicts(words: list[str], fits: list[float], extra: list[str], name: list[str]) -> bool:
    """`extra` is what a term has beyond the mention's words, and `name` is its entry's first term."""
    added = {*name} - {*words} if {*words} < {*name} else {*name} & {*extra}
    if any(map(is_decisive, added)):
        return True
    if len(words) == 2 and not fits[1] and words[0] in name and name[-1] in extra:
        return True  # Another thing of the same place: "brain scan" is no "brain tumor".
    return any(opposed(word, it) for word, fit in zip(words, fits, strict=True) if fit < 1 for it in extra)


def scores(found: Iterator[Candidate]) -> dict[int, float]:
    """By entry, the best first. Of "acute X" and "chronic X", neither is what "X" says."""
    odds = [(sum(map(mul, WEIGHTS, it.signs)) + BIAS, it) for it in found]
    qualified = [(own, it) for own, it in odds if it.qualifiers]
    ranked: dict[int, float] = {}
    for own, it in sorted(odds, key=lambda pair: (-pair[0], pair[1].entry)):
        if it.entry not in ranked and not any(
            abs(own - theirs) < 1 and rival.entry != it.entry and opposed(*pair)
            for theirs, rival in (qualified if it.qualifiers else ())
            for pair in product(it.qualifiers, rival.qualifiers)
        ):
            ranked[it.entry] = _BEST_INEXACT / (1 + math.exp(-max(own, -30)))
    return ranked
