"""Measurements, in the unit that a guideline asks for."""

import math
import re
from functools import cache
from typing import Any

from notespan.values.numerals import NUMBER, Number, in_digits, read_number

_UNIT = re.compile(rf"{NUMBER}[- ]?([a-zµμ°%]+(?:(?:/| per )[a-zµμ]+)*)")


def is_unit(name: str) -> bool:
    return _unit(name) is not None


def read_measure(text: str, unit: str) -> Number | None:
    """In mm, "2.3 cm" is 23. None if the text has no unit, or one that measures something else."""
    number, found = read_number(text), _UNIT.search(in_digits(text))
    if not (number and found):
        return None
    # Notes are often all in capitals, so a unit is read in lower case: MG is no megagram.
    given = _unit(found[1].replace("°c", "degC").replace("°f", "degF"))
    if given is None or not given.is_compatible_with(unit):
        return None
    quantity = _registry().Quantity
    return Number(*(it if math.isinf(it) else round(quantity(it, given).m_as(unit), 9) for it in number))


@cache
def _unit(name: str) -> Any:
    try:
        return _registry().Unit(name.replace(" per ", "/"))
    except Exception:  # pint's parser also lets assertions and tokenize's errors through
        return None


@cache
def _registry() -> Any:
    import pint  # It takes half a second.

    return pint.UnitRegistry()
