"""Text with its case, accents and Unicode forms levelled, and the way back to its offsets."""

import re
import unicodedata
from bisect import bisect_right
from collections.abc import Callable, Iterator
from functools import cached_property
from itertools import accumulate

UNSPACED = (
    r"\u0e00-\u0eff\u1000-\u11ff\u1780-\u17ff"  # Thai, Lao, Burmese, Korean letters, Khmer
    r"\u3005-\u3007\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af\U00020000-\U0003ffff"  # Chinese, Japanese, Korean
)
"""The ranges, for a character class, of scripts in which a word can end without a space."""

_BEYOND_ASCII = re.compile(r"[^\x00-\x7f]+")
_IGNORED = re.compile(r"[\u0300-\u036f\ufe00-\ufe0f]")  # Accents, and the selectors of an emoji's style.
_PLAIN_FORMS = {
    **dict.fromkeys("‘’‛ʼ´′", "'"),
    **dict.fromkeys("‐‑‒–—―−", "-"),
    **{"⁄": "/", "≤": "<=", "≥": ">=", "≠": "≠", "ı": "i", "æ": "ae", "œ": "oe", "ø": "o", "ł": "l"},
    **dict.fromkeys("\u200b\ufffd®™©", " "),
}
_ASCII_BLANKED = bytes(byte if byte > 127 or chr(byte).isalnum() else 32 for byte in range(256))


class _Table(dict[int, str]):
    """A table for `str.translate` that fills itself."""

    def __init__(self, convert: Callable[[str], str]) -> None:
        self._convert = convert

    def __missing__(self, code: int) -> str:
        self[code] = self._convert(chr(code))
        return self[code]

    def beyond_ascii(self, text: str) -> str:
        return text if text.isascii() else _BEYOND_ASCII.sub(lambda run: run[0].translate(self), text)


def _fold_character(character: str) -> str:
    if character in _PLAIN_FORMS:
        return _PLAIN_FORMS[character]
    category = unicodedata.category(character)
    if category == "Cf":
        return ""
    parts = _IGNORED.sub("", unicodedata.normalize("NFKD", character)).casefold()
    folded = "".join(_PLAIN_FORMS.get(part, part) for part in parts)
    return f" {folded}" if category == "No" else folded  # "1½" is not "11/2", nor "10²" "102".


def is_word_character(character: str) -> bool:
    return unicodedata.category(character)[0] in "LNM"


_FOLDED = _Table(_fold_character)
_BLANKED = _Table(lambda character: character if is_word_character(character) else " ")


def fold(text: str) -> str:
    """Lower case, with plain letters, digits, apostrophes and dashes for their variants."""
    return _FOLDED.beyond_ascii(text).lower()


def blank(folded: str) -> str:
    """A space in place of each character that is no part of a word."""
    return _BLANKED.beyond_ascii(folded).encode().translate(_ASCII_BLANKED).decode()


def occurrences(part: str, text: str) -> Iterator[int]:
    start = text.find(part)
    while start >= 0:
        yield start
        start = text.find(part, start + 1)


def margins(folded: str) -> tuple[str, str]:
    """What comes before the first word, and after the last."""
    blanked = blank(folded)
    return folded[: len(blanked) - len(blanked.lstrip())], folded[len(blanked.rstrip()) :]


def _covered(marks: str, text: str) -> int:
    """How much of the start of `text` is these marks, however they are spaced."""
    end = 0
    for mark in "".join(marks.split()):
        end = len(text) - len(text[end:].lstrip()) + 1
        if text[end - 1 : end] != mark:
            return 0
    return end


class FoldedText:
    """A note, folded, and searchable by its letters and digits alone."""

    def __init__(self, stored: str) -> None:
        self.stored = stored
        self.text = fold(stored)
        self._blanked = blank(self.text)
        self.letters = self._blanked.encode().translate(None, b" ").decode()  # Quicker than replace.
        self._padded = f" {self._blanked} "
        self._has_word: dict[str, bool] = {}
        self._by_initial: dict[str, set[str]] = {}

    def find(self, chunks: list[str]) -> list[tuple[int, int]]:
        """The bounds in `text` of each run of these letters, whatever spaces and punctuation part them."""
        letters, usual = "".join(chunks), " ".join(chunks)
        starts = list(occurrences(usual, self._blanked))
        # Short words occur by chance across other words; a longer one is seldom spaced in two ways.
        is_short_word = len(usual) <= 3 and usual == letters and self.has_word(usual)
        if is_short_word or len(starts) == self.letters.count(letters):
            return [(start, start + len(usual)) for start in starts]
        blanks, last = self._blanks, len(letters) - 1
        return [
            (at + bisect_right(blanks, at), at + last + bisect_right(blanks, at + last) + 1)
            for at in occurrences(letters, self.letters)
        ]

    def widened(self, start: int, end: int, opening: str, closing: str) -> tuple[int, int]:
        """These bounds, taking in a quote's opening and closing punctuation where the note has it too."""
        if opening:
            start -= _covered(opening[::-1], self.text[max(0, start - len(opening) - 4) : start][::-1])
        if closing:
            end += _covered(closing, self.text[end : end + len(closing) + 4])
        return start, end

    def stored_bounds(self, start: int, end: int) -> tuple[int, int]:
        """The bounds in the stored note of `text[start:end]`, with its last letter's accents."""
        if self.stored.isascii():
            return start, end
        start, end = self._stored_offset(start), self._stored_offset(end - 1) + 1
        while _IGNORED.match(self.stored, end):
            end += 1
        return start, end

    def has_word(self, word: str) -> bool:
        if word not in self._has_word:
            self._has_word[word] = f" {word} " in self._padded
        return self._has_word[word]

    def words_starting(self, initial: str) -> set[str]:
        if initial not in self._by_initial:
            self._by_initial[initial] = set(re.findall(f" ({re.escape(initial)}[^ ]+)", self._padded))
        return self._by_initial[initial]

    @cached_property
    def _blanks(self) -> list[int]:
        """For each blank, the number of letters before it."""
        return list(accumulate(map(len, self._blanked.split(" "))))

    @cached_property
    def _resized(self) -> list[tuple[int, int, int]]:
        """The folded start, folded end and stored offset of each character that folds to none or several."""
        resized = [(-1, 0, -1)]
        growth = 0
        for run in _BEYOND_ASCII.finditer(self.stored):
            for offset, character in enumerate(run[0], run.start()):
                if (size := len(_FOLDED[ord(character)])) != 1:
                    resized.append((offset + growth, offset + growth + size, offset))
                    growth += size - 1
        return resized

    def _stored_offset(self, offset: int) -> int:
        _, end, stored = self._resized[bisect_right(self._resized, (offset + 1,)) - 1]
        return stored + max(0, offset - end + 1)
