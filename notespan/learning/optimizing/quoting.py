"""Keeping the words of notes out of a guideline."""

import re
from collections.abc import Iterable, Iterator, Sequence

from notespan.guidelines import Guideline
from notespan.guidelines.editing import definitions
from notespan.text import CleanText, sentences

_RUN_OF_SHOWN = 5
_RUN_OF_ANY = 8
_SHORTEST_NOTE = 3
_SHORTEST_NUMBER = 3
_UNSPACED = "\u0e00-\u0e7f\u3040-\u9fff"
_WORD = re.compile(rf"[{_UNSPACED}]|\d+(?:[-/.:]\d+)+|[^\W_{_UNSPACED}]+")


class QuoteGuard:
    """Strict about what the critic was shown. A short phrase in any other note is only common language."""

    def __init__(self, guideline: Guideline, texts: Iterable[str]) -> None:
        parts = (f"{' '.join(place)} {text}" for place, text in definitions(guideline).items())
        self._own = _line(_words("\n".join([guideline.description, *guideline.rules, *parts])))
        self._ordinary: set[str] = set()
        lines = []
        for words in map(_words, texts):
            self._ordinary.update(word for word in words if word.islower())
            lines.append(_line(words))
        self._all = "\n".join(lines)
        self._shown: dict[str, list[str]] = {}
        self._names: set[str] = set()

    def show(self, texts: Iterable[str]) -> None:
        for text in texts:
            words = _words(text)
            self._shown[_line(words)] = words
            self._names.update(_capitalised(text))

    def objection(self, rewrite: str) -> str | None:
        """Why the text may not go into the guideline, in words that do not repeat it."""
        words, shown = _words(rewrite), "\n".join(self._shown)
        line = _line(words)
        short_notes = (it for it, own in self._shown.items() if _SHORTEST_NOTE <= len(own) < _RUN_OF_SHOWN)
        copied = [
            *(run for run in _runs(words, _RUN_OF_SHOWN) if run in shown),
            *(run for run in _runs(words, _RUN_OF_ANY) if run in self._all),
            *(note for note in short_notes if note in line),
        ]
        if any(run not in self._own for run in copied):
            return "it quotes a note"
        names = self._names | set(_capitalised(rewrite))
        for word in line.split():
            is_number = sum(map(str.isdigit, word)) >= _SHORTEST_NUMBER
            is_name = word in names and word not in self._ordinary
            if (is_number or is_name) and f" {word} " in shown and f" {word} " not in self._own:
                return "it has a name or a number from a note"
        return None


def _words(text: str) -> list[str]:
    return _WORD.findall(CleanText(text).text)


def _line(words: Sequence[str]) -> str:
    return f" {' '.join(words).casefold()} "


def _runs(words: Sequence[str], length: int) -> Iterator[str]:
    return (_line(words[start : start + length]) for start in range(len(words) - length + 1))


def _capitalised(text: str) -> Iterator[str]:
    """Words with a capital that the start of a sentence does not explain."""
    for start, end in sentences(text):
        later = _words(text[start:end])[1:]
        yield from (word.casefold() for word in later if word[0].isupper() and not word.isupper())
