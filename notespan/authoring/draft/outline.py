"""A guideline in the making: a tree of names with their definitions and passages, and its YAML."""

import re
import textwrap
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import yaml

from notespan.authoring.draft.questions import Kind
from notespan.guidelines import EventGuideline
from notespan.guidelines.base import FORMAT_VERSION
from notespan.text import printable_line

_SEPARATORS = re.compile(r"[\s_/,]+|(?<=[^\W\d])-(?=[^\W\d])")
_WIDTH = 100


class SourcePassage(NamedTuple):
    place: str
    text: str


class Sourced(NamedTuple):
    """The model's wording, and the guideline's own words that it rests on."""

    wording: str
    passage: SourcePassage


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
class DraftEntry:
    """An event type, an argument, a field or a label; or the guideline that holds them."""

    name: str
    settings: dict[str, Any] = field(default_factory=dict)
    """Its keys in the YAML, other than its definition and its parts."""
    definitions: list[Sourced] = field(default_factory=list)
    holds: str = ""
    """The key under which its parts stand."""
    parts: "dict[str, DraftEntry]" = field(default_factory=dict)

    def find(self, name: str) -> "DraftEntry | None":
        if name in self.parts:
            return self.parts[name]
        key = name_key(name)
        return next((part for part in self.parts.values() if name_key(part.name) == key), None)

    def add(self, holds: str, name: str) -> "DraftEntry":
        self.holds = holds
        return self.parts.setdefault(name, DraftEntry(name))

    def walk(self, within: tuple[str, ...] = ()) -> Iterator[tuple[tuple[str, ...], "DraftEntry"]]:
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
    root: DraftEntry = field(default_factory=lambda: DraftEntry(""))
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


def _copy_parts(entry: DraftEntry, content: dict[str, Any], levels: tuple[str, ...]) -> None:
    for name, written in content.get(levels[0], {}).items() if levels else ():
        part = entry.add(levels[0], name)
        part.settings = {key: value for key, value in written.items() if key not in levels}
        _copy_parts(part, written, levels[1:])


def draft_yaml(draft: Draft, name: str, model: str) -> str:
    head = {"version": FORMAT_VERSION, "name": name, "description": draft.description}
    blocks = [
        _comment(
            f"Drafted from {draft.origin} by {model}. The definitions are the model's words. Check each"
            " against the guideline's own, which are in the comment over it."
        ),
        _listed("Parts of the guideline that are missing from this draft:", draft.unread),
        _dumped({key: value for key, value in head.items() if value}),
        _rules(draft.rules),
        [f"{draft.root.holds}:", *_parts(draft.root, 2, spaced=True)],
        _listed("Not placed in this draft. Add whatever belongs in it:", draft.unused),
    ]
    return "\n\n".join(filter(None, map("\n".join, blocks))) + "\n"


def _rules(rules: list[Sourced]) -> Iterator[str]:
    if rules:
        yield "rules:"
    for rule in rules:
        yield from _passages([rule], 2)
        yield from _dumped([rule.wording], 2)


def _parts(holder: DraftEntry, indent: int, spaced: bool = False) -> Iterator[str]:
    for number, entry in enumerate(holder.parts.values()):
        if spaced and number:
            yield ""
        yield from _passages(entry.definitions, indent)
        wordings = [entry.settings.get("definition"), *(it.wording for it in entry.definitions)]
        definition = " ".join(filter(None, wordings))
        keys = entry.settings | ({"definition": definition} if definition else {})
        if not entry.parts and keys.keys() <= {"definition"}:
            yield from _dumped({entry.name: keys.get("definition", "")}, indent)
            continue
        yield _dumped({entry.name: None}, indent)[0].removesuffix(" null")
        if keys:
            yield from _dumped(dict(sorted(keys.items(), key=lambda it: it[0] != "definition")), indent + 2)
        if entry.parts:
            yield f"{' ' * (indent + 2)}{entry.holds}:"
            yield from _parts(entry, indent + 4)


def _passages(definitions: Iterable[Sourced], indent: int) -> Iterator[str]:
    for passage in dict.fromkeys(it.passage for it in definitions):
        yield from _comment(f'{passage.place}: "{passage.text}"', indent)


def _listed(title: str, items: list[Unused]) -> Iterator[str]:
    if items:
        yield f"# {title}"
    for place, what, why, wording in items:
        yield from _comment(f"- {place}: {what}: {why}." + (f' "{wording}"' if wording else ""), hang="  ")


def _comment(text: str, indent: int = 0, hang: str = "") -> list[str]:
    start = f"{' ' * indent}# "
    return textwrap.wrap(printable_line(text), _WIDTH, initial_indent=start, subsequent_indent=start + hang)


def _dumped(content: Any, indent: int = 0) -> list[str]:
    text = yaml.safe_dump(content, allow_unicode=True, sort_keys=False, width=_WIDTH - 10 - indent)
    return [f"{' ' * indent}{line}" for line in text.splitlines()]
