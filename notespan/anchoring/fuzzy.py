"""Finds a quote with typos, dropped words or ellipses, by aligning its words with the note's."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from notespan.anchoring.folding import FoldedText, blank, fold
from notespan.anchoring.matches import ABSENT, CHANGED, Candidate, Unplaced, changed_by_punctuation, is_whole
from notespan.anchoring.meaning import Word, words
from notespan.anchoring.typos import corrections, is_typo

_LONGEST_DROP = 4
_LONGEST_ELLIPSIS = 40
_CHARACTERS_A_WORD = 12

_ELLIPSIS = re.compile(r"\. ?\.")
_FILLERS = frozenset({"a", "an", "the", "of", "is", "and"})  # Words that a quote may add.
_LIST_WORDS = ("and", "or")
_NEW_STATEMENT = re.compile(
    r"[.!?]\s|[;。！？；]|\n\s*+(?![a-z])|\w:|\b(?i:but|however|except|although)\b|但"
)


class _Path(NamedTuple):
    """An alignment of the quote's first words. The lesser of two is the better."""

    faults: int
    edits: int
    dropped: int
    first: int
    """The index of the first of the note's words in it."""
    refusal: str = ""


def find_fuzzy(note: FoldedText, quote: str) -> list[Candidate] | Unplaced:
    """Each close match that says the same as the quote, in order, or why there is none."""
    search = _Search(note, fold(quote))
    found = []
    refusal = ABSENT
    for window in search.windows():
        for outcome in search.align(words(note.text, *window)):
            if isinstance(outcome, Unplaced):
                refusal = outcome
            else:
                found.append(outcome)
    return sorted(found) or refusal


