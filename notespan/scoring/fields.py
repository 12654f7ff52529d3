"""Pairing the values of two records, field by field."""

import re
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from decimal import Decimal
from functools import lru_cache, partial
from itertools import zip_longest
from typing import NamedTuple, cast

from notespan.anchoring.folded_text import fold
from notespan.anchoring.words import content, numbers, sides
from notespan.guidelines.records import Fields, Names, RecordField, entries, slots
from notespan.model import Leaf, Node, Range
from notespan.scoring.counts import Counts
from notespan.values.support import EvidenceReader, other_polarity

_ENOUGH_OVERLAP = 0.5
_AMOUNT = (int, float, Range)
_content = lru_cache(maxsize=4096)(content)
_TOKEN = re.compile(
    r"""(?P<quantity>(?<![\w.,])(?:\d{1,3}(?:,\d{3})+|\d+)(?:\.\d+)?(?=\s?(?:[^\W\d]|%)))
    | \.?\d+(?:[.,:]\d+)* | [^\W\d_]+
    | (?<![^\W\d])- | -(?!\w)  # a minus or a range, and not the hyphen after a word
    | [^\s.,;:!'"“”()\[\]_。、-]""",
    re.VERBOSE,
)

Likeness = Callable[[str, str], float]
"""How alike two texts are, from 0 for texts that are not the same fact."""


def same_words(one: str, other: str) -> float:
    """1 if only case, accents, spacing or punctuation differ. Order, signs and every digit count."""
    return float(_normalised(one) == _normalised(other))


@lru_cache(maxsize=4096)
def _normalised(text: str) -> tuple[str, ...]:
    """A number before a unit is its value. Any other may be a code, in which 250.0 is not 250.00."""
    return tuple(
        f"{Decimal(token[0].replace(',', '')).normalize():f}" if token["quantity"] else token[0]
        for token in _TOKEN.finditer(fold(text))
    ) or (text.strip(),)


def shared_words(one: str, other: str) -> float:
    """The F1 of their content words, if that is enough and they do not plainly disagree."""
    if same_words(one, other):
        return 1
    ours, theirs = _content(one), _content(other)
    overlap = Counts(len(ours), len(theirs), len(ours & theirs)).f1
    return overlap if overlap >= _ENOUGH_OVERLAP and not _contradict(one, other) else 0


def compare_records(
    gold: Node, predicted: Node, fields: Fields, texts: Likeness = same_words
) -> dict[Names, Counts]:
    """For each field, the values on either side and how many of them match, one to one."""
    return counted(compared(gold, predicted, fields, texts))


class Pair(NamedTuple):
    """A value of the gold and one that was given for it. A field that both leave empty has neither."""

    path: Names
    field: RecordField
    gold: Leaf | None
    predicted: Leaf | None
    same: bool

    @property
    def is_error(self) -> bool:
        return not self.same and (self.gold is not None or self.predicted is not None)


def counted(pairs: Iterable[Pair]) -> dict[Names, Counts]:
    sums: defaultdict[Names, list[int]] = defaultdict(lambda: [0, 0, 0])
    for path, _, gold, predicted, same in pairs:
        own = sums[path]
        own[0] += gold is not None
        own[1] += predicted is not None
        own[2] += same
    return {path: Counts(*own) for path, own in sums.items()}


def compared(
    gold: Node, predicted: Node, fields: Fields, texts: Likeness = same_words, within: Names = ()
) -> Iterator[Pair]:
    for names, field in slots(fields).items():
        if field.column:
            continue
        path, ours, theirs = (*within, *names), entries(gold, names), entries(predicted, names)
        matched = _matched(ours, theirs, partial(_likeness, field, texts))
        pairs = [(ours[a], theirs[b]) for a, b in matched.items()]
        missed = [it for n, it in enumerate(ours) if n not in matched]
        added = [it for n, it in enumerate(theirs) if n not in matched.values()]
        if field.fields:
            for pair in [*pairs, *((it, None) for it in missed), *((None, it) for it in added)]:
                yield from compared(*pair, field.fields, texts, path)
            continue
        others = list(zip_longest(missed, added)) if ours or theirs else [(None, None)]
        for number, (one, other) in enumerate([*pairs, *others]):
            yield Pair(path, field, cast(Leaf | None, one), cast(Leaf | None, other), number < len(pairs))


def category(leaf: Leaf | None) -> Hashable:
    """What kappa takes for the same answer."""
    return leaf and (leaf.concept.code if leaf.concept else _normalised(leaf.text))


def _matched(
    ours: Sequence[Node], theirs: Sequence[Node], likeness: Callable[[Node, Node], float]
) -> dict[int, int]:
    """The most alike are paired first."""
    if len(ours) == len(theirs) == 1:
        return {0: 0} if likeness(ours[0], theirs[0]) else {}
    ranked = sorted(
        (-likeness(one, other), a, b) for a, one in enumerate(ours) for b, other in enumerate(theirs)
    )
    matched: dict[int, int] = {}
    for unlike, first, second in ranked:
        if unlike and first not in matched and second not in matched.values():
            matched[first] = second
    return matched


def _likeness(field: RecordField, texts: Likeness, one: Node, other: Node) -> float:
    """0 for entries that are not the same fact."""

    def f1(fields: Fields) -> float:
        return Counts.total(compare_records(one, other, fields, texts).values()).f1

    if not isinstance(one, Leaf) or not isinstance(other, Leaf):
        # Among items with one key, such as two courses of a drug, the other fields decide.
        return f1(field.fields) if not field.key or f1({field.key: field.fields[field.key]}) else 0
    if one.concept:  # The gold may allow several codes.
        return float(other.concept is not None and other.concept.code in one.concept.code.split("|"))
    if isinstance(one.value, _AMOUNT) and isinstance(other.value, _AMOUNT):
        same_unit = not (one.unit and other.unit) or one.unit == other.unit
        return float(same_unit and one.value == other.value)
    if field.labels or field.type not in ("text", "narrative"):
        return float(one.text.casefold() == other.text.casefold())
    return texts(one.text, other.text)


def _contradict(one: str, other: str) -> bool:
    for marks in (numbers, sides):
        ours, theirs = set(marks(one)), set(marks(other))
        if ours - theirs and theirs - ours:
            return True
    return other_polarity(other, [EvidenceReader(one).cite(0, len(one))]) is not None
