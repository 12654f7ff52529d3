"""Finds a quote with typos, other endings, dropped words or ellipses, by aligning it with the note."""

import re
from collections.abc import Collection, Iterator
from itertools import pairwise
from typing import NamedTuple

from rapidfuzz import process
from rapidfuzz.distance import OSA

from notespan.anchoring.folded_text import FoldedText, blank, fold, margins
from notespan.anchoring.matches import ABSENT, CHANGED, Candidate, Unplaced, changed_by_punctuation, is_whole
from notespan.anchoring.words import Word, words

_DOUBLED = re.compile(r"(.)\1+")
_KEYBOARD_ROWS = ("qwertyuiop", "asdfghjkl", "zxcvbnm")
_EASILY_SWAPPED = [
    set(letters)
    for letters in ("aeiouy", "csz", "ck", "hj", *(pair for row in _KEYBOARD_ROWS for pair in pairwise(row)))
]

# Parts of words, and whole words, that are one slip apart and mean different things.
_CONTRASTS = re.findall(
    r"(\S+)/(\S+)",
    """micro/macro ante/anti ^ile/^ili ^intra/^infra perine/perone ostom/otom itic/otic ase$/ose$ ate$/ite$
    ine$/one$ ane$/ene$ cyst/cyt oma$/ema$ tropi/trophi ^pre/^pro lateral/literal compliant/complaint
    prostat/prostrat marital/martial causal/casual trial/trail dairy/diary widow/window breast/beast
    heart/heat plain/pain lives/lies bleed/bled radical/radial facial/fascial pleural/plural dose/does
    county/country fasting/feasting sweating/swearing hearing/heating scarr/scar""",
)
_LONGEST_DROP = 4
_LONGEST_ELLIPSIS = 40
_CHARACTERS_A_WORD = 12
_FAULT = 100  # In edits.

_ELLIPSIS = re.compile(r"\. ?\.")
_FILLERS = frozenset({"a", "an", "the", "of", "is", "and"})  # Words that a quote may add.
_REVERSING_PREFIXES = ("un", "ex", "anti", "dis", "hypo", "hyper")
_OTHER_PEOPLE = re.compile(
    r"(?:grand)?(?:mother|father|parent|son|daughter)s?|(?:sister|brother|aunt|uncle|cousin|sibling)s?"
    r"|mum|mom|dad|wife|husband|partner|spouse|family"
)
_LINKS = ("and", "or", "of", "any")
_NEW_STATEMENT = re.compile(
    r"[.!?]\s|[;。！？；]|\n\s*+(?![a-z])|\w:|\b(?i:but|however|except|although)\b|但"
)
_INFLECTION = "(?:ing|ers?|ed|es|e|s)"
_SHORTEST_STEM = 4


def is_typo(typed: str, word: str, *, alone: bool) -> bool:
    """Whether `typed` is one slip from `word`. A word that is quoted `alone` has less to vouch for it."""
    if typed[0] != word[0] or abs(len(typed) - len(word)) > 2:  # "afebrile", "efferent"
        return False
    shorter, longer = sorted((typed, word), key=len)
    if len(longer) < (6 if alone else 4 if sorted(typed) == sorted(word) else 5):
        return False
    if typed.replace("sion", "tion") == word.replace("sion", "tion"):
        return True
    if OSA.distance(typed, word) > 1:
        return len(shorter) >= 6 and _DOUBLED.sub(r"\1", typed) == _DOUBLED.sub(r"\1", word)
    if longer.startswith(shorter):  # "smoke" is a part of "smokes", and "smoker" is another word.
        return longer[-1] not in "dry" and not (alone and typed == shorter)
    if len(typed) == len(word) and sorted(typed) != sorted(word) and not _is_likely_swap(typed, word):
        return False
    typed, word = f"^{typed}$", f"^{word}$"
    return not any(
        typed.replace(one, other) == word or typed.replace(other, one) == word for one, other in _CONTRASTS
    )


def corrections(typed: str, vocabulary: Collection[str], *, alone: bool) -> list[str]:
    """The words of `vocabulary` of which `typed` is a typo."""
    near = process.extract(typed, vocabulary, scorer=OSA.distance, score_cutoff=2, limit=None)
    return [word for word, _, _ in near if is_typo(typed, word, alone=alone)]


