"""Whether a value differs from its evidence in a date, a number, a side or a negation."""

import re
from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from rapidfuzz.distance import Levenshtein

from notespan.anchoring.folded_text import fold
from notespan.anchoring.words import FILLERS, Word, stem, words
from notespan.text import ITEM_NUMBER, Bounds, covering, statements
from notespan.values.polarity import Stated, denies, implies_denial, is_short_answer, polarities
from notespan.values.quantities import Date, dates, numbers_given, other_number, other_side, weekdays

DATE, NUMBER, SIDE, NEGATION = (
    f"it differs from its evidence in a {what}" for what in ("date", "number", "side", "negation")
)

_SIDE_LETTER = re.compile(r"(?<![\w/.])(?<!\d )([LR])(?=\)? [a-z])")
_STOPS = re.compile(r"\b(?:declin|refus|avoid|stop|quit|resolved)")
_LIST_GOES_ON = re.compile(r"(?:[,;.]|\band|\bor)\s+\Z")
_OPPOSITE_PREFIXES = ("a", "ab", "un", "in", "ir", "dis")
_SHORTEST_OPPOSITE = 6


class Cited(NamedTuple):
    """One piece of evidence, with what its sentence makes of its words."""

    text: str
    stated: Sequence[Stated]
    context: str
    """Folded. Its whole sentences, with the answer to a question or the question to an answer."""
    written: str = ""
    """The date of its note, which a value may give for what happened that day."""


class EvidenceReader:
    """Reads evidence in the context of one text."""

    def __init__(self, text: str, written: str = "") -> None:
        self.text = text
        self.bounds: list[Bounds] = statements(text)
        self._written = written

    def cite(self, start: int, end: int) -> Cited:
        """The words keep their sentence's sense: "chest pain" may be cut from "denies chest pain"."""
        touched = covering(self.bounds, start, end)
        stated: list[Stated] = []
        context = []
        for number in touched:
            first = self.bounds[number][0]
            sentence, following = self._sentence(number), self._sentence(number + 1)
            quoted = range(len(fold(self.text[first : max(first, start)])), len(fold(self.text[first:end])))
            stated += [word for word in polarities(sentence, following) if word.start in quoted]
            context += [sentence, following] if sentence.endswith(("?", ":")) else [sentence]
        if touched and is_short_answer(answer := self._sentence(touched[0])):
            question = self._sentence(touched[0] - 1)
            stated += polarities(question, answer) if question.endswith(("?", ":")) else []
        return Cited(self.text[start:end], stated, " ".join(context), self._written)

    def _sentence(self, number: int) -> str:
        return fold(self.text[slice(*self.bounds[number])]) if 0 <= number < len(self.bounds) else ""


def difference(value: str, evidence: Sequence[Cited]) -> str | None:
    """How the value says something other than its evidence, or None if none of the checks finds that."""
    value = value[numbered.end() :] if (numbered := ITEM_NUMBER.match(value)) else value
    quoted = "\n".join(_SIDE_LETTER.sub(lambda it: f"{it[1]}t", piece.text) for piece in evidence)
    ours, theirs = fold(_SIDE_LETTER.sub(lambda it: f"{it[1]}t", value)), fold(quoted)
    our_dates, their_dates = dates(ours), dates(theirs)
    their_words = words(theirs)
    given = numbers_given(their_words, their_dates)
    known = their_dates or [date for piece in evidence for date in dates(piece.written)]
    if weekdays(ours) - weekdays(theirs) or not all(_is_given(it, known, given, theirs) for it in our_dates):
        return DATE
    our_words = [it for it in words(ours) if not any(date.start <= it.start < date.end for date in our_dates)]
    if other_number(ours, our_words, theirs, their_words, given):
        return NUMBER
    if other_side(ours, our_words, theirs, their_words):
        return SIDE
    if other_polarity(value, evidence):
        return NEGATION
    return _changed_in_place(ours, theirs, evidence)


