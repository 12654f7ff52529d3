"""One note with its BRAT annotations, parsed from their files and checked against the text."""

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from notespan.errors import InputError, warn, where
from notespan.model import Concept, Span
from notespan.parsers.outcomes import NoteOutcome

ANNOTATION_SUFFIXES = (".ann", ".a1", ".a2")
LINK_KINDS = {"R": "relations", "*": "equivalences", "N": "normalisations", "#": "annotators' notes"}
_ID = r"[A-Z]+\d[^\s:]*"
_AT = r"\d{1,12}"
_SPAN = re.compile(rf"(T\d\S*)\s+(\S+) +({_AT}) +({_AT})((?: *; *{_AT} +{_AT})*)(?: *\t| |$)(.*)")
_EVENT = re.compile(rf"(E\d\S*)\s+((?:\S+:{_ID}(?:\s+|$))+)")
_ATTRIBUTE = re.compile(rf"([AM]\d\S*)\s+(\S+) +({_ID})(?: ([^\t]*+))?\s*")
_LINK = re.compile(rf"([RN]\d\S*|#\d\S*|\*)\s+(\S+) +((?:\S+:)?{_ID}[^\t]*)(?:\t.*)?")
_FORMS = {
    "T": "T1<TAB>Type 0 5<TAB>text",
    "E": "E1<TAB>Type:T1 Role:T2",
    "A": "A1<TAB>Name T1 value",
    "M": "M1<TAB>Name E1",
    "R": "R1<TAB>Type Arg1:T1 Arg2:T2",
    "N": "N1<TAB>Reference T1 Database:id<TAB>name",
}
_NO_DATABASE = "code"
_ANNOTATION_START = re.compile(rf"[{''.join(_FORMS)}]\d+\t")

# How other tools count, as the text in which their offsets are right.
_MISCOUNTS: dict[str, Callable[[str], str]] = {
    "They count each CRLF as one character. Save the .txt with LF line ends.": (
        lambda text: text.replace("\r\n", "\n")
    ),
    "They count each line end as two characters. Save the .txt with CRLF line ends.": (
        lambda text: text.replace("\n", "\r\n")
    ),
    "They leave out the byte order mark. Save the .txt without one.": lambda text: text.lstrip("\ufeff"),
    "They count a byte order mark that is gone. Save the .txt with one.": lambda text: f"\ufeff{text}",
    "They count UTF-16 units, where BRAT counts code points. Export them again as code points.": (
        lambda text: re.sub("([\U00010000-\U0010ffff])", r"\1\1", text)
    ),
}
_SHIFTED_RUN = 3
"""So many wrong spans in a row are no slip of the hand: the text changed before them."""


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
    concept: Concept | None = None
    """What an `N` line says its target is."""

    @property
    def is_relation(self) -> bool:
        return self.id[0] in "R*"

    def __str__(self) -> str:
        arguments = (f"{role}:{target}" if role else target for role, target in self.arguments)
        line = f"{self.id}\t{self.type} {' '.join(arguments)}"
        return f"{line} {_reference(self.concept)}" if self.concept else line


def _reference(concept: Concept) -> str:
    """BRAT wants a database's name before each code. One such as HP:0001250 has it already."""
    database = concept.system if concept.system and ":" not in concept.system else _NO_DATABASE
    has_one = ":" in concept.code and (database == _NO_DATABASE or concept.code.startswith(f"{database}:"))
    written = concept.code if has_one else f"{database}:{concept.code}"
    return f"{'_'.join(written.split())}\t{' '.join((concept.term or '').split())}"


