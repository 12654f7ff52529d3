"""Guidelines: what to extract, in the user's own terms."""

from notespan.guidelines.events import Argument, EventGuideline, EventType
from notespan.guidelines.loader import (
    BUILT_IN,
    Guideline,
    Schema,
    guideline_file,
    load_event_guideline,
    load_guideline,
)
from notespan.guidelines.records import RecordField, RecordGuideline

__all__ = [
    "BUILT_IN",
    "Argument",
    "EventGuideline",
    "EventType",
    "Guideline",
    "RecordField",
    "RecordGuideline",
    "Schema",
    "guideline_file",
    "load_event_guideline",
    "load_guideline",
]
