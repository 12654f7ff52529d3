"""A server's complaint, less whatever it may have taken from a note."""

import re
from collections.abc import Iterable

from notespan.text import printable_line

_LONGEST, _LONGEST_WORD = 300, 24
_RUN = 3
_GAP = "…"
_ESCAPE = re.compile(r"\\+(?:u[0-9a-fA-F]{4}|x[0-9a-fA-F]{2}|[nrt])|%[0-9A-F]{2}|&#?\w+;")
_PIECE = re.compile(r"[^\W\d_]+|\d+|[^\x00-\x7f]")
_GAPS = re.compile(rf"{_GAP}(?:[\W_]*{_GAP})+")
_PLAIN = frozenset(
    """
    a an and are as at be by can for has in is it may must no not of on only or than the this to with
    does error format found input invalid message messages model request response type value
    """.split()  # noqa: SIM905
)
"""Nearly every note has these, and a complaint makes no sense without them."""


def without_words_of(complaint: str, texts: Iterable[str]) -> str:
    """A word goes if the texts have it even as part of one, since a server may cut its quote anywhere."""
    private = "\n".join(texts).casefold()
    in_order = f" {' '.join(_PIECE.findall(private))} "
    # What follows a brace is an echo of the request, or of the model's reply.
    said = _ESCAPE.sub(" ", complaint.partition("{")[0][: 4 * _LONGEST])
    pieces = list(_PIECE.finditer(said))
    words = [piece[0].casefold() for piece in pieces]
    quoted = {
        place
        for first in range(len(words) - _RUN + 1)
        if f" {' '.join(words[first : first + _RUN])} " in in_order
        for place in range(first, first + _RUN)
    }
    for place, (piece, word) in reversed(list(enumerate(zip(pieces, words, strict=True)))):
        odd = not word.isascii() or len(word) > _LONGEST_WORD
        if odd or place in quoted or (word in private and word not in _PLAIN):
            said = f"{said[: piece.start()]}{_GAP}{said[piece.end() :]}"
    kept = printable_line(_GAPS.sub(_GAP, said))[:_LONGEST].rstrip(" .:")
    return kept if re.search("[A-Za-z]", kept) else ""
