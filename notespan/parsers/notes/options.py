"""What the readers of notes share: their options, the names in a note's `meta`, and why a note fails."""

from collections.abc import Sequence
from typing import TypedDict

from notespan.parsers.tables import DateOrder

PATIENT = "patient"
DATE = "date"
"""2024-01-31 or 2024-01-31T09:30:00. A date that could not be read is kept as it was written."""
SOURCE_ID = "source_id"
"""The id in the input, where that was a duplicate and the note was given another."""
REFERENCE = "reference"
"""The FHIR resource that the note came from."""
REPLACES = "replaces"
"""The references of the documents that this one corrects, with spaces between them."""

SIZE_LIMIT = 10_000_000
"""In bytes."""
TOO_LARGE = f"this note is over the limit of {SIZE_LIMIT // 10**6} MB. Split it."
BLANK = "this note is blank. If it had a text, export it again."
OTHER_LANGUAGE = "not in a language that the model was trained on"


class ReadOptions(TypedDict, total=False):
    """How to read notes. The command's options have the same names."""

    id_column: str
    text_column: str
    line_column: str
    patient_column: str
    date_column: str
    date_order: DateOrder
    keep_columns: Sequence[str]
    encoding: str
