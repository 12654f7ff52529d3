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
from notespan.model import BaseResult
from notespan.parsers.exports.facts import Meaning, meanings, with_guideline
from notespan.parsers.exports.rows import spooled, write_database_csv, write_parquet_rows
from notespan.parsers.format import Output
from notespan.parsers.notes import SOURCE_ID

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
_UNKNOWN = (
    "term_exists is empty for events that may or may not be denied ({}). Give the guideline's labels their"
    " `marks:`, and each event its required labels."
)


def write(results: Iterable[BaseResult], output: Output) -> None:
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


def _values(row: dict[str, object], id_type: type) -> list[object]:
    row |= {"note_id": id_type(row["note_id"]), "nlp_date": date.fromisoformat(str(row["nlp_date"]))}
    return [*map(row.get, _COLUMNS)]


def _numbered(rows: Iterator[dict[str, object]]) -> Iterator[dict[str, object]]:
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


def _rows(results: Iterable[BaseResult], output: Output, doubts: Counter[str]) -> Iterator[dict[str, object]]:
    system, today = f"notespan {version('notespan')}", date.today().isoformat()
    for given in results:
        result, guideline = with_guideline(given, output.guideline, NAME)
        note_id = _AS_PANDAS_WRITES.sub(r"\1", result.meta.get(SOURCE_ID, result.id))
        if result.events and not _INTEGER.fullmatch(note_id):
            doubts[_NOT_INTEGERS] += 1
        elif result.events and abs(int(note_id)) > _LARGEST_ID:
            doubts[_TOO_LARGE] += 1
        for meaning in meanings(result, guideline):
            doubts[_UNKNOWN] += meaning.marks is None
            trigger = meaning.event.trigger
            rule = meaning.code_rule()
            codes = (rule.value or rule.code) if rule else []
            yield {
                "note_id": _storable(note_id),
                "snippet": _storable(meaning.quotes.sentence(meaning.event, _SHORT))
                if output.text and result.text
                else None,
                "offset": str(trigger.start),
                "lexical_variant": _storable(trigger.text[:_SHORT]),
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
