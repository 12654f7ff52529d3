"""Labelled notes, from BRAT files, a results file or inline markup."""

import re
import warnings
from collections.abc import Iterable, Iterator
from os import PathLike
from pathlib import Path

from notespan.errors import InputError, NotespanWarning, UsageError, where
from notespan.files import read_text
from notespan.guidelines import EventGuideline
from notespan.guidelines.base import Mistake
from notespan.guidelines.mapping import map_result
from notespan.model import EventSpelling, Result
from notespan.parsers.brat import ResultMaker, is_brat, read_brat, to_document
from notespan.parsers.brat.reader import files_below
from notespan.parsers.corrections import is_corrections, read_corrections
from notespan.parsers.results import read_event_results

_SEPARATOR = re.compile(r"^---[ \t]*$", re.MULTILINE)


def read_gold(
    path: str | PathLike[str], guideline: EventGuideline | None = None, maker: ResultMaker | None = None
) -> Iterator[Result]:
    """Notes to learn from: each has its text, is `ok`, and holds only what the guideline, if any, defines.

    A `maker` of the caller's own shows what is left out, note by note.
    """
    maker = maker or ResultMaker(guideline)
    skipped = 0
    for result in _read(Path(path), guideline, maker):
        if result.outcome != "ok":
            skipped += 1
        elif result.text is None:
            raise InputError(f"{path}: gold needs the notes' text, and {result.id!r} has none (--no-text).")
        elif guideline and is_results_file(Path(path)):
            yield _respell(result, guideline, maker)
        else:
            yield result
    _report_losses(path, guideline, maker)
    if skipped:
        message = f"{path}: notes that have no labels or are not ok are left out ({skipped})."
        warnings.warn(message, NotespanWarning, stacklevel=2)


def read_labelled(path: str | PathLike[str], guideline: EventGuideline | None = None) -> Iterator[Result]:
    """Every note with its outcome. Results of another guideline need a mapping into this one."""
    maker = ResultMaker(guideline)
    for result in _read(Path(path), guideline, maker):
        if not guideline or result.guideline == guideline.name:
            yield result
        elif result.guideline or (result.events and result.text is None):
            yield map_result(result, guideline)
        else:
            yield _respell(result, guideline, maker)
    _report_losses(path, guideline, maker)


def is_results_file(path: Path) -> bool:
    return not is_brat(path) and not markup_files(path)


def markup_files(path: Path) -> dict[str, Path]:
    """The `.markup` files at this path, by the name that their notes' ids start with."""
    if not path.is_dir():
        return {path.stem: path} if path.suffix.lower() == ".markup" else {}
    return {stem: found[".markup"] for stem, found in files_below(path).items() if ".markup" in found}


def _read(path: Path, guideline: EventGuideline | None, maker: ResultMaker) -> Iterable[Result]:
    if markup := markup_files(path):
        if guideline is None:
            raise UsageError(
                f"{path}: markup is written in a guideline's terms. Name that guideline with --schema."
            )
        return (result for stem, file in markup.items() for result in _read_markup(file, stem, guideline))
    if is_corrections(path):
        return read_corrections(path)
    return map(maker, read_brat(path)) if is_brat(path) else read_event_results(path)


def _read_markup(path: Path, stem: str, guideline: EventGuideline) -> Iterator[Result]:
    content = read_text(path).removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n")
    line, number = 1, 0
    for section in _SEPARATOR.split(content):
        if markup := section.strip():
            number += 1
            try:
                yield guideline.read_markup(markup, f"{stem}-{number}")
            except Mistake as mistake:
                first = line + section.count("\n", 0, section.index(markup))
                raise InputError(
                    f"{where(path, first)}: in the section that starts here, {mistake}"
                ) from None
        line += section.count("\n")


def _respell(result: Result, guideline: EventGuideline, maker: ResultMaker) -> Result:
    """By the guideline's mapping if it has one, and otherwise by the names that the result has in BRAT."""
    if result.guideline in guideline.mappings and result.guideline != guideline.name:
        return map_result(result, guideline)
    spellings = dict(result.brat)
    for name, event_type in guideline.events.items():
        # An argument that the guideline knows by name needs no spelling of its own.
        given = result.brat.get(name, EventSpelling())
        spellings[name] = EventSpelling(
            entity=given.entity, arguments=event_type.spelling.arguments | given.arguments
        )
    respelled = maker(to_document(result.model_copy(update={"brat": spellings})))
    return respelled.model_copy(
        update={"text": result.text, "meta": result.meta, "rejected": result.rejected}
    )


def _report_losses(path: str | PathLike[str], guideline: EventGuideline | None, maker: ResultMaker) -> None:
    if losses := maker.describe_losses():
        holder = f"the guideline {guideline.name!r} has" if guideline else "results have"
        warnings.warn(
            f"{path}: left out, since {holder} no place for them: {losses}.", NotespanWarning, stacklevel=3
        )
