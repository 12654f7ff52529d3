"""What every kind of guideline has in common."""

import hashlib
from functools import cached_property
from typing import Annotated, Any, TypeVar

from pydantic import BeforeValidator, Field, field_validator, model_validator

from notespan.errors import choices
from notespan.model import Value

FORMAT_VERSION = 1

T = TypeVar("T")
Listed = Annotated[list[T], BeforeValidator(lambda value: [value] if isinstance(value, str) else value)]
"""A list, of which a single item may be written bare."""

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


class BaseGuideline(Part):
    version: int = FORMAT_VERSION
    name: str
    description: str = ""
    rules: Listed[str] = Field(default_factory=list)
    example_ids: Listed[str] = Field(default_factory=list)
    """The labelled notes that every prompt shows. Their text stays in the gold."""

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
        """Changes with its content, but not with its layout, comments, `variables` or `letter`."""
        content = self.model_dump_json(exclude_defaults=True, exclude={"variables", "letter"})
        return hashlib.sha256(content.encode()).hexdigest()
