"""Vocabularies as users have them: a table of codes and terms, OMOP Athena's download, or an OBO file."""

import hashlib
import json
import re
import zipfile
import zlib
from collections.abc import Collection, Iterator
from contextlib import ExitStack, contextmanager, suppress
from importlib.metadata import version
from pathlib import Path
from typing import IO, Any, NamedTuple

from platformdirs import user_cache_path

from notespan.errors import InputError, UsageError, choices
from notespan.files import read_text, replacing
from notespan.parsers.tables import read_rows
from notespan.parsers.tables.source import opened
from notespan.values.concepts.terms import VERSION, Origin, Terms

_CODE = ("code", "concept_code", "concept_id", "cui", "id")
_TERM = (
    "term",
    "name",
    "concept_name",
    "mention",
    "synonym",
    "label",
    "display",
    "description",
    "text",
    "str",
)
_SYSTEM = ("system", "vocabulary", "vocabulary_id")
_CONCEPTS, _SYNONYMS, _MAPS = "CONCEPT.csv", "CONCEPT_SYNONYM.csv", "CONCEPT_RELATIONSHIP.csv"
_WORTH_STORING = 100_000
"""Fewer terms are read in about a second."""

_OBO_LINE = re.compile(
    r"(id|name|(?:default-)?namespace|is_obsolete|\w*synonym):\s*"
    r'(?:"((?:[^"\\]|\\.)*)"\s*(\w*)|((?:[^!\\]|\\.|(?<=\S)!)*))'
)
_OBO_MODIFIERS = re.compile(r"\s\{[^{}]*=[^{}]*\}\s*$")


class Selection(NamedTuple):
    """A vocabulary's file, and the terminologies and domains that are wanted of it. None is all."""

    path: Path
    keep: tuple[str, ...] = ()
    domains: tuple[str, ...] = ()

    @property
    def is_obo(self) -> bool:
        return self.path.suffix.lower() == ".obo"

    @property
    def is_athena(self) -> bool:
        if self.path.is_dir():
            return (self.path / _CONCEPTS).is_file()
        if self.path.name == _CONCEPTS:
            with opened(self.path) as file:
                return b"concept_id\t" in file.read(20)
        return self.path.suffix.lower() == ".zip"

    def stamp(self) -> list[Any]:
        """Changes whenever one of its files does, even if the old date is put back."""
        if not self.path.exists():
            raise InputError(f"{self.path}: no such vocabulary. Correct the path, or put the file there.")
        files = [self.path]
        if self.is_athena and self.path.suffix.lower() != ".zip":
            folder = self.path if self.path.is_dir() else self.path.parent
            files = [folder / name for name in (_CONCEPTS, _SYNONYMS, _MAPS)]
        elif self.path.is_dir():
            files = sorted(self.path.rglob("*"))
        return stamps(files)


def stamps(files: Collection[Path]) -> list[Any]:
    found = ((file.name, file.stat()) for file in files if file.is_file())
    return [[name, it.st_size, it.st_mtime_ns, it.st_ctime_ns, it.st_ino] for name, it in found]


def read_terms(source: Selection) -> Terms:
    """A large vocabulary is kept in the user's cache folder, as it was read and without any gold."""
    stamp = json.dumps([VERSION, version("notespan"), source.stamp()]).encode()
    name = hashlib.sha256(repr([source.path.resolve(), *source[1:]]).encode()).hexdigest()[:32]
    stored = user_cache_path("notespan") / "vocabularies" / f"{name}.zip"
    with (
        suppress(OSError, ValueError, KeyError, EOFError, zipfile.BadZipFile),
        zipfile.ZipFile(stored) as parts,
    ):
        if parts.read("stamp") == stamp:
            return Terms.from_parts(parts.read)
    terms, wanted = Terms(), _Wanted(source)
    (_read_athena if source.is_athena else _read_obo if source.is_obo else _read_table)(
        source.path, terms, wanted
    )
    wanted.check()
    if not terms.facts:
        raise InputError(
            f"{source.path}: this vocabulary has no terms, or none of those that are to be kept."
        )
    if terms.count >= _WORTH_STORING:
        with suppress(OSError), replacing(stored) as draft, zipfile.ZipFile(draft, "w") as parts:
            for part, content in {"stamp": stamp, **terms.parts()}.items():
                parts.writestr(part, content)
    return terms


