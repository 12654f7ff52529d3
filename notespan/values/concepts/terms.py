"""A vocabulary's entries and terms, in flat arrays that a million terms fit and that are quick to store."""

import re
import zlib
from array import array
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from enum import IntEnum

from notespan.model import Concept
from notespan.values.concepts.words import tokens, words_of

VERSION = 2
_ASIDE = re.compile(
    r" \((?![^()]*(?i:left|right))[^()\d]+\)(?= \w|$)|^Unspecified |, (?:site )?unspecified(?: \w+)?$"
    r"|, (?:site not specified|not elsewhere classified|uncomplicated)$| without complications?$"
)
"""Words of a name that a note leaves out, as in ICD's "Chronic systolic (congestive) heart failure"."""


class Origin(IntEnum):
    LOOSE = 0
    """A synonym that the vocabulary calls broader, narrower or only related."""
    SYNONYM = 1
    PREFERRED = 2
    GOLD = 3


def spelling(written: list[str]) -> int:
    """Tells apart terms of the same words, such as "left to right shunt" and "right to left shunt"."""
    return zlib.crc32(" ".join(written).encode(errors="replace")) >> 1


def _bare(code: str) -> str:
    return code.rpartition(":")[2].lstrip("0").upper()


def _folded(system: str | None) -> str:
    return (system or "").casefold().replace("-", "")


@dataclass
class Terms:
    entries: list[str] = field(default_factory=list, repr=False)
    """Each one's code, name, system and two OMOP ids, with tabs between them."""
    word_ids: dict[str, int] = field(default_factory=dict, repr=False)
    words: "array[int]" = field(default_factory=lambda: array("i"), repr=False)
    """Those of all terms, one term after another."""
    facts: "array[int]" = field(default_factory=lambda: array("i"), repr=False)
    """Four for each term: its entry, its origin, its spelling and its number of words."""
    _by_code: dict[str, list[int]] = field(default_factory=dict, repr=False)

    @property
    def count(self) -> int:
        return len(self.facts) // 4

    def parts(self) -> dict[str, bytes]:
        texts = {"entries": "\n".join(self.entries).encode(), "spelt": "\n".join(self.word_ids).encode()}
        return texts | {"words": self.words.tobytes(), "facts": self.facts.tobytes()}

    @classmethod
    def from_parts(cls, read: Callable[[str], bytes]) -> "Terms":
        entries, spelt = (read(name).decode().split("\n") for name in ("entries", "spelt"))
        ids = {word: number for number, word in enumerate(spelt)}
        return cls(entries, ids, array("i", read("words")), array("i", read("facts")))

    def add_entry(self, code: str, name: str, system: str = "", omop_id: str = "", own_id: str = "") -> int:
        self.entries.append("\t".join(" ".join(it.split()) for it in (code, name, system, omop_id, own_id)))
        self.add_term(len(self.entries) - 1, name, Origin.PREFERRED)
        if (plain := _ASIDE.sub("", name)) != name:
            self.add_term(len(self.entries) - 1, plain, Origin.LOOSE)
        return len(self.entries) - 1

    def add_term(self, entry: int, text: str, origin: Origin) -> None:
        if written := tokens(text):
            ids = self.word_ids
            found = [ids.setdefault(word, len(ids)) for word in words_of(written)]
            self.words.extend(found)
            self.facts.extend((entry, origin, spelling(written), len(found)))

    def find(self, concepts: Iterable[Concept]) -> dict[Concept, int]:
        """The entries of codes that people wrote, with or without their system and leading zeros."""
        if not self._by_code:
            for entry, line in enumerate(self.entries):
                self._by_code.setdefault(_bare(line[: line.index("\t")]), []).append(entry)
        found = {}
        for given in concepts:
            near = {entry: self.concept(entry) for entry in self._by_code.get(_bare(given.code), ())}
            same = [entry for entry, it in near.items() if it.agrees(given)]
            same = same or [
                entry for entry, it in near.items() if it.code.lstrip("0").upper() == _bare(given.code)
            ]
            if len(same) > 1:
                same = [it for it in same if _folded(near[it].system) == _folded(given.system)]
            if len(same) == 1:
                found[given] = same[0]
        return found

    def concept(self, entry: int, score: float | None = None, system: str | None = None) -> Concept:
        code, name, own_system, omop_id, own_id = self.entries[entry].split("\t")
        if system == "omop" and code.isdecimal():
            omop_id = code
        return Concept(
            code=code,
            term=name or None,
            score=score,
            system=system or own_system or None,
            omop_id=int(omop_id) if omop_id else None,
            omop_source_id=int(own_id) if own_id else None,
        )
