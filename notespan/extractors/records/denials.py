"""Stock phrases, named by the guideline, which say that a field has nothing to list."""

import re
from functools import lru_cache

from notespan.anchoring.folding import fold
from notespan.anchoring.polarity import denies
from notespan.anchoring.statements import content
from notespan.guidelines import RecordField


@lru_cache(maxsize=256)
def denial_pattern(phrases: tuple[str, ...]) -> re.Pattern[str]:
    """Finds any of the phrases in folded text."""
    spaced = (r"\W+".join(map(re.escape, re.findall(r"\w+", fold(phrase)))) for phrase in phrases)
    return re.compile(rf"\b(?:{'|'.join(sorted(spaced, key=len, reverse=True))})\b")


def holds_denial(field: RecordField, text: str) -> bool:
    return bool(field.denials) and denial_pattern(tuple(field.denials)).search(fold(text)) is not None


def is_denial(field: RecordField, text: str) -> bool:
    """Whether the text denies, in the words of the field's denials, and says nothing else."""
    if not field.denials or not (holds_denial(field, text) or denies(fold(text))):
        return False
    return content(text) <= content(" ".join(field.denials))
