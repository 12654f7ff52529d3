"""Gold as Label Studio, doccano, Prodigy, spaCy and INCEpTION keep it. A file's content says whose it is."""

import io
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import suppress
from functools import partial
from itertools import islice
from pathlib import Path
from types import ModuleType

from notespan.errors import InputError, warn
from notespan.files import walk
from notespan.guidelines import EventGuideline
from notespan.model import Result
from notespan.parsers.brat import Document
from notespan.parsers.brat.document import ANNOTATION_SUFFIXES
from notespan.parsers.format import Format, Output
from notespan.parsers.outcomes import NoteOutcome, outcomes_beside, read_outcomes
from notespan.parsers.tables.objects import json_values
from notespan.parsers.tables.source import opened
from notespan.parsers.tools import docbin, doccano, inception, label_studio, prodigy
from notespan.parsers.tools.annotation import Annotation, cuts_a_word
from notespan.parsers.tools.choice import Choice, one_for_each_note
from notespan.parsers.tools.documents import DocumentMaker, to_annotation
from notespan.parsers.tools.members import ZIP, Member, blaming, check_growth, members_of
from notespan.parsers.tools.terms import Terms

__all__ = ["FORMATS", "Choice", "annotators_of", "is_export", "read_export", "written_with"]

_IN_JSON = {label_studio: "a Label Studio task", prodigy: "a Prodigy task", doccano: "a doccano note"}
_SUFFIXES = (".json", ".jsonl", ".ndjson", ".gz", ".zip", ".spacy", ".xmi")
_LONGEST_NOTE = 50_000_000


def is_export(path: Path) -> bool:
    """A pipe is not looked into, since it can be read only once."""
    files = [] if path.is_dir() else [path] * path.is_file()
    for file in walk(path) if path.is_dir() else ():
        if file.suffix.lower() in (*ANNOTATION_SUFFIXES, ".markup"):
            return False
        files += [file] * (file.suffix.lower() in _SUFFIXES)
    members = (Member(it.name, str(it), partial(opened, it)) for it in files if it.suffix.lower() != ".xlsx")
    return any(it.read(4) == ZIP or _tool_of(it) for it in members)


def _tool_of(member: Member) -> ModuleType | None:
    start = member.read(4096)
    if found := next((tool for tool in (docbin, inception) if tool.recognises(start)), None):
        return found
    with suppress(InputError):
        is_json = start.lstrip(b"\xef\xbb\xbf \t\r\n").startswith((b"{", b"["))
        for _, value in islice(_values(member), 20 * is_json):
            if not isinstance(value, dict) or isinstance(
                value.get("events", value.get("record")), list | dict
            ):
                break
            if found := next((tool for tool in _IN_JSON if tool.recognises(value)), None):
                return found
    return None


def _values(member: Member) -> Iterator[tuple[str, object]]:
    with member.open() as file:
        text = io.TextIOWrapper(file, "utf-8-sig", errors="surrogateescape")
        yield from json_values(member.place, iter(partial(text.read, 2**14), ""), _LONGEST_NOTE)


def _annotations(path: Path, terms: Terms, lost: Counter[str]) -> Iterator[Annotation]:
    with members_of(path) as members:
        tools = {
            it: _tool_of(it) for it in members.values() if not inception.is_beside_the_point(it, members)
        }
        files = {member: tool for member, tool in tools.items() if tool}
        if not files:
            raise InputError(
                f"{path}: nothing here is an export of Label Studio, doccano, Prodigy, spaCy or INCEpTION."
                " Export from INCEpTION as UIMA CAS XMI or JSON, also in a backup. Unpack a zip of BRAT."
            )
        if documents := [member for member, tool in files.items() if tool is inception]:
            yield from inception.read(documents, members, terms, lost)
        for member, tool in files.items():
            notes: Iterable[Annotation] = () if tool is inception else _of_file(member, tool, lost)
            if tool is doccano:
                doccano.mark_passed_over(notes := list(notes))
            for note in notes:
                note.annotator = note.annotator or (member.stem if len(files) > 1 else "")
                yield note


def _of_file(member: Member, tool: ModuleType, lost: Counter[str]) -> Iterator[Annotation]:
    with blaming(member.place, "a whole file of its kind"):
        if tool is docbin:
            check_growth(content := member.read(), member.place)
            yield from docbin.read(content, lost)
            return
        for number, (place, value) in enumerate(_values(member), 1):
            with blaming(place, f"{_IN_JSON[tool]} with spans of plain text"):
                for note in tool.read(value, number, lost):
                    note.check()
                    yield note


def read_export(
    path: Path,
    guideline: EventGuideline | None = None,
    choice: Choice | None = None,
    others: Collection[str] = (),
) -> list[Document]:
    """One document for each note. With a guideline, labels have its spelling, or else that of `others`."""
    lost: Counter[str] = Counter()
    terms = Terms(guideline, others)
    notes = one_for_each_note(_annotations(path, terms, lost), choice or Choice(), path)
    recorded = {row.id: row for row in read_outcomes(outcomes_beside(path))} if path.is_file() else {}
    maker, documents = DocumentMaker(terms, notes, lost), []
    for note in notes:
        row = recorded.pop(note.id, NoteOutcome(note.id))._replace(outcome="ok", reason=None)
        failed = row._replace(outcome="failed", reason=note.unusable)
        documents.append(Document(failed, note.text) if note.unusable else maker(note, row))
    _tell(path, "left out", lost)
    cutting = [cuts_a_word(it, note.text) for note in notes for it in note.regions if it.words is None]
    if sum(cutting) > len(cutting) / 2:
        warn(f"{path}: most spans cut a word in two ({sum(cutting)}). Was the text changed after annotation?")
    return documents + [Document(row) for row in recorded.values() if row.outcome != "ok"]


def annotators_of(path: Path) -> list[str]:
    notes = _annotations(path, Terms(None), Counter())
    return sorted({it.annotator for it in notes if it.annotator and not it.predicted})


def written_with(path: Path) -> str | None:
    """The name of the guideline, if we wrote what the tool was given."""
    first = next(_annotations(path, Terms(None), Counter()), None)
    return first.stamp.get("guideline") if first else None


def _tell(path: Path, opening: str, lost: Counter[str]) -> None:
    if losses := ", ".join(f"{kind} ({count})" for kind, count in (+lost).most_common()):
        warn(f"{path}: {opening}: {losses}.")


def _format(write: Callable[[Iterable[Annotation], Output], None], suffix: str, *beside: str) -> Format:
    def write_results(results: Iterable[Result], output: Output) -> None:
        lost: Counter[str] = Counter()
        write((to_annotation(it, lost) for it in results if it.outcome == "ok"), output)
        _tell(output.path, "left out, since this format has no place for them", lost)

    return Format(write_results, (suffix,), needs_text=True, only_for="events", beside=beside)


FORMATS = {
    "label-studio": _format(label_studio.write, ".label-studio.json", label_studio.CONFIGURATION),
    "doccano": _format(doccano.write, ".doccano.jsonl"),
    "prodigy": _format(prodigy.write, ".prodigy.jsonl"),
    "docbin": _format(docbin.write, ".spacy"),
}
