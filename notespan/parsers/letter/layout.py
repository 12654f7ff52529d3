"""What a letter says, and in which order, whatever its format."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import chain, groupby
from typing import NamedTuple

from notespan.guidelines import RecordGuideline, records
from notespan.guidelines.letters import FieldLayout, LetterLayout, Style, names_field
from notespan.guidelines.records import QUESTION, REWORDED, Fields, Names, RecordField, title
from notespan.model import Evidence, Leaf, Node, Record, RecordResult, Support, leaves
from notespan.parsers.corrections import REVIEWED_BY
from notespan.text import one_line

DRAFT = "DRAFT. Written by a model from the notes. A clinician must check it before it is used."

_SUPPORT: dict[Support, str] = {
    "reviewed": "written or confirmed by a person",
    "verified": "found in the notes and confirmed by the model's second reading",
    "quoted": "backed by a quote from the notes, which is not proof",
    "input": "copied from the hospital's records",
    "none": "marked as in doubt or unsupported",
}
_MOST_FIELDS_ON_A_LINE = 2


def mark(leaf: Leaf) -> str:
    """The leaf's support, in the words that go with it wherever it is shown."""
    if leaf.doubt == REWORDED:
        return "reworded"
    support: str = "UNSUPPORTED" if leaf.support == "none" else leaf.support
    if leaf.confidence is not None:
        support += f" {leaf.confidence:.2f}"
    return f"{support}: {leaf.doubt}" if leaf.doubt else support


class Words(NamedTuple):
    text: str
    style: Style = "plain"


class Row(NamedTuple):
    """One entry of a field."""

    cells: list[list[Words]]
    warnings: list[tuple[str, str]]
    """Its doubts and conflicts, each behind the word that names it."""
    support: str
    sources: list[int]


class Block(NamedTuple):
    """One field."""

    title: str
    rows: list[Row]
    columns: Sequence[str] = ()
    """Of a table. Without them, a row has one cell."""
    is_prose: bool = False
    is_boxed: bool = False
    caution: str = ""
    blank: str = ""
    """What stands in place of rows."""


