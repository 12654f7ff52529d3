"""Whether a value differs from its evidence in a date, a number, a side or a negation."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from notespan.anchoring.dates import Date, dates, weekdays
from notespan.anchoring.folding import fold
from notespan.anchoring.meaning import TENS, Kind, Word, words
from notespan.anchoring.polarity import Stated, denies, implies_denial, is_short_answer, polarities
from notespan.anchoring.statements import FILLERS, Bounds, covering, statements, stem

DATE, NUMBER, SIDE, NEGATION = (
    f"it differs from its evidence in a {what}" for what in ("date", "number", "side", "negation")
)

_LATER_ORDINALS = (
    "eleventh twelfth thirteenth fourteenth fifteenth sixteenth seventeenth eighteenth nineteenth"
)
_IMPLIED_NUMBERS = {
    **{name: number for number, name in enumerate(f"{_LATER_ORDINALS} twentieth".split(), 11)},
    **dict.fromkeys(("a", "an", "od", "daily", "nightly", "single", "once", "i"), 1),
    **dict.fromkeys(("bd", "bid", "both", "couple", "ii"), 2),
    **dict.fromkeys(("tds", "tid", "iii"), 3),
    **dict.fromkeys(("qds", "qid", "iv"), 4),
    "thirtieth": 30,
}
_UNITS = {
    **dict.fromkeys(("mg", "milligram"), "mg"),
    **dict.fromkeys(("mcg", "ug", "μg", "microgram"), "mcg"),
    **dict.fromkeys(("g", "gram"), "g"),
    **dict.fromkeys(("kg", "kilo", "kilogram"), "kg"),
    **dict.fromkeys(("lb", "pound"), "lb"),
    **{name: name for name in ("ml", "mm", "cm", "unit", "minute", "hour", "day", "week", "month", "year")},
    **{"min": "minute", "hr": "hour", "wk": "week", "yr": "year"},
}
_SIGNED = re.compile(r"([<>]|(?<![^\s(=:])(?<!\d )[-+](?! ))=? ?(\d+(?:\.\d+)?)")
_SIDE_LETTER = re.compile(r"(?<![\w/.])(?<!\d )([LR])(?=\)? [a-z])")
_STOPS = re.compile(r"\b(?:declin|refus|avoid|stop|quit|resolved)")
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


class Reader:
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
            first, last = self.bounds[number]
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
    quoted = "\n".join(_SIDE_LETTER.sub(lambda it: f"{it[1]}t", piece.text) for piece in evidence)
    ours, theirs = fold(_SIDE_LETTER.sub(lambda it: f"{it[1]}t", value)), fold(quoted)
    our_dates, their_dates = dates(ours), dates(theirs)
    their_words = words(theirs)
    given = _numbers(their_words, their_dates)
    known = their_dates or [date for piece in evidence for date in dates(piece.written)]
    if weekdays(ours) - weekdays(theirs) or not all(_is_given(it, known, given, theirs) for it in our_dates):
        return DATE
    our_words = [it for it in words(ours) if not any(date.start <= it.start < date.end for date in our_dates)]
    if _other_number(ours, our_words, theirs, their_words, given):
        return NUMBER
    if _other_side(ours, our_words, theirs, their_words):
        return SIDE
    return NEGATION if other_polarity(value, evidence) else None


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


def _numbers(found: list[Word], their_dates: list[Date]) -> set[str]:
    """Each number that the words can be taken to give."""
    given = {word.key for word in found if word.kind == "number"}
    given |= {str(_IMPLIED_NUMBERS[word.key]) for word in found if word.key in _IMPLIED_NUMBERS}
    given |= {part for word in found if "/" in word.text for part in word.text.split("/")}
    given |= {str(month) for date in their_dates for _, month, day in date.readings if day}
    for first, second in pairwise(found):
        if first.kind == second.kind == "number" and not (first.text + second.text)[-1].isdigit():
            given.add(first.key + second.key)  # "one twenty", "nineteen ninety"
            if re.fullmatch(TENS, first.text):
                given.add(f"{float(first.key) + float(second.key):g}")  # "thirty first"
    for first, point, second in zip(found, found[1:], found[2:], strict=False):
        if point.key == "point" and first.kind == second.kind == "number":
            given.add(f"{first.key}.{second.key}")
    return given


def _other_number(ours: str, mine: list[Word], theirs: str, others: list[Word], given: set[str]) -> bool:
    for previous, word in pairwise([None, *mine]):
        if word.kind == "number" and word.key not in given:
            if "/" in word.text and set(word.text.split("/")) <= given:
                continue
            # The 2 of "SpO2" is no quantity, but "L4" is not "L5".
            in_name = previous and previous.end == word.start and previous.key not in ("x", "q")
            if not in_name or (previous and re.search(rf"\b{re.escape(previous.text)}\d", theirs)):
                return True
    for pairs in (_units, _signs):
        known = pairs(theirs, others)
        if any(known[number] and not marks <= known[number] for number, marks in pairs(ours, mine).items()):
            return True
    return _swapped(list(_owners(ours, mine, "number")), list(_owners(theirs, others, "number")))


def _units(_: str, found: list[Word]) -> defaultdict[str, set[str]]:
    units = defaultdict(set)
    for number, word in pairwise(found):
        if number.kind == "number" and (unit := _UNITS.get(word.key.removesuffix("s"))):
            units[number.key].add(unit)
    return units


def _signs(text: str, _: list[Word]) -> defaultdict[str, set[str]]:
    signs = defaultdict(set)
    for sign, number in _SIGNED.findall(text):
        signs[number].add(sign)
    return signs


def _other_side(ours: str, mine: list[Word], theirs: str, others: list[Word]) -> bool:
    given = {word.key for word in others if word.kind == "side" or word.key == "both"}
    given |= {"left", "right"} if "both" in given else {"both"} if len(given) == 2 else set()
    if any(word.kind == "side" and word.key not in given for word in mine):
        return True
    known = defaultdict(set)
    for owner, side in _owners(theirs, others, "side"):
        known[owner] |= {side, "left", "right"} if side == "both" else {side}
    return any(
        side != "both" and known[owner] and side not in known[owner]
        for owner, side in _owners(ours, mine, "side")
    )


def _owners(text: str, found: list[Word], kind: Kind) -> Iterator[tuple[str | None, str]]:
    """Each number with the word that it follows, or each side with the word that it precedes."""
    ordered = found if kind == "number" else found[::-1]
    ordered = [word for word in ordered if word.key not in ("sided", "is", "was", "of")]
    for neighbour, word in pairwise([None, *ordered]):
        if word.kind == kind:
            owner = None
            if neighbour and neighbour.kind == "plain" and neighbour.key not in FILLERS:
                between = text[min(word.end, neighbour.end) : max(word.start, neighbour.start)]
                is_unit = neighbour.key.removesuffix("s") in _UNITS
                owner = None if is_unit or re.search(r"[,.;\n]", between) else stem(neighbour.key)
            if owner or kind == "number":
                yield owner, word.key


def _swapped(mine: list[tuple[str | None, str]], others: list[tuple[str | None, str]]) -> bool:
    """Whether a word has another's number: "sodium 4.1" from "sodium 131, potassium 4.1"."""
    owners = {owner for owner, _ in others}
    for owner, number in mine:
        holders = {holder for holder, given in others if given == number}
        if owner and owner in owners and holders and not holders & {owner, None}:
            return True
    return False


