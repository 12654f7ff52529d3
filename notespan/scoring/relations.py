"""Relations and entities, strictly and leniently, as in track 2 of the n2c2 2018 task."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from typing import Literal, NamedTuple

from notespan.scoring.alignment import Pairs, others, overlap
from notespan.scoring.corpus import ScoredMention, ScoredRelation

RelationKind = Literal["missed", "spurious", "swapped", "wrong_span"]
Ends = tuple[ScoredMention, ...]
"""A relation's source and target, or an entity alone."""
Fits = Callable[[ScoredMention, ScoredMention], bool]
"""Whether a predicted mention may stand for one of the gold. It asks at least that they touch."""


class RelationDifference(NamedTuple):
    """One error by the strict criterion."""

    note: str
    kind: RelationKind
    gold: ScoredRelation | None
    predicted: ScoredRelation | None

    @property
    def relation(self) -> ScoredRelation:
        """The gold's, or a spurious one itself."""
        return next(filter(None, (self.gold, self.predicted)))


def place(ends: Ends, symmetric: bool = False) -> tuple[object, ...]:
    """Equal for two that are strictly the same."""
    places = [(end.start, end.end, end.type) for end in ends]
    return tuple(sorted(places) if symmetric else places)


def pair_exactly(gold: Sequence[Ends], predicted: Sequence[Ends], symmetric: bool = False) -> Pairs:
    free = defaultdict(list)
    for index, ends in enumerate(predicted):
        free[place(ends, symmetric)].append(index)
    return {
        index: same.pop() for index, ends in enumerate(gold) if (same := free.get(place(ends, symmetric)))
    }


def pair_leniently(
    gold: Sequence[Ends], predicted: Sequence[Ends], symmetric: bool = False, fits: Fits | None = None
) -> Pairs:
    """As many pairs as can be made, so their number does not depend on the order of either side."""
    pairs = pair_exactly(gold, predicted, symmetric)
    if fits:
        pairs = {index: at for index, at in pairs.items() if all(map(fits, gold[index], predicted[at]))}
    if len(pairs) == min(len(gold), len(predicted)):
        return pairs
    ways = (1, -1) if symmetric else (1,)
    line = sorted((ends[::way][0].start, at, way) for at, ends in enumerate(predicted) for way in ways)
    longest = max(end.end - end.start for ends in predicted for end in ends)

    def candidates(index: int) -> Iterator[int]:
        first = gold[index][0]
        near = line[bisect_left(line, (first.start - longest,)) : bisect_left(line, (first.end + 1,))]
        return (at for _, at, way in near if all(map(fits or touches, gold[index], predicted[at][::way])))

    owners = {at: index for index, at in pairs.items()}
    for index in range(len(gold)):
        if index not in pairs:
            _augment(index, candidates, pairs, owners)
    return pairs


def touches(ours: ScoredMention, theirs: ScoredMention) -> bool:
    return ours.type == theirs.type and (overlap(ours, theirs) or ours[2:4] == theirs[2:4])


def _augment(start: int, candidates: Callable[[int], Iterator[int]], pairs: Pairs, owners: Pairs) -> None:
    """Find this gold item a partner, moving others on to other partners where that frees one."""
    reached_from: Pairs = {}
    queue = [start]
    for index in queue:
        for at in candidates(index):
            if at in reached_from:
                continue
            reached_from[at] = index
            if at in owners:
                queue.append(owners[at])
                continue
            free: int | None = at
            while free is not None:
                taker = owners[free] = reached_from[free]
                pairs[taker], free = free, pairs.get(taker)
            return


def explain_relations(
    gold: Sequence[ScoredRelation], predicted: Sequence[ScoredRelation], symmetric: bool
) -> Iterator[tuple[RelationKind, ScoredRelation | None, ScoredRelation | None]]:
    """The errors among relations of one type. A near miss is paired with its gold, and is one error."""
    ours, theirs = sorted(gold), sorted(predicted)
    steps: list[tuple[RelationKind | None, Callable[..., Pairs], int]] = [
        (None, pair_exactly, 1),
        ("swapped", pair_exactly, -1),
        ("wrong_span", pair_leniently, 1),
        ("swapped", pair_leniently, -1),
    ]
    for kind, pair, way in steps:
        pairs = pair([it.ends for it in ours], [it.ends[::way] for it in theirs], symmetric)
        if kind:
            yield from ((kind, ours[index], theirs[at]) for index, at in pairs.items())
        ours, theirs = others(ours, pairs.keys()), others(theirs, pairs.values())
    yield from (("missed", it, None) for it in ours)
    yield from (("spurious", None, it) for it in theirs)
