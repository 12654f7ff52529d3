"""The NOTE_NLP table of the OMOP Common Data Model, version 5.4."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from datetime import date, datetime
from hashlib import blake2b
from importlib.metadata import version
from itertools import chain

from notespan.errors import warn
from notespan.guidelines.codes import OMOP, Code
from notespan.model import AnyResult, Concept, Leaf, Range, RecordResult, Result, Span
from notespan.parsers.exports.facts import (
    Meaning,
    NoteWords,
    meanings,
    supported,
    value_parts,
    value_spans,
    with_guideline,
)
from notespan.parsers.exports.rows import spooled, write_database_csv, write_parquet_rows
from notespan.parsers.exports.wide import column_name
from notespan.parsers.format import Output
from notespan.parsers.notes import SOURCE_ID

Row = dict[str, object]
_Found = tuple[str, str, Span, Row]
"""The note's id, the guideline's name, the words, and the columns that differ between events and records."""

NAME = "OMOP output"
_COLUMNS: dict[str, type] = {
    "note_nlp_id": int,
    "note_id": int,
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
_SHORT, _LONG = 250, 2000
_LARGEST_ID = 2**31 - 1
_FIRST_ID = 2**27
"""Below it are the ids of other tools, which mostly count from 1."""
_NO_CONCEPT = 0
_INTEGER = re.compile(r"-?[0-9]{1,18}")
_AS_PANDAS_WRITES = re.compile(r"^([0-9]+)\.0$")
_UNLOADABLE = re.compile(r"\0|(?<=[\r\n])\\(?=\.[\r\n])")
"""PostgreSQL stores no NUL, and takes a line of \\. for the end of the data."""
_SYNTAX = re.compile(r"[;=\s\0]+")

_NOT_INTEGERS = "NOTE_NLP.note_id is an integer, and some notes have other ids ({}). Map them before loading."
_TOO_LARGE = (
    "NOTE_NLP.note_id has 32 bits, and some notes have larger ids ({}). Make that column a bigint, as it must"
    " be in your NOTE table, before loading."
)
_CUT = "term_modifiers holds 2,000 characters, so some rows ({}) lack their last modifiers. CSV has them all."
_NO_PLACE = "values that have no quote are left out ({}), since a row needs a place in its note."
_UNKNOWN = (
    "term_exists is empty for events that may or may not be denied ({}). Give the guideline's labels their"
    " `marks:`, and each event its required labels."
)


def write(results: Iterable[AnyResult], output: Output) -> None:
    doubts: Counter[str] = Counter()
    rows = _numbered(_rows(results, output, doubts))
    if output.path.suffix.lower() != ".parquet":
        write_database_csv(output.path, _COLUMNS, (_values(row, str) for row in rows))
    else:
        with spooled(rows, output.path) as rows:
            id_type = str if doubts[_NOT_INTEGERS] else int
            columns = _COLUMNS | {"note_id": id_type}
            write_parquet_rows(output.path, columns, (_values(row, id_type) for row in rows))
    for message, number in (+doubts).items():
        warn(f"{output.path}: {message.format(number)}")


def _values(row: Row, id_type: type) -> list[object]:
    row |= {"note_id": id_type(row["note_id"]), "nlp_date": date.fromisoformat(str(row["nlp_date"]))}
    return [*map(row.get, _COLUMNS)]


def _numbered(rows: Iterator[Row]) -> Iterator[Row]:
    """From a start that the first row decides, so that exports of other notes can go into the same table.

    A hash of each row would collide within some 50,000 rows, in a column of 32 bits.
    """
    if first := next(rows, None):
        identity = repr([first[name] for name in ("note_id", "offset", "term_modifiers", "nlp_system")])
        start = int.from_bytes(blake2b(identity.encode(), digest_size=8).digest())
        for number, row in enumerate(chain([first], rows), start):
            row["note_nlp_id"] = _FIRST_ID + number % (_LARGEST_ID - _FIRST_ID)
            yield row


def _storable(text: str) -> str:
    return _UNLOADABLE.sub(" ", text)


def _rows(results: Iterable[AnyResult], output: Output, doubts: Counter[str]) -> Iterator[Row]:
    system, today = f"notespan {version('notespan')}", date.today().isoformat()
    for result in results:
        ids: dict[str, str] = {}
        found = (
            _event_rows(result, output, doubts)
            if isinstance(result, Result)
            else _record_rows(result, output, doubts)
        )
        for note, guideline, span, row in found:
            if note not in ids:
                ids[note] = _note_id(result.meta.get(SOURCE_ID, note) if note == result.id else note, doubts)
            if len(modifiers := str(row["term_modifiers"])) > _LONG:
                doubts[_CUT] += 1
                # Half of a pair could say something else, as 12 does for 120.
                row["term_modifiers"] = modifiers[: _LONG + 1].rpartition(";")[0]
            yield row | {
                "note_id": ids[note],
                "offset": str(span.start),
                "lexical_variant": _storable(span.text[:_SHORT]),
                "nlp_system": f"{system} {guideline}".strip()[:_SHORT],
                "nlp_date": today,
            }


def _note_id(given: str, doubts: Counter[str]) -> str:
    note_id = _AS_PANDAS_WRITES.sub(r"\1", given)
    if not _INTEGER.fullmatch(note_id):
        doubts[_NOT_INTEGERS] += 1
    elif abs(int(note_id)) > _LARGEST_ID:
        doubts[_TOO_LARGE] += 1
    return _storable(note_id)


def _event_rows(given: Result, output: Output, doubts: Counter[str]) -> Iterator[_Found]:
    result, guideline = with_guideline(given, output.guideline, NAME)
    for meaning in meanings(result, guideline):
        doubts[_UNKNOWN] += meaning.marks is None
        rule = meaning.code_rule()
        codes = (rule.value or rule.code) if rule else []
        concept = meaning.event.trigger.concept
        linked = (concept and concept.omop_id) or _NO_CONCEPT
        row: Row = {
            "note_nlp_concept_id": next((int(it.code) for it in codes if it.system == OMOP), linked),
            "note_nlp_source_concept_id": concept and concept.omop_source_id,
            "term_modifiers": _modifiers(meaning, codes),
            **_standing(meaning),
        }
        if output.text and result.text:
            row["snippet"] = _storable(meaning.quotes.sentence(meaning.event, _SHORT))
        yield result.id, guideline.name, meaning.event.trigger, row


def _record_rows(result: RecordResult, output: Output, doubts: Counter[str]) -> Iterator[_Found]:
    """A row for each value, at its first quote. Only a yes or a no says whether something exists."""
    notes = {name: NoteWords(it.text) for name, it in result.sources.items() if output.text and it.text}
    for path, leaf in supported(result, doubts):
        if not leaf.evidence:
            doubts[_NO_PLACE] += 1
            continue
        span, concept = leaf.evidence[0], leaf.concept
        pairs = [("field", column_name(path)), ("support", leaf.support)]
        pairs += [("code", _code(concept))] if concept else []
        pairs += [("unit", leaf.unit)] if leaf.unit else []
        pairs += [(part, str(it)) for part, it in _amounts(leaf).items() if it is not None]
        row: Row = {
            "note_nlp_concept_id": (concept and concept.omop_id) or _NO_CONCEPT,
            "note_nlp_source_concept_id": concept and concept.omop_source_id,
            "term_modifiers": _joined([*pairs, *([("doubt", leaf.doubt)] if leaf.doubt else [])]),
        }
        if isinstance(leaf.value, bool):
            row["term_exists"] = "Y" if leaf.value else "N"
        if words := notes.get(span.note):
            row["snippet"] = _storable(words.passage(span.start, span.end, span, _SHORT))
        yield span.note, result.guideline or "", span, row


def _code(concept: Concept) -> str:
    return "|".join(filter(None, [concept.system, concept.code]))


def _amounts(leaf: Leaf) -> dict[str, object]:
    if isinstance(leaf.value, Range):
        return leaf.value.parts
    return {"value": leaf.value if leaf.unit else leaf.text}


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
    for name, spans in {"": [event.trigger], **event.spans}.items():
        concepts = (span.concept for span in spans if span.concept)
        pairs += [(f"{name}_code" if name else "code", _code(it)) for it in concepts]
    for name, own in value_spans(event).items():
        pairs += [(f"{name}_{part}", str(it)) for span in own for part, it in value_parts(span).items()]
    pairs += [(name, span.text) for name, spans in event.spans.items() for span in spans]
    return _joined(pairs)


def _joined(pairs: Iterable[tuple[str, str]]) -> str:
    """A note's words must not be able to pass for another modifier."""
    return ";".join(f"{name}={_SYNTAX.sub(' ', value)}" for name, value in pairs)
