"""The keys that make an entity, an argument or a field a number, a date or a duration, and set its limits."""

import datetime as dt
import operator
import re
from collections.abc import Iterator
from decimal import Decimal
from functools import lru_cache, partial
from typing import TYPE_CHECKING, Annotated, Literal, Self

from pydantic import Field, FiniteFloat, model_validator

from notespan.guidelines.base import Defined, Mistake
from notespan.model import Range, Reading, Scalar

if TYPE_CHECKING:
    from notespan.values.amounts import Pick

ANY_UNIT = "any"
"""The number stays in the unit that the note gives it, if the note gives one."""
NUMBERS = ("number", "integer", "duration")
_LIMITS = {
    "minimum": (operator.lt, "below the minimum,"),
    "maximum": (operator.gt, "above the maximum,"),
    "exclusive_minimum": (operator.le, "not above"),
    "exclusive_maximum": (operator.ge, "not below"),
    "multiple_of": (lambda it, step: (Decimal(str(it)) / Decimal(str(step))) % 1, "not a multiple of"),
}
TYPES_OF_KEYS: dict[str, tuple[str, ...]] = {
    **dict.fromkeys(["unit", "pick", *_LIMITS], NUMBERS),
    **dict.fromkeys(["date_order", "full_date"], ("date",)),
    **dict.fromkeys(["pattern", "min_length", "max_length"], ("text", "narrative")),
}
_EDGE = r"(?!(?<=\d)\d|(?<=[a-z])[a-z])"
"""Not within a number or a word."""
_MOST_WORDS = 6


class Measured(Defined):
    """A part whose words may come to a value."""

    if TYPE_CHECKING:  # Each kind of part declares it, since a fingerprint depends on the order of keys.
        type: str
    unit: str | None = None
    pick: Literal["greatest", "least", "first", "second", "third"] | None = None
    """Which number to take of several that go together, as in "3 x 2 cm" or "120/80"."""
    minimum: FiniteFloat | None = None
    maximum: FiniteFloat | None = None
    exclusive_minimum: FiniteFloat | None = None
    exclusive_maximum: FiniteFloat | None = None
    multiple_of: Annotated[FiniteFloat, Field(gt=0)] | None = None
    date_order: Literal["dmy", "mdy"] | None = None
    full_date: bool | None = None
    """A date that lacks its day or its month is no value."""

    @model_validator(mode="after")
    def _check_value_keys(self) -> Self:
        for key in sorted(self.model_fields_set & TYPES_OF_KEYS.keys()):
            if getattr(self, key) is not None and self.type not in TYPES_OF_KEYS[key]:
                raise Mistake(f"this is for `type: {TYPES_OF_KEYS[key][0]}`. Set that, or remove this.", key)
        if self.minimum is not None and self.maximum is not None and self.minimum > self.maximum:
            raise Mistake("the maximum is below the minimum.", "maximum")
        if self.unit:
            from notespan.values.units import guideline_unit, is_time

            if self.type == "duration" and not is_time(guideline_unit(self.unit)):
                raise Mistake("a duration is in min, hours, days, weeks, months or years.", "unit")
            if self.value_unit and not guideline_unit(self.unit):
                fix = (
                    f"Write it as mm, mg/kg or mmol/L are written, or keep the note's own with `{ANY_UNIT}`."
                )
                raise Mistake(f"unknown unit {self.unit!r}. {fix}", "unit")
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

    @property
    def wanted_words(self) -> str:
        """What a model is asked for."""
        numbers = "numbers, all that go together," if self.pick else "number"
        what = self.type if self.type in ("date", "duration") else f"{numbers} with any unit"
        return f"the {what}, in the note's own words: convert nothing"

    def read(self, words: str, today: dt.date | None = None) -> Reading:
        """What a note's words come to, within the limits. `today` is the date of that note."""
        reading = self.read_freely(words, today)
        breach = reading.value is not None and next(self.breaches(reading.value), None)
        return Reading(None, doubt=breach) if breach else reading

    def read_freely(self, words: str, today: dt.date | None = None, *, implied: bool = False) -> Reading:
        """Whatever the limits. With `implied`, as in gold, a bare number is in this part's unit."""
        if self.type == "date" and implied and re.fullmatch(r"\d{4}-(?:0[1-9]|1[0-2])", words):
            return Reading(words)
        if self.type == "date":
            return _date(words, today, self.date_order)
        return _amount(words, self.value_unit, self.pick, implied)

    def whole(self, text: str, start: int, end: int) -> tuple[int, int]:
        """The bounds of a value's words in their note, with any piece of it that they cut off."""
        from notespan.values.amounts import whole_amount
        from notespan.values.dates import whole_date
        from notespan.values.wrapping import unwrapped

        if self.type == "date":
            return unwrapped(whole_date, text, start, end)
        return unwrapped(partial(whole_amount, unit=self.value_unit, pick=self.pick), text, start, end)

    def find(self, stated: str, text: str, today: dt.date | None = None) -> tuple[int, int] | None:
        """Where the text has these words, or else the fewest words that come to the same value."""
        spaced = r"\s*".join(map(re.escape, stated.split()))
        copies = [it.span() for it in re.finditer(f"{_EDGE}{spaced}{_EDGE}", text, re.IGNORECASE)]
        if copies:
            return next((it for it in copies if self.whole(text, *it) == it), copies[0])
        if (value := self.read_freely(stated, today, implied=True).value) is None:
            return None
        words = [it.span() for it in re.finditer(r"[^\s(]*[^\s.,;:()]", text)]
        for count in range(_MOST_WORDS):
            for (start, _), (_, end) in zip(words, words[count:], strict=False):
                if self.read_freely(text[slice(*self.whole(text, start, end))], today).value == value:
                    return start, end
        return None

    def breaches(self, value: Scalar | Range) -> Iterator[str]:
        """How the value breaks the limits."""
        if isinstance(value, str):
            if self.full_date and len(value) < len("2024-01-31"):
                yield "it does not give the day"
            return
        for number in (value.low, value.high) if isinstance(value, Range) else (value,):
            if number is not None and self.type == "integer" and number % 1:
                yield f"{number} is not a whole number"
            for key, (breaks, how) in _LIMITS.items():
                if (limit := getattr(self, key)) is not None and number is not None and breaks(number, limit):
                    yield f"{number} is {how} {limit:.15g}"


# Notes repeat their values, and the readers' patterns take a moment to compile.
@lru_cache(maxsize=2**14)
def _amount(words: str, unit: str | None, pick: "Pick | None", implied: bool) -> Reading:
    from notespan.values.amounts import read_amount

    return read_amount(words, unit, pick, implied=implied)


@lru_cache(maxsize=2**14)
def _date(words: str, today: dt.date | None, order: Literal["dmy", "mdy"] | None) -> Reading:
    from notespan.values.dates import read_date

    return read_date(words, today, order)