class Letter:
    def __init__(self, result: RecordResult, guideline: RecordGuideline | None) -> None:
        self.id = result.id
        self.title = (guideline and guideline.title) or "Record"
        reviewers = result.meta.get(REVIEWED_BY)
        self.stamp = f"Reviewed by {reviewers}" if reviewers else "DRAFT"
        self.notices = [
            f"Drafted by a model from the notes, and corrected by {reviewers}." if reviewers else DRAFT
        ]
        if result.outcome != "ok":
            self.notices.append(f"INCOMPLETE ({result.outcome}): {result.reason}. Facts may be missing.")
        self._blank = "Not recorded" if result.outcome == "ok" else "Not found in what could be read"
        self._lacking = "the notes give none" if result.outcome == "ok" else self._blank.lower()
        self._notes = result.sources
        self._numbers: dict[Evidence, int] = {}
        stated = (leaf for _, leaf in leaves(result.record) if leaf.doubt != REWORDED)
        self._support = Counter("none" if leaf.doubt else leaf.support for leaf in stated)
        self._lay_out(
            result.record, guideline.fields if guideline else {}, guideline.letter if guideline else None
        )
        if guideline and guideline.answers_questions and QUESTION in result.meta:
            asked = Row([[Words(one_line(result.meta[QUESTION]))]], [], "", [])
            self.sections.insert(0, ("", [Block("The patient's words", [asked])]))
        blocks = (*self.heading, *(block for _, own in self.sections for block in own))
        if count := sum(len(row.warnings) for block in blocks for row in block.rows):
            self.notices[0] += (
                f" {count} {'point is' if count == 1 else 'points are'} marked for a closer look."
            )

    def _lay_out(self, record: Record, fields: Fields, layout: LetterLayout | None) -> None:
        """The record decides what there is, so a field that the guideline no longer has is still shown."""
        left = {path: (node, field, group) for path, node, field, group in _slots(record, fields, (), "")}
        chosen = layout or LetterLayout()

        def named(name: str) -> list[Names]:
            return [path for path in left if names_field(name, path)]

        def take(path: Names, how: FieldLayout) -> Block:
            node, field, _ = left.pop(path)
            return self._block(title(path[-1], field), node, field, how)

        about = (left[path] for name in chosen.every_page for path in named(name))
        self.about = " · ".join(one_line(it.text) for node, *_ in about for _, it in leaves(node)) or self.id
        self.heading = [take(path, FieldLayout()) for name in chosen.heading for path in named(name)]
        first = [take(path, how) for name, how in chosen.first.items() for path in named(name)]
        self.sections = [("", first)] if first else []
        rest = [(left[path][2], take(path, FieldLayout())) for path in list(left)]
        # With a layout, only the fields that come first are worth a line of their own when they are empty.
        blanks = defaultdict(list)
        for block in (*self.heading, *(block for _, block in rest)) if layout else ():
            if not block.rows:
                blanks[block.blank].append(block.title)
        self.blanks = [f"{blank}: {'; '.join(titles)}." for blank, titles in blanks.items()]
        self.heading = [block for block in self.heading if block.rows]
        shown = (it for it in rest if it[1].rows or not layout)
        for group, own in groupby(shown, lambda it: it[0]):
            blocks = [block for _, block in own]
            # A group's title is not shown above its one field of the same title.
            self.sections.append(("" if [group] == [it.title for it in blocks] else group, blocks))

    def _block(self, heading: str, node: Node, field: RecordField, how: FieldLayout) -> Block:
        entries = sorted(records.entries(node, ()), key=lambda entry: _rank(entry, how))
        filled = dict.fromkeys(name for it in entries if isinstance(it, dict) for name in it if it[name])
        filled |= dict.fromkeys(name for it in entries for name in _lacks(it, how))
        order = [name for name in {**field.fields, **filled} if name in filled]
        joined = {name for names in how.columns.values() for name in names}
        columns = {
            **how.columns,
            **{title(it, field.fields.get(it)): [it] for it in order if it not in joined},
        }
        is_table = bool(how.columns) or len(order) > _MOST_FIELDS_ON_A_LINE
        columns = {name: own for name, own in columns.items() if is_table and filled.keys() & set(own)}
        return Block(
            how.title or heading,
            [self._row(entry, field, how, list(columns.values())) for entry in entries],
            list(columns),
            field.type == "narrative",
            how.boxed,
            field.caution,
            self._blank if field.is_asked else "Not in the input",
        )

    def _row(self, entry: Node, field: RecordField, how: FieldLayout, columns: list[list[str]]) -> Row:
        order = {name: n for n, name in enumerate(chain([field.key], *columns))}
        stated = sorted(leaves(entry), key=lambda it: order.get(str(it[0][0]) if it[0] else "", len(order)))
        cells: list[list[Words]] = [[] for _ in range(len(columns) or 1)]
        for path, leaf in stated:
            names = [step for step in path if isinstance(step, str)]
            column = next((n for n, own in enumerate(columns) if names[0] in own), 0)
            labels = [title(name, field.fields.get(name)) for name in names]
            # A column names its values, and a key the one beside it. In a shared column, a title stays.
            is_titled = columns and len(columns[column]) > 1 and field.fields[names[0]].title
            labels = labels[1:] if (columns or field.key) and not is_titled else labels
            gap = ": " if field.key and not (columns or labels) and len(cells[0]) == 1 else "; "
            if lead := gap * bool(cells[column]) + "".join(f"{label}: " for label in labels):
                cells[column].append(Words(lead))
            cells[column] += _styled(leaf, how, "strong" if names == [field.key] else "plain")
        for name in _lacks(entry, how):
            cell = cells[next((n for n, own in enumerate(columns) if name in own), 0)]
            cell.append(Words(f"{'; ' * bool(cell)}{title(name, field.fields.get(name))}: "))
            cell.append(Words(self._lacking, "warning"))
        cited = (span for _, leaf in stated for it in (leaf, *leaf.conflicts) for span in it.evidence)
        sources = [self._numbers.setdefault(span, len(self._numbers) + 1) for span in dict.fromkeys(cited)]
        support = ", ".join(dict.fromkeys(mark(leaf).partition(":")[0] for _, leaf in stated))
        return Row(cells, list(self._warnings([leaf for _, leaf in stated])), support, sources)

    def _warnings(self, stated: list[Leaf]) -> Iterator[tuple[str, str]]:
        doubted = defaultdict(list)
        for leaf in stated:
            if leaf.doubt != REWORDED and (leaf.doubt or leaf.support == "none"):
                word = "UNSUPPORTED" if leaf.support == "none" else "DOUBT"
                doubted[word, leaf.doubt or "it cites nothing"].append(f"“{leaf.text}”")
        for (word, doubt), values in doubted.items():
            yield (
                word,
                one_line(f"{doubt}." if len(values) == len(stated) else f"{', '.join(values)}: {doubt}."),
            )
        for other in (other for leaf in stated for other in leaf.conflicts):
            where = "; ".join(dict.fromkeys(map(self._note_of, other.evidence))) or "no source"
            yield "CONFLICT", one_line(f"also stated: “{other.text}” ({where}).")

    def _note_of(self, span: Evidence) -> str:
        meta = self._notes[span.note].meta if span.note in self._notes else {}
        return f"{meta['type']}, {meta['time']}" if meta.keys() >= {"type", "time"} else span.note

    @property
    def key(self) -> str:
        """How far the values can be trusted, said once so that it need not be said of each."""
        counts = "; ".join(
            f"{self._support[it]} {words}" for it, words in _SUPPORT.items() if self._support[it]
        )
        return f"Values in this letter: {counts or 'none'}."

    @property
    def sources(self) -> list[str]:
        """In the order of their numbers, from 1."""
        return [one_line(f"“{span.text}” ({self._note_of(span)})") for span in self._numbers]


def _slots(
    group: Record, fields: Fields, within: Names, heading: str
) -> Iterator[tuple[Names, Node, RecordField, str]]:
    """Each field that holds values, with the title of its group."""
    for name, node in group.items():
        field = fields.get(name, RecordField())
        if isinstance(node, dict):
            inner = " › ".join(filter(None, (heading, title(name, field))))
            yield from _slots(node, field.fields, (*within, name), inner)
        else:
            yield (*within, name), node, field, heading


def _lacks(entry: Node, how: FieldLayout) -> list[str]:
    """The fields that its values call for, and that it leaves empty."""
    expected = dict.fromkeys(how.expects.get(leaf.text) for _, leaf in leaves(entry))
    return [name for name in expected if name and isinstance(entry, dict) and not entry.get(name)]


def _beginning(text: str, how: FieldLayout) -> str | None:
    return next((it for it in how.marks if re.match(rf"{re.escape(it)}\b", text)), None)


def _rank(entry: Node, how: FieldLayout) -> int:
    order = [*how.marks, None]
    return min((order.index(_beginning(leaf.text, how)) for _, leaf in leaves(entry)), default=0)


def _styled(leaf: Leaf, how: FieldLayout, usual: Style) -> list[Words]:
    text = one_line(leaf.text) + " (reworded)" * (leaf.doubt == REWORDED)
    if beginning := _beginning(text, how):
        return [Words(beginning, how.marks[beginning]), Words(text.removeprefix(beginning))]
    return [Words(text, usual)]
