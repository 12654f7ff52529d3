"""Pointing a model to the words of a note that are triggers in the examples.

Only a few examples fit in a prompt, but the vocabulary of all of them does.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Hashable, Sequence
from functools import lru_cache
from itertools import chain, permutations

from notespan.anchoring.statements import stem
from notespan.extractors.llm.retrieval import Example, identities
from notespan.model import Event, Note

Hint = tuple[str, str]
"""A word as the note has it, and an event type."""

_Tally = Counter[tuple[str, str | None]]
"""How often a stem is in a trigger of a type and, under None, how often it occurs at all."""

_WORD = re.compile(r"[^\W\d_]{2,}")
_CLAUSE_END = re.compile(r"[\n.,;/]")
_MOST_HINTS = 40


class KnownTriggers:
    def __init__(self, examples: Sequence[Example[list[Event]]]) -> None:
        self._tally: _Tally = Counter()
        self._shares: dict[Hashable, list[tuple[str, _Tally]]] = defaultdict(list)
        for example in examples:
            share: _Tally = Counter((word, None) for word in _stems(example.text))
            share.update((word, it.type) for it in example.answer for word in _stems(it.trigger.text))
            self._tally.update(share)
            for identity in identities(example.source):
                self._shares[identity].append((example.source.id, share))
        self._types: dict[str, dict[str, set[str]]] = defaultdict(lambda: defaultdict(set))
        """For each telling stem and its type, the ids of the notes that tell so."""
        for example in examples:
            for event in example.answer:
                if words := _stems(event.trigger.text):
                    self._types[self._most_telling(words, event.type)][event.type].add(example.source.id)
        self._sharing = {
            (one.type, other.type)
            for example in examples
            for one, other in permutations(example.answer, 2)
            if one.trigger.overlaps(other.trigger)
        }
        self._candidates = lru_cache(maxsize=1 << 15)(self._candidates_in)

    def _most_telling(self, words: list[str], type_name: str) -> str:
        """Of "illicit drug use", only "drug" is worth a hint."""
        tally = self._tally
        return max(reversed(words), key=lambda it: tally[it, type_name] ** 2 / max(tally[it, None], 1))

    def _candidates_in(self, chunk: str) -> list[tuple[str, str, str]]:
        words = zip(_WORD.findall(chunk), _stems(chunk), strict=True)
        return [(word, root, name) for word, root in words for name in self._types.get(root, ())]

    def hints(self, text: str, source: Note, type_names: Collection[str]) -> list[Hint]:
        """The words that are a trigger more often than not, in the examples other than `source` itself."""
        own = {id(it[1]): it for identity in identities(source) for it in self._shares.get(identity, ())}
        own_ids = {note_id for note_id, _ in own.values()}

        def count(root: str, type_name: str | None) -> int:
            return self._tally[root, type_name] - sum(share[root, type_name] for _, share in own.values())

        likely: dict[Hint, None] = {}
        for clause in _CLAUSE_END.split(text):
            if not any(map(self._candidates, chunks := clause.split())):
                continue
            # "Smokes a pack of cigarettes" is one event, and two hints would ask for two.
            first: dict[str, str] = {}
            for word, root, name in chain.from_iterable(map(self._candidates, chunks)):
                told = name in type_names and not self._types[root][name] <= own_ids
                if told and 2 * count(root, name) > count(root, None):
                    first.setdefault(name, word)
            likely.update(((word, name), None) for name, word in first.items())
        return list(likely)[:_MOST_HINTS]

    def rightful_type(self, type_name: str, rivals: Collection[str], words: str, source: Note) -> str | None:
        """Of other types that were given the same words, one that the examples bear out against this one.

        None where the examples show the two types sharing a trigger.
        """
        known = [name for _, name in self.hints(words, source, {type_name, *rivals})]
        if type_name in known:
            return None
        return next((name for name in known if (name, type_name) not in self._sharing), None)


def _stems(text: str) -> list[str]:
    return [stem(word.casefold()) for word in _WORD.findall(text)]