class _Wanted:
    """Which entries to keep. A name that the file lacks is a mistake, and must not pass for a choice."""

    def __init__(self, source: Selection) -> None:
        self._source = source
        self._seen: dict[tuple[str, str], bool] = {}

    def __call__(self, system: str, domain: str) -> bool:
        if (found := self._seen.get((system, domain))) is None:
            pairs = (system, self._source.keep), (domain, self._source.domains)
            found = all(not names or it.casefold() in map(str.casefold, names) for it, names in pairs)
            self._seen[system, domain] = found
        return found

    def check(self) -> None:
        for at, (kind, names) in enumerate(
            [("terminology", self._source.keep), ("domain", self._source.domains)]
        ):
            known = sorted({pair[at] for pair in self._seen} - {""})
            for name in names:
                if name.casefold() not in map(str.casefold, known):
                    raise UsageError(f"{self._source.path}: {choices(kind, name, known)}")


class CodedRow(NamedTuple):
    code: str
    term: str
    system: str
    domain: str
    omop_id: str
    own_id: str


def coded_rows(path: Path) -> Iterator[CodedRow]:
    """Those with a code and a term. The table may be OMOP's CONCEPT, as a database exports it."""
    table = read_rows(path, expect=_TERM)

    def first(*names: str) -> str | None:
        return next(filter(None, map(table.find, names)), None)

    code, term = (first(*names) or table.column(*names[:2]) for names in (_CODE, _TERM))
    system, domain, given_id = first(*_SYSTEM), first("domain", "domain_id"), first("omop_id")
    own_id = first("concept_code") and first("concept_id")
    flag, invalid = first("standard_concept"), first("invalid_reason")
    for row in table:
        given, own = (row[it].strip().removesuffix(".0") for it in (given_id, own_id))
        if row.checked() and (given or own) and not (given + own).isdecimal():
            raise InputError(f"{row.place}: an OMOP concept id is a whole number.")
        if row[code].strip() and row[term].strip() and row[invalid].strip() not in ("D", "U"):
            standard = given or (own if not flag or row[flag].strip() == "S" else "")
            yield CodedRow(
                row[code].strip(), row[term], row[system].strip(), row[domain].strip(), standard, own
            )


def _read_table(path: Path, terms: Terms, wanted: _Wanted) -> None:
    """A code's first row gives its name."""
    entries: dict[tuple[str, str], int] = {}
    for row in coded_rows(path):
        if (entry := entries.get(key := (row.system.casefold(), row.code))) is not None:
            terms.add_term(entry, row.term, Origin.SYNONYM)
        elif wanted(row.system, row.domain):
            entries[key] = terms.add_entry(row.code, row.term, row.system, row.omop_id, row.own_id)


def _read_obo(path: Path, terms: Terms, wanted: _Wanted) -> None:
    domain = ""
    for kind, tags in _stanzas(path):
        first = {tag: value for tag, value, _ in reversed(tags)}
        domain = first.get("default-namespace", domain)
        if kind != "[Term]" or first.get("is_obsolete") == "true" or not first.keys() >= {"id", "name"}:
            continue
        system = first["id"].partition(":")[0] if ":" in first["id"] else ""
        if wanted(system, first.get("namespace", domain)):
            entry = terms.add_entry(first["id"], first["name"], system)
            for tag, value, scope in tags:
                if tag.endswith("synonym"):
                    is_exact = scope == "EXACT" or tag == "exact_synonym"
                    terms.add_term(entry, value, Origin.SYNONYM if is_exact else Origin.LOOSE)


