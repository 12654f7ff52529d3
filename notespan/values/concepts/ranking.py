"""How well a mention fits the entries whose terms are near it."""

import math
from collections import defaultdict
from collections.abc import Iterator
from operator import mul
from typing import NamedTuple

from rapidfuzz.fuzz import ratio

from notespan.values.concepts.index import Index
from notespan.values.concepts.terms import Origin, spelling
from notespan.values.concepts.words import (
    is_decisive,
    is_neutral,
    is_other_subject,
    kind,
    opposed,
    word_of,
    words_of,
)

_NEAREST = 20
_UNKNOWN = 0.7
"""The weight of a word that the vocabulary lacks, beside that of its rarest."""
_VOTES = {Origin.LOOSE: 0.3, Origin.SYNONYM: 1, Origin.PREFERRED: 3, Origin.GOLD: 10}
_SAME_SPELLING = 4
_BEST_INEXACT = 0.95
_NEARLY_ALL = 0.8
_NARROWER = 0.2
"""What is left of the score of a term that says more than the mention: enough only to be offered."""


class Signs(NamedTuple):
    """What speaks for and against a term."""

    said: float
    """The share of the term that the mention says."""
    mutual: float
    """That, times the share of the mention that the term says."""
    added: float
    """The words of the term that the mention lacks, as far as the entry's other terms have them too."""
    preferred: float
    usual: float
    """How usual the mention's words are in all of the entry's terms."""
    unexplained: float
    """The weightiest word of the mention that none of the entry's terms has."""
    needed: float
    """All such words, as far as they tell entries apart."""
    letters: float
    """How alike the mention and the entry's name are spelt."""
    in_gold: float
    uses: float
    unknown: float
    """The share of the mention that the vocabulary lacks."""
    length: float


# Fitted by `benchmarks/codes.py --fit`. They give the log odds that the entry is right, rather than none.
WEIGHTS, BIAS = Signs(4.0, 2.1, -1.3, 0.7, 0.8, -2.2, -1.5, 2.8, 1.1, 0.1, -2.6, 3.8), -6.2


class Candidate(NamedTuple):
    entry: int
    signs: Signs
    extra: list[str]
    """Words of the term that the mention lacks."""
    is_whole: bool
    """Whether the term has all of the mention."""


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
    if not words:
        return
    likes = [index.likes(word) for word in words]
    weights = [index.weights.item(next(iter(alike))) if alike else _UNKNOWN * index.rarest for alike in likes]
    needs = [index.needed.item(index.ids[word]) if word in index.ids else _UNKNOWN for word in words]
    whole, in_order = sum(weights), " ".join(sorted(words))
    own = {index.ids[word]: (1, at) for at, word in enumerate(words) if word in index.ids}
    meets = {word: (fit, at) for at, alike in enumerate(likes) for word, fit in alike.items()} | own
    of_mention = likes.count({}) / len(words), math.log(len(words))
    subjects = {it for it in likes[-1] if is_other_subject(index.spelt[it])}
    needs_subject = is_other_subject(words[-1])
    by_entry: dict[int, tuple[float, ...]] = {}

    def of_entry(entry: int, name: list[str], shares: dict[int, float]) -> tuple[float, ...]:
        """Nothing, if the entry cannot be meant."""
        if needs_subject and subjects.isdisjoint(shares):
            return ()
        usual = unexplained = needed = 0.0
        for word, alike, weight, need in zip(words, likes, weights, needs, strict=True):
            best = typical = 0.0
            for other in alike.keys() & shares.keys():
                best, typical = max(best, alike[other]), max(typical, alike[other] * shares[other] ** 0.5)
            if best < 1 and any(opposed(word, it) for it in name if it not in words):
                return ()
            if not best and _is_sibling(words, word, name):
                return ()
            usual, unexplained = usual + typical * weight, max(unexplained, (1 - best) * weight)
            needed += (1 - best) * need
        letters, uses = ratio(in_order, " ".join(sorted(name))) / 100, index.uses.item(entry)
        in_gold = 1 if uses else unseen
        return usual / whole, unexplained / index.rarest, needed, letters, in_gold, math.log1p(uses)

    for term in index.nearest(likes, weights, _NEAREST):
        entry = index.entry.item(term)
        name, shares = index.profile(entry)
        if entry not in by_entry:
            by_entry[entry] = of_entry(entry, name, shares)
        if not (overall := by_entry[entry]):
            continue
        said = heft = added = 0.0
        fits, extra, its_words = [0.0] * len(words), [], index.words(term)
        spelt = [index.spelt[word] for word in its_words]
        for word, written in zip(its_words, spelt, strict=True):
            weight, (fit, at) = index.weights.item(word), meets.get(word, (0, 0))
            if 0 < fit < 1 and words[at] in spelt:
                fit = 0  # A word that the term has stands for no second one.
            said, heft, added = said + fit * weight, heft + weight, added + (1 - fit) * weight * shares[word]
            fits[at] = max(fits[at], fit)
            if not fit:
                extra.append(written)
        if extra and _contradicts(words, fits, extra, name):
            continue
        mutual = said / heft * sum(map(mul, fits, weights)) / whole
        signs = Signs._make((said / heft, mutual, added / index.rarest, spelt == name, *overall, *of_mention))
        yield Candidate(entry, signs, extra, all(fits))


