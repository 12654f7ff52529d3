"""A vocabulary that links words to its entries."""

import hashlib
from collections import defaultdict
from collections.abc import Iterable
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
        written, exact = self._exact(mention)
        ranked = exact | {entry: it for entry, it in self._near(written).items() if entry not in exact}
        return [self._concept(*pair) for pair in list(ranked.items())[:count]]

    def completed(self, given: Concept) -> Concept:
        """A code that a person gave, with its name and its ids if it is one of these."""
        if (entry := self._terms.find([given]).get(given)) is None:
            return given
        own = self._terms.concept(entry, None, self._system)
        return own.model_copy(update={"system": own.system or given.system})

    @cached_property
    def digest(self) -> str:
        """Changes with all that links depend on."""
        digest = hashlib.sha256(repr([self._system, self.min_score]).encode())
        for part in self._terms.parts().values():
            digest.update(part)
        return digest.hexdigest()

    def _link(self, mention: str) -> Concept | None:
        written, exact = self._exact(mention)
        best = next(iter((exact or self._near(written)).items()), None)
        return self._concept(*best) if best and best[1] >= self.min_score else None

    def _concept(self, entry: int, score: float) -> Concept:
        return self._terms.concept(entry, round(score, 3), self._system)

    def _near(self, written: list[str]) -> dict[int, float]:
        return ranking.scores(ranking.candidates(self._index, words_of(written), self._unseen))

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
        for entry in sorted(votes):
            concept = self._terms.concept(entry)
            is_standard = bool(concept.omop_id) and concept.omop_id == concept.omop_source_id
            rank = (self._index.uses.item(entry) > 0, is_standard, votes[entry], -entry)
            meanings[concept.omop_id or concept.term or entry].append((rank, entry))
        shares = {max(same)[1]: max(votes[entry] for _, entry in same) for same in meanings.values()}
        ordered = sorted(shares, key=lambda entry: -shares[entry])
        is_toss_up = len(ordered) > 1 and shares[ordered[0]] == shares[ordered[1]]
        trust = 0.4 if is_toss_up and len("".join(written)) <= _LONGEST_ABBREVIATION else 1
        return written, {entry: trust * shares[entry] / sum(shares.values()) for entry in ordered}
