"""Finding and reading the documents of a BRAT folder."""

import glob
from collections.abc import Iterator
from pathlib import Path

from notespan.errors import InputError
from notespan.files import read_text, walk
from notespan.parsers.brat.document import ANNOTATION_SUFFIXES, Document
from notespan.parsers.brat.file_names import folded
from notespan.parsers.brat.lines import AnnotationParser
from notespan.parsers.outcomes import OUTCOMES_FILE, NoteOutcome, read_outcomes

_CONF_FILES = ("annotation.conf", "visual.conf", "tools.conf", "kb_shortcuts.conf")


def files_below(folder: Path) -> dict[str, dict[str, Path]]:
    """A folder's visible files: by their path below it less the suffix, then by the suffix in lower case."""
    found: dict[str, dict[str, Path]] = {}
    depth = len(folder.parts)
    for path in walk(folder):
        stem = "/".join([*path.parts[depth:-1], path.stem])
        found.setdefault(stem, {})[path.suffix.lower()] = path
    return dict(sorted(found.items()))


def is_brat(path: Path) -> bool:
    return path.is_dir() or path.suffix.lower() in ANNOTATION_SUFFIXES


def read_brat(path: Path) -> Iterator[Document]:
    """The documents in and below a folder, or the one that an annotation file belongs to.

    A text without annotation files has not been labelled, so its outcome is not `ok`.
    """
    if not path.is_dir():
        beside = {it.suffix.lower(): it for it in path.parent.glob(f"{glob.escape(path.stem)}.[tTaA]*")}
        present = {suffix: it for suffix, it in beside.items() if it.stem == path.stem}
        rows = read_outcomes(path.with_name(OUTCOMES_FILE))
        types = next((row.types for row in rows if (row.file or row.id) == path.stem), None)
        yield _read_document(NoteOutcome(path.stem, types=types), {**present, path.suffix.lower(): path})
        return
    files = files_below(path)
    recorded = {folded(row.file or row.id): row for row in _recorded(files)}
    if not recorded and not any(
        suffix in found for found in files.values() for suffix in ANNOTATION_SUFFIXES
    ):
        raise InputError(f"{path}: no .ann, .a1 or .a2 files here. Give a BRAT folder or a .jsonl file.")
    for stem, found in files.items():
        if not found.keys().isdisjoint((".txt", *ANNOTATION_SUFFIXES)):
            row = recorded.pop(folded(stem), NoteOutcome(stem))
            yield _read_document(row if row.file else row._replace(id=stem), found)
    yield from (Document(row) for row in recorded.values() if row.outcome != "ok")


def _recorded(files: dict[str, dict[str, Path]]) -> Iterator[NoteOutcome]:
    """The outcomes of the folder, and of any that were written apart and then gathered in it."""
    for stem, found in files.items():
        if ".csv" in found and found[".csv"].name == OUTCOMES_FILE:
            prefix = stem.removesuffix(found[".csv"].stem)
            for row in read_outcomes(found[".csv"]):
                yield row._replace(id=prefix + row.id, file=row.file and prefix + row.file)


def _read_document(note: NoteOutcome, files: dict[str, Path]) -> Document:
    # As in brat, a whole .ann stands for the .a1 and .a2 that it was merged from.
    suffixes = [".ann"] if ".ann" in files else [suffix for suffix in (".a1", ".a2") if suffix in files]
    if ".txt" not in files:
        raise InputError(f"{files[suffixes[0]]}: its .txt is missing. Put the note's text beside it.")
    text = read_text(files[".txt"])
    if not suffixes:
        unlabelled = note._replace(outcome="failed", reason="it has no .ann file")
        return Document(unlabelled if note.outcome == "ok" else note, text)
    document = Document(note._replace(outcome="ok", reason=None), text)
    parser = AnnotationParser(document, text)
    for suffix in ANNOTATION_SUFFIXES:
        if suffix in suffixes:
            parser.add(files[suffix], read_text(files[suffix]))
        elif suffix in files:
            document.stored[suffix] = read_text(files[suffix])
    parser.finish()
    return document


def find_confs(path: Path) -> dict[str, Path]:
    """The configuration files of a BRAT folder, by their path below it. Its parent's apply to it too."""
    folder = path if path.is_dir() else path.parent
    confs = {name: file for name in _CONF_FILES if (file := folder.resolve().parent / name).is_file()}
    for file in folder.rglob("*.conf") if path.is_dir() else folder.glob("*.conf"):
        if file.name in _CONF_FILES:
            confs[file.relative_to(folder).as_posix()] = file
    return confs
