"""One note with its BRAT annotations."""

from dataclasses import dataclass, field
from typing import NamedTuple

from notespan.parsers.outcomes import NoteOutcome

ANNOTATION_SUFFIXES = (".ann", ".a1", ".a2")


class TextBound(NamedTuple):
    """A `T` line. `start` and `end` are the outer bounds of its fragments."""

    id: str
    type: str
    start: int
    end: int
    fragments: tuple[tuple[int, int], ...]
    text: str

    def __str__(self) -> str:
        return f"{self.id}\t{self.type} {';'.join(f'{a} {b}' for a, b in self.fragments)}\t{self.text}"


class EventLine(NamedTuple):
    """An `E` line. Its arguments are pairs of a role, as written, and an id."""

    id: str
    type: str
    trigger: str
    arguments: list[tuple[str, str]]

    def __str__(self) -> str:
        return f"{self.id}\t{' '.join(map(':'.join, [(self.type, self.trigger), *self.arguments]))}"


class Attribute(NamedTuple):
    """An `A` or `M` line. A binary attribute has no value."""

    id: str
    name: str
    target: str
    value: str | None

    def __str__(self) -> str:
        return f"{self.id}\t{self.name} {self.target}" + (f" {self.value}" if self.value else "")


class Link(NamedTuple):
    """A relation (`R`), an equivalence (`*`), a normalisation (`N`) or an annotator's note (`#`)."""

    id: str
    type: str
    arguments: list[tuple[str, str]]
    """Pairs of a role and an id. Only relations have roles."""


@dataclass(repr=False)
class Document:
    note: NoteOutcome
    text: str | None = None
    spans: dict[str, TextBound] = field(default_factory=dict)
    events: dict[str, EventLine] = field(default_factory=dict)
    attributes: dict[str, list[Attribute]] = field(default_factory=dict)
    """By the id that they belong to."""
    links: list[Link] = field(default_factory=list)
    stray_lines: int = 0
    stored: dict[str, str] = field(default_factory=dict)
    """By suffix, the annotation files exactly as they were read. Writing gives them back."""

    def files(self) -> dict[str, str]:
        """The content of each annotation file. A note that is not `ok` has none."""
        if self.stored or self.note.outcome != "ok":
            return self.stored
        attributes = [attribute for found in self.attributes.values() for attribute in found]
        lines = (*self.spans.values(), *self.events.values(), *attributes)
        return {".ann": "".join(f"{line}\n" for line in lines)}

    def span_of(self, target: str) -> TextBound:
        """The span with this id, or the trigger of the event with this id."""
        return self.spans.get(target) or self.spans[self.events[target].trigger]

    def loose_spans(self) -> list[TextBound]:
        """The spans that are neither a trigger nor an argument."""
        used = {event.trigger for event in self.events.values()}
        used.update(target for event in self.events.values() for _, target in event.arguments)
        return [span for span in self.spans.values() if span.id not in used]


def plain_role(role: str, span_type: str) -> str:
    """A role without the number that BRAT adds to its repeats. Digits of the type's own name stay."""
    plain = role.rstrip("0123456789")
    return span_type if role.startswith(span_type) and len(plain) <= len(span_type) else plain or role
