"""Loading a vocabulary, with the synonyms that coded gold adds to it."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from os import PathLike
from pathlib import Path

from notespan.errors import InputError, UsageError, warn
from notespan.model import AnyResult, Concept, Leaf, RecordResult, Span, leaves, note_of
from notespan.parsers.corrections import is_corrections, read_corrected_records, saved_kind
from notespan.parsers.gold import read_labelled
from notespan.parsers.results import read_results
from notespan.parsers.tables import is_table, read_rows
from notespan.parsers.vocabularies.readers import Selection, coded_rows, read_terms
from notespan.values.concepts.abbreviations import defined_in, spelt_out
from notespan.values.concepts.terms import Origin, Terms
from notespan.values.concepts.vocabulary import Vocabulary

StrPath = str | PathLike[str]
Wanted = Callable[[tuple[str, ...]], bool]
"""Whether the words at a place, such as an event type or a field, belong to the vocabulary."""


def load_vocabulary(
    path: StrPath,
    synonyms: StrPath | Sequence[StrPath] | None = None,
    *,
    system: str | None = None,
    keep: str | Sequence[str] = (),
    domains: str | Sequence[str] = (),
    min_score: float | None = None,
) -> Vocabulary:
    """From a table of codes and terms, OMOP Athena's folder or zip, or an OBO file.

    `synonyms` is coded gold: a table of terms and codes, BRAT with `N` lines, results or corrections.
    `keep` and `domains` narrow the file to some terminologies, and to some OMOP domains or OBO namespaces.
    """
    if min_score is not None and not 0 <= min_score <= 1:
        raise UsageError("min_score is a number from 0 to 1.")
    source = Selection(Path(path), _listed(keep), _listed(domains))
    return Vocabulary(with_gold(source, _listed(synonyms or ())), system, min_score)


def _listed(given: StrPath | Sequence[StrPath]) -> tuple[str, ...]:
    return tuple(map(str, [given] if isinstance(given, str | PathLike) else given))


def with_gold(source: Selection, gold: Sequence[str], wanted: Wanted | None = None) -> Terms:
    """A table of gold may add codes to a vocabulary that is itself only a table, read whole."""
    found = [(path, list(_coded(path, wanted))) for path in map(Path, gold)]
    terms = read_terms(source)
    is_open = not (source.is_athena or source.is_obo or source.keep or source.domains)
    for path, coded in found:
        may_add = is_open and _is_term_table(path)
        entries = terms.find({it for _, given in coded for it in given})
        pairs = [(text, next(filter(entries.__contains__, given), given[0])) for text, given in coded]
        unknown = {concept for _, concept in pairs} - entries.keys()
        if not entries:
            raise InputError(
                f"{path}: nothing here has a code of {source.path}, so it gives no synonyms."
                " Name gold that is coded in this vocabulary, or leave it out."
            )
        for text, concept in pairs:
            if concept not in entries and may_add:
                entries[concept] = terms.add_entry(concept.code, "", concept.system or "")
            if concept in entries:
                terms.add_term(entries[concept], text, Origin.GOLD)
        if unknown:
            fate = "added to it" if may_add else "left out"
            warn(f"{path}: codes that {source.path} lacks are {fate} ({len(unknown)}).")
    return terms


def _is_term_table(path: Path) -> bool:
    if not is_table(path) or is_corrections(path):
        return False
    return not {"events", "record", "outcome"} & {*read_rows(path).columns}


def _coded(path: Path, wanted: Wanted | None) -> Iterator[tuple[str, list[Concept]]]:
    """Each mention with its codes. Of `A|B`, the first counts."""
    if not path.exists():
        raise InputError(f"{path}: no such file of synonyms. Correct the path, or put the file there.")
    if _is_term_table(path):
        for code, text, system, *_ in coded_rows(path):
            if code := re.split(r"[|+]", code)[0].strip():
                yield text, [Concept(code=code, system=system or None)]
        return
    for result in _labelled(path):
        defined = defined_in(text_of(result))
        for place, holder in places(result):
            if holder.concept and (not wanted or wanted(place)):
                codes = [Concept(code=it.code, system=it.system) for it in holder.concept.each()]
                yield spelt_out(holder.text, defined), codes


def _labelled(path: Path) -> Iterable[AnyResult]:
    if saved_kind(path) == "records":
        return read_corrected_records(path)
    return read_results(path) if is_table(path) and not is_corrections(path) else read_labelled(path)


def text_of(result: AnyResult) -> str:
    note = note_of(result)
    return "\n\n".join(it.text for it in note.parts or [note])


def places(result: AnyResult) -> Iterator[tuple[tuple[str, ...], Span | Leaf]]:
    """Each span or leaf, behind its type and argument or the names of its field."""
    if isinstance(result, RecordResult):
        for path, leaf in leaves(result.record):
            yield tuple(name for name in path if isinstance(name, str)), leaf
        return
    for event in result.events:
        yield (event.type,), event.trigger
        yield from (((event.type, name), span) for name, spans in event.spans.items() for span in spans)
