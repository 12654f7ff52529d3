"""The inline markup of worked examples and training text.

    {Denies|status=none#1,2} {tobacco|Tobacco#1} or {alcohol|Alcohol#2}. {Lives|Housing status=current} alone.

A mark is `{words|tags}`, and marks may nest. A tag is an event type, an `argument=label` or a span argument.
`#1` ties an argument to its trigger. Without a number, an argument belongs to the trigger in its own mark,
or else to the text's only event. A backslash makes `{`, `}`, `|` or another backslash plain text.

    {Rash|Effect Caused_by>1} after {penicillin|Drug#1}.

`name>1` points to the event numbered 1, by a relation or by an argument that holds events.
"""

import re
from collections.abc import Collection
from dataclasses import dataclass, field
from typing import NamedTuple

from notespan.errors import choices
from notespan.guidelines.base import Mistake
from notespan.guidelines.limits import MOST_LEVELS, TOO_DEEP
from notespan.model import Label, Span

_TOKEN = re.compile(r"\\(?P<escaped>[{}|\\])|(?P<open>\{)|\|(?P<tags>[^{}|]*)\}|(?P<stray>\})|[^{}|\\]+|.")
_NUMBERS = r"\d+(?:,\d+)*"
_TAG = re.compile(
    rf"(?P<name>[^=#]+?)(?:=(?P<label>[^=#]+))?(?:#(?P<numbers>{_NUMBERS}))?(?:>(?P<targets>{_NUMBERS}))?"
)


@dataclass(eq=False)
class MarkedEvent:
    """An event as marked, not yet checked against a guideline."""

    type: str
    trigger: Span
    labels: dict[str, Label] = field(default_factory=dict)
    spans: dict[str, list[Span]] = field(default_factory=dict)
    pointers: list[tuple[str, "MarkedEvent"]] = field(default_factory=list)


class _Tag(NamedTuple):
    name: str
    label: str | None
    numbers: list[str]
    targets: list[str]
    span: Span


def parse_markup(markup: str, type_names: Collection[str]) -> tuple[str, list[MarkedEvent]]:
    """The plain text, and the events marked in it."""
    text, tags = _strip_marks(markup)
    mentions: list[MarkedEvent] = []
    numbered: dict[str, MarkedEvent] = {}
    by_mark: dict[Span, list[MarkedEvent]] = {}
    for tag in tags:
        if tag.name in type_names and not tag.targets:
            mentions.append(MarkedEvent(tag.name, tag.span))
            by_mark.setdefault(tag.span, []).append(mentions[-1])
            for number in tag.numbers:
                if numbered.setdefault(number, mentions[-1]) is not mentions[-1]:
                    raise Mistake(f"two triggers are numbered #{number}. Give each its own number.")
    for tag in tags:
        if tag.name not in type_names or tag.targets:
            unnumbered = mentions if len(mentions) == 1 else by_mark.get(tag.span, [])
            for mention in _owners(tag, unnumbered, numbered, type_names):
                _attach(tag, mention, numbered)
    return text, mentions


def _strip_marks(markup: str) -> tuple[str, list[_Tag]]:
    text = ""
    opened: list[int] = []
    tags: list[_Tag] = []
    for token in _TOKEN.finditer(markup):
        if token["open"]:
            opened.append(len(text))
            if len(opened) > MOST_LEVELS:
                raise Mistake(TOO_DEEP)
        elif token["tags"] and opened:
            start = opened.pop()
            if not (text[start:].strip() and token["tags"].strip()):
                raise Mistake("a mark lacks its words or its tag. Write it as {words|tag}.")
            span = Span(start=start, end=len(text), text=text[start:])
            tags += [_read_tag(written, span) for written in token["tags"].split()]
        elif token["stray"] or token["tags"] is not None:
            raise Mistake(r"a } ends no mark. Write a mark as {words|tag}, and a plain brace as \}.")
        else:
            text += token["escaped"] or token[0]
    if opened:
        raise Mistake(r"a { is never closed. Write a mark as {words|tag}, and a plain brace as \{.")
    return text, tags


def _read_tag(written: str, span: Span) -> _Tag:
    if not (tag := _TAG.fullmatch(written)) or (tag["label"] and tag["targets"]):
        raise Mistake(
            f"cannot read the tag {written!r}. Write Type#1, argument#1, argument=label#1,2 or relation>2."
        )
    numbers, targets = (tag[part].split(",") if tag[part] else [] for part in ("numbers", "targets"))
    return _Tag(tag["name"], tag["label"], numbers, targets, span)


def _owners(
    tag: _Tag, unnumbered: list[MarkedEvent], numbered: dict[str, MarkedEvent], type_names: Collection[str]
) -> list[MarkedEvent]:
    if tag.numbers and all(number in numbered for number in tag.numbers):
        return [numbered[number] for number in tag.numbers]
    if unnumbered and not tag.numbers:
        return unnumbered
    raise Mistake(
        f"the tag {tag.name!r} has no trigger to belong to. If it is an argument, give it its trigger's"
        f" number, as in {tag.name}#1. If it is a trigger: {choices('event type', tag.name, type_names)}"
    )


def _attach(tag: _Tag, mention: MarkedEvent, numbered: dict[str, MarkedEvent]) -> None:
    if unknown := [number for number in tag.targets if number not in numbered]:
        raise Mistake(
            f"{tag.name}>{unknown[0]} points to nothing. Number its target, as in Type#{unknown[0]}."
        )
    if tag.targets:
        mention.pointers += [(tag.name, numbered[number]) for number in tag.targets]
    elif tag.label is None:
        mention.spans.setdefault(tag.name, []).append(tag.span)
    elif tag.name in mention.labels:
        raise Mistake(f"a {mention.type} event has two {tag.name} labels. Keep one.")
    else:
        mention.labels[tag.name] = Label(label=tag.label, span=tag.span)
