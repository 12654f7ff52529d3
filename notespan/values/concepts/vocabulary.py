"""A vocabulary that links words to its entries."""

import hashlib
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cached_property, lru_cache

from notespan.errors import UsageError
from notespan.model import Concept
from notespan.values.concepts import ranking
from notespan.values.concepts.abbreviations import defined_in, spelt_out
from notespan.values.concepts.index import Index
from notespan.values.concepts.terms import Terms
from notespan.values.concepts.words import tokens, words_of

MIN_SCORE = 0.25
_LONGEST_ABBREVIATION = 4
_WITHOUT_GOLD = 0.8
_BY_INITIALS = 0.4


class Vocabulary:
    """What `notespan.load_vocabulary` gives."""

    def __init__(self, terms: Terms, system: str | None = None, min_score: float | None = None) -> None:
        self.min_score = MIN_SCORE if min_score is None else min_score
        self._terms, self._system = terms, system
        self._index = Index(terms)
        # That gold lacks an entry says as much as gold is complete, by Good and Turing's estimate.
        uses = self._index.uses
        self._unseen = _WITHOUT_GOLD * float((1 + (uses == 1).sum()) / (1 + uses.sum()))
        self._best = lru_cache(2**16)(self._link)

    def __len__(self) -> int:
        return len(self._terms.entries)

    def __repr__(self) -> str:
        return f"<Vocabulary of {len(self):,} codes>"

    def link(self, mentions: Iterable[str], note: str | None = None) -> list[Concept | None]:
        """The entry that each mention stands for, or None where none fits.

        Abbreviations that the text of the `note` defines are spelt out first.
        """
        if isinstance(mentions, str):
            raise UsageError("`link` takes a list of mentions. Put this one in [ ].")
        defined = defined_in(note) if note else {}
        # A data frame's empty cell is None or NaN.
        return [self._best(spelt_out(it, defined)) if isinstance(it, str) else None for it in mentions]

    def candidates(self, mention: str, count: int = 8) -> list[Concept]:
        """The entries that fit best, however badly, with the best first."""
        written, ranked = self._exact(mention)
        for entry, score in sorted(self._near(written), key=lambda pair: -pair[1]):
            ranked.setdefault(entry, score)
        return [self._concept(*pair) for pair in list(ranked.items())[:count]]

    def completed(self, given: Concept) -> Concept:
        """A code that a person gave, with its name and ids. Of several, this vocabulary's leads."""
        for known, entry in self._terms.find(given.each()).items():
            own = self._terms.concept(entry, None, self._system)
            others = (it for it in given.each() if it != known)
            return own.model_copy(update={"system": own.system or known.system}).beside(others)
        return given

    @cached_property
    def digest(self) -> str:
        """Changes with all that links depend on."""
        digest = hashlib.sha256(repr([self._system, self.min_score]).encode())
        for part in self._terms.parts().values():
            digest.update(part)
        return digest.hexdigest()

    def _link(self, mention: str) -> Concept | None:
        written, exact = self._exact(mention)
        found = exact.items() or self._near(written, self.min_score)
        return next((self._concept(*it) for it in found if it[1] >= self.min_score), None)

    def _concept(self, entry: int, score: float) -> Concept:
        return self._terms.concept(entry, round(score, 3), self._system)

    def _near(self, written: list[str], least: float = 0) -> Iterator[tuple[int, float]]:
        yield from ranking.scores(self._index, words_of(written), self._unseen, least)
        if len(written) == 1 and len(entries := self._index.with_initials(written[0])) == 1:
            yield entries.pop(), _BY_INITIALS

    def _exact(self, mention: str) -> tuple[list[str], dict[int, float]]:
        """The mention's tokens, and the scores of the entries that have its words as a term."""
        if not (written := tokens(mention)):
            return written, {}
        if not (votes := ranking.votes(self._index, written)):
            written = ranking.respaced(self._index, written)
            votes = ranking.votes(self._index, written)
        if len(votes) < 2:
            return written, dict.fromkeys(votes, 1.0)
        # Entries of several terminologies may mean the same, and then the standard one stands for them.
        meanings = defaultdict(list)
        concepts = {entry: self._terms.concept(entry) for entry in sorted(votes)}
        ids = {it.term: it.omop_id for it in concepts.values() if it.term and it.omop_id}
        for entry, concept in concepts.items():
            is_standard = bool(concept.omop_id) and concept.omop_id == concept.omop_source_id
            rank = (self._index.uses.item(entry) > 0, is_standard, votes[entry], -entry)
            meanings[concept.omop_id or ids.get(concept.term or "") or concept.term or entry].append(
                (rank, entry)
            )
        shares = {max(same)[1]: max(votes[entry] for _, entry in same) for same in meanings.values()}
        ordered = sorted(shares, key=lambda entry: -shares[entry])
        is_toss_up = len(ordered) > 1 and shares[ordered[0]] == shares[ordered[1]]
        trust = 0.4 if is_toss_up and len("".join(written)) <= _LONGEST_ABBREVIATION else 1
        return written, {entry: trust * shares[entry] / sum(shares.values()) for entry in ordered}
