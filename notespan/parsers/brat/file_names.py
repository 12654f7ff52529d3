"""From note ids, which may be anything, to file names that are safe on every system."""

import re
import unicodedata
from collections import Counter

from notespan.errors import InputError

_UNSAFE = re.compile(
    r"""[<>:"\\|?*\x00-\x1f]
    | ^\. | ^~(?=\$)                            # hidden, or the way up
    | ^(?=(?:con|prn|aux|nul|com[\d¹²³]|lpt[\d¹²³]|conin\$|conout\$)\ *(?:\.|$)).   # a Windows device
    """,
    re.IGNORECASE | re.VERBOSE,
)
# Windows drops a final dot or space, and a folder must not take the name of one of our files.
_UNSAFE_FOLDER_END = re.compile(r"[. ]$|\.(?=(?:txt|ann|a1|a2|conf|csv)$)", re.IGNORECASE)
_LONGEST_PART = 200
"""In bytes. Systems allow 255, and the suffixes need some."""


def folded(name: str) -> str:
    """Equal for names that Windows or macOS take for the same file."""
    return unicodedata.normalize("NFD", name).casefold()


class FileNames:
    """Gives each id of one folder a name of its own, less the suffix. An ordinary id is its own name."""

    def __init__(self) -> None:
        self._ids: set[str] = set()
        self._uses: Counter[str] = Counter()

    def __contains__(self, name: str) -> bool:
        return folded(name) in self._uses

    def claim(self, note_id: str) -> str:
        if note_id in self._ids:
            raise InputError(f"two notes have the id {note_id!r}. Give each its own.")
        self._ids.add(note_id)
        *folders, file = (_safe(part) for part in note_id.split("/"))
        name = wanted = "/".join([*(_UNSAFE_FOLDER_END.sub(_escape, folder) for folder in folders), file])
        while name in self:
            self._uses[folded(wanted)] += 1
            name = f"{wanted}~{self._uses[folded(wanted)]}"
        self._uses[folded(name)] += 1
        return name


def _safe(part: str) -> str:
    return _UNSAFE.sub(_escape, part).encode()[:_LONGEST_PART].decode(errors="ignore") or "%"


def _escape(found: re.Match[str]) -> str:
    return f"%{ord(found[0]):02X}"
