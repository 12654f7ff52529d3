"""BLEU and SARI, from 0 to 1, on the tokens of the WMT scorer ("13a")."""

import math
import re
from collections import Counter
from collections.abc import Sequence
from statistics import fmean, geometric_mean

Grams = Counter[tuple[str, ...]]

_ORDERS = (1, 2, 3, 4)
_ENTITIES = {"&quot;": '"', "&amp;": "&", "&lt;": "<", "&gt;": ">"}
# Punctuation stands alone, but for an apostrophe, a hyphen after a letter, and a mark between digits.
_SPACING = [
    (re.compile(r"([!-&(-+/:-@\[-`{-~])"), r" \1 "),
    (re.compile(r"([^0-9])([.,])"), r"\1 \2 "),
    (re.compile(r"([.,])([^0-9])"), r" \1 \2"),
    (re.compile(r"([0-9])-"), r"\1 - "),
]


def _tokens(text: str) -> list[str]:
    for entity, character in _ENTITIES.items():
        text = text.replace(entity, character)
    text = f" {text} "
    for pattern, spaced in _SPACING:
        text = pattern.sub(spaced, text)
    return text.split()


def _grams(tokens: list[str], order: int) -> Grams:
    return Counter(zip(*(tokens[shift:] for shift in range(order)), strict=False))


def bleu(references: Sequence[str], predicted: Sequence[str]) -> float:
    """Of the whole corpus, with letter case kept and no smoothing (Papineni et al., 2002)."""
    pairs = [(_tokens(ours), _tokens(theirs)) for ours, theirs in zip(references, predicted, strict=True)]
    precisions = []
    for order in _ORDERS:
        right = sum((_grams(ours, order) & _grams(theirs, order)).total() for ours, theirs in pairs)
        if not right:
            return 0.0
        precisions.append(right / sum(max(0, len(theirs) - order + 1) for _, theirs in pairs))
    wanted, given = (sum(map(len, side)) for side in zip(*pairs, strict=True))
    return geometric_mean(precisions) * math.exp(min(0, 1 - wanted / given))


def sari(source: str, references: Sequence[str], predicted: str) -> float:
    """How rightly a rewriting keeps, deletes and adds words (Xu et al., 2016). In lower case; 0/0 is 1."""
    before, after, *wanted = (_tokens(text.lower()) for text in (source, predicted, *references))
    scores = []
    for order in _ORDERS:
        # Each reference has a vote, so the two single texts count once for each.
        old, new = (
            Counter({gram: count * len(wanted) for gram, count in _grams(tokens, order).items()})
            for tokens in (before, after)
        )
        gold = sum((_grams(tokens, order) for tokens in wanted), Grams())
        kept, deleted = old & new, old - new
        added, to_add = new.keys() - old.keys(), gold.keys() - old.keys()
        scores += [
            _f1(_precision(kept & gold, kept), _share((kept & gold).total(), (old & gold).total())),
            _precision(deleted - gold, deleted),
            _f1(_share(len(added & to_add), len(added)), _share(len(added & to_add), len(to_add))),
        ]
    return fmean(scores)


def _precision(right: Grams, done: Grams) -> float:
    return _share(sum(count / done[gram] for gram, count in right.items()), len(done))


def _share(part: float, whole: int) -> float:
    return part / whole if whole else 1.0


def _f1(precision: float, recall: float) -> float:
    return 2 * precision * recall / (precision + recall) if precision or recall else 0.0