def _is_sibling(words: list[str], foreign: str, name: list[str]) -> bool:
    """Whether a name has another word in the place of one of two: "hair loss" is no "hearing loss"."""
    if len(words) != 2 or len(name) < 2:
        return False
    own, shared = (0, -1) if foreign == words[0] else (-1, 0)
    return name[shared] == words[shared] and not is_neutral(name[own])


def _contradicts(words: list[str], fits: list[float], extra: list[str], name: list[str]) -> bool:
    """`extra` is what a term has beyond the mention's words, and `name` is its entry's first term."""
    added = {*name} - {*words} if {*words} < {*name} else {*name} & {*extra}
    if any(map(is_decisive, added)):
        return True
    if any(
        opposed(word, it) for word in filter(kind, words) if word not in name for it in {*name} - {*words}
    ):
        return True
    return any(opposed(word, it) for word, fit in zip(words, fits, strict=True) if fit < 1 for it in extra)


def _says_more(index: Index, words: list[str], it: Candidate) -> bool:
    """Whether a term states what the words do not, as "postoperative nausea" does beside "nausea".

    Its further words may instead reword some of theirs, but not those that the entry hardly goes without,
    nor those of its name where one of the words is foreign to it.
    """
    known, (name, shares) = [index.ids[word] for word in words if word in index.ids], index.profile(it.entry)
    has_foreign = any(index.likes(word).keys().isdisjoint(shares) for word in words)
    if has_foreign and "syndrome" in it.extra and len(name) == 2:
        return True  # A lung mass is no "MASS syndrome".
    extra = [
        word
        for word in it.extra
        if it.is_whole or shares[index.ids[word]] > _NEARLY_ALL or (has_foreign and word in name)
    ]
    if any(index.weights[own] == index.rarest and own in shares for own in known):
        extra = [word for word in extra if word in name]  # No other entry has one of the words.
    return any(
        kind(word) or not any(index.implies(own, index.ids[word]) for own in known)
        for word in extra
        if not is_neutral(word)
    )


def scores(index: Index, words: list[str], unseen: float, least: float = 0) -> Iterator[tuple[int, float]]:
    """The entries of the nearest terms first, with repeats. Of "acute X" and "chronic X", neither is "X"."""
    odds = [(sum(map(mul, WEIGHTS, it.signs)) + BIAS, it) for it in candidates(index, words, unseen)]
    for own, it in sorted(odds, key=lambda pair: (-pair[0], pair[1].entry)):
        if (score := _BEST_INEXACT / (1 + math.exp(-max(own, -30)))) < least:
            return
        if not any(
            opposed(word, other)
            for word in filter(kind, it.extra)
            for theirs, rival in odds
            if abs(own - theirs) < 1 and rival.entry != it.entry
            for other in rival.extra
        ):
            yield it.entry, score * _NARROWER if _says_more(index, words, it) else score
