"""A guideline's `codes:` which events stand for which terms of LOINC, SNOMED CT and the like."""

import re
from collections.abc import Iterable
from functools import cache
from typing import Any, Self

from pydantic import Field, model_validator

from notespan.guidelines.base import Listed, Mistake, Part, choices

SYSTEMS = {
    "loinc": "http://loinc.org",
    "snomed": "http://snomed.info/sct",
    "icd10cm": "http://hl7.org/fhir/sid/icd-10-cm",
}
OMOP = "omop"
"""The system of a concept id in a site's OMOP vocabulary."""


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


class CodeRule(Part):
    """The first rule of an event's type that fits it gives its codes."""

    when: dict[str, Listed[str]] = Field(default_factory=dict)
    """Only events that have one of these labels, for each argument named."""
    says: Listed[str] = Field(default_factory=list)
    """Only if one of these words is in the event's own spans. `smok*` is any word that starts so."""
    unless: Listed[str] = Field(default_factory=list)
    """Not if one of these words is in its spans, or in the same clause as its trigger."""
    code: Listed[Code] = Field(min_length=1)
    """A finding that the patient has; or, with a `value`, the question that the event answers."""
    value: Listed[Code] = Field(default_factory=list)
    domain: str | None = None
    """The Gravity Project's category, such as food-insecurity."""

    def fits_words(self, own: str, around: str) -> bool:
        if self.says and not _any_word(*self.says).search(own):
            return False
        return not (self.unless and _any_word(*self.unless).search(f"{own}\n{around}"))


@cache
def _any_word(*words: str) -> re.Pattern[str]:
    patterns: Iterable[str] = (re.escape(word).replace(r"\*", r"\w*") for word in words)
    return re.compile(rf"(?<![^\W\d])(?:{'|'.join(patterns)})(?![^\W\d])", re.IGNORECASE)