def _is_likely_swap(typed: str, word: str) -> bool:
    """One letter for another makes most look-alikes ("dysphagia", "dysphasia"), so few such slips pass."""
    swapped = next({one, other} for one, other in zip(typed, word, strict=True) if one != other)
    if len(word) < 7 or (typed[-1] != word[-1] and not swapped <= set("aeiouy")):
        return False
    return any(swapped <= letters for letters in _EASILY_SWAPPED)


class _Path(NamedTuple):
    """An alignment of the quote's first words. The lesser of two is the better."""

    faults: int
    edits: int
    dropped: int
    first: int
    """The index of the first of the note's words in it."""
    refusal: str = ""


def find_fuzzy(note: FoldedText, quote: str) -> list[Candidate] | Unplaced:
    """Each close match, in order, or why none says the same as the quote."""
    search = _Search(note, fold(quote))
    found = sorted(match for window in search.windows() for match in search.align(words(note.text, *window)))
    if all(match.refusal for match in found):
        return Unplaced(min(found, key=lambda match: match.drift).refusal) if found else ABSENT
    return found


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
        longest = sorted(plain or self.words, key=lambda word: len(word.text), reverse=True)[:4]
        clues: dict[Word, list[str]] = {}
        for word in longest:
            clues[word] = self._spellings(word.text)
            if not clues[word]:
                return []
        if not clues:
            return []
        text, letters = self.note.text, self.note.letters
        skipped = 0 if self.alone else self.droppable + _LONGEST_ELLIPSIS * len(self.after_ellipsis)
        slack = _CHARACTERS_A_WORD * (skipped + 1)
        rarest = min(clues, key=lambda word: sum(map(letters.count, clues[word])))
        windows: list[tuple[int, int]] = []
        for first, last in sorted(
            bounds for spelling in clues[rarest] for bounds in self.note.find([spelling])
        ):
            start, end = max(0, first - rarest.start - slack), last + len(self.quote) - rarest.end + slack
            nearby = blank(text[start:end]).replace(" ", "")
            if all(any(spelling in nearby for spelling in spellings) for spellings in clues.values()):
                if windows and start <= windows[-1][1]:
                    start = windows.pop()[0]
                windows.append((start, end))
        return windows

    def align(self, window: list[Word]) -> Iterator[Candidate]:
        """Each alignment of the quote with these words of the note.

        A path goes on past a changed number, negation or side, so that the refusal can name it.
        """
        # paths[n] has, by the index of the note's next word, the best path through n words of the quote.
        paths: list[dict[int, _Path]] = [{} for _ in range(len(self.words) + 1)]
        for index, word in enumerate(self.words):
            if index < 4 and all(earlier.kind != "plain" for earlier in self.words[:index]):
                fault = CHANGED[self.words[0].kind].reason if index else ""
                for at, written in enumerate(window):
                    if written.resembles(word):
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
            start, end = self.note.stored_bounds(*self.note.widened(first, last, *margins(self.quote)))
            if path.refusal or is_whole(self.note.stored, start, end):
                change = changed_by_punctuation(self.quote, self.note.text, first, last)
                refusal = path.refusal or (change.reason if change else "")
                drift = 2 + path.edits + _FAULT * (path.faults + bool(change))
                yield Candidate(start, end, "fuzzy", drift, refusal)

    def _spellings(self, word: str) -> list[str]:
        if self.note.has_word(word):
            return [word]
        as_written = [word] if word in self.note.letters else []
        typed = f"non{word}" if f"non{word}" in self.quote else word
        return as_written + [
            spelling
            for form in {word, typed}
            if len(form) > 3
            for spelling in corrections(form, self.note.words_starting(form[0]), alone=self.alone)
        ]

    def _pair(
        self, paths: list[dict[int, _Path]], index: int, window: list[Word], at: int, path: _Path
    ) -> None:
        """Extend `path` if the quote's word at `index` is the note's word `at`, or either is split in two."""
        word, written = self.words[index], window[at]
        if word.key == written.key:
            _keep(paths[index + 1], at + 1, path)
        elif not word.resembles(written):
            return
        elif self._is_typo(word, written):
            _keep(paths[index + 1], at + 1, path._replace(edits=path.edits + 1))
        elif _is_split(word, window[at : at + 2]):
            _keep(paths[index + 1], at + 2, path)
        elif _is_split(written, self.words[index : index + 2]):
            _keep(paths[index + 2], at + 1, path)

    def _is_typo(self, word: Word, written: Word) -> bool:
        # A word that the note uses elsewhere is a real word, and "there" is too like "three".
        if word.kind != "plain" or self.note.has_word(word.text):
            return False
        return is_typo(word.text, written.text, alone=self.alone or written.kind in ("number", "side"))

    def _skips(self, index: int, window: list[Word], at: int, path: _Path) -> Iterator[tuple[int, _Path]]:
        """Where the quote's word at `index` could stand, with the path that drops the words before it."""
        elided = index in self.after_ellipsis
        limit = _LONGEST_ELLIPSIS if elided else min(_LONGEST_DROP, self.droppable - path.dropped)
        word = self.words[index]
        for next_at in range(at, min(at + limit + 1, len(window))):
            if next_at == at:
                yield at, path
            elif window[next_at].resembles(word) and self._may_skip(window, at, next_at, elided):
                count = 0 if elided else next_at - at
                skipped = path._replace(edits=path.edits + count, dropped=path.dropped + count)
                if change := _changed_by_dropping(window[at:next_at], word, elided):
                    skipped = skipped._replace(faults=path.faults + 1, refusal=path.refusal or change.reason)
                yield next_at, skipped

    def _may_skip(self, window: list[Word], at: int, next_at: int, elided: bool) -> bool:
        """Whether the words on both sides of `window[at:next_at]` belong to one statement."""
        if elided and not self.negated:
            return True
        start, end = self.note.stored_bounds(window[at - 1].end, window[next_at].start + 1)
        between = self.note.stored[start:end]
        if _NEW_STATEMENT.search(between):
            return False
        if not self.negated:
            return True
        # A negation carries along a list ("no pain, fever or cough") but not beyond ("no pain, mild cough").
        _, comma, last_item = between[:-1].rpartition(",")
        if not last_item.strip() or window[next_at - 1].key in _LINKS:
            return True
        return not comma and (elided or window[at - 1].kind != "negation" or next_at == at + 1)


