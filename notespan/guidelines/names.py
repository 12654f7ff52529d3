"""How an argument's name in results relates to its names in BRAT files.

Unless told otherwise, `quit_history` is the span type and the role `QuitHistory`, and its label is the
attribute `QuitHistoryVal`.
"""

import keyword
import re
from collections.abc import Container
from itertools import chain, count
from typing import NamedTuple

from notespan.model import ArgumentSpelling, Event

RESERVED = frozenset({*Event.model_fields, *dir(Event), *keyword.kwlist, "details", "keyword"})
"""Names that an argument cannot have, because it becomes an attribute of `Event` and a key of a reply."""

BINARY_LABEL = "true"
"""The label that stands for an attribute without a value."""


class BratNames(NamedTuple):
    type: str
    role: str
    attribute: str


def brat_names(argument: str, spelling: ArgumentSpelling | None = None) -> BratNames:
    """An argument's names, with the defaults filled in."""
    spelling = spelling or ArgumentSpelling()
    span_type = spelling.type or camel_case(argument)
    return BratNames(span_type, spelling.role or span_type, spelling.attribute or f"{span_type}Val")


def argument_name(brat_name: str) -> str:
    """The name in results for a BRAT name: `QuitHistory` is `quit_history`, and `Type` is `type_`."""
    name = re.sub(r"(?<=[a-z0-9])(?=[A-Z])|\W+", "_", brat_name).lower().strip("_")
    if not name[:1].isalpha():
        name = f"arg_{name}"
    return f"{name}_" if name in RESERVED else name


def spell_argument(
    full: ArgumentSpelling, taken: Container[str], wish: str = ""
) -> tuple[str, ArgumentSpelling]:
    """A free name for an argument that BRAT spells in full like this, and what that name leaves unsaid."""
    attribute = (full.attribute or "").removesuffix("Val")
    if not wish and (full.type or "").startswith(full.role or " ") and f"{full.role}".lower() not in RESERVED:
        wish = full.role or ""  # `Status:StatusTime` and `Status:StatusEmploy` are both `status`
    wishes = [wish, full.type, full.role, attribute, f"{full.role or full.on}_{full.type or attribute}"]
    numbered = (f"{wishes[-1]}_{number}" for number in count(2))
    candidates = map(argument_name, chain(filter(None, wishes), numbered))
    name = next(candidate for candidate in candidates if candidate not in taken)
    span_type = full.type or camel_case(name)
    implied = {"type": camel_case(name), "role": span_type, "attribute": f"{span_type}Val"}
    return name, full.model_copy(update={key: None for key in implied if getattr(full, key) == implied[key]})


def camel_case(name: str) -> str:
    return "".join(word[:1].upper() + word[1:] for word in re.split(r"[\W_]+", name))
