"""Choosing, for each note, which labelled texts to show as examples."""

import math
from collections import defaultdict
from collections.abc import Callable, Collection, Hashable, Iterable, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import islice
from typing import TYPE_CHECKING, Any, Generic, TypeVar

from notespan.errors import InputError, UsageError
from notespan.guidelines import Guideline
from notespan.llm.chat import Message
from notespan.model import Note
from notespan.options import Options

if TYPE_CHECKING:
    from numpy import float32
    from numpy.typing import NDArray

T = TypeVar("T")

Embed = Callable[[Sequence[str]], Any]
"""Texts to a matrix, dense or sparse, with a row of unit length for each."""

_MMR_RELEVANCE = 0.5
_MMR_CANDIDATES = 50
CHARACTERS_PER_TOKEN = 3
"""Low, since clinical text is full of numbers and abbreviations."""


@dataclass(frozen=True)
class WorkedExample(Generic[T]):
    source: Note
    """The whole note that the text comes from."""
    text: str = field(repr=False)
    answer: T = field(repr=False)


def fit_tfidf(texts: Sequence[str]) -> Embed:
    """Parts of words, so that an inflected word is like its stem, and languages without spaces work too."""
    import numpy as np
    from sklearn.feature_extraction.text import TfidfVectorizer

    vectorizer = TfidfVectorizer(analyzer="char_wb", ngram_range=(3, 5), sublinear_tf=True, dtype=np.float32)
    transform: Embed = vectorizer.fit(texts).transform
    return transform


class ExamplePool(Generic[T]):
    def __init__(self, examples: Sequence[WorkedExample[T]], options: Options, named: Sequence[str]) -> None:
        """If notes are `named` by id, they are the examples for every text."""
        embed = chosen_embedder(options)
        self._examples = examples = _with_ids(examples, named) if named else examples
        self._named = bool(named)
        self._select = options.select
        self._shots = options.shots
        if not named:
            texts = [example.text for example in examples]
            self._embed = embed or fit_tfidf(texts)
            self._vectors = self._embed(texts)
        self._by_identity = defaultdict(list)
        for index, example in enumerate(examples):
            for identity in _identities(example.source):
                self._by_identity[identity].append(index)

    def choose(
        self, note: Note, text: str, kind_of: Callable[[T], int | None], kinds: Collection[int]
    ) -> list[WorkedExample[T]]:
        """Examples for `text`, which is part of `note`, with the best last, where it stands next to the text.

        An example whose kind is None is never chosen. The zero-one-many rule takes one for each of `kinds`.
        """
        own = {index for identity in _identities(note) for index in self._by_identity.get(identity, ())}
        if self._named:
            others = (example for index, example in enumerate(self._examples) if index not in own)
            return [example for example in others if kind_of(example.answer) is not None]
        relevance = _similarities(self._vectors, self._embed([text])).ravel()
        ranked = (
            (index, kind)
            for index in (-relevance).argsort(kind="stable").tolist()
            if index not in own and (kind := kind_of(self._examples[index].answer)) is not None
        )
        if self._select == "zero-one-many":
            chosen = _one_of_each(ranked, list(kinds))
        elif self._select == "mmr":
            chosen = self._diverse([index for index, _ in islice(ranked, _MMR_CANDIDATES)], relevance)
        else:
            chosen = [index for index, _ in islice(ranked, self._shots)]
        return [self._examples[index] for index in reversed(chosen)]

    def _diverse(self, candidates: list[int], relevance: "NDArray[float32]") -> list[int]:
        """Maximal marginal relevance: like the text, and unlike those already chosen."""
        likeness = _similarities(self._vectors[candidates], self._vectors[candidates])
        chosen: list[int] = []
        for _ in range(min(self._shots, len(candidates))):
            redundancy = likeness[:, chosen].max(axis=1) if chosen else 0
            gain = _MMR_RELEVANCE * relevance[candidates] - (1 - _MMR_RELEVANCE) * redundancy
            gain[chosen] = -math.inf
            chosen.append(int(gain.argmax()))
        return [candidates[position] for position in chosen]


def named_examples(guideline: Guideline, options: Options) -> list[str]:
    """The ids of the notes that the guideline wants shown, unless the user asks for another choice."""
    most = options.shots if "shots" in options.given else None
    named = [] if "select" in options.given else guideline.example_ids[:most]
    if named and not options.examples:
        raise UsageError(
            f"{guideline.name} names its examples by id. Give the labelled notes that hold them with"
            " --examples, or go without them with --shots 0."
        )
    return named


def _with_ids(examples: Sequence[WorkedExample[T]], ids: Sequence[str]) -> list[WorkedExample[T]]:
    found = {name: [example for example in examples if example.source.id == name] for name in ids}
    if missing := [name for name, own in found.items() if not own]:
        raise InputError(
            f"--examples has no usable note with the id {missing[0]!r}. Name the gold that holds it, or take"
            " it out of the guideline's `example_ids`."
        )
    return [example for own in found.values() for example in own]


def chosen_embedder(options: Options) -> Embed | None:
    """The model that the user named with --embedding, if any."""
    if not options.embedding:
        return None
    from notespan.extractors.passes.embeddings import sentence_embedder

    return sentence_embedder(options.embedding)


def _one_of_each(ranked: Iterable[tuple[int, int]], missing: list[int]) -> list[int]:
    chosen = []
    for index, kind in ranked:
        if kind in missing:
            missing.remove(kind)
            chosen.append(index)
            if not missing:
                break
    return chosen


def _similarities(these: Any, those: Any) -> "NDArray[float32]":
    product = these @ those.T
    dense: NDArray[float32] = product.toarray() if hasattr(product, "toarray") else product
    return dense


def _identities(note: Note) -> tuple[Hashable, Hashable]:
    """A note is never its own example: not under its id, nor saved again under another."""
    return ("id", note.id), ("text", text_identity(note.text))


@lru_cache(maxsize=16)  # each passage of a long note asks again
def text_identity(text: str) -> str:
    """The same for copies of a note that differ in letter case, spacing or punctuation."""
    return "".join(filter(str.isalnum, text.casefold()))


def fitting(examples: Sequence[tuple[Message, ...]], room: int) -> tuple[Message, ...]:
    """As many examples as there are characters for. The last is the best, and is the first to be taken."""
    messages: tuple[Message, ...] = ()
    for example in reversed(examples):
        if size(example + messages) <= room:
            messages = example + messages
    return messages


def size(messages: Sequence[Message]) -> int:
    return sum(len(message["content"]) for message in messages)
