"""What all annotation tools have in common: labelled regions of a text, and arcs between them."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import accumulate, pairwise
from typing import Any, NamedTuple

from notespan.anchoring.folded_text import UNSPACED
from notespan.errors import InputError
from notespan.model import Json
from notespan.parsers.tables.objects import as_text
from notespan.parsers.tables.source import is_text

ARGUMENT = "arg:"
"""Starts the label of an arc from a trigger to its argument. No relation's name has a colon."""
STAMP = "notespan"
"""The key under which a note that we write says what the tool has no place for. Each tool passes it on."""
VERSION = 1

_ASTRAL = re.compile("[\U00010000-\U0010ffff]")
_IN_WORD = re.compile(rf"[^\W_{UNSPACED}]{{2}}")

Attributes = tuple[tuple[str, str | None], ...]
"""Names and values. A binary attribute has no value."""


class Region(NamedTuple):
    id: object
    label: str
    start: int
    end: int
    attributes: Attributes = ()
    words: str | None = None
    """What the tool says that it covers."""

    @property
    def whole_label(self) -> str:
        """For tools without attributes: `Drug|Negated|Certainty=low`, and `Status=past` for `StatusVal`."""
        label = self.label
        for name, value in self.attributes:
            short = label == self.label and value and name == f"{label}Val"
            label += f"={value}" if short else f"|{name}={value}" if value else f"|{name}"
        return label

    def split_label(self) -> "Region":
        """The reverse of `whole_label`."""
        if "|" not in self.label and "=" not in self.label:
            return self
        (label, value), *more = (part.partition("=")[::2] for part in self.label.split("|"))
        attributes = [(f"{label}Val", value)] * bool(value) + [(name, it or None) for name, it in more]
        return self._replace(label=label, attributes=(*attributes, *self.attributes))


class Arc(NamedTuple):
    label: str
    source: object
    target: object
    both_ways: bool = False


@dataclass(repr=False)
class Annotation:
    """One annotator's work on one note."""

    id: str
    text: str
    regions: list[Region] = field(default_factory=list)
    arcs: list[Arc] = field(default_factory=list)
    stamp: Json = field(default_factory=dict)
    annotator: str = ""
    curated: bool = False
    """It settles what the annotators differ on."""
    predicted: bool = False
    """It is a model's, and counts only if that model is asked for by name."""
    unusable: str = ""
    """Why this says nothing of the note."""
    unfinished: str = ""
    """Why this may lack what nobody has looked for."""
    passed_over: bool = False
    """It is unfinished only for want of spans, and its annotator seems to have read it."""

    def check(self) -> None:
        """Raises a `TypeError` where a file has put another kind of value in a field."""
        words = [it.label for it in self.regions] + [it.label for it in self.arcs]
        words += (word for it in self.regions for pair in it.attributes for word in pair if word)
        hash((*self.regions, *self.arcs))
        if not is_text("".join([self.id, self.text, *words])):
            raise InputError("this is not UTF-8 text. Export it again, and leave it as it is.")

    @property
    def own_keys(self) -> Json:
        return {"note_id": self.id, "text": self.text, STAMP: self.stamp}


def stamp_of(holder: Any) -> Json:
    stamp: Json = holder.get(STAMP) or {}
    if stamp and int(stamp["version"]) > VERSION:
        raise InputError("this was written by a later notespan. Upgrade notespan to read it.")
    return stamp


def note_id(holders: Iterable[Any], otherwise: object) -> str:
    """The id under the names that a table of notes would have it."""
    from notespan.parsers.notes.from_table import ID_NAMES  # Every command imports this file.

    given = [{str(k).lower(): v for k, v in it.items()} for it in holders if isinstance(it, dict)]
    found = (as_text(it.get(name)).strip() for name in ID_NAMES for it in given)
    return next(filter(None, found), as_text(otherwise))


def utf16_offsets(text: str) -> list[int] | None:
    """Each offset as a browser counts it, if that differs anywhere."""
    return [0, *accumulate(1 + (it > "\uffff") for it in text)] if _ASTRAL.search(text) else None


def in_code_points(note: Annotation, utf16: bool = False) -> Annotation:
    """Browsers count an emoji twice, and scripts that prepare a tool's files count it once.

    The regions' own words say which was done, or else the edges of words do. `utf16` is the tool's own way.
    """
    # pandas and spreadsheets make 2.0 and "2" of whole numbers.
    note.regions = [
        it
        if type(it.start) is type(it.end) is int
        else it._replace(start=int(as_text(it.start)), end=int(as_text(it.end)))
        for it in note.regions
    ]
    ways = [note.regions]
    if offsets := utf16_offsets(note.text):
        back = {unit: point for point, unit in enumerate(offsets)}
        moved = [it._replace(start=back.get(it.start, -1), end=back.get(it.end, -1)) for it in note.regions]
        ways.insert(0 if utf16 else 1, moved)
        if not (note.stamp and utf16):
            ways.sort(key=lambda regions: -sum(_on_word_edges(it, note.text) for it in regions))
    if fitting := [way for way in ways if all(_fits(it, note.text) for it in way)]:
        note.regions = fitting[0] if note.stamp else [_trimmed(it, note.text) for it in fitting[0]]
    elif not note.unusable:
        note.unusable = "its offsets belong to another text"
    return note


def _trimmed(region: Region, text: str) -> Region:
    """A mouse often takes a space along, which no model would, and a strict score would count."""
    covered = text[region.start : region.end]
    start = region.end - len(covered.lstrip())
    return region._replace(start=start, end=start + len(covered.strip()))


def _fits(region: Region, text: str) -> bool:
    if not 0 <= region.start <= region.end <= len(text):
        return False
    covered = text[region.start : region.end]
    # Label Studio writes a line break as a backslash and an n.
    squeezed = ("".join(it.replace("\\n", "").split()) for it in (covered, region.words or ""))
    return region.words in (None, covered) or len(set(squeezed)) == 1


def _on_word_edges(region: Region, text: str) -> bool:
    covered = text[region.start : region.end]
    return bool(covered) and covered == covered.strip() and not cuts_a_word(region, text)


def cuts_a_word(region: Region, text: str) -> bool:
    return any(_IN_WORD.fullmatch(text[at - 1 : at + 1]) for at in (region.start, region.end))


def tokens_of(note: Annotation, cuts: Iterable[int]) -> Iterator[tuple[int, int, bool]]:
    """The text, cut there and at the edges of regions: each token's bounds, and whether a space follows."""
    starts, ends = {it.start for it in note.regions}, {it.end for it in note.regions}
    taken = 0
    pieces = list(pairwise(sorted({0, len(note.text), *cuts, *starts, *ends})))
    for (start, end), after in zip(pieces, [*pieces[1:], None], strict=False):
        if start >= taken:
            space = after == (end, end + 1) and note.text[end] == " "
            space = space and end not in starts and end + 1 not in ends
            taken = end + space
            yield start, end, space
