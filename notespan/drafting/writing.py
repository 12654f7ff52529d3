"""A draft as YAML, with each passage as a comment over the definition that came from it."""

import textwrap
from collections.abc import Iterable, Iterator
from typing import Any

import yaml

from notespan.drafting.outline import Draft, Entry, Sourced, Unused
from notespan.guidelines.base import FORMAT_VERSION
from notespan.text import printable_line

_WIDTH = 100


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


def _parts(holder: Entry, indent: int, spaced: bool = False) -> Iterator[str]:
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
