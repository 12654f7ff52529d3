"""What goes in and what comes out: notes, spans, events, records and results."""

from notespan.model.base import (
    REVIEWED,
    BaseResult,
    Computed,
    Concept,
    Data,
    Json,
    Match,
    Note,
    Outcome,
    Range,
    Reading,
    Rejected,
    Scalar,
    Span,
    Support,
    Value,
    ValueSpan,
    omit_when_empty,
)
from notespan.model.events import (
    ArgumentSpelling,
    Event,
    EventSpelling,
    Label,
    Mention,
    Relation,
    RelationSpelling,
    Result,
    mention_keys,
    mentions,
)
from notespan.model.records import (
    Evidence,
    FieldPath,
    Leaf,
    Node,
    Record,
    RecordResult,
    Source,
    leaves,
    plain,
)

__all__ = [
    "REVIEWED",
    "AnyResult",
    "ArgumentSpelling",
    "BaseResult",
    "Computed",
    "Concept",
    "Data",
    "Event",
    "EventSpelling",
    "Evidence",
    "FieldPath",
    "Json",
    "Label",
    "Leaf",
    "Match",
    "Mention",
    "Node",
    "Note",
    "Outcome",
    "Range",
    "Reading",
    "Record",
    "RecordResult",
    "Rejected",
    "Relation",
    "RelationSpelling",
    "Result",
    "Scalar",
    "Source",
    "Span",
    "Support",
    "Value",
    "ValueSpan",
    "leaves",
    "mention_keys",
    "mentions",
    "note_of",
    "omit_when_empty",
    "plain",
]

AnyResult = Result | RecordResult


def note_of(result: AnyResult) -> Note:
    """What the result was made from, as far as it holds the text."""
    sources = result.notes if isinstance(result, RecordResult) else []
    parts = tuple(Note(source.id, source.text or "", source.meta) for source in sources)
    return Note(result.id, result.text or "", result.meta, parts=parts)
