"""Features beyond the core: those that need more than the plain install, and the view in a notebook."""

from collections.abc import Callable
from importlib.util import find_spec
from typing import Any

from notespan.errors import UsageError

notebook_view: Callable[[Any], str] = repr
"""A result as HTML. The package puts the review page here, which results themselves know nothing of."""


def require(extra: str, feature: str, *modules: str) -> None:
    """Name the install command if any of the extra's modules is missing. None of them is imported."""
    try:
        if all(map(find_spec, modules)):
            return
    except ModuleNotFoundError:  # the package that holds a dotted one
        pass
    raise UsageError(f'{feature} needs the {extra} extra. In notespan\'s folder: pip install ".[{extra}]"')
