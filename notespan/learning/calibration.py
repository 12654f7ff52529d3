"""Making an event's confidence the chance that it is right."""

from collections.abc import Sequence

from sklearn.linear_model import LogisticRegression

from notespan.extractors.local.decoding import log_odds
from notespan.model import Event, Result

# Log odds, rightness and weight of a few imagined events, which steady a small validation set.
_PRIOR = [(0.0, True, 1.0), (0.0, False, 1.0), (5.0, True, 1.8), (5.0, False, 0.2)]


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
