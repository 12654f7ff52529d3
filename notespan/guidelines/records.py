"""The record guideline: nested fields with their definitions, rules and worked examples."""

import math
import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from functools import cached_property
from itertools import chain
from typing import Any, Literal, Self

from pydantic import Field, ValidationError, model_validator

from notespan.errors import choices
from notespan.guidelines.base import BaseGuideline, Defined, Listed, Mistake, Part
from notespan.guidelines.letters import LetterLayout, names_field
from notespan.guidelines.limits import check_classes
from notespan.guidelines.measures import TYPES_OF_KEYS, Measured
from notespan.model import (
    Concept,
    Evidence,
    FieldPath,
    Leaf,
    Node,
    Note,
    Range,
    Record,
    RecordResult,
    Scalar,
    Source,
    Support,
)
from notespan.text import statements

Names = tuple[str, ...]
STAGES = ("question", "evidence", "answer", "links")
"""The fields of a guideline with `input: question`, in the order in which they are filled."""
QUESTION, CLINICIAN_QUESTION = "question", "clinician_question"
"""The names in a note's `meta` of what is asked about it."""
REWORDED = "it rewords the question, and cites no note"
"""The `doubt` of the first stage's value, which states nothing that evidence could support."""
_BOOLEANS = {"true": True, "yes": True, "false": False, "no": False}


class RecordLabel(Defined):
    classifier: bool = False
    """In an ensemble, the classifier prevails when it chooses this label."""


