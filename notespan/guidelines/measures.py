"""The keys that make an entity, an argument or a field a number, a date or a duration."""

import datetime as dt
from typing import Literal, Self

from pydantic import model_validator

from notespan.guidelines.base import Defined, Mistake
from notespan.model import Computed, Range, Reading

ANY_UNIT = "any"
"""The number stays in the unit that the note gives it, if the note gives one."""
_NUMBERS = ("number", "integer", "duration")
_TYPES_OF_KEYS = {
    "unit": _NUMBERS,
    "pick": _NUMBERS,
    "minimum": _NUMBERS,
    "maximum": _NUMBERS,
    "date_order": ("date",),
}


class Measured(Defined):
    """A part whose words may come to a value."""

    type: str = "text"
    unit: str | None = None
    pick: Literal["greatest", "least", "first", "second", "third"] | None = None
    """Which number to take of several that go together, as in "3 x 2 cm" or "120/80"."""
    minimum: float | None = None
    maximum: float | None = None
    date_order: Literal["dmy", "mdy"] | None = None

    @model_validator(mode="after")
    def _check_value_keys(self) -> Self:
        for key, types in _TYPES_OF_KEYS.items():
            if getattr(self, key) is not None and self.type not in types:
                raise Mistake(f"this is for `type: {types[0]}`. Add that, or remove this.", key)
        if self.minimum is not None and self.maximum is not None and self.minimum > self.maximum:
            raise Mistake("the maximum is below the minimum.", "maximum")
        return self

    @property
    def is_computed(self) -> bool:
        """Whether code reads its value from the note's words."""
        return self.type != "text"

    @property
    def value_unit(self) -> str | None:
        """The unit of all its values, if they share one."""
        unit = self.unit or ("days" if self.type == "duration" else None)
        return None if unit == ANY_UNIT else unit

    def read(self, words: str, today: dt.date | None = None) -> Reading:
        """What the words come to. `today` is the date of their note."""
        from notespan.values.numerals import read_number
        from notespan.values.times import read_time
        from notespan.values.units import read_measure

        if self.type == "date":
            time = read_time(words, today)
            date = time and "-".join(f"{it:02}" for it in time if it)
            return Reading(date, doubt=None if date else "it gives no date")
        number = read_measure(words, self.value_unit) if self.value_unit else read_number(words)
        if not number:
            return Reading(None, doubt="it gives no number")
        low, high = (None if abs(it) == float("inf") else it for it in number)
        value: Computed | None = low if low == high else Range(low=low, high=high)
        return Reading(value, self.value_unit)
