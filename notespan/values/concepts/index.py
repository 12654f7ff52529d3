"""Finding terms by their words, and the words that a vocabulary's own synonyms show to be alike."""

from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Iterator
from functools import cached_property, lru_cache
from os.path import commonprefix

import numpy as np
from numpy.typing import NDArray
from rapidfuzz import process
from rapidfuzz.distance import OSA
from scipy.sparse import csr_array

from notespan.values.concepts.terms import Origin, Terms
from notespan.values.concepts.words import forms, is_slip, kind, opposed

Ints = NDArray[np.int64]
Likes = dict[int, float]
"""The words that can stand for one, each with how well, from 0 to 1."""

_LESSON = 200_000
"""About so many terms are learnt from, besides those of the entries that gold has."""
_MOST_IN_A_GAP = 60
_MOST_LIKES = 6
_MOST = 0.6
_INITIALS = range(4, 8)
"""Fewer letters than these are the initials of some term by mere chance."""
_FORM, _SLIP = 0.8, 0.9
_SHORTEST_STEM = 6
_SHORTLIST, _RAREST_SHORTLIST = 300, 4000
"""How many of a word's terms are looked at, the shortest first."""


class Index:
    """A bag is a term's words in any order. Its key is the sum of a random number for each word."""

    def __init__(self, terms: Terms) -> None:
        self.ids, self.spelt = terms.word_ids, list(terms.word_ids)
        self.entry, self.origin, self.spelling, self._length = np.asarray(terms.facts).reshape(-1, 4).T
        self._words = np.asarray(terms.words)
        self._start = np.cumsum(self._length, dtype=np.int64) - self._length
        entries, words = len(terms.entries), len(self.ids)
        self.uses = np.bincount(self.entry[self.origin == Origin.GOLD], minlength=entries)
        """How often gold has each entry."""

        random = np.random.default_rng(0)
        self._salt, entry_salt = random.integers(2**56, size=words), random.integers(2**56, size=entries)
        key = np.add.reduceat(self._salt[self._words], self._start)
        self._by_key = np.argsort(key)
        self._keys = key[self._by_key]

        # Terms of one entry that differ only in order or spelling count once from here on.
        bags = np.sort(np.unique(key + entry_salt[self.entry], return_index=True)[1])
        self._by_entry = bags[np.argsort(self.entry[bags], kind="stable")]
        self._first_of_entry = self.entry[self._by_entry].searchsorted(np.arange(entries + 1))

        held, holders = self._occurrences(bags)
        self.rarest = float(np.log(entries + 20))
        """The weight of a word that only one entry has."""
        self.weights = self.rarest - np.log(np.diff(_table(held, self.entry[holders]).indptr))
        heft = np.add.reduceat(self.weights[self._words], self._start)
        self._by_heft = bags[np.argsort(heft[bags], kind="stable")]
        self._heft = heft[self._by_heft]
        ranks = np.repeat(np.arange(len(bags)), self._length[self._by_heft])
        self._postings = _table(self._occurrences(self._by_heft)[0], ranks)

        taught = (entry_salt / 2**56 < _LESSON / len(bags)) | (self.uses > 0)
        held, holders = self._occurrences(bags[taught[self.entry[bags]]])
        gaps = key[holders] - self._salt[held]
        self._swaps = _swaps(held, gaps, gaps + entry_salt[self.entry[holders]], words)
        at = self._keys.searchsorted(gaps).clip(max=len(key) - 1)
        is_term = self._keys[at] == gaps
        is_own = is_term & (self.entry[self._by_key[at]] == self.entry[holders])
        self.needed = 1 - (np.bincount(held, is_own, words) + 0.3) / (np.bincount(held, is_term, words) + 1)
        """How often a term without this word is another entry's, and not its own."""

        self._in_order = sorted(self.spelt)
        self._by_shape = defaultdict(list)
        for word in self.spelt:
            self._by_shape[word[0], len(word)].append(word)
        self.likes = lru_cache(2**16)(self._likes)
        self.implies = lru_cache(2**16)(self._implies)
        self.profile = lru_cache(2**14)(self._profile)

    def _occurrences(self, terms: Ints) -> tuple[Ints, Ints]:
        """Each word of these terms, and beside it its term."""
        lengths = self._length[terms]
        at = np.repeat(self._start[terms] - np.cumsum(lengths) + lengths, lengths)
        return self._words[at + np.arange(len(at))], np.repeat(terms, lengths)

    def words(self, term: int) -> list[int]:
        start = self._start.item(term)
        return self._words[start : start + self._length.item(term)].tolist()  # type: ignore[no-any-return]

    def _profile(self, entry: int) -> tuple[list[str], dict[int, float]]:
        """The words of an entry's first term, and the share of its terms that each of its words is in."""
        bags = self._by_entry[self._first_of_entry[entry] : self._first_of_entry[entry + 1]]
        terms = [*map(self.words, bags.tolist())]
        counts = Counter(word for term in terms for word in term)
        name = [self.spelt[word] for word in terms[0]]
        return name, {word: count / len(terms) for word, count in counts.items()}

    def _implies(self, word: int, other: int) -> bool:
        """Whether the other word is with this one in most entries, or in the entry that it names alone."""
        named = self.entry[self.with_words([self.spelt[word]])].tolist()
        if any(self.spelt[other] in self.profile(entry)[0] for entry in named):
            return True
        first, ranks = self._postings.indptr, self._postings.indices
        own, theirs = (ranks[first[it] : first[it + 1]] for it in (word, other))
        if 2 * len(theirs) < len(own):
            return False
        own = own[:: 1 + len(own) // _SHORTLIST]
        entries = self.entry[self._by_heft[own]]
        both = entries[theirs.take(theirs.searchsorted(own), mode="clip") == own]
        return len({*both.tolist()}) > _MOST * (len({*entries.tolist()}) + 1)

    def _likes(self, word: str) -> Likes:
        found = dict(sorted(self._related(word), key=lambda pair: pair[1]))
        best = sorted(found, key=found.__getitem__, reverse=True)[:_MOST_LIKES]
        return {it: found[it] for it in best if not opposed(word, self.spelt[it])}

    def _related(self, word: str) -> Iterator[tuple[int, float]]:
        ids = self.ids
        if word in ids:
            yield ids[word], 1
        if kind(word):
            return
        yield from ((ids[form], _FORM) for form in ids.keys() & forms(word))
        at = bisect_left(self._in_order, word)
        for other in self._in_order[max(at - 4, 0) : at + 5]:
            stem = len(commonprefix([word, other]))  # noqa: RUF071
            if stem >= _SHORTEST_STEM and (share := 2 * stem / len(word + other)) > 0.65:
                yield ids[other], _FORM * share
        if word in ids:
            row = slice(*self._swaps.indptr[ids[word] : ids[word] + 2])
            swaps = zip(self._swaps.indices[row].tolist(), self._swaps.data[row].tolist(), strict=True)
            yield from ((other, fit) for other, fit in swaps if not kind(self.spelt[other]))
        elif len(word) >= _SHORTEST_STEM:
            for length in range(len(word) - 1, len(word) + 2):
                near = self._by_shape.get((word[0], length), [])
                found = process.extract(word, near, scorer=OSA.distance, score_cutoff=1)
                yield from ((ids[other], _SLIP) for other, *_ in found if is_slip(word, other))

    def with_words(self, words: list[str]) -> Ints:
        """The terms that have these words and no others."""
        if not all(word in self.ids for word in words):
            return self._by_key[:0]
        key = sum(int(self._salt[self.ids[word]]) for word in words)
        return self._by_key[self._keys.searchsorted(key) : self._keys.searchsorted(key, "right")]

    def with_initials(self, word: str) -> set[int]:
        """The entries that have a term whose words begin with these letters."""
        if len(word) not in _INITIALS or not (word.isascii() and word.isalpha()):
            return set()
        (keys, entries), key = self._by_initials, int.from_bytes(word.encode(), "little")
        return {*entries[keys.searchsorted(key) : keys.searchsorted(key, "right")].tolist()}

    @cached_property
    def _by_initials(self) -> tuple[Ints, Ints]:
        terms = np.flatnonzero(np.isin(self._length, _INITIALS))
        letters = np.array([word.encode(errors="replace")[0] for word in self.spelt], np.int64)
        keys = np.zeros(len(terms), np.int64)
        for at in range(_INITIALS[-1]):
            words = self._words.take(self._start[terms] + at, mode="clip")
            keys |= (at < self._length[terms]) * letters[words] << 8 * at
        order = np.argsort(keys)
        return keys[order], self.entry[terms[order]]

    def nearest(self, likes: list[Likes], weights: list[float], count: int) -> list[int]:
        """The terms that share the most weight with some words."""
        gains = {
            word: fit * (weight + self.weights[word])
            for alike, weight in zip(likes, weights, strict=True)
            for word, fit in alike.items()
        }
        if not gains:
            return []
        first, ranks = self._postings.indptr, self._postings.indices
        lists = [ranks[first[word] : first[word + 1]] for word in gains]
        rarest = max(gains, key=gains.__getitem__)
        heads = [ranks[first[rarest] : first[rarest + 1]][:_RAREST_SHORTLIST]]
        found = np.sort(np.concatenate(heads + [it[:_SHORTLIST] for it in lists]))
        found = found[np.append(True, found[1:] != found[:-1])]
        shared = np.zeros(len(found))
        for having, gain in zip(lists, gains.values(), strict=True):
            if len(having) <= _SHORTLIST:
                shared[found.searchsorted(having)] += gain
            else:
                shared += gain * (having.take(having.searchsorted(found), mode="clip") == found)
        scores = shared / (self._heft[found] + sum(weights))
        best = found[np.argpartition(scores, -count)[-count:]] if len(found) > count else found
        return self._by_heft[best].tolist()  # type: ignore[no-any-return]


def _table(rows: Ints, columns: Ints, shape: tuple[int, int] | None = None) -> csr_array:
    return csr_array((np.ones(len(rows), bool), (rows, columns)), shape=shape)


def _swaps(words: Ints, gaps: Ints, own_gaps: Ints, count: int) -> csr_array:
    """How well each word stands for each other. A gap is what is left of a term without one of its words.

    "Renal" and "kidney" fill the same gaps of the same entries. "Lung" and "liver" do so of different ones.
    """

    def meetings(places: Ints) -> csr_array:
        table = _table(np.unique(places, return_inverse=True)[1], words, (len(words), count))
        sizes = np.diff(table.indptr)
        table = table[(sizes > 1) & (sizes <= _MOST_IN_A_GAP)].astype(np.int32)
        return (table.T @ table).tocsr()

    within = meetings(own_gaps).tocoo()
    often = (within.data > 1) & (within.row != within.col)
    one, other, agreed = within.row[often], within.col[often], within.data[often]
    if not len(agreed):
        return csr_array((count, count))
    uses = np.bincount(words, minlength=count)
    share = (agreed - 0.5) / (np.sqrt(uses[one] * uses[other]) + 1)
    trust = agreed / np.maximum(agreed, meetings(gaps)[one, other])
    fit = np.minimum(_SLIP, 1.2 * np.cbrt(share)) * trust
    good = fit > 0.25
    return csr_array((fit[good], (one[good], other[good])), shape=(count, count))