class RecordField(Measured):
    """A group if it has fields, and otherwise a value of its type."""

    title: str = ""
    type: Literal["text", "narrative", "number", "integer", "boolean", "date", "duration"] = "text"
    many: bool = Field(default=False, alias="list")
    labels: dict[str, RecordLabel] = Field(default_factory=dict)
    vocabulary: str | None = None
    """The one of the guideline's `vocabularies` that its values are linked to."""
    topic: bool = False
    """The label says what the text is about, so a denial is evidence for it too."""
    fields: "dict[str, RecordField]" = Field(default_factory=dict)
    key: str | None = None
    """In a list of groups, the field that tells which items are about the same thing."""
    column: Listed[str] = Field(default_factory=list)
    """The input column that fills this field, by each of its names. The model never sees its cell."""
    or_notes: bool = False
    """The model is asked for the field too, and its value stands where the column gives none."""
    at: Literal["start", "end"] | None = None
    """The moment that the field speaks of, in notes that change their mind."""
    rollup: Literal["latest", "earliest", "highest", "lowest", "all"] | None = None
    """Which of a patient's reports gives this field, or this whole group. By default the latest does."""
    denials: Listed[str] = Field(default_factory=list)
    """Stock phrases which say that there is nothing to list. They never displace a value."""
    cues: Listed[str] = Field(default_factory=list)
    """Beginnings of words that show a sentence to be about this field, whatever a denial says."""
    caution: str = ""
    """Shown to the reader beside the field."""
    pattern: str | None = None
    min_length: int | None = Field(default=None, ge=0)
    max_length: int | None = Field(default=None, ge=0)
    min_items: int | None = Field(default=None, ge=0)
    max_items: int | None = Field(default=None, ge=0)
    max_words: int | None = Field(default=None, ge=1)
    """With `input: question`, the length of the question or the answer."""
    min_confidence: float | None = Field(default=None, ge=0, le=1)
    """With `input: question`, how sure the model must be of a link."""

    @model_validator(mode="after")
    def _check(self) -> Self:
        given = {name for name in self.model_fields_set if getattr(self, name)}
        for name, excluded in (
            ("fields", ("type", "labels", "column")),
            ("column", ("type", "labels", "many")),
        ):
            for other in excluded:
                if {name, other} <= given:
                    written = "list" if other == "many" else other
                    raise Mistake(f"a field with `{name}` has no `{written}`. Remove one.", written)
        if self.or_notes and not self.column:
            raise Mistake("this is for a field with a `column`. Remove it.", "or_notes")
        if self.labels and self.type in ("narrative", "boolean"):
            raise Mistake(f"a {self.type} has no labels. Remove one.", "labels")
        if self.key is not None and not (self.many and self.fields):
            raise Mistake("only a list of groups has a key. Add `list: true` and `fields:`.", "key")
        if self.key is not None and (self.key not in self.fields or not self.fields[self.key].is_single):
            single = [name for name, field in self.fields.items() if field.is_single]
            raise Mistake(choices("single-valued field", self.key, single), "key")
        if self.denials and self.fields and not self.key:
            raise Mistake("a group needs `key:` to say which field a denial stands in.", "denials")
        if self.many and any(field.column for field in slots(self.fields).values()):
            raise Mistake("a column cannot fill a field inside a list. Move that field out.", "fields")
        if self.rollup == "all" and not self.is_list:
            raise Mistake("only a list can hold the values of all reports. Add `list: true`.", "rollup")
        if self.rollup in ("highest", "lowest") and not self.first_value[1].has_order:
            raise Mistake(
                "this compares labels, dates, or numbers of one unit; of a group, its first field.", "rollup"
            )
        if (self.rollup or self.many) and _has_rollup(self.fields):
            raise Mistake("these fields come from one report together, so none has a `rollup`.", "fields")
        self.choices  # noqa: B018
        return self

    @model_validator(mode="after")
    def _check_limits(self) -> Self:
        if self.labels and self.is_computed:
            raise Mistake("a value that is read from the note's words has no labels. Remove them.", "labels")
        for key in ("min_items", "max_items"):
            if getattr(self, key) is not None and not self.is_list:
                raise Mistake("this is for a list. Add `list: true`, or remove this.", key)
        try:
            re.compile(self.pattern or "")
        except re.error as error:
            raise Mistake(f"this is no regular expression that Python reads ({error}).", "pattern") from None
        return self

    @cached_property
    def is_checked(self) -> bool:
        """Whether code computes or limits its values, or those of a field within it."""
        limits = (getattr(self, key) for key in (*TYPES_OF_KEYS, "min_items", "max_items"))
        inner = (field.is_checked for field in self.fields.values())
        return self.is_computed or any(it is not None for it in limits) or any(inner)

    def breaches(self, value: Scalar | Range) -> Iterator[str]:
        yield from super().breaches(value)
        if isinstance(value, str):
            if self.pattern and not re.search(self.pattern, value):
                yield f"it does not fit the pattern {self.pattern}"
            yield from _beyond(len(value), self.min_length, self.max_length, "it has {} characters")

    def count_breach(self, items: int) -> str | None:
        return next(_beyond(items, self.min_items, self.max_items, "its list has {} items"), None)

    @property
    def first_value(self) -> "tuple[Names, RecordField]":
        """The field itself, or the first inside it that is no group, behind the way there."""
        for name, field in self.fields.items():
            path, first = field.first_value
            return (name, *path), first
        return (), self

    @property
    def has_order(self) -> bool:
        mixed_units = self.unit and not self.value_unit
        return bool(self.labels) or not (self.type in ("text", "narrative") or mixed_units)

    @property
    def is_computed(self) -> bool:
        """A number with no `unit` is the model's own."""
        return self.type in ("date", "duration") or bool(self.unit or self.pick)

    @property
    def is_list(self) -> bool:
        return self.many or self.type == "narrative"

    @property
    def is_asked(self) -> bool:
        return self.or_notes or not self.column

    @property
    def is_single(self) -> bool:
        return not (self.is_list or self.fields)

    @cached_property
    def choices(self) -> list[Scalar]:
        """The labels, as values of the field's type."""
        return [self._typed(label, "labels") for label in self.labels]

    def value(self, written: Scalar, *path: str | int) -> Scalar | Range:
        """What a file's cell stands for. A label may be in any letter case."""
        if self.is_computed:
            reading = self.read_freely(str(written), implied=True)
            if reading.value is None:
                raise Mistake(f"expected a value of the type {self.type}, and {reading.doubt}.", *path)
            return reading.value
        value = self._typed(written, *path)
        if not self.labels or value in self.choices:
            return value
        for choice in self.choices:
            if str(choice).casefold() == str(value).casefold():
                return choice
        raise Mistake(f"this is none of the labels: {', '.join(self.labels)}.", *path)

    def _typed(self, written: Scalar, *path: str | int) -> Scalar:
        text = str(written).strip()
        try:
            if self.type == "boolean":
                return _BOOLEANS[text.casefold()]
            if self.type in ("number", "integer"):
                number = float(text)
                if not math.isfinite(number) or (self.type == "integer" and not number.is_integer()):
                    raise ValueError
                return int(number) if number.is_integer() else number
        except (KeyError, ValueError):
            raise Mistake(f"expected a value of the type {self.type}.", *path) from None
        return text


def _beyond(count: int, least: int | None, most: int | None, what: str) -> Iterator[str]:
    if count < (least or 0):
        yield f"{what.format(count)}, and the least is {least}"
    if most is not None and count > most:
        yield f"{what.format(count)}, and the most is {most}"


Fields = Mapping[str, RecordField]


