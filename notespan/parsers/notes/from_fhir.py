"""Notes that are FHIR DocumentReferences. Only text inside the file is read: no URL is ever followed."""

import base64
import json
import re
import warnings
from collections.abc import Iterator
from dataclasses import replace
from itertools import chain
from typing import Any

from notespan.errors import InputError, NotespanWarning, UsageError
from notespan.model import Note
from notespan.parsers.notes.from_files import decoded_note
from notespan.parsers.notes.ids import Placed
from notespan.parsers.notes.options import DATE, PATIENT, REFERENCE, ReadOptions
from notespan.parsers.tables import Table, TableRow
from notespan.parsers.tables.objects import object_row

_PATIENT = re.compile(r"(?:^|/)Patient/([^/]+)|^(urn:uuid:.+)")
_CHARSET = re.compile(r"""charset\s*=\s*["']?([\w.:-]+)""", re.IGNORECASE)
_WRONG_CHARSET = (
    "the attachment is not in the charset that its contentType names, or else UTF-8. Correct that."
)


def fhir_notes(table: Table, reading: ReadOptions) -> Iterator[Placed]:
    for name in ("id_column", "line_column", "patient_column", "date_column"):
        if reading.get(name):
            raise UsageError(
                f"{table.name} is FHIR, which needs no --{name.replace('_', '-')}. Leave it out."
            )
    kept = [table.column(name, option="--keep-columns") for name in reading.get("keep_columns") or ()]
    notes = _notes(table, kept)
    if (first := next(notes, None)) is None:
        raise InputError(f"{table.name}: there is no DocumentReference among these FHIR resources.")
    return chain([first], notes)


def _notes(table: Table, kept: list[str]) -> Iterator[Placed]:
    withdrawn = 0
    for number, row in enumerate(chain.from_iterable(map(_resources, table)), 1):
        if row.problem:
            yield row.place, Note(f"row-{number}", "", problem=f"{row.place}: {row.problem}")
        elif row["resourceType"] == "DocumentReference":
            if "entered-in-error" in (row["status"], row["docStatus"]):
                withdrawn += 1
            else:
                yield row.place, _note(row, f"row-{number}", kept)
    if withdrawn:
        message = f"{table.name}: documents marked entered-in-error are left out ({withdrawn})."
        warnings.warn(message, NotespanWarning, stacklevel=2)


def _resources(row: TableRow) -> list[TableRow]:
    if row.problem or row["resourceType"] != "Bundle":
        return [row]
    return [object_row(row.place, _at(entry, "resource") or {}) for entry in _items(row, "entry")]


def _note(row: TableRow, spare_id: str, kept: list[str]) -> Note:
    # Several attachments are one document in several formats.
    attachments = [_at(content, "attachment") for content in _items(row, "content")]
    plain = [
        it
        for it in attachments
        if (_text(it, "contentType") or "text/plain").lower().startswith("text/plain")
    ]
    attachment = next((it for it in plain if _text(it, "data")), None)
    subject = _parsed(row, "subject")
    patient = _PATIENT.search(_text(subject, "reference"))
    meta = {name: row[name] for name in kept} | {
        PATIENT: (patient[1] or patient[2]) if patient else _text(subject, "identifier", "value"),
        # `date` is when the reference was made, which after a migration is years past the visit.
        DATE: _text(_parsed(row, "context"), "period", "start")
        or _text(attachment, "creation")
        or row["date"],
        REFERENCE: row["id"] and f"DocumentReference/{row['id']}",
    }
    note = Note(row["id"] or spare_id, "")
    if attachment:
        note = _attached(note, attachment, row.place)
    elif any(_text(it, "url") for it in plain):
        problem = "the text is behind a URL, which is never fetched. Export with the text in attachment.data."
        note = replace(note, problem=f"{row.place}: {problem}")
    else:
        note = replace(
            note, problem=f"{row.place}: no text/plain attachment has data. Export it as plain text."
        )
    return replace(note, meta={key: value for key, value in meta.items() if value})


def _attached(note: Note, attachment: Any, place: str) -> Note:
    charset = _CHARSET.search(_text(attachment, "contentType"))
    try:
        data = base64.b64decode("".join(attachment["data"].split()), validate=True)
        return decoded_note(note.id, data, charset[1] if charset else "utf-8", place, _WRONG_CHARSET)
    except ValueError:
        return replace(note, problem=f"{place}: attachment.data is not base64. Export it again.")
    except LookupError:
        return replace(note, problem=f"{place}: {_WRONG_CHARSET}")


def _parsed(row: TableRow, column: str) -> Any:
    try:
        return json.loads(row[column])
    except ValueError:
        return None


def _items(row: TableRow, column: str) -> list[Any]:
    return found if isinstance(found := _parsed(row, column), list) else []


def _at(node: Any, *keys: str) -> Any:
    for key in keys:
        node = node.get(key) if isinstance(node, dict) else None
    return node


def _text(node: Any, *keys: str) -> str:
    return found if isinstance(found := _at(node, *keys), str) else ""
