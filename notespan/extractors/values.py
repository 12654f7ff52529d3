"""Values for any engine's result, computed from the words that it placed."""

import datetime as dt
from collections.abc import Mapping
from contextlib import suppress

from notespan.guidelines import EventGuideline, RecordGuideline
from notespan.model import RecordResult, Result, ValueSpan
from notespan.parsers.notes.options import DATE
from notespan.parsers.tables.dates import parse_date


def date_of(meta: Mapping[str, str]) -> dt.date | None:
    """Of a note. One of a stay has a `time`."""
    with suppress(ValueError):
        if moment := parse_date(meta.get(DATE) or meta.get("time", "")):
            return moment.date()
    return None


def events_with_values(result: Result, guideline: EventGuideline) -> Result:
    today = date_of(result.meta)
    events = []
    for event in result.events:
        valued: dict[str, object] = {}
        for name, part in guideline.measured.get(event.type, {}).items():
            spans = [event.trigger] if name == "trigger" else event.spans.get(name, [])
            read = [ValueSpan.of(span, part.read(span.text, today)) for span in spans]
            valued[name] = read[0] if name == "trigger" else read
        events.append(event.model_copy(update=valued) if valued else event)
    return result.model_copy(update={"events": events})


def record_with_values(result: RecordResult, guideline: RecordGuideline) -> RecordResult:
    return result