def _stanzas(path: Path) -> Iterator[tuple[str, list[tuple[str, str, str]]]]:
    """Each one's heading, and the tags that we need with their values and scopes."""
    kind, tags = "", list[tuple[str, str, str]]()
    for line in map(str.strip, read_text(path, "utf-8-sig").splitlines()):
        if line.startswith("["):
            yield kind, tags
            kind, tags = line.partition("]")[0] + "]", []
        elif found := _OBO_LINE.match(line):
            value = _OBO_MODIFIERS.sub("", found[4]) if found[2] is None else found[2]
            tags.append((found[1], re.sub(r"\\(.)", r"\1", value).strip(), found[3] or ""))
    yield kind, tags


def _read_athena(path: Path, terms: Terms, wanted: _Wanted) -> None:
    """Concepts that are no longer valid are left out."""
    standard: dict[str, str] = {}
    maps = ("concept_id_1", "concept_id_2", "relationship_id", "invalid_reason")
    for own, other, _, invalid in _athena_rows(path, _MAPS, maps, only="Maps to"):
        if not invalid:
            # A concept that maps to several is none of them alone.
            standard[own] = "" if standard.get(own, other) != other else other
    entries: dict[str, int] = {}
    columns = ("concept_id", "concept_code", "concept_name", "vocabulary_id", "domain_id", "standard_concept")
    for own, code, name, system, domain, flag, invalid in _athena_rows(
        path, _CONCEPTS, (*columns, "invalid_reason")
    ):
        if not (own or code or name):
            continue
        if not own.isdecimal():
            raise InputError(f"{path}: {_CONCEPTS} has a concept_id that is no number. Download it again.")
        if wanted(system, domain) and not invalid:
            entries[own] = terms.add_entry(
                code, name, system, own if flag == "S" else standard.get(own, ""), own
            )
    for own, name in _athena_rows(path, _SYNONYMS, ("concept_id", "concept_synonym_name")):
        if own in entries:
            terms.add_term(entries[own], name, Origin.SYNONYM)


def _athena_rows(
    path: Path, name: str, columns: tuple[str, ...], only: str = ""
) -> Iterator[tuple[str, ...]]:
    """Its files have tabs between cells, and a quotation mark is a character like any other."""
    import pyarrow
    from pyarrow import compute, csv

    with _athena_file(path, name) as file:
        if file is None:
            return
        try:
            for batch in csv.open_csv(
                file,
                csv.ReadOptions(use_threads=False),
                csv.ParseOptions(delimiter="\t", quote_char=False),
                csv.ConvertOptions(
                    include_columns=columns, column_types=dict.fromkeys(columns, pyarrow.string())
                ),
            ):
                if only:
                    batch = batch.filter(compute.equal(batch["relationship_id"], only))
                    batch = batch.filter(compute.not_equal(batch[0], batch[1]))
                yield from zip(*(column.to_pylist() for column in batch.columns), strict=True)
        except pyarrow.ArrowException:
            raise InputError(
                f"{path}: {name} is not as Athena gives it: UTF-8, with tabs between cells and the columns"
                f" {', '.join(columns)}. Use the file as it was downloaded."
            ) from None


@contextmanager
def _athena_file(path: Path, name: str) -> Iterator[IO[bytes] | None]:
    """Only the concepts must be there."""
    try:
        with ExitStack() as stack:
            if path.suffix.lower() == ".zip" and not path.is_dir():
                archive = stack.enter_context(zipfile.ZipFile(path))
                found = [it for it in archive.namelist() if it.rpartition("/")[2] == name]
                if not found and name == _CONCEPTS:
                    raise InputError(
                        f"{path}: there is no {name} in it. Give Athena's download, or unpack it."
                    )
                yield stack.enter_context(archive.open(found[0])) if found else None
            else:
                file = (path if path.is_dir() else path.parent) / name
                yield stack.enter_context(opened(file)) if file.exists() else None
    except (zipfile.BadZipFile, zlib.error, EOFError):
        raise InputError(f"{path}: this zip file is damaged or cut short. Download it again.") from None
