"""Results in the shapes that other systems load."""

from notespan.parsers.format import Format

FORMATS: dict[str, Format] = {}
