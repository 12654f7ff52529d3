"""The record guideline: nested fields with their definitions, rules and worked examples."""

from typing import Any, Literal

from pydantic import Field

from notespan.guidelines.base import BaseGuideline, Defined
from notespan.model import Note, Record, RecordResult, Source


class RecordField(Defined):
    """A group if it has fields, a label if it has labels, and otherwise a value of its type."""

    title: str = ""
    type: Literal["text", "narrative", "number", "integer", "boolean"] = "text"
    many: bool = Field(False, alias="list")
    labels: dict[str, Defined] = Field(default_factory=dict)
    fields: "dict[str, RecordField]" = Field(default_factory=dict)
    caution: str = ""


class RecordGuideline(BaseGuideline):
    fields: dict[str, RecordField] = Field(min_length=1)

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