def _changed_in_place(ours: str, theirs: str, evidence: Sequence[Cited]) -> str | None:
    """In a near copy, a number, side or negation that is changed while the words around it are not.

    The other checks miss this where the evidence has both sides, say, or several negations.
    """
    mine, others = words(ours), words(theirs)
    edits = Levenshtein.opcodes([word.key for word in mine], [word.key for word in others])
    if (
        sum(it.src_end - it.src_start for it in edits if it.tag == "equal") * 3
        < max(len(mine), len(others)) * 2
    ):
        return None
    for edit in edits:
        new, old = (
            [word for word in side if word.key not in FILLERS]
            for side in (mine[edit.src_start : edit.src_end], others[edit.dest_start : edit.dest_end])
        )
        kinds = [word.kind for word in (*new, *old)]
        if edit.tag == "replace" and new and old and kinds in (["number"] * 2, ["side"] * 2):
            if old[0].key != "both":
                return NUMBER if kinds[0] == "number" else SIDE
        elif kinds == ["negation"]:
            text, negation = (ours, new[0]) if new else (theirs, old[0])
            other, rest = (theirs, others[edit.dest_end :]) if new else (ours, mine[edit.src_end :])
            # "no cough" and "cough" are the same after "no fever,", and "No," alone denies nothing here.
            is_answer = not text.startswith((" ", "-", "\n"), negation.end) and negation.key != "non"
            in_list = _LIST_GOES_ON.search(text, max(0, negation.start - 6), negation.start)
            if not is_answer and not (in_list and _is_denied(rest, other, evidence if new else ())):
                return NEGATION
    return None


def _is_denied(rest: list[Word], text: str, evidence: Sequence[Cited]) -> bool:
    """Whether the first word of substance among the rest is denied where it stands."""
    word = next((it for it in rest if it.kind == "plain" and it.key not in FILLERS), None)
    if word is None:
        return False
    stated = [it for piece in evidence for it in piece.stated] or polarities(text)
    return all(it.denied is not False for it in stated if it.stem == stem(word.key))


def _is_given(date: Date, known: list[Date], numbers: set[str], theirs: str) -> bool:
    """Also where the evidence speaks its day and year: "July thirty first"."""
    if any(date.follows_from(other) for other in known):
        return True
    for year, month, day in date.readings:
        for _, their_month, their_day in (reading for other in known for reading in other.readings):
            day_given = day in (None, their_day) or (their_day is None and str(day) in numbers)
            year_given = year is None or any(f"{century}{year:02}" in numbers for century in (19, 20))
            if month == their_month and day_given and year_given and not _has_full_date(known):
                return True
    # "12/03", which by itself could be a score.
    return any(
        re.search(rf"(?<![\d/])(?:0?{day}/0?{month}|0?{month}/0?{day})(?![\d/])", theirs)
        for year, month, day in date.readings
        if year is None
    )


def _has_full_date(known: list[Date]) -> bool:
    return any(None not in reading for date in known for reading in date.readings)


def other_polarity(value: str, evidence: Sequence[Cited]) -> bool:
    """Whether the value denies what its evidence affirms, or affirms what it denies."""
    whole = EvidenceReader(value).cite(0, len(value))
    theirs = defaultdict(set)
    for piece in evidence:
        for word in piece.stated:
            theirs[word.stem].add(word.denied)
    shared = [word for word in whole.stated if word.stem in theirs and word.denied is not None]
    context = " ".join(piece.context for piece in evidence)
    quoted = fold(" ".join(piece.text for piece in evidence))
    negative = denies(whole.context)
    # Only a word that the other side lacks can stand for a negation, as "afebrile" does for "no fever".
    only_ours, only_theirs = _own_words(whole.context, context), _own_words(quoted, whole.context)
    if negative and not denies(context):
        reversed_word = any(it.denied for it in shared) and not _STOPS.search(only_theirs)
        return reversed_word or not implies_denial(only_theirs)
    if opposed := [word for word in shared if theirs[word.stem] == {not word.denied}]:
        # "quit smoking" and "ramipril stopped" can stand for a denial.
        quits = all(_STOPS.search(whole.context, max(0, it.start - 10), it.start) for it in opposed)
        return negative or not (quits or _STOPS.search(only_ours))
    if negative:
        return False
    if theirs and all(found == {True} for found in theirs.values()) and not implies_denial(whole.context):
        return True
    return _has_opposite(only_ours, only_theirs) and not denies(context)


def _own_words(text: str, other: str) -> str:
    shared = set(re.findall(r"[a-z]+", other))
    return " ".join(word for word in re.findall(r"[a-z]+", text) if word not in shared)


def _has_opposite(ours: str, theirs: str) -> bool:
    """Whether one has a word that the other reverses, as "afebrile" does "febrile"."""
    mine, others = set(ours.split()), set(theirs.split())
    return any(
        prefix + word in those
        for these, those in ((mine, others), (others, mine))
        for word in these
        if len(word) >= _SHORTEST_OPPOSITE
        for prefix in _OPPOSITE_PREFIXES
    )