def _changed_by_dropping(dropped: list[Word], following: Word, elided: bool) -> Unplaced | None:
    kinds = {word.kind for word in dropped}
    if "negation" in kinds or dropped[-1].key in _REVERSING_PREFIXES:
        return CHANGED["negation"]
    if not elided and ("number" in kinds or (dropped[-1].key == "than" and following.kind == "number")):
        return CHANGED["number"]
    if not elided and any(_OTHER_PEOPLE.fullmatch(word.key) for word in dropped):
        return Unplaced("drops the relative that it is about")
    return None


def _keep(paths: dict[int, _Path], at: int, path: _Path) -> None:
    if at not in paths or (path[:2], -path.first) < (paths[at][:2], -paths[at].first):
        paths[at] = path


def _is_split(whole: Word, parts: list[Word]) -> bool:
    return (
        len(parts) == 2
        and whole.text == parts[0].text + parts[1].text
        and whole.text.isalpha()
        and parts[0].kind != "negation"
        and len(parts[0].text) > 2
    )


def inflections(quote: str, text: str) -> list[str]:
    """Each way in which the text has the quote's words with other endings: "smokes" for "smoking"."""
    if not (words := quote.split()):
        return []
    pattern = r"\s+".join(map(_any_ending, words))
    return list(dict.fromkeys(re.findall(rf"(?<![\w-]){pattern}(?!\w)", text, re.IGNORECASE)))


def _any_ending(word: str) -> str:
    stem = re.sub(f"{_INFLECTION}$", "", word, flags=re.IGNORECASE)
    return f"{stem}{_INFLECTION}?" if stem.isalpha() and len(stem) >= _SHORTEST_STEM else re.escape(word)
