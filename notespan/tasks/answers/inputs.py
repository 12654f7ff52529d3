"""Questions with their notes, labelled or not: from ArchEHR-QA's XML, from a table, or one for all notes."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from os import PathLike
from pathlib import Path
from xml.etree.ElementTree import Element, ParseError, parse
from xml.parsers.expat import ErrorString

from notespan.anchoring import Unplaced
from notespan.errors import InputError, UsageError, warn, where
from notespan.guidelines import RecordGuideline
from notespan.guidelines.records import CLINICIAN_QUESTION, QUESTION
from notespan.model import Leaf, Note, Record, RecordResult
from notespan.options import flag
from notespan.parsers.corrections import is_corrections
from notespan.parsers.notes import ReadOptions, read_notes
from notespan.parsers.notes.from_table import TEXT_NAMES
from notespan.parsers.record_gold import is_jsonl, read_record_gold
from notespan.parsers.tables import is_table, read_rows
from notespan.parsers.tables.source import is_stored
from notespan.tasks.answers.case import Case, case_meta, numbered, sentences_of
from notespan.tasks.answers.submissions import REFERENCE, SUPPLEMENTARY, CaseEntry, read_key

_COLUMNS = {
    QUESTION: (QUESTION, "patient_question", "patient_narrative"),
    CLINICIAN_QUESTION: (CLINICIAN_QUESTION,),
    "answer": ("answer",),
}


def is_xml(path: Path) -> bool:
    return path.suffix.lower() == ".xml"


def only_file(folder: Path, suffix: str, word: str = "") -> Path | None:
    """The folder's one file with this suffix, and with this word in its name."""
    found = sorted(
        it
        for it in folder.iterdir()
        if it.suffix.lower() == suffix and word in it.stem.lower() and not it.name.startswith(".")
    )
    if len(found) > 1:
        raise InputError(
            f"{folder}: {found[0].name} and {found[1].name} could each be meant. Keep one there."
        )
    return found[0] if found else None


def read_cases(path: Path) -> list[Note]:
    """A case's numbered sentences are its parts. One without any has its excerpt as its text."""
    cases: dict[str, Note] = {}
    for number, element in enumerate(_root(path).iter("case"), 1):
        name = element.get("id", "").strip()
        if not name or name in cases:
            fault = f"the id {name!r} of an earlier one" if name else "no id"
            raise InputError(f"{path}: case number {number} has {fault}. Give each case an id of its own.")
        cases[name] = _case(element, name, path)
    if not cases:
        raise InputError(f"{path}: there is no <case> here. Give a file of ArchEHR-QA cases.")
    return list(cases.values())


def _root(path: Path) -> Element:
    try:
        return parse(path).getroot()
    except ParseError as error:
        problem = f"{where(path, error.position[0])}: not valid XML ({ErrorString(error.code)})."
    except (LookupError, ValueError):
        problem = f"{where(path, 1)}: its declared encoding cannot be read. Save the file as UTF-8."
    except OSError as error:
        problem = f"{path}: {error.strerror}."
    raise InputError(problem)


def _case(element: Element, name: str, path: Path) -> Note:
    question = _text(element.find("patient_narrative")) or " ".join(_phrases(element))
    meta = case_meta(question, _text(element.find("clinician_question")), {})
    sentences = element.iterfind("note_excerpt_sentences//sentence")
    parts = tuple(Note(it.get("id", "").strip(), _text(it)) for it in sentences)
    if len({part.id for part in parts} - {""}) < len(parts):
        return Note(name, "", meta, f"{path}: each of this case's sentences needs an id of its own")
    return Note(name, "" if parts else _text(element.find("note_excerpt")), meta, parts=parts)


def _phrases(element: Element) -> Iterator[str]:
    for question in element.iterfind("patient_question"):
        yield from filter(None, map(str.strip, question.itertext()))