def other_polarity(value: str, evidence: Sequence[Cited]) -> bool:
    """Whether the value denies what its evidence affirms, or affirms what it denies."""
    whole = Reader(value).cite(0, len(value))
    theirs = defaultdict(set)
    for piece in evidence:
        for word in piece.stated:
            theirs[word.stem].add(word.denied)
    shared = [word for word in whole.stated if word.stem in theirs and word.denied is not None]
    context = " ".join(piece.context for piece in evidence)
    quoted = fold(" ".join(piece.text for piece in evidence))
    negative = denies(whole.context)
    if negative and not denies(context):
        # "no fever" can stand for "afebrile", but not for "afebrile on Monday, fever today".
        return not implies_denial(quoted) or (any(it.denied for it in shared) and not _STOPS.search(quoted))
    if any(theirs[word.stem] == {not word.denied} for word in shared):
        # "ramipril stopped" can stand for "no more ramipril".
        return negative or not _STOPS.search(whole.context)
    if negative:
        return False
    if theirs and all(found == {True} for found in theirs.values()) and not implies_denial(whole.context):
        return True
    return _has_opposite(whole.context, quoted) and not denies(context)


def _has_opposite(ours: str, theirs: str) -> bool:
    """Whether one has a word that the other reverses, as "afebrile" does "febrile"."""
    mine, others = set(re.findall(r"[a-z]+", ours)), set(re.findall(r"[a-z]+", theirs))
    return any(
        prefix + word in those - these
        for these, those in ((mine, others), (others, mine))
        for word in these - those
        if len(word) >= _SHORTEST_OPPOSITE
        for prefix in _OPPOSITE_PREFIXES
    )
