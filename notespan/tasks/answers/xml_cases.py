"""The task's XML file of cases."""

from collections.abc import Iterator
from pathlib import Path
from xml.etree.ElementTree import Element, ParseError, parse
from xml.parsers.expat import ErrorString

from notespan.errors import InputError, where
from notespan.model import Note
from notespan.tasks.answers.case import case_meta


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