def slots(fields: Fields, within: Names = ()) -> dict[Names, RecordField]:
    """The fields that hold values or lists, by their path. Plain groups only give them their place."""
    found: dict[Names, RecordField] = {}
    for name, field in fields.items():
        is_plain_group = field.fields and not field.many
        found |= slots(field.fields, (*within, name)) if is_plain_group else {(*within, name): field}
    return found


def title(name: str, field: RecordField | None = None) -> str:
    words = name.replace("_", " ").strip()
    return (field and field.title) or words[:1].upper() + words[1:]


def entries(record: Node, path: Names) -> list[Node]:
    """What the record holds at a slot, as a list whether or not the field is one."""
    for name in path:
        record = record.get(name) if isinstance(record, dict) else None
    return record if isinstance(record, list) else [record] if record else []


def nested(fields: Fields, held: Mapping[Names, Sequence[Node]], within: Names = ()) -> Record:
    """The record with these entries at its slots, and every other field empty."""
    record: Record = {}
    for name, field in fields.items():
        path = (*within, name)
        if field.fields and not field.many:
            record[name] = nested(field.fields, held, path)
        else:
            found = list(held.get(path, ()))
            record[name] = found if field.is_list else next(iter(found), None)
    return record


class RecordExample(Part):
    text: str
    question: str = ""
    """With `input: question`, what is asked about the text."""
    record: dict[str, Any]


class RecordGuideline(BaseGuideline):
    title: str = ""
    input: Literal["note", "stay", "dialogue", "question"] = "note"
    """What one record is made from."""
    leave_out: Listed[str] = Field(default_factory=list)
    """The notes of a stay whose type holds one of these are not read."""
    verify: bool = False
    shots: int = Field(default=3, ge=0)
    fields: dict[str, RecordField] = Field(min_length=1)
    examples: list[RecordExample] = Field(default_factory=list)
    letter: LetterLayout | None = None

    @model_validator(mode="after")
    def _check(self) -> Self:
        check_classes(_groups(self.fields), "groups of fields", "fields")
        _check_stages(self)
        if self.letter:
            _check_letter(self.letter, self.slots)
        self.worked_examples  # noqa: B018
        return self

    @property
    def answers_questions(self) -> bool:
        return self.input == "question"

    @cached_property
    def slots(self) -> dict[Names, RecordField]:
        return slots(self.fields)

    @cached_property
    def label_slots(self) -> dict[Names, RecordField]:
        """Those that take one label, which a classifier can decide."""
        return {path: field for path, field in self.slots.items() if field.labels and field.is_single}

    @cached_property
    def worked_examples(self) -> list[RecordResult]:
        results = []
        for index, example in enumerate(self.examples):
            meta = {QUESTION: example.question.strip()} if example.question else {}
            note = Note(f"example-{index + 1}", example.text.strip(), meta)
            results.append(self.read_values(note, example.record, ("examples", index, "record")))
        return results

    def read_values(self, note: Note, values: Any, path: FieldPath = ()) -> RecordResult:
        """The result that plain values stand for. Raises `Mistake` if they break this guideline.

        A value may be written as `{value: ..., quotes: ...}`, and a group may have `quotes` for all of its.
        """
        return self.result(note, _read_group(self.fields, values, note, [], path))

    def result(self, note: Note, record: Record | None = None, **fields: Any) -> RecordResult:
        """A note's result, or a stay's."""
        return RecordResult(
            id=note.id,
            guideline=self.name,
            meta=dict(note.meta),
            text=None if note.parts else note.text,
            notes=[Source(id=part.id, meta=dict(part.meta), text=part.text) for part in note.parts],
            record=record or {},
            **fields,
        )

    def fields_along(self, path: FieldPath) -> list[tuple[str, RecordField]]:
        """Each field on the way to a leaf, with its name."""
        along: list[tuple[str, RecordField]] = []
        for name in path:
            if isinstance(name, str):
                along.append((name, (along[-1][1].fields if along else self.fields)[name]))
        return along


def _has_rollup(fields: Fields) -> bool:
    return any(field.rollup or _has_rollup(field.fields) for field in fields.values())


def _groups(fields: Fields) -> int:
    return sum(1 + _groups(field.fields) for field in fields.values() if field.fields)


def _check_letter(letter: LetterLayout, fields: Mapping[Names, RecordField]) -> None:
    for key, name in letter.names():
        if not (named := [field for path, field in fields.items() if names_field(name, path)]):
            raise Mistake(choices("field", name, [path[-1] for path in fields]), "letter", key)
        if key == "first":
            how = letter.first[name]
            for part, inner in (("columns", chain(*how.columns.values())), ("expects", how.expects.values())):
                for unknown in set(inner) - named[0].fields.keys():
                    raise Mistake(choices("field", unknown, named[0].fields), "letter", key, name, part)