def _concept(line: str, targets: list[str]) -> Concept | None:
    if line[0] != "N" or len(targets) < 2:
        return None
    database, _, code = targets[1].partition(":") if ":" in targets[1] else ("", "", targets[1])
    term = line.partition(targets[1])[2].strip()
    system = None if database in ("", _NO_DATABASE) else database
    return Concept(code=code, term=term or None, system=system) if code else None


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
    made_from: dict[str, Span] = field(default_factory=dict)
    """By id, the spans of the result that this was made from, which say more than a `T` line can."""

    def files(self) -> dict[str, str]:
        """The content of each annotation file. A note that is not `ok` has none."""
        if self.stored or self.note.outcome != "ok":
            return self.stored
        attributes = [attribute for found in self.attributes.values() for attribute in found]
        lines = (*self.spans.values(), *self.events.values(), *attributes, *self.links)
        return {".ann": "".join(f"{line}\n" for line in lines)}

    def span_of(self, target: str) -> TextBound:
        """The span with this id, or the trigger of the event with this id."""
        return self.spans.get(target) or self.spans[self.events[target].trigger]

    def concepts(self) -> dict[str, Concept]:
        """By the id of its span, the codes of the `N` lines. Those of an event are its trigger's."""
        found: dict[str, list[Concept]] = {}
        for link in self.links:
            if link.concept and ((at := link.arguments[0][1]) in self.spans or at in self.events):
                found.setdefault(self.span_of(at).id, []).append(link.concept)
        return {at: first.beside(others) for at, (first, *others) in found.items()}

    def loose_spans(self) -> list[TextBound]:
        """The spans that are neither a trigger nor an argument."""
        used = {event.trigger for event in self.events.values()}
        used.update(target for event in self.events.values() for _, target in event.arguments)
        return [span for span in self.spans.values() if span.id not in used]

    def nests_events(self) -> bool:
        return any(target in self.events for it in self.events.values() for _, target in it.arguments)

    def related_types(self) -> set[str]:
        """The types that a relation ends on."""
        ends = (target for link in self.links if link.is_relation for _, target in link.arguments)
        return {found.type for end in ends if (found := self.spans.get(end) or self.events.get(end))}


def plain_role(role: str, span_type: str) -> str:
    """A role without the number that BRAT adds to its repeats. Digits of the type's own name stay."""
    plain = role.rstrip("0123456789")
    return span_type if role.startswith(span_type) and len(plain) <= len(span_type) else plain or role


