"""The stretches of a note that speak of one habit of the patient. A model's spans often miss some of it."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Collection, Iterator, Sequence
from typing import Literal, NamedTuple

from notespan.guidelines.codes import any_word
from notespan.guidelines.variables import Words
from notespan.patients.mentions import Placed

_BEFORE, _AFTER = 160, 500
"""How many characters around an event may belong to it."""

_ABBREVIATIONS = (
    r"\b[A-EG-LN-Z]\.",  # An initial, but not the sex in "66 yo F."
    r"\b(?:Mr|Ms|Dr)\.",
    r"\b(?:Mrs|Jan|Feb|Mar|Apr|Aug|Sep|Oct|Nov|Dec)\.",
    r"\bSept\.",
    r"pprox\.",
)
_PART = r"(?:a|one)[-\s]+(?:half|quarter)"
# One class of characters comes first, because `re` skips quickly to such a start. A line break inside a
# sentence, or between a field's name and its value, parts nothing.
_BREAK = re.compile(
    rf"""[.!;,•|\s](?:
        (?<=[ ])(?=[abtw])(?:(?=(?:but|then|while|whereas)\b)
                            | (?<!hundred[ ])(?=and\s+(?!{_PART}|\d/\d))(?:(?<!\d[ ])|(?!and\s+\d)))
      | (?<=[,;])(?:(?<=;)|(?=\s+(?!\s|(?:19|20)\d\d\b)))\s*
      | (?<=[.!]){"".join(f"(?<!{it})" for it in _ABBREVIATIONS)}
        [)"]?\s+(?!\s|ago|old)(?P<full_stop>(?![a-z]))?
      | (?P<hard>(?<=[•|])\s*
        | (?<=\s)(?=\s)(?<![:?\s]\s)(?:\s*\n[ \t\r]*\n\s*|\s+(?=[^\s:][^:\n]{{0,30}}:))
        | (?<=\n)[ \t\r]*\n\s*
        | (?<=\n)(?<![:?]\n)(?<![:?]\s\n)(?![ \t]*[a-z\d](?![^:\n]{{0,25}}:))\s*))""",
    re.VERBOSE,
)
_COMPANY = re.compile(r"\b(?:with|per|to|by|at|when|after|because|since|before|of|for|until) (?:\w+ )?$")
_PATIENT = re.compile(r"^(?:the )?(?:patient|pt)\b(?!'s)")

Owner = Literal["own", "subject", "person"]


class Clause(NamedTuple):
    text: str
    start: int
    ends_sentence: bool
    event: Placed | None
    """The habit's event whose trigger it holds."""


class PassageFinder:
    """Each clause belongs to the last subject that was named: the habit, something else, or someone else."""

    def __init__(self, words: Words, names: Collection[str]) -> None:
        """`names` are the words for the habit itself."""
        self._telling = any_word(*names, *words.units, *words.daily, *words.total)
        self._leading = any_word(*names, *words.units, *words.daily, *words.starts, *words.stops)
        self._general = any_word(*words.general)
        self._total = any_word(*words.total)
        self._people, self._others = any_word(*words.people), any_word(*words.others)

    def passages(self, text: str, own: Sequence[Placed], others: Sequence[Placed]) -> Iterator[list[Clause]]:
        rivals = [it for it in others if not it.of_patient or _takes_numbers(it, own[0])]
        # In "quit smoking and drinking in 2010", the two share a cue and so the rest.
        cues = {span for it in own if it.state == "past" for span in it.spans}
        rivals = [it for it in rivals if not (it.of_patient and it.state == "past" and cues & set(it.spans))]
        places = [it.event.trigger.start for it in rivals]
        for start, end in _stretches(own, len(text)):
            owner: Owner = "subject"
            passage: list[Clause] = []
            for clause in _clauses(text, start, end, own):
                first, last = (bisect_left(places, clause.start + it) for it in (0, len(clause.text)))
                inside = rivals[first:last]
                if inside and self._total.search(clause.text.lower()):  # That unit is the habit's alone.
                    inside = [it for it in inside if not it.of_patient]
                owner = "own" if clause.event else self._owner(clause.text.lower(), inside, owner)
                if owner == "own" and self._general.search(clause.text.lower()):
                    owner = "person"
                if owner == "own":
                    passage.append(_cut(clause, clause.event, inside) if clause.event and inside else clause)
                elif passage:
                    yield passage
                    passage = []
            if passage:
                yield passage

    def _owner(self, text: str, rivals: Sequence[Placed], before: Owner) -> Owner:
        if any(not it.of_patient for it in rivals) or self._is_about(self._people, text):
            return "person"
        if before == "person" and not (rivals or _PATIENT.match(text)):
            return before
        if rivals or (before != "own" and not self._telling.search(text)):
            return "subject"
        if self._is_about(self._others, text):
            names_both = before == "own" and self._telling.search(self._others.sub("", text))
            return "own" if names_both or self._total.search(text) else "subject"
        return "own"

    def _is_about(self, words: re.Pattern[str], text: str) -> bool:
        """Not every mention turns the subject: "quit when his son was born" is not about the son."""
        found = words.search(text)
        return bool(found and not all(it.search(text, 0, found.start()) for it in (_COMPANY, self._leading)))


def _takes_numbers(other: Placed, own: Placed) -> bool:
    """A type that has spans such as a duration draws the following words to itself. A diagnosis does not."""
    return other.event.type == own.event.type or other.has_span_arguments


def _stretches(own: Sequence[Placed], length: int) -> list[tuple[int, int]]:
    stretches: list[tuple[int, int]] = []
    for it in own:
        start, end = max(0, it.event.trigger.start - _BEFORE), min(length, it.event.trigger.end + _AFTER)
        if stretches and start <= stretches[-1][1]:
            start = stretches.pop()[0]
        stretches.append((start, end))
    return stretches


def _clauses(text: str, start: int, end: int, own: Sequence[Placed]) -> Iterator[Clause]:
    """Whole ones, from the start of a sentence."""
    triggers = [it.event.trigger.start for it in own]
    first = triggers[bisect_right(triggers, start - 1)]
    breaks = [
        (found.start(), found.end(), found.lastgroup is not None)
        for found in _BREAK.finditer(text, start, end)
    ]
    if start:
        start = next((after for _, after, hard in breaks if hard and after <= first), start)
    if end == len(text) or not breaks or breaks[-1][0] <= triggers[bisect_right(triggers, end) - 1]:
        breaks.append((end, end, True))
    for stop, after, hard in breaks:
        if stop > start:
            at = bisect_right(triggers, stop - 1) - 1
            yield Clause(
                text[start:stop], start, hard, own[at] if at >= 0 and triggers[at] >= start else None
            )
        start = max(start, after)


def _cut(clause: Clause, event: Placed, rivals: Sequence[Placed]) -> Clause:
    """Without what belongs to another event in the same clause."""
    start, end = clause.start, clause.start + len(clause.text)
    trigger = event.event.trigger
    for it in rivals:
        theirs = it.event.trigger
        if trigger.end <= theirs.start < end:
            end = min(span.start for span in it.spans if span.start >= trigger.end)
        elif start < theirs.end <= trigger.start:
            start = max(span.end for span in it.spans if span.end <= trigger.start)
    return clause._replace(
        text=clause.text[start - clause.start : max(start, end) - clause.start], start=start
    )
