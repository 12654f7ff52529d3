"""Settling how the network's scores are read: from the gold itself, then on the validation notes."""

import warnings
from collections import Counter
from collections.abc import Callable, Sequence

import numpy as np
from sklearn.linear_model import LogisticRegression

from notespan.errors import NotespanWarning
from notespan.extractors.local.decoder import Tuning, log_odds
from notespan.extractors.local.folder import Card
from notespan.extractors.local.layout import Layout
from notespan.extractors.local.words import sentence_numbers
from notespan.learning.examples import Example, all_spans
from notespan.model import Event, Result
from notespan.scoring import Counts, score

_THRESHOLDS = (0.7, 0.5, 0.3)
_ENOUGH_EVENTS = 200
_WORTH_A_GUESS = 0.003
"""A lower threshold must gain this much F1. Real notes hold more text without events than gold does."""
_HARDLY_EVER = 0.02

# Log odds, rightness and weight of a few imagined events, which steady a small validation set.
_PRIOR = [(0.0, True, 5.0), (0.0, False, 5.0), (5.0, True, 4.5), (5.0, False, 0.5)]


def initial_tuning(examples: Sequence[Example], layout: Layout) -> Tuning:
    """Every span up to the longest is scored, so the rare very long one is given up."""
    spans = [span for example in examples for event in example.events for span in all_spans(event)]
    longest = np.quantile([last - first + 1 for first, last in spans], 0.999).clip(10, 32)
    said: Counter[int] = Counter()
    repeated: Counter[int] = Counter()
    for example in examples:
        sentences = sentence_numbers(example.words)
        for (kind, *_), count in Counter(event.claim(sentences) for event in example.events).items():
            said[kind] += 1
            repeated[kind] += count > 1
    once = [name for kind, name in enumerate(layout.types) if repeated[kind] + 1 < _HARDLY_EVER * said[kind]]
    # Merging two events would lose the links of one.
    return Tuning(longest_span=int(longest), once_a_sentence=[] if layout.links else once)


def tune(
    card: Card,
    gold: Sequence[Result],
    sentences: Sequence[Result],
    predict: Callable[[Card, Sequence[Result]], list[Result]],
) -> Card:
    """With the threshold that suits this gold, and confidence calibrated on it and on the sentences."""
    # Few events cannot rank thresholds, and a model of little gold is too sure that new words are nothing.
    enough = sum(len(result.events) for result in gold) >= _ENOUGH_EVENTS
    tried = [
        card.model_copy(update={"threshold": each}) for each in (_THRESHOLDS if enough else _THRESHOLDS[-1:])
    ]
    marked, unplaced = ([predict(each, notes) for each in tried] for notes in (gold, sentences))
    merits = [
        (merit(gold, one) + _label_f1(sentences, other)) / 2 if sentences else merit(gold, one)
        for one, other in zip(marked, unplaced, strict=True)
    ]
    best = int(np.argmax([each - _WORTH_A_GUESS * rank for rank, each in enumerate(merits)]))
    calibration = calibrate([*gold, *sentences], marked[best] + unplaced[best])
    return tried[best].model_copy(update={"calibration": calibration})


def _label_f1(gold: Sequence[Result], predicted: Sequence[Result]) -> float:
    pairs = zip(gold, predicted, strict=True)
    right = sum(is_right(event, true) for true, result in pairs for event in result.events)
    return 2 * right / max(sum(len(result.events) for result in (*gold, *predicted)), 1)


def merit(gold: Sequence[Result], predicted: Sequence[Result]) -> float:
    """The n2c2 F1, with relations and the labels that BRAT puts on triggers counted too."""
    with warnings.catch_warnings(action="ignore", category=NotespanWarning):
        scores = score(gold, predicted)
    return Counts.total([scores.overall, scores.total("attributes"), scores.relations]).f1


def is_right(event: Event, gold: Result) -> bool:
    """Whether a gold event of its type has an overlapping trigger and the same labels."""

    def labels(of: Event) -> dict[str, str]:
        return {name: value.label for name, value in of.labels.items()}

    return any(
        true.type == event.type and true.trigger.overlaps(event.trigger) and labels(true) == labels(event)
        for true in gold.events
    )


def calibrate(gold: Sequence[Result], predicted: Sequence[Result]) -> tuple[float, float]:
    """Platt's slope and intercept, from predictions whose confidence is the network's own."""
    observed = [
        (log_odds(event.confidence or 0), is_right(event, true), 1.0)
        for true, result in zip(gold, predicted, strict=True)
        for event in result.events
    ]
    odds, right, weights = zip(*observed, *_PRIOR, strict=True)
    model = LogisticRegression(C=100).fit([[each] for each in odds], right, sample_weight=weights)
    return round(float(model.coef_[0, 0]), 4), round(float(model.intercept_[0]), 4)
