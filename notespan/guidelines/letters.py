"""How a record guideline lays out its letter."""

from collections.abc import Iterator
from typing import Literal

from pydantic import Field

from notespan.guidelines.base import Listed, Part

Style = Literal["plain", "strong", "warning"]


class FieldLayout(Part):
    title: str = ""
    """In place of the field's own."""
    boxed: bool = False
    marks: dict[str, Style] = Field(default_factory=dict)
    """Entries that have a value which begins with one of these come first, in this order and this style."""
    columns: dict[str, Listed[str]] = Field(default_factory=dict)
    """For a list of groups, the fields that share each column of its table."""
    expects: dict[str, str] = Field(default_factory=dict)
    """The field that an entry with this value should have. If it has not, the letter says so."""


class LetterLayout(Part):
    """Fields that are not named here follow in the guideline's order."""

    every_page: Listed[str] = Field(default_factory=list)
    """The fields that say whom a printed page is about."""
    heading: Listed[str] = Field(default_factory=list)
    first: dict[str, FieldLayout] = Field(default_factory=dict)

    def names(self) -> Iterator[tuple[str, str]]:
        """Each field that it names, behind the key that does."""
        return ((key, name) for key in ("every_page", "heading", "first") for name in getattr(self, key))


def names_field(name: str, path: tuple[str, ...]) -> bool:
    """A field goes by its own name, or by its whole path with dots."""
    return name in (path[-1], ".".join(path))
