"""Everything notespan raises. A message names the file, the line and the fix, and never quotes a note.

NotespanError
├── UsageError       a wrong call: options that do not go together, an output in the way
├── InputError       a file that cannot be used
│   └── GuidelineError
└── EndpointError    the model's server cannot serve this run at all
"""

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


def where(path: str | PathLike[str], line: int | None = None) -> str:
    """A place in a file, written as editors and terminals link it."""
    return f"{path}:{line}" if line else str(path)
