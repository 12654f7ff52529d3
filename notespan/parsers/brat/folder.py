"""Reading a BRAT folder, and writing one that opens in brat under names that are safe on every system."""

import glob
import re
import shutil
import unicodedata
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path

from notespan.errors import InputError, warn
from notespan.files import read_text, replacing, walk, write_text
from notespan.guidelines import EventGuideline
from notespan.guidelines.brat_conf import Conf, guideline_conf
from notespan.model import Outcome, RelationSpelling
from notespan.parsers.brat.document import ANNOTATION_SUFFIXES, AnnotationParser, Document, plain_role
from notespan.parsers.outcomes import OUTCOMES_FILE, NoteOutcome, read_outcomes, writing_outcomes

_UNSAFE = re.compile(
    r"""[<>:"\\|?*\x00-\x1f]
    | ^\. | ^~(?=\$)                            # hidden, or the way up
    | ^(?=(?:con|prn|aux|nul|com[\d¹²³]|lpt[\d¹²³]|conin\$|conout\$)\ *(?:\.|$)).   # a Windows device
    """,
    re.IGNORECASE | re.VERBOSE,
)
# Windows drops a final dot or space, and a folder must not take the name of one of our files.
_UNSAFE_FOLDER_END = re.compile(r"[. ]$|\.(?=(?:txt|ann|a1|a2|conf|csv)$)", re.IGNORECASE)
_LONGEST_PART = 200
"""In bytes. Systems allow 255, and the suffixes need some."""
_POINTER = re.compile(rb"R\d+\s|\*\s|:E\d")
_CONF_FILES = ("annotation.conf", "visual.conf", "tools.conf", "kb_shortcuts.conf")


def folded(name: str) -> str:
    """Equal for names that Windows or macOS take for the same file."""
    return unicodedata.normalize("NFD", name).casefold()


class FileNames:
    """Gives each id of one folder a name of its own, less the suffix. An ordinary id is its own name."""

    def __init__(self) -> None:
        self._ids: set[str] = set()
        self._uses: Counter[str] = Counter()

    def __contains__(self, name: str) -> bool:
        return folded(name) in self._uses

    def claim(self, note_id: str) -> str:
        if note_id in self._ids:
            raise InputError(f"two notes have the id {note_id!r}. Give each its own.")
        self._ids.add(note_id)
        *folders, file = (_safe(part) for part in note_id.split("/"))
        name = wanted = "/".join([*(_UNSAFE_FOLDER_END.sub(_escape, folder) for folder in folders), file])
        while name in self:
            self._uses[folded(wanted)] += 1
            name = f"{wanted}~{self._uses[folded(wanted)]}"
        self._uses[folded(name)] += 1
        return name


def _safe(part: str) -> str:
    return _UNSAFE.sub(_escape, part).encode()[:_LONGEST_PART].decode(errors="ignore") or "%"


def _escape(found: re.Match[str]) -> str:
    return f"%{ord(found[0]):02X}"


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


def linked_documents(path: Path) -> Iterator[Document]:
    """A quick, unchecked look at each document of a folder that may have relations or nested events."""
    for found in files_below(path).values() if path.is_dir() else ():
        content = b"\n".join(found[it].read_bytes() for it in ANNOTATION_SUFFIXES if it in found)
        if _POINTER.search(content):
            parser = AnnotationParser(document := Document(NoteOutcome("")), "")
            for line in content.decode("utf-8-sig", errors="replace").splitlines():
                parser.add_line(line.lstrip())
            yield document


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


def write_brat(
    documents: Iterable[Document],
    folder: Path,
    guideline: EventGuideline | None = None,
    confs: Mapping[str, Path] | None = None,
) -> Counter[Outcome]:
    """`confs` are copied. Those it lacks are made from the guideline, or else from what was written."""
    conf = guideline_conf(guideline) if guideline else Conf()
    names = FileNames()
    outcomes: Counter[Outcome] = Counter()
    with writing_outcomes(folder / OUTCOMES_FILE) as record:
        for document in documents:
            name = names.claim(document.note.id)
            _write_document(document, folder, name)
            record(document.note._replace(file="" if name == document.note.id else name))
            outcomes[document.note.outcome] += 1
            if not guideline:
                _declare(document, conf)
    write_confs(conf, folder)
    for name, source in (confs or {}).items():
        with replacing(folder / name) as copy:
            shutil.copyfile(source, copy)
    if others := sum(".ann" in found and stem not in names for stem, found in files_below(folder).items()):
        warn(f"{folder} also holds .ann files from before ({others}). Remove them if they do not belong.")
    return outcomes


def write_confs(conf: Conf, folder: Path) -> None:
    write_text(folder / "annotation.conf", conf.annotation_text())
    write_text(folder / "visual.conf", conf.visual_text())


def _write_document(document: Document, folder: Path, name: str) -> None:
    files = document.files()
    if files and document.text is None:
        raise InputError(f"the result for {name!r} has no text, which BRAT needs. Extract without --no-text.")
    for suffix in ANNOTATION_SUFFIXES:
        (folder / f"{name}{suffix}").unlink(missing_ok=True)
    if document.text is not None:
        write_text(folder / f"{name}.txt", document.text)
    for suffix, content in files.items():
        write_text(folder / f"{name}{suffix}", content)


def _declare(document: Document, conf: Conf) -> None:
    """Add to the configuration what this document uses."""
    triggers = {event.trigger for event in document.events.values()}
    conf.entities |= {span.type: None for span in document.spans.values() if span.id not in triggers}
    for event in document.events.values():
        event_type = document.span_of(event.id).type
        conf.events.setdefault(event_type, {})
        for role, target in event.arguments:
            span_type = document.span_of(target).type
            conf.add_role(event_type, plain_role(role, span_type), span_type, "*")
    for target, attributes in document.attributes.items():
        on_span = target in document.spans or target in document.events
        for attribute in attributes:
            owner = document.span_of(target).type if on_span else "<RELATION>"
            conf.add_attribute(attribute.name, owner, [attribute.value] if attribute.value else [])
    for link in document.links:
        if link.is_relation:
            types = [document.span_of(target).type for _, target in link.arguments]
            if link.id == "*":
                conf.add_relation(link.type, types, types, RelationSpelling(equivalence=True), symmetric=True)
            else:
                (first, _), (second, _) = link.arguments
                conf.add_relation(link.type, types[:1], types[1:], RelationSpelling(roles=(first, second)))
