"""Labelled notes, from BRAT files, an annotation tool's export, a results file or inline markup."""

import re
from collections.abc import Iterable, Iterator
from os import PathLike
from pathlib import Path

from notespan.errors import InputError, UsageError, warn, where
from notespan.files import read_text
from notespan.guidelines import EventGuideline
from notespan.guidelines.base import Mistake
from notespan.guidelines.brat_conf import annotation_conf
from notespan.guidelines.loader import built_in
from notespan.guidelines.mappings import is_flattened, map_result
from notespan.model import EventSpelling, Result
from notespan.parsers.brat import ResultMaker, find_confs, is_brat, read_brat
from notespan.parsers.brat.folder import files_below, linked_documents
from notespan.parsers.corrections import is_corrections, read_corrections
from notespan.parsers.exports.facts import known_guideline
from notespan.parsers.results import read_event_results
from notespan.parsers.tools import Choice, is_export, read_export, written_with

_NAME = re.compile(r"\w+")
_SEPARATOR = re.compile(r"^---[ \t]*$", re.MULTILINE)


def read_gold(
    path: str | PathLike[str],
    guideline: EventGuideline | None = None,
    maker: ResultMaker | None = None,
    choice: Choice | None = None,
) -> Iterator[Result]:
    """Notes to learn from: each has its text, is `ok`, and holds only what a model can be taught.

    A `maker` of the caller's own may keep more, and shows what is left out, note by note.
    """
    maker = maker or ResultMaker(guideline, teaching=bool(guideline))
    skipped = narrowed = 0
    for result in _read(Path(path), guideline, maker, choice):
        if result.outcome != "ok":
            skipped += 1
            continue
        if result.text is None:
            raise InputError(f"{path}: gold needs the notes' text, and {result.id!r} has none (--no-text).")
        narrowed += result.types is not None
        yield _respell(result, guideline, maker) if guideline and is_results_file(Path(path)) else result
    _report_losses(path, guideline, maker)
    if skipped:
        warn(f"{path}: notes that have no labels or are not ok are left out ({skipped}).")
    if narrowed:
        warn(
            f"{path}: notes extracted with --events ({narrowed}) pass for having none of the other types."
            " Use them only for the types that were looked for, or label the others and clear their `types`."
        )


def read_labelled(
    path: str | PathLike[str], guideline: EventGuideline | None = None, choice: Choice | None = None
) -> Iterator[Result]:
    """Every note with its outcome. Results of another guideline need a mapping into this one."""
    maker = ResultMaker(guideline)
    for result in _read(Path(path), guideline, maker, choice):
        if not guideline:
            yield result
        elif result.guideline:
            yield in_terms_of(result, guideline, maker)
        elif result.events and result.text is None:
            yield _without_text(result, guideline, path)
        else:
            yield _respell(result, guideline, maker)
    _report_losses(path, guideline, maker)


def exported_from(path: Path, guideline: EventGuideline | None) -> EventGuideline | None:
    """The guideline that this one maps from, if a BRAT folder's `annotation.conf` is an edition of that,
    or a tool's file was written with it."""
    if guideline and guideline.mappings and is_export(path):
        name = written_with(path)
        return next((it for it in _mapped_from(guideline) if it.name == name), None)
    sources = _mapped_from(guideline) if guideline and is_brat(path) else []
    if not guideline or not sources or not (conf := find_confs(path).get("annotation.conf")):
        return None
    names = set(_NAME.findall(conf.read_text("utf-8-sig", errors="replace")))
    owners = (it for it in (guideline, *sources) if names <= set(_NAME.findall(annotation_conf(it))))
    return None if (owner := next(owners, None)) is guideline else owner


def _mapped_from(guideline: EventGuideline) -> list[EventGuideline]:
    sources = map(built_in, guideline.mappings)
    return [it for it in sources if isinstance(it, EventGuideline) and it.name != guideline.name]


def in_terms_of(result: Result, guideline: EventGuideline, maker: ResultMaker | None = None) -> Result:
    """A result that names no guideline is mapped if only a mapping's source has its types and labels."""
    if result.guideline == guideline.name and is_flattened(result, guideline):
        return (maker or ResultMaker(guideline)).respell(result)
    unclaimed = not (result.guideline or result.brat or all(map(guideline.defines, result.events)))
    for source in _mapped_from(guideline) if unclaimed else ():
        if all(map(source.defines, result.events)):
            result = result.model_copy(update={"guideline": source.name})
            break
    if not result.guideline:
        return _spelled(result, guideline)
    if result.guideline != guideline.name and (own := known_guideline(result, None)):
        # A line may leave out a default label that the mapping asks for.
        events = [own.event(it.type, it.trigger, it.labels, it.spans, it.confidence) for it in result.events]
        result = result.model_copy(update={"events": events})
    return map_result(result, guideline)


def is_results_file(path: Path) -> bool:
    return not is_brat(path) and not markup_files(path) and not is_export(path)


def markup_files(path: Path) -> dict[str, Path]:
    """The `.markup` files at this path, by the name that their notes' ids start with."""
    if not path.is_dir():
        return {path.stem: path} if path.suffix.lower() == ".markup" else {}
    return {stem: found[".markup"] for stem, found in files_below(path).items() if ".markup" in found}


def _read(
    path: Path, guideline: EventGuideline | None, maker: ResultMaker, choice: Choice | None = None
) -> Iterable[Result]:
    if choice and not is_export(path):
        raise UsageError(
            f"--annotator and --unfinished are for an annotation tool's export, and {path} is not one."
        )
    if markup := markup_files(path):
        if guideline is None:
            raise UsageError(
                f"{path}: markup is written in a guideline's terms. Name that guideline with --schema."
            )
        return (result for stem, file in markup.items() for result in _read_markup(file, stem, guideline))
    if is_corrections(path):
        return read_corrections(path)
    if guideline and (source := exported_from(path, guideline)):
        return (map_result(result, guideline) for result in read_labelled(path, source, choice))
    if is_export(path):
        maker.survey(documents := read_export(path, guideline, choice))
        return map(maker, documents)
    if not is_brat(path):
        return read_event_results(path)
    maker.survey(linked_documents(path))
    return map(maker, read_brat(path))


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
        return in_terms_of(result, guideline)
    result = _spelled(result, guideline) if result.guideline else in_terms_of(result, guideline)
    return maker.respell(result)


def _without_text(result: Result, guideline: EventGuideline, path: str | PathLike[str]) -> Result:
    result = in_terms_of(result, guideline)
    if not all(map(guideline.defines, result.events)):
        raise InputError(
            f"{path}: the note {result.id!r} has events or labels that {guideline.name} lacks, and names no"
            " guideline to map them from. Leave out --schema."
        )
    return result.model_copy(update={"guideline": guideline.name})


def _spelled(result: Result, guideline: EventGuideline) -> Result:
    spellings = dict(result.brat)
    for name, event_type in guideline.events.items():
        # An argument that the guideline knows by name needs no spelling of its own.
        given = result.brat.get(name, EventSpelling())
        spellings[name] = given.model_copy(
            update={"arguments": event_type.spelling.arguments | given.arguments}
        )
    relations = {name: it.brat for name, it in guideline.relations.items()} | result.brat_relations
    return result.model_copy(update={"brat": spellings, "brat_relations": relations})


def _report_losses(path: str | PathLike[str], guideline: EventGuideline | None, maker: ResultMaker) -> None:
    if losses := maker.describe_losses():
        holder = f"the guideline {guideline.name!r} has" if guideline else "results have"
        warn(f"{path}: left out, since {holder} no place for them: {losses}.")
