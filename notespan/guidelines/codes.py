"""A guideline's `codes:` which events stand for which terms of LOINC, SNOMED CT and the like."""

import re
from collections.abc import Iterable, Mapping
from functools import cache
from typing import Any, Self

from pydantic import Field, model_validator

from notespan.errors import choices
from notespan.guidelines.base import Listed, Mistake, Part

SYSTEMS = {
    "loinc": "http://loinc.org",
    "snomed": "http://snomed.info/sct",
    "icd10cm": "http://hl7.org/fhir/sid/icd-10-cm",
    "icd10": "http://hl7.org/fhir/sid/icd-10",
    "icd9cm": "http://hl7.org/fhir/sid/icd-9-cm",
    "icd10pcs": "http://www.cms.gov/Medicare/Coding/ICD10",
    "rxnorm": "http://www.nlm.nih.gov/research/umls/rxnorm",
    "ndc": "http://hl7.org/fhir/sid/ndc",
    "cvx": "http://hl7.org/fhir/sid/cvx",
    "atc": "http://www.whocc.no/atc",
    "cpt4": "http://www.ama-assn.org/go/cpt",
}
_ONTOLOGIES = {name: f"http://purl.obolibrary.org/obo/{name}.owl" for name in ("hp", "mondo", "doid")}
OMOP = "omop"
"""The system of a concept id in a site's OMOP vocabulary."""


def system_uri(system: str | None) -> str | None:
    """FHIR's name for a terminology, if we know it."""
    if system is None or ":" in system:
        return system
    name = system.lower().replace("-", "").removesuffix("ct").removesuffix("_").strip()
    return SYSTEMS.get(name) or _ONTOLOGIES.get(name)


class Code(Part):
    """Written as `snomed 8517006 Former smoker`."""

    system: str
    code: str
    name: str = ""

    @model_validator(mode="before")
    @classmethod
    def _from_line(cls, value: Any) -> Any:
        if not isinstance(value, str):
            return value
        if len(words := value.split(maxsplit=2)) < 2:
            raise Mistake("write the system, the code and its name, as in `snomed 8517006 Former smoker`.")
        return dict(zip(("system", "code", "name"), words, strict=False))

    @model_validator(mode="after")
    def _check_system(self) -> Self:
        if self.system not in (*SYSTEMS, OMOP) and ":" not in self.system:
            raise Mistake(f"{choices('code system', self.system, [*SYSTEMS, OMOP])} Or give a system's URI.")
        if self.system == OMOP and not self.code.isdecimal():
            raise Mistake("an OMOP concept id is a whole number.")
        return self


class Condition(Part):
    """Which events something applies to."""

    when: dict[str, Listed[str]] = Field(default_factory=dict)
    """Only events that have one of these labels, for each argument named. "" stands for no label."""
    says: Listed[str] = Field(default_factory=list)
    """Only if the event says one of these words. `smok*` is any word that starts so."""
    unless: Listed[str] = Field(default_factory=list)
    """Not if it, or the words around it, say one of these."""

    def fits_labels(self, labels: Mapping[str, str]) -> bool:
        return all(labels.get(name, "") in wanted for name, wanted in self.when.items())

    def fits_words(self, own: str, around: str = "") -> bool:
        if self.says and not says_any(own, self.says):
            return False
        return not (self.unless and says_any(f"{own}\n{around}", self.unless))


class CodeRule(Condition):
    """The first rule of an event's type that fits it gives its codes."""

    code: Listed[Code] = Field(min_length=1)
    """A finding that the patient has; or, with a `value`, the question that the event answers."""
    value: Listed[Code] = Field(default_factory=list)
    domain: str | None = None
    """The Gravity Project's category, such as food-insecurity."""


def words_pattern(words: Iterable[str]) -> str:
    """Whole words, the longest first. A space or a hyphen in one stands for either, or for neither."""
    ordered = sorted(words, key=lambda word: -len(word.replace("*", "")))
    patterns = (r"[-\s]*".join(map(re.escape, re.split(r"[- ]", word.lower()))) for word in ordered)
    either = "|".join(patterns).replace(r"\*", r"[^\W\d]*") or "(?!)"
    return rf"(?<![^\W\d])(?:{either})(?![^\W\d])"


@cache
def any_word(*words: str) -> re.Pattern[str]:
    """For text in lower case, since a pattern that ignores case is several times slower."""
    return re.compile(words_pattern(words))


def says_any(text: str, words: Iterable[str]) -> bool:
    return bool(any_word(*words).search(text.lower()))
