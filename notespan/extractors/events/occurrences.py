"""Which occurrence each event of a reply means, where its words stand in the text more than once."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import partial
from operator import attrgetter

from notespan.model import Span
from notespan.schemas.event_reply import EventClaim, LinkClaim
from notespan.text import sentence_ends

_START = attrgetter("start")


def choose_occurrences(
    claims: Sequence[EventClaim], options: Sequence[Sequence[Span]], links: Iterable[LinkClaim], text: str
) -> dict[int, Span]:
    """By the position of each claim that has options, which are the places that suit its trigger alike.

    A reply that lists every occurrence is taken in its order. Otherwise an event goes beside those that it
    is linked to.
    """
    options = [sorted(places, key=_START) for places in options]
    chosen = {n: places[0] for n, places in enumerate(options) if len(places) == 1}
    certain = list(chosen)
    taken = {(claims[n].type, span.start, span.end) for n, span in chosen.items()}
    covered = {at for span in chosen.values() for at in range(span.start, span.end)}
    ends = sentence_ends(text)
    position = {claim.id: n for n, claim in enumerate(claims) if options[n]}
    partners = defaultdict(list)
    for link in links:
        if link.source in position and link.target in position:
            partners[position[link.source]].append(position[link.target])
            partners[position[link.target]].append(position[link.source])

    def is_taken(n: int, span: Span) -> bool:
        return (claims[n].type, span.start, span.end) in taken

    def take(n: int, span: Span) -> None:
        chosen[n] = span
        taken.add((claims[n].type, span.start, span.end))
        covered.update(range(span.start, span.end))

    def is_in_order(n: int, span: Span) -> bool:
        at = bisect_right(certain, n)
        follows = not at or chosen[certain[at - 1]].start < span.end
        return follows and (at == len(certain) or span.start < chosen[certain[at]].end)

    def distance(one: Span, other: Span) -> tuple[int, int]:
        sentences = abs(bisect_right(ends, one.start) - bisect_right(ends, other.start))
        return sentences, max(one.start - other.end, other.start - one.end, 0)

    def beside(n: int, span: Span) -> Sequence[Span]:
        """Where the event is, or else where it could be just before and after the span."""
        if n in chosen:
            return [chosen[n]]
        at = bisect_right(options[n], span.start, key=_START)
        return options[n][max(at - 1, 0) : at + 1]

    def cost(n: int, span: Span) -> tuple[int, ...]:
        apart = [min(distance(span, other) for other in beside(it, span)) for it in partners[n]]
        sentences, characters = sum(it[0] for it in apart), sum(it[1] for it in apart)
        inside_another = span.start in covered and not (apart and min(apart)[1] == 0)
        return sentences, is_taken(n, span), not is_in_order(n, span), inside_another, characters, span.start

    alike = defaultdict(list)
    for n, places in enumerate(options):
        if len(places) > 1:
            alike[claims[n].type, tuple(places)].append(n)
    for (_, same), rivals in alike.items():
        free = [it for it in same if not is_taken(rivals[0], it)]
        if len(free) == len(rivals) and all(map(is_in_order, rivals, free)):
            for n, span in zip(rivals, free, strict=True):
                take(n, span)
    undecided = [n for n, places in enumerate(options) if places and n not in chosen]
    for n in sorted(undecided, key=lambda n: not partners[n]):
        take(n, min(options[n], key=partial(cost, n)))
    return chosen