def _text(element: Element | None) -> str:
    return "" if element is None else "".join(element.itertext()).strip()


def read_questions(
    path: Path, reading: ReadOptions, question: str | None = None, answers: Path | None = None
) -> Iterator[Note]:
    """`answers` is a key, whose answers are to be linked."""
    if question is None:
        notes = _with_own_questions(path, reading)
    elif is_xml(path):
        raise UsageError(f"{path} holds questions of its own. Leave yours out.")
    else:
        notes = (with_meta(note, case_meta(question, "", {})) for note in read_notes(path, **reading))
    return _with_answers(notes, answers) if answers else notes


def with_meta(note: Note, meta: Mapping[str, str]) -> Note:
    return replace(note, meta={**note.meta, **meta})


def _with_own_questions(path: Path, reading: ReadOptions) -> Iterator[Note]:
    if not path.exists() and path.suffix:
        raise InputError(f"{path}: no such file.")
    if is_xml(cases := (path.is_dir() and only_file(path, ".xml")) or path):
        if reading:
            raise UsageError(f"{flag(min(reading))} is not for XML. Leave it out.")
        return iter(read_cases(cases))
    if is_table(path) and is_stored(path):
        return table_questions(path, reading)
    raise UsageError(
        f'{path} holds no questions. Put one first, as in: notespan ask "Why was I given heparin?" {path}'
    )


def table_questions(path: Path, reading: ReadOptions, more: Sequence[str] = ()) -> Iterator[Note]:
    """The `more` columns that the table has are in each note's `meta`, under those names."""
    texts = [text] if (text := reading.get("text_column")) else TEXT_NAMES
    table = read_rows(path, expect=[*texts, *_COLUMNS[QUESTION]], encoding=reading.get("encoding") or "utf-8")
    wanted = _COLUMNS | {name: (name,) for name in more}
    columns = {name: column for name, names in wanted.items() if (column := table.find(*names))}
    if not columns.keys() & {QUESTION, CLINICIAN_QUESTION}:
        raise InputError(
            f"{path}: no column is called {QUESTION}. Add one, or give `notespan ask` one for all rows."
            f" {table.listing}"
        )

    def asked(note: Note) -> Note:
        cells = {name: note.meta.get(column, "") for name, column in columns.items()}
        answer = numbered(sentences_of(cells.pop("answer", "").replace("\r\n", "\n")))
        ours = case_meta(cells.pop(QUESTION, ""), cells.pop(CLINICIAN_QUESTION, ""), answer)
        others = {name: cell for name, cell in note.meta.items() if name not in columns.values()}
        return replace(note, meta=others | cells | ours)

    kept: ReadOptions = {**reading, "keep_columns": [*reading.get("keep_columns", ()), *columns.values()]}
    return map(asked, read_notes(path, **kept))


def _with_answers(notes: Iterator[Note], path: Path) -> Iterator[Note]:
    answers = {entry.id: entry.statements for entry in read_key(path) if entry.answer}
    if not answers:
        raise InputError(f"{path}: no case has `clinician_answer_sentences`. Leave out --answers.")

    def with_answer(note: Note) -> Note:
        if note.id not in answers:
            warn(f"{path}: some cases have no answer here, so none is linked. Check that the ids match.")
        return with_meta(note, case_meta("", "", answers.get(note.id, {})))

    return map(with_answer, notes)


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
    if is_jsonl(path := Path(path)) or is_corrections(path):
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
    return (_from_key(notes[name], entries.get(name, CaseEntry(name)), key, guideline) for name in chosen)


def _from_key(note: Note, entry: CaseEntry, key: Path | None, guideline: RecordGuideline) -> RecordResult:
    if note.problem:
        raise InputError(f"{note.problem} ({note.id!r}).")
    kept = {SUPPLEMENTARY: ", ".join(entry.supplementary), REFERENCE: entry.reference}
    extra = {name: value for name, value in kept.items() if value}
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
