"""Features that need more than the plain install."""

from importlib.util import find_spec

from notespan.errors import UsageError


def require(extra: str, feature: str, *modules: str) -> None:
    """Name the install command if any of the extra's modules is missing. None of them is imported."""
    try:
        if all(map(find_spec, modules)):
            return
    except ModuleNotFoundError:  # the package that holds a dotted one
        pass
    raise UsageError(f'{feature} needs the {extra} extra. In notespan\'s folder: pip install ".[{extra}]"')
