"""The abbreviations that a note defines for itself, found after Schwartz and Hearst (2003)."""

import re
from collections.abc import Iterator, Mapping

_BRACKETS = re.compile(r"[(\[]\s*([^()\[\];,]{2,100}?)\s*[)\];,]")
_SHORT = re.compile(r"(?=[\w/&-]*[A-Z])\w[\w/&-]{0,8}\w")
_CLAUSE_START = re.compile(r".*(?:[.;:!?]\s|[()\[\]]|\n\s*\n)", re.DOTALL)
_REACH = 200


def defined_in(text: str) -> dict[str, str]:
    """From "heart failure (HF)" and "HF (heart failure)". One that is defined in two ways is left out."""
    found: dict[str, dict[str, str]] = {}
    for short, long in _definitions(text):
        found.setdefault(short, {})[" ".join(long.lower().split())] = long
    return {short: next(iter(longs.values())) for short, longs in found.items() if len(longs) == 1}


def spelt_out(mention: str, defined: Mapping[str, str]) -> str:
    for short in sorted((it for it in defined if it in mention), key=len, reverse=True):
        mention = defined[short].join(re.split(rf"(?<!\w){re.escape(short)}s?(?!\w)", mention))
    return mention


def _definitions(text: str) -> Iterator[tuple[str, str]]:
    for found in _BRACKETS.finditer(text):
        inside = found[1]
        before = _CLAUSE_START.sub("", text[max(0, found.start() - _REACH) : found.start()], 1).split()
        if _SHORT.fullmatch(inside):
            short = inside.removesuffix("s") if inside[:-1].isupper() and len(inside) > 2 else inside
            if long := _long_form(short, before):
                yield short, long
        elif before and _SHORT.fullmatch(short := before[-1]) and not short.istitle():
            long = _long_form(short, inside.split())
            yield from [(short, long)] if long == " ".join(inside.split()) else []


def _long_form(short: str, words: list[str]) -> str | None:
    """The fewest last words that start with the abbreviation's first letter and hold the rest in order."""
    first, *letters = (it for it in short.lower() if it.isalnum() or it == "_")
    for count in range(1, min(len(words), len(short) + 5, 2 * len(short)) + 1):
        long = " ".join(words[-count:])
        rest = iter(long.lower())
        if next(rest) == first and all(it in rest for it in letters) and len(long) > len(short) + 1:
            return None if short in words[-count:] else long
    return None
