"""Everything notespan raises. A message names the file, the line and the fix, and never quotes a note.

NotespanError
├── UsageError       a wrong call: options that do not go together, an output in the way
├── InputError       a file that cannot be used
│   └── GuidelineError
└── EndpointError    the model's server cannot serve this run at all
"""

import warnings
from collections.abc import Iterable
from os import PathLike


class NotespanError(Exception):
    """The root of all our errors."""


class UsageError(NotespanError):
    """The call itself is wrong."""


class InputError(NotespanError):
    """A file cannot be used."""


class GuidelineError(InputError):
    """A guideline is malformed, or contradicts itself."""


class EndpointError(NotespanError):
    """No note can succeed until something is put right: the key, the model's name, the server."""


class NotespanWarning(UserWarning):
    """Something was odd or left out, and the work went on."""


def warn(message: str) -> None:
    warnings.warn(message, NotespanWarning, stacklevel=3)


def where(path: str | PathLike[str], line: int | None = None) -> str:
    """A place in a file, written as editors and terminals link it."""
    return f"{path}:{line}" if line else str(path)


def choices(kind: str, given: str, known: Iterable[str]) -> str:
    """The message for a name that is not one of the known ones."""
    import difflib  # only on the way to an error

    by_folded = {name.casefold(): name for name in known}
    if close := difflib.get_close_matches(given.casefold(), by_folded, n=1, cutoff=0.75):
        return f"unknown {kind} {given!r}. Did you mean {by_folded[close[0]]!r}?"
    return f"unknown {kind} {given!r}. Choose from: {', '.join(by_folded.values()) or '(there are none)'}."