def _check_stages(guideline: RecordGuideline) -> None:
    asks = guideline.answers_questions
    if asks and guideline.fields.keys() != set(STAGES):
        raise Mistake(f"with `input: question`, the fields are {', '.join(STAGES)}.", "fields")
    for path, field in guideline.slots.items():
        place = [step for name in path for step in ("fields", name)]
        if asks and (len(path) > 1 or field.fields or field.labels or field.is_list == (path == STAGES[:1])):
            raise Mistake("the question is one text, and each other stage is a list of texts.", *place)
        for key, stages in (("max_words", ("question", "answer")), ("min_confidence", ("links",))):
            if getattr(field, key) is not None and not (asks and path[0] in stages):
                fix = f"only for {' and '.join(stages)}, with `input: question`. Remove it."
                raise Mistake(f"this is {fix}", *place, key)
    for index, example in enumerate(guideline.examples):
        if asks != bool(example.question.strip()):
            raise Mistake("an example has `question:` if, and only if, `input: question`.", "examples", index)


def _read_group(fields: Fields, values: Any, note: Note, cited: list[Evidence], path: FieldPath) -> Record:
    values = values or {}
    if not isinstance(values, dict):
        raise Mistake(f"expected the fields {', '.join(fields)}.", *path)
    for name in values.keys() - fields.keys() - {"quotes"}:
        raise Mistake(choices("field", str(name), fields), *path, name)
    if "quotes" not in fields:
        cited = _evidence(values.get("quotes"), note, path) or cited
    record: Record = {}
    for name, field in fields.items():
        written, place = values.get(name), (*path, name)
        if field.fields and not field.many:
            record[name] = _read_group(field.fields, written, note, cited, place)
            continue
        items = (
            {(*place, n): it for n, it in enumerate(written)}
            if isinstance(written, list)
            else {place: written}
        )
        found = [node for at, item in items.items() for node in _read_entries(field, item, note, cited, at)]
        if len(found) > 1 and not field.is_list:
            raise Mistake("this field holds one value, not a list.", *place)
        record[name] = found if field.is_list else next(iter(found), None)
    return record


def _read_entries(
    field: RecordField, written: Any, note: Note, cited: list[Evidence], path: FieldPath
) -> Iterator[Node]:
    if field.fields:
        yield from [_read_group(field.fields, written, note, cited, path)] if written else []
        return
    concept = None
    if isinstance(written, dict) and "value" in written:
        code, term = written.get("code"), str(written.get("term") or "") or None
        concept = Concept(code=str(code), term=term) if code else None
        written, cited = written["value"], _evidence(written.get("quotes"), note, path)
    if written is None or not str(written).strip():
        return
    if field.is_computed and isinstance(written, dict) and written.keys() <= Range.model_fields.keys():
        with suppress(ValidationError):
            written = str(Range.model_validate(written))
    if not isinstance(written, Scalar):
        raise Mistake("expected a value, or `value:` with `quotes:`.", *path)
    if field.is_computed:
        yield _computed_leaf(field, str(written).strip(), cited, path)
        return
    value = field.value(written, *path)
    text = str(value)
    for part in [text[a:b] for a, b in statements(text)] if field.type == "narrative" else [value]:
        yield Leaf(
            value=part,
            concept=concept,
            evidence=cited,
            support="quoted" if cited else "input" if field.column else "none",
        )


def _computed_leaf(field: RecordField, written: str, cited: list[Evidence], path: FieldPath) -> Leaf:
    """It may be written as its value, or as words of its quote, even such as cannot be read."""
    value, unit, doubt = field.read_freely(written, implied=True)
    found = ((it.text, field.find(written, it.text)) for it in cited)
    words = next((text[slice(*field.whole(text, *bounds))] for text, bounds in found if bounds), None)
    if not words:
        field.value(written, *path)  # raises if it cannot be read
    support: Support = "quoted" if cited and not doubt else "none"
    return Leaf(value=value, unit=unit, words=words, evidence=cited, support=support, doubt=doubt)


def _evidence(quotes: Any, note: Note, path: FieldPath) -> list[Evidence]:
    found = []
    for quote in map(str, quotes if isinstance(quotes, list) else [quotes] if quotes else []):
        if (start := note.text.find(quote)) < 0:
            raise Mistake("a quote is not in the text. Copy it exactly.", *path, "quotes")
        found.append(Evidence(note=note.id, start=start, end=start + len(quote), text=quote))
    return found