class _Search:
    def __init__(self, note: FoldedText, quote: str) -> None:
        self.note = note
        self.quote = quote
        self.words = words(quote)
        self.alone = len(self.words) == 1
        self.negated = any(word.kind == "negation" for word in self.words)
        self.after_ellipsis = {
            index
            for index in range(1, len(self.words))
            if _ELLIPSIS.search(quote, self.words[index - 1].end, self.words[index].start)
        }
        # Two or three characters of Chinese are one word, and have none to drop.
        self.droppable = max(2, len(self.words) // 2) if len(quote) > 3 else 0

    def windows(self) -> list[tuple[int, int]]:
        """The stretches of the note that hold the quote's longest words, or their corrections."""
        plain = [word for word in self.words if word.kind == "plain" and word.key not in _FILLERS]
        written = dict.fromkeys(self.quote[word.start : word.end] for word in plain or self.words)
        clues = []
        for word in sorted(written, key=len, reverse=True)[:4]:
            if not (spellings := self._spellings(word)):
                return []
            clues.append(spellings)
        if not clues or (self.alone and not plain and clues[0] == list(written)):
            return []
        text, letters = self.note.text, self.note.letters
        skipped = self.droppable + _LONGEST_ELLIPSIS * len(self.after_ellipsis)
        reach = len(self.quote) + _CHARACTERS_A_WORD * (1 if self.alone else skipped + 1)
        rarest = min(clues, key=lambda spellings: sum(map(letters.count, spellings)))
        windows: list[tuple[int, int]] = []
        for first, last in sorted(bounds for spelling in rarest for bounds in self.note.find(spelling)):
            start, end = max(0, first - reach), last + reach
            nearby = blank(text[start:end]).replace(" ", "")
            if all(any(spelling in nearby for spelling in spellings) for spellings in clues):
                if windows and start <= windows[-1][1]:
                    start = windows.pop()[0]
                windows.append((start, end))
        return windows

    def align(self, window: list[Word]) -> Iterator[Candidate | Unplaced]:
        """Each alignment of the quote with these words of the note.

        A path goes on past a changed number, negation or side, so that the refusal can name it.
        """
        # paths[n] has, by the index of the note's next word, the best path through n words of the quote.
        paths: list[dict[int, _Path]] = [{} for _ in range(len(self.words) + 1)]
        for index, word in enumerate(self.words):
            if all(earlier.kind != "plain" for earlier in self.words[:index][::-1]) and index < 4:
                fault = CHANGED[self.words[0].kind].reason if index else ""
                for at, written in enumerate(window):
                    if written.key[0] == word.key[0]:
                        self._pair(paths, index, window, at, _Path(index, 0, 0, at, fault))
            for at, path in paths[index].items():
                for next_at, skipped in self._skips(index, window, at, path):
                    self._pair(paths, index, window, next_at, skipped)
                if word.kind != "plain":
                    fault = path.refusal or CHANGED[word.kind].reason
                    _keep(paths[index + 1], at, path._replace(faults=path.faults + 1, refusal=fault))
                elif word.key in _FILLERS and index + 1 < len(self.words) and at < len(window):
                    self._pair(paths, index + 1, window, at, path._replace(edits=path.edits + 1))

        best_by_start: dict[int, tuple[_Path, int]] = {}
        for at, path in paths[-1].items():
            best_by_start[path.first] = min(best_by_start.get(path.first, (path, at)), (path, at))
        for path, at in best_by_start.values():
            first, last = window[path.first].start, window[at - 1].end
            start, end = self.note.stored_bounds(first, last)
            if path.refusal:
                yield Unplaced(path.refusal)
            elif is_whole(self.note.stored, start, end):
                change = changed_by_punctuation(self.quote, self.note.text, first, last)
                yield change or Candidate(start, end, "fuzzy", 2 + path.edits)

    def _spellings(self, word: str) -> list[str]:
        if word in self.note.vocabulary:
            return [word]
        as_written = [word] if word in self.note.letters else []
        return as_written + corrections(word, self.note.vocabulary, alone=self.alone)

    def _pair(
        self, paths: list[dict[int, _Path]], index: int, window: list[Word], at: int, path: _Path
    ) -> None:
        """Extend `path` if the quote's word at `index` is the note's word `at`, or either is split in two."""
        word, written = self.words[index], window[at]
        if word.key == written.key:
            _keep(paths[index + 1], at + 1, path)
        elif word.key[0] != written.key[0]:
            return
        elif self._is_typo(word, written):
            _keep(paths[index + 1], at + 1, path._replace(edits=path.edits + 1))
        elif _is_split(word, window[at : at + 2]):
            _keep(paths[index + 1], at + 2, path)
        elif _is_split(written, self.words[index : index + 2]):
            _keep(paths[index + 2], at + 1, path)

    def _is_typo(self, word: Word, written: Word) -> bool:
        if word.kind != "plain":
            return False
        return word.key not in self.note.vocabulary and is_typo(word.key, written.key, alone=self.alone)

    def _skips(self, index: int, window: list[Word], at: int, path: _Path) -> Iterator[tuple[int, _Path]]:
        """Where the quote's word at `index` could stand, and the path with the note's words before it dropped."""
        elided = index in self.after_ellipsis
        limit = _LONGEST_ELLIPSIS if elided else min(_LONGEST_DROP, self.droppable - path.dropped)
        initial = self.words[index].key[0]
        for next_at in range(at, min(at + limit + 1, len(window))):
            if next_at == at:
                yield at, path
            elif window[next_at].key[0] == initial and self._may_skip(window, at, next_at, elided):
                kinds = {word.kind for word in window[at:next_at]}
                count = 0 if elided else next_at - at
                skipped = path._replace(edits=path.edits + count, dropped=path.dropped + count)
                if "negation" in kinds or ("number" in kinds and not elided):
                    fault = CHANGED["negation" if "negation" in kinds else "number"].reason
                    skipped = skipped._replace(faults=path.faults + 1, refusal=path.refusal or fault)
                yield next_at, skipped

    def _may_skip(self, window: list[Word], at: int, next_at: int, elided: bool) -> bool:
        """Whether the words on both sides of `window[at:next_at]` belong to one statement."""
        if elided and not self.negated:
            return True
        start, end = self.note.stored_bounds(window[at - 1].end, window[next_at].start + 1)
        between = self.note.stored[start:end]
        if _NEW_STATEMENT.search(between):
            return False
        # A negation carries along a list ("no pain, fever or cough") but not beyond ("no pain, mild cough").
        _, comma, last_item = fold(between[:-1]).rpartition(",")
        return not (self.negated and comma and last_item.split() and last_item.split()[-1] not in _LIST_WORDS)


def _keep(paths: dict[int, _Path], at: int, path: _Path) -> None:
    if at not in paths or (path[:2], -path.first) < (paths[at][:2], -paths[at].first):
        paths[at] = path


def _is_split(whole: Word, parts: list[Word]) -> bool:
    return (
        len(parts) == 2
        and whole.key == parts[0].key + parts[1].key
        and whole.kind == parts[0].kind == "plain"
        and len(parts[0].key) > 2
    )
