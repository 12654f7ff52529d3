"""A guideline in the making: a tree of names with their definitions and passages, and its YAML."""

import re
import textwrap
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from ruamel.yaml.comments import CommentedMap, CommentedSeq

from notespan.authoring.draft.questions import Kind
from notespan.guidelines import EventGuideline
from notespan.guidelines.base import FORMAT_VERSION
from notespan.guidelines.editor import folded, to_yaml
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
    relations: DraftEntry = field(default_factory=lambda: DraftEntry(""))
    rules: list[Sourced] = field(default_factory=list)
    unused: list[Unused] = field(default_factory=list)
    unread: list[Unused] = field(default_factory=list)
    """The sections for which there was no whole reply."""

    def fix_names(self, guideline: EventGuideline) -> None:
        self.closed = True
        content = guideline.model_dump(mode="json", by_alias=True, exclude_defaults=True)
        _copy_parts(self.root, content, ("events", "arguments", "labels"))
        _copy_parts(self.relations, content, ("relations",))

    def listing(self) -> str:
        lines = [entry.listing() for entry in self.root.parts.values()]
        return "\n".join([*lines, *(f"{name} (a relation)" for name in self.relations.parts)])

    @property
    def undefined(self) -> list[str]:
        entries = [*self.root.walk(), *self.relations.walk()]
        return [".".join(path) for path, entry in entries if not entry.definitions]


def _copy_parts(entry: DraftEntry, content: dict[str, Any], levels: tuple[str, ...]) -> None:
    for name, written in content.get(levels[0], {}).items() if levels else ():
        part = entry.add(levels[0], name)
        part.settings = {key: value for key, value in written.items() if key not in levels}
        _copy_parts(part, written, levels[1:])


def draft_yaml(draft: Draft, name: str, model: str) -> str:
    head = {"version": FORMAT_VERSION, "name": name, "description": folded(draft.description)}
    rules = CommentedSeq(folded(rule.wording) for rule in draft.rules)
    for number, rule in enumerate(draft.rules):
        _cite(rules, number, [rule], 2)
    blocks = [
        _comment(
            f"Drafted from {draft.origin} by {model}. The definitions are the model's words. Check each"
            " against the guideline's own, which are in the comment over it."
        ),
        _listed("Parts of the guideline that are missing from this draft:", draft.unread),
        to_yaml({key: value for key, value in head.items() if value}),
        to_yaml({"rules": rules}) if rules else "",
        to_yaml({draft.root.holds: _parts(draft.root, 2)}),
        to_yaml({"relations": _parts(draft.relations, 2)}) if draft.relations.parts else "",
        _listed("Not placed in this draft. Add whatever belongs in it:", draft.unused),
    ]
    return "\n".join(filter(None, blocks))


def _parts(holder: DraftEntry, indent: int) -> CommentedMap:
    parts = CommentedMap()
    for name, entry in holder.parts.items():
        if parts and not holder.name:
            parts.yaml_set_comment_before_after_key(name, "\n")
        _cite(parts, name, entry.definitions, indent)
        settings = dict(entry.settings)
        wordings = [settings.pop("definition", ""), *(it.wording for it in entry.definitions)]
        definition = folded(" ".join(filter(None, wordings)))
        if entry.parts:
            settings[entry.holds] = _parts(entry, indent + 4)
        parts[name] = (
            ({"definition": definition} if definition else {}) | settings if settings else definition
        )
    return parts


def _cite(
    holder: CommentedMap | CommentedSeq, key: str | int, definitions: Iterable[Sourced], indent: int
) -> None:
    for place, text in dict.fromkeys(it.passage for it in definitions):
        lines = textwrap.wrap(printable_line(f'{place}: "{text}"'), _WIDTH - indent - 2)
        holder.yaml_set_comment_before_after_key(key, "\n".join(lines), indent)


def _listed(title: str, items: list[Unused]) -> str:
    lines = [
        f"- {it.place}: {it.what}: {it.why}." + (f' "{it.wording}"' if it.wording else "") for it in items
    ]
    return _comment(title) + "".join(_comment(line, hang="  ") for line in lines) if lines else ""


def _comment(text: str, hang: str = "") -> str:
    return (
        textwrap.fill(printable_line(text), _WIDTH, initial_indent="# ", subsequent_indent=f"# {hang}") + "\n"
    )
