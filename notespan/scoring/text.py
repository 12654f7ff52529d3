"""Scores of one text against another: ROUGE, how extractive a summary is, BERTScore, BLEU and SARI."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import pairwise
from statistics import fmean, geometric_mean
from typing import NamedTuple

from rapidfuzz.distance import LCSseq

from notespan.errors import UsageError
from notespan.extras import require
from notespan.scoring.counts import Counts

ROUGES = ("rouge1", "rouge2", "rougeL", "rougeLsum")
_TOKEN = re.compile(r"[a-z0-9]+")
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


def rouge(reference: str, predicted: str) -> dict[str, float]:
    """F-measures from 0 to 1, equal to those of the `rouge-score` package without stemming."""
    lines = [[_TOKEN.findall(line) for line in text.lower().split("\n")] for text in (reference, predicted)]
    ours, theirs = ([token for line in side for token in line] for side in lines)
    pairs = Counter(pairwise(ours)), Counter(pairwise(theirs))
    in_common = Counter(token for line in lines[0] for token in _union_lcs(line, lines[1]))
    counts = (
        Counts(len(ours), len(theirs), (Counter(ours) & Counter(theirs)).total()),
        Counts(pairs[0].total(), pairs[1].total(), (pairs[0] & pairs[1]).total()),
        Counts(len(ours), len(theirs), LCSseq.similarity(ours, theirs)),
        Counts(len(ours), len(theirs), (in_common & Counter(theirs)).total()),
    )
    return {name: count.f1 for name, count in zip(ROUGES, counts, strict=True)}


def _union_lcs(line: list[str], others: list[list[str]]) -> list[str]:
    """The line's tokens that are in its longest common subsequence with any of the others."""
    places: dict[str, int] = defaultdict(int)
    for position, token in enumerate(line):
        places[token] |= 1 << position
    return [line[position] for position in {at for other in others for at in _lcs(line, places, other)}]


def _lcs(line: list[str], places: dict[str, int], other: list[str]) -> Iterator[int]:
    """Bit-parallel: in each row, a clear bit marks where the length of the subsequence steps up."""
    everything = (1 << len(line)) - 1
    rows = [everything]
    for token in other:
        matched = rows[-1] & places.get(token, 0)
        rows.append(((rows[-1] + matched) | (rows[-1] - matched)) & everything)
    here, there = len(line), len(other)
    while here and there and rows[there] != everything:
        if line[here - 1] == other[there - 1]:
            here, there = here - 1, there - 1
            yield here
        elif rows[there] >> (here - 1) & 1:
            here -= 1
        else:
            there -= 1


class Extractiveness(NamedTuple):
    """After Grusky et al. (2018). A fragment is a longest run of words that is also in the source."""

    coverage: float
    """The share of the summary's words that are in a fragment."""
    density: float
    """The mean length of the fragment that a word is in."""
    compression: float
    """The source's words for each of the summary's."""


def extractiveness(source: str, summary: str) -> Extractiveness | None:
    """None for a summary without words."""
    article, words = (re.findall(r"\w+", text.casefold()) for text in (source, summary))
    places = defaultdict(list)
    for position, word in enumerate(article):
        places[word].append(position)
    lengths, start = [], 0
    while start < len(words):
        length, ends = 0, places[words[start]]
        while ends:
            length += 1
            following = words[start + length : start + length + 1]
            ends = [end + 1 for end in ends if following and article[end + 1 : end + 2] == following]
        lengths.append(length)
        start += length or 1
    totals = sum(lengths), sum(length**2 for length in lengths), len(article)
    return Extractiveness(*(total / len(words) for total in totals)) if words else None


def bertscores(
    references: Sequence[str], predicted: Sequence[str], model: str, **settings: object
) -> list[dict[str, float]]:
    """By a model that the `bert-score` package knows, such as roberta-large. An empty text scores 0."""
    require("bertscore", "BERTScore", "bert_score")
    import bert_score

    if model not in bert_score.utils.model2layers:
        raise UsageError(f"--bertscore: bert-score does not know {model!r}. Try roberta-large.")
    scored = [
        n for n, pair in enumerate(zip(references, predicted, strict=True)) if all(map(str.strip, pair))
    ]
    rows = [[0.0] * 3 for _ in references]
    if scored:
        try:
            columns = bert_score.score(
                [predicted[n] for n in scored], [references[n] for n in scored], model, **settings
            )
        except OSError:
            raise UsageError(f"--bertscore: {model} could not be downloaded. Check the network.") from None
        for number, *row in zip(scored, *(column.tolist() for column in columns), strict=True):
            rows[number] = row
    return [
        dict(zip(("bertscore_precision", "bertscore_recall", "bertscore_f1"), row, strict=True))
        for row in rows
    ]


def _wmt_tokens(text: str) -> list[str]:
    for entity, character in _ENTITIES.items():
        text = text.replace(entity, character)
    text = f" {text} "
    for pattern, spaced in _SPACING:
        text = pattern.sub(spaced, text)
    return text.split()


def _grams(tokens: list[str], order: int) -> Grams:
    return Counter(zip(*(tokens[shift:] for shift in range(order)), strict=False))


def bleu(reference: str, predicted: str) -> float:
    """With letter case kept and no smoothing (Papineni et al., 2002)."""
    ours, theirs = _wmt_tokens(reference), _wmt_tokens(predicted)
    precisions = []
    for order in _ORDERS:
        if not (right := (_grams(ours, order) & _grams(theirs, order)).total()):
            return 0.0
        precisions.append(right / (len(theirs) - order + 1))
    return geometric_mean(precisions) * math.exp(min(0, 1 - len(ours) / len(theirs)))


def sari(source: str, references: Sequence[str], predicted: str) -> float:
    """How rightly a rewriting keeps, deletes and adds words (Xu et al., 2016). In lower case; 0/0 is 1."""
    before, after, *wanted = (_wmt_tokens(text.lower()) for text in (source, predicted, *references))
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
