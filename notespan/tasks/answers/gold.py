"""Labelled cases: the task's XML with its key, or a table."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from os import PathLike
from pathlib import Path

from notespan.anchoring import Unplaced
from notespan.errors import InputError
from notespan.guidelines import RecordGuideline
from notespan.model import Leaf, Note, Record, RecordResult
from notespan.parsers.record_gold import is_jsonl, read_record_gold
from notespan.parsers.tables import is_table
from notespan.tasks.answers.case import Case, case_meta
from notespan.tasks.answers.entries import SUPPLEMENTARY, Entry, read_key
from notespan.tasks.answers.inputs import table_questions, with_meta
from notespan.tasks.answers.xml_cases import is_xml, only_file, read_cases


def is_key(path: Path) -> bool:
    return path.suffix.lower() == ".json"


def _task_files(path: Path) -> tuple[Path | None, Path | None]:
    """The cases and the key: those in a folder, or the one that was named and the other beside it."""
    if not path.exists():
        raise InputError(f"{path}: no such file or folder.")
    folder = path if path.is_dir() else path.parent
    if not (path.is_dir() or is_xml(path) or is_key(path)):
        raise InputError(f"{path}: give ArchEHR-QA's XML, its key, their folder, a table or a results file.")
    cases = path if is_xml(path) else only_file(folder, ".xml")
    key = path if is_key(path) else only_file(folder, ".json", "key")
    if not (cases or key):
        raise InputError(f"{path}: there is no XML file of cases here, and no JSON file named as a key.")
    return cases, key


def labelled_cases(path: str | PathLike[str], guideline: RecordGuideline) -> Iterator[RecordResult]:
    """A record lacks each stage that the files have no labels for. A key that is named chooses the cases."""
    if is_jsonl(path := Path(path)):
        return read_record_gold(path, guideline)
    if is_table(path) and not is_key(path):
        return (_from_row(note, path, guideline) for note in table_questions(path, {}, ["evidence"]))
    cases, key = _task_files(path)
    if not cases:
        raise InputError(f"{path}: a key holds no notes. Put its XML file of cases in the same folder.")
    notes = {note.id: note for note in read_cases(cases)}
    entries = {entry.id: entry for entry in read_key(key)} if key else {}
    if strays := entries.keys() - notes.keys():
        raise InputError(f"{key}: the case {min(strays)!r} is not in {cases}. Is it the right key?")
    chosen = entries if key and not is_xml(path) else notes
    return (_from_key(notes[name], entries.get(name, Entry(name)), key, guideline) for name in chosen)


def _from_key(note: Note, entry: Entry, key: Path | None, guideline: RecordGuideline) -> RecordResult:
    if note.problem:
        raise InputError(f"{note.problem} ({note.id!r}).")
    extra = {SUPPLEMENTARY: ", ".join(entry.supplementary)} if entry.supplementary else {}
    note = with_meta(note, case_meta("", "", entry.statements) | extra)
    case = Case(note)
    numbers = {it.page.id if note.parts else str(n + 1): n for n, it in enumerate(case.sentences)}

    def cited(ids: Iterable[str]) -> list[int]:
        if unknown := set(ids) - numbers.keys():
            raise InputError(
                f"{key}: the case {note.id!r} has no sentence {min(unknown)!r}. Is it the right key?"
            )
        return [numbers[name] for name in ids]

    essential = None if entry.evidence is None else cited(entry.evidence)
    links = None if entry.links is None else {name: cited(ids) for name, ids in entry.links.items()}
    return guideline.result(note, _record(case, essential, links))


def _from_row(note: Note, path: Path, guideline: RecordGuideline) -> RecordResult:
    """Its `evidence` has a quote on each line."""
    if note.problem:
        raise InputError(note.problem)
    meta, case = dict(note.meta), Case(note)
    essential: set[int] | None = None
    if (quotes := meta.pop("evidence", None)) is not None:
        essential = set()
        for quote in filter(str.strip, quotes.splitlines()):
            if isinstance(found := case.whole.find(quote), Unplaced):
                raise InputError(
                    f"{path}: a quote in the evidence of {note.id!r} is not in its text. Copy it."
                )
            essential.update(found)
    return guideline.result(replace(note, meta=meta), _record(case, essential, None))


def _record(case: Case, essential: Iterable[int] | None, links: dict[str, list[int]] | None) -> Record:
    def leaf(text: str, numbers: Iterable[int]) -> Leaf:
        evidence = list(map(case.evidence, numbers))
        return Leaf(value=text, evidence=evidence, support="quoted" if evidence else "none")

    record: Record = {}
    if case.clinician_question:
        record["question"] = Leaf(value=case.clinician_question, support="input")
    if essential is not None:
        record["evidence"] = [leaf(case.lines[number], [number]) for number in sorted(essential)]
    statements = [leaf(text, (links or {}).get(name, ())) for name, text in case.given_answer.items()]
    if any(case.given_answer.values()):
        record["answer"] = list(statements)
    if links is not None:
        record["links"] = list(statements)
    return record
