"""What every kind of guideline has in common."""

import hashlib
import os
from collections.abc import Iterator
from functools import cached_property
from pathlib import Path
from typing import Annotated, Any, Self, TypeVar

from pydantic import BeforeValidator, Field, field_validator, model_validator

from notespan.errors import choices
from notespan.model import Value

FORMAT_VERSION = 1

T = TypeVar("T")
Listed = Annotated[list[T], BeforeValidator(lambda value: [value] if isinstance(value, str) else value)]
"""A list, of which a single item may be written bare."""

Keys = tuple[Any, ...]
"""The way to a part of a guideline's file, such as ("events", "Rash", "arguments", "site")."""

Name = Annotated[str, Field(pattern=r"^[^\s{}|#=:]+$")]


class Mistake(ValueError):
    """A fault in a guideline. `path` leads to it from the part being checked, so that it gets a line."""

    def __init__(self, message: str, *path: str | int) -> None:
        super().__init__(message)
        self.path = path


class Part(Value):
    """A piece of a guideline file."""

    @model_validator(mode="before")
    @classmethod
    def _check_keys(cls, value: Any) -> Any:
        if isinstance(value, dict):
            known = [field.alias or name for name, field in cls.model_fields.items()]
            for key in value:
                if key not in known:
                    raise Mistake(choices("key", str(key), known), key)
        return value


class Defined(Part):
    """A part that may be written as nothing but its definition."""

    definition: str = ""

    @model_validator(mode="before")
    @classmethod
    def _from_definition(cls, value: Any) -> Any:
        return {"definition": value} if isinstance(value, str) else value


class VocabularySource(Part):
    """Where a vocabulary is read from. It may be written as nothing but its file."""

    file: str = Field(min_length=1)
    synonyms: Listed[str] = Field(default_factory=list)
    system: str | None = None
    keep: Listed[str] = Field(default_factory=list)
    domains: Listed[str] = Field(default_factory=list)
    min_score: float | None = Field(default=None, ge=0, le=1)
    ask_below: float = Field(default=0.9, ge=0, le=1)
    _folder: Path = Path()

    @model_validator(mode="before")
    @classmethod
    def _from_file(cls, value: Any) -> Any:
        return {"file": value} if isinstance(value, str) else value

    def model_post_init(self, guideline_file: Path | None) -> None:
        self._folder = guideline_file.resolve().parent if guideline_file else Path()

    @property
    def paths(self) -> list[Path]:
        """The file, and then the synonyms. As written, they start at the guideline's folder."""
        return [(self._folder / Path(it).expanduser()).resolve() for it in (self.file, *self.synonyms)]

    def located(self) -> Self:
        """With paths that hold from any folder."""
        file, *synonyms = map(str, self.paths)
        return self.model_copy(update={"file": file, "synonyms": synonyms})

    def seen_from(self, guideline_file: Path) -> Self:
        """The same files, for a guideline that is saved there."""
        written, folder = [self.file, *self.synonyms], guideline_file.resolve().parent
        for at, path in enumerate(self.paths):
            if (folder / Path(written[at]).expanduser()).resolve() != path:
                same_drive = path.anchor == folder.anchor
                written[at] = Path(os.path.relpath(path, folder) if same_drive else path).as_posix()
        moved = self.model_copy(update={"file": written[0], "synonyms": written[1:]})
        moved._folder = folder
        return moved


def all_parts(holder: Part, within: Keys = ()) -> Iterator[tuple[Keys, Defined]]:
    """Each event type, relation, argument, field and label below this part, in the order of the file."""
    for kind in ("events", "relations", "arguments", "fields", "labels"):
        if isinstance(named := getattr(holder, kind, None), dict):
            for name, part in named.items():
                yield (*within, kind, name), part
                yield from all_parts(part, (*within, kind, name))


class BaseGuideline(Part):
    version: int = FORMAT_VERSION
    name: str
    description: str = ""
    rules: Listed[str] = Field(default_factory=list)
    example_ids: Listed[str] = Field(default_factory=list)
    """The labelled notes that every prompt shows. Their text stays in the gold."""
    vocabularies: dict[Name, VocabularySource] = Field(default_factory=dict)

    @model_validator(mode="after")
    def _check_vocabularies(self) -> Self:
        for keys, part in all_parts(self):
            if (name := getattr(part, "vocabulary", None)) is None:
                continue
            if name not in self.vocabularies:
                known = choices("vocabulary", name, self.vocabularies) if self.vocabularies else ""
                fix = "Give each one's name and file under `vocabularies:`, and its name here."
                raise Mistake(f"{known} {fix}".strip(), *keys, "vocabulary")
            holds_words = getattr(part, "type", "text") == "text"
            if not holds_words or any(getattr(part, it, None) for it in ("labels", "fields", "events")):
                raise Mistake(
                    "only free words can be linked to a vocabulary. Remove it.", *keys, "vocabulary"
                )
        return self

    @field_validator("version")
    @classmethod
    def _check_version(cls, version: int) -> int:
        if version != FORMAT_VERSION:
            raise Mistake(
                f"this notespan reads version {FORMAT_VERSION} of the guideline format, not {version}."
                " Upgrade notespan, or correct the number."
            )
        return version

    def __hash__(self) -> int:
        return hash(self.fingerprint)

    @cached_property
    def fingerprint(self) -> str:
        """Changes with its content, not with layout, comments, `variables`, `letter` or `vocabularies`."""
        content = self.model_dump_json(exclude_defaults=True, exclude={"variables", "letter", "vocabularies"})
        return hashlib.sha256(content.encode()).hexdigest()
