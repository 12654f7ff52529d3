"""Pairing each gold item with its prediction, by id."""

import warnings
from collections.abc import Iterable, Sequence
from typing import Protocol, TypeVar

from notespan.errors import InputError, NotespanWarning


class _Named(Protocol):
    @property
    def id(self) -> str: ...


T = TypeVar("T", bound=_Named)


def paired(gold: Iterable[T], predicted: Iterable[T]) -> list[tuple[T, T | None]]:
    """Gold without a prediction is paired with None, and so scores as missed."""
    ours, theirs = _by_id(gold, "gold"), _by_id(predicted, "predictions")
    if not ours.keys() & theirs.keys():
        examples = [next(map(repr, side), "none") for side in (ours, theirs)]
        raise InputError(
            f"no id is in both the gold (such as {examples[0]}) and the predictions (such as {examples[1]})."
            " Check that they are of the same input."
        )
    for unmatched, what in (
        (ours.keys() - theirs.keys(), "gold items have no prediction, and score as missed"),
        (theirs.keys() - ours.keys(), "predictions have no gold, and are not scored"),
    ):
        if unmatched:
            message = f"some {what} ({len(unmatched)}, such as {min(unmatched)!r})."
            warnings.warn(message, NotespanWarning, stacklevel=2)
    return [(item, theirs.get(name)) for name, item in ours.items()]


def warn_of_failures(ids: Sequence[str]) -> None:
    """So that a failure does not pass for a poor record."""
    if ids:
        message = (
            "some predictions are not ok, and what they lack scores as missed"
            f" ({len(ids)}, such as {ids[0]!r})."
        )
        warnings.warn(message, NotespanWarning, stacklevel=2)


def _by_id(items: Iterable[T], side: str) -> dict[str, T]:
    found: dict[str, T] = {}
    for item in items:
        if found.setdefault(item.id, item) is not item:
            raise InputError(f"the id {item.id!r} stands twice in the {side}. Keep one.")
    return found
