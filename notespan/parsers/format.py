"""What an output format is."""

from collections.abc import Callable, Iterable
from pathlib import Path
from typing import NamedTuple

from notespan.guidelines import EventGuideline
from notespan.model import Result


class Output(NamedTuple):
    path: Path
    guideline: EventGuideline | None
    text: bool
    """Whether each note's whole text may be written."""


class Format(NamedTuple):
    write: Callable[[Iterable[Result], Output], object]
    suffixes: tuple[str, ...] = ()
    """A format without any is a folder."""
    holds_outcomes: bool = False
    """If not, an outcomes file is written for it."""
    needs_text: bool = False
