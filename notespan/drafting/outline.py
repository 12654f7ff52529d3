"""A guideline in the making: a tree of names, each with its definitions and their passages."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from notespan.drafting.questions import Kind
from notespan.guidelines import EventGuideline

_SEPARATORS = re.compile(r"[\s_/,]+|(?<=[^\W\d])-(?=[^\W\d])")


class Passage(NamedTuple):
    place: str
    text: str


class Sourced(NamedTuple):
    """The model's wording, and the guideline's own words that it rests on."""

    wording: str
    passage: Passage


class Unused(NamedTuple):
    """Something for the user to look at, since it is not in the draft."""

    place: str
    what: str
    why: str
    wording: str = ""


def name_key(name: str) -> str:
    """The same for "Food insecurity" and `FOOD_INSECURITY`, but not for "A+" and "A-"."""
    return _SEPARATORS.sub("", name).casefold()


@dataclass
class Entry:
    """An event type, an argument, a field or a label; or the guideline that holds them."""

    name: str
    settings: dict[str, Any] = field(default_factory=dict)
    """Its keys in the YAML, other than its definition and its parts."""
    definitions: list[Sourced] = field(default_factory=list)
    holds: str = ""
    """The key under which its parts stand."""
    parts: "dict[str, Entry]" = field(default_factory=dict)

    def find(self, name: str) -> "Entry | None":
        if name in self.parts:
            return self.parts[name]
        key = name_key(name)
        return next((part for part in self.parts.values() if name_key(part.name) == key), None)

    def add(self, holds: str, name: str) -> "Entry":
        self.holds = holds
        return self.parts.setdefault(name, Entry(name))

    def walk(self, within: tuple[str, ...] = ()) -> Iterator[tuple[tuple[str, ...], "Entry"]]:
        """Every entry below this one, behind its path."""
        for name, part in self.parts.items():
            yield (*within, name), part
            yield from part.walk((*within, name))

    def listing(self) -> str:
        """Its name and those below it, as in `Rash (course (spreading, resolved), site)`."""
        parts = ", ".join(part.listing() for part in self.parts.values())
        return f"{self.name} ({parts})" if parts else self.name


@dataclass
class Draft:
    kind: Kind
    origin: str
    """The name of the file that it is drafted from."""
    description: str = ""
    closed: bool = False
    """Its names and labels are fixed, and only definitions can be added."""
    root: Entry = field(default_factory=lambda: Entry(""))
    rules: list[Sourced] = field(default_factory=list)
    unused: list[Unused] = field(default_factory=list)
    unread: list[Unused] = field(default_factory=list)
    """The sections for which there was no whole reply."""

    def fix_names(self, guideline: EventGuideline) -> None:
        self.closed = True
        _copy_parts(self.root, guideline.model_dump(exclude_defaults=True), ("events", "arguments", "labels"))

    @property
    def undefined(self) -> list[str]:
        return [".".join(path) for path, entry in self.root.walk() if not entry.definitions]


def _copy_parts(entry: Entry, content: dict[str, Any], levels: tuple[str, ...]) -> None:
    for name, written in content.get(levels[0], {}).items() if levels else ():
        part = entry.add(levels[0], name)
        part.settings = {key: value for key, value in written.items() if key not in levels}
        _copy_parts(part, written, levels[1:])
