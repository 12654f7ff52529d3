"""What the page knows of every note before it opens one: enough to list, filter, sort and count."""

import json
from collections.abc import Iterable

from notespan.model import BaseResult
from notespan.review.document import Json


class Numbering:
    """Gives equal values one number, so that the index holds each of them once."""

    def __init__(self) -> None:
        self.values: list[Json] = []
        self._numbers: dict[str, int] = {}

    def __call__(self, value: Json) -> int:
        number = self._numbers.setdefault(json.dumps(value), len(self.values))
        if number == len(self.values):
            self.values.append(value)
        return number


class Index:
    def __init__(self) -> None:
        self._rows: list[Json] = []
        self._kinds = Numbering()
        self._errors = Numbering()

    def add(
        self,
        result: BaseResult,
        facts: Iterable[tuple[str, dict[str, str], float | None]],
        errors: Iterable[Json] = (),
        outcome: str | None = None,
    ) -> None:
        """A fact is an event or a record's value: its type, its labels and its confidence."""
        self._rows.append(
            {
                "id": result.id,
                "outcome": outcome or result.outcome,
                "rejected": len(result.rejected),
                "facts": [
                    (self._kinds({"type": name, "labels": labels}), confidence)
                    for name, labels, confidence in facts
                ],
                "errors": [self._errors(error) for error in errors],
            }
        )

    def as_json(self) -> Json:
        return {"rows": self._rows, "kinds": self._kinds.values, "errors": self._errors.values}
