"""The NOTE_NLP table of the OMOP Common Data Model, version 5.4."""

import re
import warnings
from collections import Counter
from collections.abc import Iterable, Iterator
from datetime import date, datetime
from importlib.metadata import version
from itertools import count

from notespan.errors import NotespanWarning
from notespan.guidelines.codes import OMOP, Code
from notespan.model import BaseResult
from notespan.parsers.exports.facts import Meaning, meanings, with_guideline
from notespan.parsers.exports.rows import write_rows
from notespan.parsers.format import Output
from notespan.parsers.notes import SOURCE_ID

NAME = "OMOP output"
_COLUMNS: dict[str, type] = {
    "note_nlp_id": int,
    "note_id": str,
    "section_concept_id": int,
    "snippet": str,
    "offset": str,
    "lexical_variant": str,
    "note_nlp_concept_id": int,
    "note_nlp_source_concept_id": int,
    "nlp_system": str,
    "nlp_date": date,
    "nlp_datetime": datetime,
    "term_exists": str,
    "term_temporal": str,
    "term_modifiers": str,
}
# One less than the columns hold, for the apostrophe that keeps a cell from being a formula.
_SHORT, _LONG = 249, 1999
_NO_CONCEPT = 0
_INTEGER = re.compile(r"-?[0-9]{1,19}")
_SYNTAX = re.compile(r"[;=\s]+")

_NOT_INTEGERS = "NOTE_NLP.note_id is an integer, and some notes have other ids ({}). Map them before loading."
_UNKNOWN = (
    "term_exists is empty for events that may or may not be denied ({}). Give the guideline's labels their"
    " `marks:`, and each event its required labels."
)


def write(results: Iterable[BaseResult], output: Output) -> None:
    doubts: Counter[str] = Counter()
    write_rows(output.path, _COLUMNS, ([*map(row.get, _COLUMNS)] for row in _rows(results, output, doubts)))
    for message, number in (+doubts).items():
        warnings.warn(f"{output.path}: {message.format(number)}", NotespanWarning, stacklevel=2)


def _rows(results: Iterable[BaseResult], output: Output, doubts: Counter[str]) -> Iterator[dict[str, object]]:
    system, today, numbers = f"notespan {version('notespan')}", date.today(), count(1)
    for given in results:
        result, guideline = with_guideline(given, output.guideline, NAME)
        note_id = result.meta.get(SOURCE_ID, result.id)
        doubts[_NOT_INTEGERS] += bool(result.events and not _INTEGER.fullmatch(note_id))
        for meaning in meanings(result, guideline):
            doubts[_UNKNOWN] += meaning.marks is None
            trigger = meaning.event.trigger
            rule = meaning.code_rule()
            codes = (rule.value or rule.code) if rule else []
            yield {
                "note_nlp_id": next(numbers),
                "note_id": note_id,
                "snippet": meaning.quotes.sentence(meaning.event, _SHORT)
                if output.text and result.text
                else None,
                "offset": str(trigger.start),
                "lexical_variant": trigger.text[:_SHORT],
                "note_nlp_concept_id": next((int(it.code) for it in codes if it.system == OMOP), _NO_CONCEPT),
                "nlp_system": f"{system} {guideline.name}"[:_SHORT],
                "nlp_date": today,
                "term_modifiers": _modifiers(meaning, codes),
                **_standing(meaning),
            }


def _standing(meaning: Meaning) -> dict[str, str]:
    if (marks := meaning.marks) is None:
        return {}
    return {
        "term_exists": "Y" if marks <= {"past"} else "N",
        "term_temporal": "future" if "future" in marks else "past" if "past" in marks else "present",
    }


def _modifiers(meaning: Meaning, codes: list[Code]) -> str:
    """What decides the meaning comes first, so that it is never what gets cut."""
    event = meaning.event
    pairs = [("type", event.type), *meaning.labels.items()]
    pairs += [("mark", mark) for mark in sorted(meaning.marks or ())]
    pairs += [("code", f"{it.system}|{it.code}") for it in codes if it.system != OMOP]
    pairs += [(name, span.text) for name, spans in event.spans.items() for span in spans]
    # A note's words must not be able to pass for another modifier.
    return ";".join(f"{name}={_SYNTAX.sub(' ', value)}" for name, value in pairs)[:_LONG]
