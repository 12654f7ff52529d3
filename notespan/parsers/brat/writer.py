"""Writing a folder that opens in brat."""

import shutil
import warnings
from collections import Counter
from collections.abc import Iterable, Mapping
from pathlib import Path

from notespan.errors import InputError, NotespanWarning
from notespan.files import replacing, writing
from notespan.guidelines import EventGuideline
from notespan.guidelines.brat_conf import guideline_conf
from notespan.guidelines.conf_file import Conf
from notespan.model import Outcome
from notespan.parsers.brat.document import ANNOTATION_SUFFIXES, Document, plain_role
from notespan.parsers.brat.file_names import FileNames
from notespan.parsers.brat.reader import files_below
from notespan.parsers.outcomes import OUTCOMES_FILE, writing_outcomes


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
        message = f"{folder} also holds .ann files from before ({others}). Remove them if they do not belong."
        warnings.warn(message, NotespanWarning, stacklevel=2)
    return outcomes


def write_confs(conf: Conf, folder: Path) -> None:
    _write(folder / "annotation.conf", conf.annotation_text())
    _write(folder / "visual.conf", conf.visual_text())


def _write_document(document: Document, folder: Path, name: str) -> None:
    files = document.files()
    if files and document.text is None:
        raise InputError(f"the result for {name!r} has no text, which BRAT needs. Extract without --no-text.")
    for suffix in ANNOTATION_SUFFIXES:
        (folder / f"{name}{suffix}").unlink(missing_ok=True)
    if document.text is not None:
        _write(folder / f"{name}.txt", document.text)
    for suffix, content in files.items():
        _write(folder / f"{name}{suffix}", content)


def _write(path: Path, content: str) -> None:
    with writing(path) as file:
        file.write(content)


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
        if link.id == "*":
            conf.relations[link.type] = "Arg1:<ANY>, Arg2:<ANY>, <REL-TYPE>:symmetric-transitive"
        elif link.id.startswith("R"):
            conf.relations.setdefault(link.type, ", ".join(f"{role}:<ANY>" for role, _ in link.arguments))
