"""Pairing gold mentions with predicted ones, by the rules of the n2c2 2022 task."""

import heapq
from bisect import bisect_left
from collections import defaultdict, deque
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from difflib import SequenceMatcher
from functools import cache
from typing import Any, TypeVar

from notespan.scoring.corpus import ScoredMention

T = TypeVar("T")
Pairs = dict[int, int]
"""From a gold mention's index to that of its prediction."""


def align(gold: Sequence[ScoredMention], predicted: Sequence[ScoredMention], criterion: str) -> Pairs:
    """One to one. The mentions are all of one type, and labels are not looked at."""
    if not gold or not predicted:
        return {}
    if criterion == "label":
        return {index: index for index in range(min(len(gold), len(predicted)))}
    if criterion == "exact":
        return _first_equal(gold, predicted, lambda mention: (mention.start, mention.end))
    return _first_overlapping(gold, predicted) if criterion == "overlap" else _closest(gold, predicted)


def _first_equal(
    gold: Sequence[ScoredMention],
    predicted: Sequence[ScoredMention],
    key: Callable[[ScoredMention], Hashable],
) -> Pairs:
    free: dict[Hashable, deque[int]] = defaultdict(deque)
    for index, mention in enumerate(predicted):
        free[key(mention)].append(index)
    return {index: same.popleft() for index, mention in enumerate(gold) if (same := free.get(key(mention)))}


def _first_overlapping(gold: Sequence[ScoredMention], predicted: Sequence[ScoredMention]) -> Pairs:
    """Each gold mention in turn takes the first free prediction that it overlaps."""
    by_start = sorted([(mention.start, index) for index, mention in enumerate(predicted)])
    longest = max([mention.end - mention.start for mention in predicted])
    pairs: Pairs = {}
    taken: set[int] = set()
    for index, mention in enumerate(gold):
        near = by_start[
            bisect_left(by_start, (mention.start - longest,)) : bisect_left(by_start, (mention.end,))
        ]
        if free := [other for _, other in near if other not in taken and overlap(mention, predicted[other])]:
            pairs[index] = min(free)
            taken.add(pairs[index])
    return pairs


def _closest(gold: Sequence[ScoredMention], predicted: Sequence[ScoredMention]) -> Pairs:
    """Pairs in order of the distance between midpoints, then of gold index, then of predicted index."""
    rightwards = sorted((mention.start + mention.end, index) for index, mention in enumerate(predicted))
    leftwards = sorted((-middle, index) for middle, index in rightwards)

    def candidates(index: int) -> Iterator[tuple[int, int, int]]:
        def outwards(line: list[tuple[int, int]], origin: int) -> Iterator[tuple[int, int, int]]:
            for at in range(bisect_left(line, (origin,)), len(line)):
                if index in pairs:
                    return
                yield line[at][0] - origin, index, line[at][1]

        middle = gold[index].start + gold[index].end
        return heapq.merge(outwards(rightwards, middle), outwards(leftwards, -middle))

    pairs: Pairs = {}
    taken: set[int] = set()
    for _, index, other in heapq.merge(*map(candidates, range(len(gold)))):
        if index not in pairs and other not in taken:
            pairs[index] = other
            taken.add(other)
            if len(taken) == len(predicted):
                break
    return pairs


def others(items: Sequence[T], indexes: Iterable[int]) -> list[T]:
    paired = set(indexes)
    return [item for index, item in enumerate(items) if index not in paired]


def overlap(first: ScoredMention, second: ScoredMention) -> bool:
    return max(first.start, second.start) < min(first.end, second.end)


def shared_tokens(gold: Sequence[ScoredMention], predicted: Sequence[ScoredMention]) -> int:
    """Each overlapping pair adds its longest common run of tokens. No token counts twice."""
    unused: list[list[object]] = [list(tokens(mention.text)) for mention in predicted]
    total = 0
    for mention in gold:
        ours: list[object] = list(tokens(mention.text))
        for other, theirs in zip(predicted, unused, strict=True):
            if overlap(mention, other):
                here, there, size = SequenceMatcher(None, ours, theirs, autojunk=False).find_longest_match()
                ours[here : here + size] = [object() for _ in range(size)]
                theirs[there : there + size] = [object() for _ in range(size)]
                total += size
    return total


def tokens(text: str) -> tuple[str, ...]:
    return tuple(token.text for token in _tokenizer()(text))


@cache
def _tokenizer() -> Any:
    from spacy.lang.en import English

    return English().tokenizer
