"""Notes that are FHIR DocumentReferences or DiagnosticReports. No URL is ever followed."""

import base64
import json
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from itertools import chain
from typing import Any
from urllib.parse import unquote

from notespan.errors import InputError, UsageError, warn
from notespan.model import Note
from notespan.parsers.notes.from_files import decoded_note
from notespan.parsers.notes.ids import Placed
from notespan.parsers.notes.options import DATE, PATIENT, REFERENCE, REPLACES, ReadOptions
from notespan.parsers.tables import Table, TableRow
from notespan.parsers.tables.objects import object_row

Neighbours = dict[str, TableRow]
"""The resources of a Bundle, by each name that another may call them."""

_KINDS = ("text/plain", "text/html", "application/xhtml+xml", "text/rtf", "application/rtf", "text/")
"""The media types that are read, the best first. The last stands for any other text."""
_RESOURCE = re.compile(r"(?:^|/)([A-Z][A-Za-z]+)/([^/?]+)(?:/_history/[^/]+)?$")
_BY_IDENTIFIER = re.compile(r"Patient\?identifier=(?:[^|&]*\|)?([^&]+)")
_CHARSET = re.compile(r"""charset\s*=\s*["']?([\w.:-]+)""", re.IGNORECASE)

_WRONG_CHARSET = (
    "the attachment is not in the charset that its contentType names, or else UTF-8. Correct that."
)
_BEHIND_URL = (
    "the text is behind a URL, which is never fetched. Export with the text in the attachment's data."
)
_NO_TEXT = "no attachment has data as text, HTML or RTF. Export it as one of those."
_WITHDRAWN = "documents marked entered-in-error are left out ({})."
_UNTRACED = (
    "some documents replace one that they give no reference to ({}), so rollup will count both. Export them"
    " with relatesTo.target.reference."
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
        raise InputError(
            f"{table.name}: these FHIR resources have no DocumentReference, and no DiagnosticReport with a"
            " presentedForm."
        )
    return chain([first], notes)


def _notes(table: Table, kept: list[str]) -> Iterator[Placed]:
    doubts: Counter[str] = Counter()
    resources = (found for row in table for found in _resources(row, {}))
    for number, (row, neighbours) in enumerate(resources, 1):
        kind = row["resourceType"]
        if row.problem:
            yield row.place, Note(f"row-{number}", "", problem=f"{row.place}: {row.problem}")
        elif kind == "DocumentReference" or (kind == "DiagnosticReport" and _items(row, "presentedForm")):
            if "entered-in-error" in (row["status"], row["docStatus"]):
                doubts[_WITHDRAWN] += 1
                continue
            replaced = _replaced(row, neighbours)
            doubts[_UNTRACED] += not all(replaced)
            note = _note(row, f"row-{number}", neighbours)
            others = " ".join(it for it in replaced if it and it != _reference(row))
            meta = {name: row[name] for name in kept} | dict(note.meta) | {REPLACES: others}
            yield row.place, replace(note, meta={key: value for key, value in meta.items() if value})
    for message, count in (+doubts).items():
        warn(f"{table.name}: {message.format(count)}")


def _resources(row: TableRow, outer: Neighbours) -> Iterator[tuple[TableRow, Neighbours]]:
    if row.problem or row["resourceType"] != "Bundle":
        yield row, outer
        return
    rows, neighbours = [], dict(outer)
    for entry in _items(row, "entry"):
        resource, url = _at(entry, "resource") or {}, _text(entry, "fullUrl")
        if isinstance(resource, dict) and not resource.get("id") and url.startswith("urn:uuid:"):
            resource["id"] = url.removeprefix("urn:uuid:")  # In a transaction, that is its only name.
        rows.append(inner := object_row(row.place, resource))
        identifiers = [_parsed(inner, "masterIdentifier"), *_items(inner, "identifier")]
        names = [url, _reference(inner), *(_identifier(inner["resourceType"], it) for it in identifiers)]
        neighbours |= {name: inner for name in names if name and name not in neighbours}
    for inner in rows:
        yield from _resources(inner, neighbours)


def _note(row: TableRow, spare_id: str, neighbours: Neighbours) -> Note:
    # Several attachments are one document in several formats.
    given = [_at(content, "attachment") for content in _items(row, "content")] + _items(row, "presentedForm")
    attachments = [_with_data(it, neighbours) for it in given]
    readable = [it for kind in _KINDS for it in attachments if _kind(it).startswith(kind)]
    attachment = next((it for it in readable if _text(it, "data")), None)
    meta = {
        PATIENT: _patient(_parsed(row, "subject"), neighbours),
        # `date` is when the reference was made, which after a migration is years past the visit.
        DATE: _text(_parsed(row, "context"), "period", "start")
        or row["effectiveDateTime"]
        or _text(_parsed(row, "effectivePeriod"), "start")
        or _text(attachment, "creation")
        or row["date"]
        or row["issued"],
        REFERENCE: _reference(row),
    }
    note = Note(row["id"] or spare_id, "")
    if attachment:
        return replace(_attached(note, attachment, row.place), meta=meta)
    problem = _BEHIND_URL if any(_text(it, "url") for it in readable) else _NO_TEXT
    return replace(note, meta=meta, problem=f"{row.place}: {problem}")


def _kind(attachment: Any) -> str:
    return (_text(attachment, "contentType") or "text/plain").lower()


def _with_data(attachment: Any, neighbours: Neighbours) -> Any:
    """A `url` may name a Binary of the same Bundle."""
    url = _text(attachment, "url")
    binary = neighbours.get(url) or neighbours.get(_relative(url))
    if binary and binary["resourceType"] == "Binary" and not _text(attachment, "data"):
        return {"contentType": binary["contentType"], **attachment, "data": binary["data"]}
    return attachment


def _attached(note: Note, attachment: Any, place: str) -> Note:
    charset = _CHARSET.search(_text(attachment, "contentType"))
    try:
        data = base64.b64decode("".join(attachment["data"].split()), validate=True)
        encoding = charset[1] if charset else "utf-8"
        return decoded_note(note.id, data, encoding, place, _WRONG_CHARSET, "html" in _kind(attachment))
    except ValueError:
        return replace(note, problem=f"{place}: attachment.data is not base64. Export it again.")
    except LookupError:
        return replace(note, problem=f"{place}: {_WRONG_CHARSET}")


def _patient(subject: Any, neighbours: Neighbours) -> str:
    kind, _, patient = _target("Patient", subject, neighbours).partition("/")
    if kind == "Patient":
        return patient
    written = _text(subject, "reference")
    if found := _BY_IDENTIFIER.match(unquote(written)):
        return found[1]
    return _text(subject, "identifier", "value") or (
        written if written.startswith("urn:") and not kind else ""
    )


def _replaced(row: TableRow, neighbours: Neighbours) -> list[str]:
    """`superseded` is not asked: some systems mark every note so but a patient's last."""
    return [
        _target("DocumentReference", _at(relation, "target"), neighbours)
        for relation in _items(row, "relatesTo")
        if '"replaces"' in json.dumps(_at(relation, "code"))  # A code in R4, and a concept in R5.
    ]


def _target(kind: str, pointer: Any, neighbours: Neighbours) -> str:
    """What a Reference points at, as in "Patient/7", or "" if that cannot be told."""
    written = _text(pointer, "reference")
    found = neighbours.get(written or _identifier(kind, _at(pointer, "identifier")))
    return (_reference(found) if found else "") or _relative(written)


def _reference(row: TableRow) -> str:
    return row["id"] and f"{row['resourceType']}/{row['id']}"


def _relative(url: str) -> str:
    return f"{found[1]}/{found[2]}" if (found := _RESOURCE.search(url)) else ""


def _identifier(kind: str, identifier: Any) -> str:
    """As a conditional reference writes it."""
    value = _text(identifier, "value")
    return value and f"{kind}?identifier={_text(identifier, 'system')}|{value}"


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
