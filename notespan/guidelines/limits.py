"""How large a guideline may be once its aliases, references and macros are written out.

A few lines of these can stand for billions of entries, so each reader counts before it builds.
"""

from dataclasses import dataclass

from notespan.guidelines.base import Mistake

MOST_ENTRIES = 100_000
MOST_CHARACTERS = 5_000_000
MOST_LEVELS = 100
MOST_CLASSES = 2_000
"""Event types, or groups of fields. Each compiles to a class, which takes milliseconds."""
TOO_DEEP = f"this is nested more than {MOST_LEVELS} levels deep, which is the limit. Flatten it."


@dataclass
class Size:
    entries: int = 0
    """Names, values, lists and mappings."""
    characters: int = 0

    def add(self, entries: int = 0, characters: int = 0, level: int = 0) -> None:
        """Raises `Mistake` once the guideline is past a limit."""
        self.entries += entries
        self.characters += characters
        if level > MOST_LEVELS:
            raise Mistake(TOO_DEEP)
        too_many = self.entries > MOST_ENTRIES
        if too_many or self.characters > MOST_CHARACTERS:
            limit = f"{MOST_ENTRIES:,} entries" if too_many else f"{MOST_CHARACTERS:,} characters"
            raise Mistake(
                f"written out in full, the guideline has more than {limit}, which is the limit."
                " Shorten or split it."
            )


def check_classes(count: int, what: str, key: str) -> None:
    if count > MOST_CLASSES:
        raise Mistake(
            f"there are more than {MOST_CLASSES:,} {what}, which is the limit. Split the guideline.", key
        )
