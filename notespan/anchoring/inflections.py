"""The same words with other endings."""

import re

_ENDING = "(?:ing|ers?|ed|es|e|s)"
_SHORTEST_STEM = 4


def inflections(quote: str, text: str) -> list[str]:
    """Each way in which the text has the quote's words with other endings: "smokes" for "smoking"."""
    if not (words := quote.split()):
        return []
    pattern = r"\s+".join(map(_any_ending, words))
    return list(dict.fromkeys(re.findall(rf"(?<![\w-]){pattern}(?!\w)", text, re.IGNORECASE)))


def _any_ending(word: str) -> str:
    stem = re.sub(f"{_ENDING}$", "", word, flags=re.IGNORECASE)
    return f"{stem}{_ENDING}?" if stem.isalpha() and len(stem) >= _SHORTEST_STEM else re.escape(word)
