"""Each way in which the predictions differ from the gold."""

from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Literal, NamedTuple

from notespan.parsers.spreadsheet import writing_csv
from notespan.scoring.alignment import overlap
from notespan.scoring.corpus import Mention

Kind = Literal["missed", "spurious", "wrong_label", "wrong_span"]


class Difference(NamedTuple):
    """One error. A missed or spurious trigger stands for its whole event."""

    note: str
    kind: Kind
    event: str
    argument: str
    """The argument's type as BRAT spells it, or `Trigger`."""
    trigger: Mention
    """The gold event's trigger, or a spurious event's own."""
    gold: Mention | None
    predicted: Mention | None


def explain(
    gold: Sequence[Mention], predicted: Sequence[Mention]
) -> Iterator[tuple[Kind, Mention | None, Mention | None]]:
    """Pair off one event's unmatched arguments of one type, so that a wrong label is one error, not two."""
    left = list(predicted)
    for ours in gold:
        rivals = [theirs for theirs in left if overlap(ours, theirs)] or [
            t for t in left if t.label and ours.label
        ]
        if not rivals:
            yield "missed", ours, None
            continue
        left.remove(rivals[0])
        yield "wrong_span" if ours.label == rivals[0].label else "wrong_label", ours, rivals[0]
    for theirs in left:
        yield "spurious", None, theirs


def write_differences(differences: Iterable[Difference], path: Path) -> None:
    """A CSV file. It holds words of the notes."""
    parts = ("label", "start", "end", "text")
    sides = [f"{side}_{part}" for side in ("gold", "predicted") for part in parts]
    with writing_csv(
        path, ["id", "kind", "event", "argument", "trigger_start", "trigger_text", *sides]
    ) as add:
        for error in differences:
            cells = [getattr(side, part, None) for side in (error.gold, error.predicted) for part in parts]
            add([*error[:4], error.trigger.start, error.trigger.text, *cells])
