"""What an output format is."""

from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any, Literal, NamedTuple

from notespan.guidelines import Guideline, RecordGuideline
from notespan.guidelines.loader import built_in


class Output(NamedTuple):
    path: Path
    guideline: Guideline | None
    text: bool
    """Whether each note's whole text may be written."""
    gold: bool = False
    """The results were read from annotations, and not from a results file or an engine."""

    def record_guideline(self, name: str | None) -> RecordGuideline | None:
        """The guideline that was given, or else the built-in one that a result names."""
        known = self.guideline or built_in(name)
        return known if isinstance(known, RecordGuideline) else None


class Format(NamedTuple):
    write: Callable[[Iterable[Any], Output], object]
    suffixes: tuple[str, ...] = ()
    """A format without any is a folder."""
    holds_outcomes: bool = False
    """If not, an outcomes file is written for it."""
    needs_text: bool = False
    only_for: Literal["events", "records"] | None = None
    check: Callable[[Guideline], object] | None = None
    """Raises if results of this guideline cannot be written."""
    or_folder: bool = False
    """A path without one of the suffixes is a folder, with a file for each result."""
    beside: tuple[str, ...] = ()
    """It also writes the files that have the output's name with these endings."""

    def is_folder(self, path: Path) -> bool:
        return not self.suffixes or (self.or_folder and path.suffix.lower() not in self.suffixes)