class AnnotationParser:
    """Fills a document from its files. References are resolved last, since a line may use a later one."""

    def __init__(self, document: Document, text: str) -> None:
        self._document = document
        self._text = text
        self._places: dict[str, tuple[Path, int]] = {}
        self._relation_places: dict[int, str] = {}

    def add(self, path: Path, content: str) -> None:
        self._document.stored[path.suffix.lower()] = content
        lines = content.removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n").split("\n")
        for number, line in enumerate(lines, 1):
            if added := self.add_line(line.lstrip()):
                if added in self._places and added[0] in "TE":
                    raise InputError(f"{where(path, number)}: {added} stands twice. Give each its own id.")
                self._places[added] = (path, number)
                if added[0] in "R*":
                    self._relation_places[len(self._document.links) - 1] = where(path, number)
            elif _ANNOTATION_START.match(line):
                raise InputError(
                    f"{where(path, number)}: cannot read this line. Write it as {_FORMS[line[0]]}."
                )
            elif line.strip():
                self._document.stray_lines += 1
                warn(f"{where(path, number)}: not a BRAT annotation, so it is not used. Mend or remove it.")

    def add_line(self, line: str) -> str | None:
        """The id of the annotation that the line holds, if it holds one."""
        document = self._document
        if found := _SPAN.fullmatch(line):
            name, kind, first, last, more, text = found.groups()
            start, end = int(first), int(last)
            fragments = [(start, end)]
            if more:
                fragments += [(int(a), int(b)) for a, b in map(str.split, more.split(";")[1:])]
                start, end = min(fragments)[0], max(b for _, b in fragments)
            document.spans[name] = TextBound(name, kind, start, end, tuple(fragments), text)
        elif found := _EVENT.fullmatch(line):
            (kind, trigger), *arguments = _pairs(found[2].split())
            document.events[found[1]] = EventLine(found[1], kind, trigger, arguments)
        elif found := _ATTRIBUTE.fullmatch(line):
            attribute = Attribute(found[1], found[2], found[3], (found[4] or "").strip() or None)
            document.attributes.setdefault(attribute.target, []).append(attribute)
        elif found := _LINK.fullmatch(line):
            targets = found[3].split()
            document.links.append(
                Link(
                    found[1],
                    found[2],
                    _pairs(targets if line[0] in "R*" else targets[:1]),
                    _concept(line, targets),
                )
            )
        return found[1] if found else None

    def finish(self) -> None:
        self._check_references()
        if wrong := [span for span in self._document.spans.values() if not _agrees(span, self._text)]:
            self._report_offsets(wrong)

    def _check_references(self) -> None:
        spans, events = self._document.spans, self._document.events
        for event in events.values():
            missing = [
                target for _, target in event.arguments if target not in spans and target not in events
            ]
            if event.trigger not in spans or missing:
                raise InputError(
                    f"{self._place(event.id)}: {event.id} uses {(missing or [event.trigger])[0]},"
                    " but no span has that id. Add its line, or take it out of the event."
                )
        for target in [target for target in self._document.attributes if target not in self._places]:
            for attribute in self._document.attributes.pop(target):
                warn(f"{self._place(attribute.id)}: there is no {target}, so {attribute.id} is not used.")
        links = self._document.links
        for index, place in reversed(self._relation_places.items()):
            ends = [target for _, target in links[index].arguments]
            if missing := [end for end in ends if end not in spans and end not in events]:
                warn(f"{place}: no span or event is {missing[0]}, so {links.pop(index).id} is not used.")
            elif links[index].id != "*" and len(ends) != 2:
                warn(f"{place}: a relation has two ends, so {links.pop(index).id} is not used.")

    def _report_offsets(self, wrong: list[TextBound]) -> None:
        far = [span for span in wrong if not _is_near(span, self._text)]
        if cause := self._miscount(slips=set(wrong) - set(far or wrong)) or self._another_text(far):
            place = self._place((far or wrong)[0].id)
            raise InputError(f"{place}: the offsets belong to another text. {cause}")
        for span in wrong:
            covered = len(_covered(span, self._text))
            warn(
                f"{self._place(span.id)}: the text of {span.id} (length {len(span.text)}) is not what the"
                f" note has at {span.start}-{span.end} (length {covered}). The offsets are used; check them."
            )
            self._document.spans[span.id] = span._replace(end=min(span.end, len(self._text)))

    def _miscount(self, slips: set[TextBound]) -> str | None:
        """The cause and the fix, if another way of counting makes all spans right but the slips."""
        for cause, recount in _MISCOUNTS.items():
            text = recount(self._text)
            if all(_agrees(span, text) or span in slips for span in self._document.spans.values()):
                return cause
        return None

    def _another_text(self, far: list[TextBound]) -> str | None:
        """The count and the fix, if these spans are too many or too wrong to be slips."""
        spans = sorted({(span.start, span.end) for span in self._document.spans.values()})
        far_bounds = {(span.start, span.end) for span in far}
        pattern = "".join("x" if bounds in far_bounds else "." for bounds in spans)
        if (
            "x" * _SHIFTED_RUN in pattern
            or 2 * len(far_bounds) > len(spans)
            or any(start > end or start >= len(self._text) for span in far for start, end in span.fragments)
        ):
            return (
                f"{len(far)} of {len(self._document.spans)} spans differ from the .txt."
                " Use the text that was annotated."
            )
        return None

    def _place(self, annotation_id: str) -> str:
        return where(*self._places[annotation_id])


def _pairs(arguments: Iterable[str]) -> list[tuple[str, str]]:
    return [argument.rpartition(":")[::2] for argument in arguments]


def _covered(span: TextBound, text: str) -> str:
    return " ".join([text[start:end] for start, end in span.fragments])


def _agrees(span: TextBound, text: str) -> bool:
    """A line that gives no text only has to lie inside the note."""
    if span.end > len(text) or span.start > span.end:
        return False
    return not span.text or span.text == _covered(span, text)


def _is_near(span: TextBound, text: str) -> bool:
    """The two differ only in white space, or one has more at an edge."""
    covered, stated = ("".join(words.split()) for words in (_covered(span, text), span.text))
    shorter, longer = sorted((covered, stated), key=len)
    slipped = len(span.text) != len(_covered(span, text)) and shorter in longer
    return bool(shorter) and (covered == stated or slipped)
