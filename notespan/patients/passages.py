"""The stretches of a note that speak of one habit of the patient. A model's spans often miss some of it."""

import re
from bisect import bisect_right
from collections.abc import Collection, Iterator, Sequence
from typing import Literal, NamedTuple

from notespan.guidelines.codes import any_word
from notespan.guidelines.variables import Words
from notespan.patients.mentions import Placed

_BEFORE, _AFTER = 250, 700
"""How many characters around an event may belong to it."""

# A line break inside a sentence, or between a field's name and its value, parts nothing.
_BREAK = re.compile(
    r"""(?P<hard>
        \r?\n[ \t]*\r?\n\s*
      | (?<!\b[A-Z])(?<!approx)(?<!\bMr)(?<!\bMrs)(?<!\bMs)(?<!\bDr)(?<!\bJan|\bFeb|\bAug|\bOct|\bNov|\bDec)
        [.!]+[)"]?\s+(?![a-z])
      | (?<![:?\s])[ \t]*\r?\n(?![ \t]*[a-z\d][^:\n]{0,25}(?:[^:\n]|$))\s*
      | (?<![:?\s])\s{2,}(?=[^\s:][^:\n]{0,30}:) | \s*[•|]\s*)
    | ;\s* | ,\s+(?!(?:19|20)\d\d\b) | \.\s+(?!ago|old) | \s+(?=(?:but|then|while|whereas)\b)
    | (?<!\d)(?<!hundred)\s+(?=and\s+(?!(?:a|one)[-\s]+(?:half|quarter)|\d/\d))
    | (?<=\d)\s+(?=and\s+(?!\d|(?:a|one)[-\s]+(?:half|quarter)))""",
    re.VERBOSE,
)
_COMPANY = re.compile(
    r"\b(?:with|per|to|by|at|when|after|because|since|before|of|for|until) (?:\w+ )?$", re.IGNORECASE
)

Owner = Literal["own", "subject", "person"]


class Clause(NamedTuple):
    text: str
    start: int
    ends_sentence: bool
    event: Placed | None
    """The habit's event whose trigger it holds."""


def passages_in(
    text: str, own: Sequence[Placed], others: Sequence[Placed], words: Words, names: Collection[str]
) -> Iterator[list[Clause]]:
    """`names` are the words for the habit itself."""
    telling = any_word(*names, *words.units, *words.daily, *words.total)
    leading = any_word(*names, *words.units, *words.daily, *words.starts, *words.stops)
    rivals = [it for it in others if not it.of_patient or _takes_numbers(it, own[0])]
    for start, end in _stretches(own, len(text)):
        owner: Owner = "subject"
        passage: list[Clause] = []
        for clause in _clauses(text, start, end, own):
            rival = _rival_in(clause, rivals, own)
            person = _is_about(clause.text, words.people, leading) or (rival and not rival.of_patient)
            other = _is_about(clause.text, words.others, leading)
            if clause.event:
                owner = "own"
                clause = _cut(clause, clause.event, rivals)
            elif person:
                owner = "person"
            elif rival or (other and not telling.search(any_word(*words.others).sub("", clause.text))):
                owner = "subject"
            elif owner == "subject" and telling.search(clause.text) and not other:
                owner = "own"
            if owner == "own":
                passage.append(clause)
            elif passage:
                yield passage
                passage = []
        if passage:
            yield passage


def _takes_numbers(other: Placed, own: Placed) -> bool:
    """A type that has spans such as a duration draws the following words to itself. A diagnosis does not."""
    return other.event.type == own.event.type or any(isinstance(it, list) for _, it in other.event)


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
        (found.start(), found.end(), bool(found["hard"])) for found in _BREAK.finditer(text, start, end)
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


def _rival_in(clause: Clause, rivals: Sequence[Placed], own: Sequence[Placed]) -> Placed | None:
    """In "quit smoking and drinking in 2010", the two share a cue and so the rest."""
    for it in rivals:
        if 0 <= it.event.trigger.start - clause.start < len(clause.text) and not any(
            _joined(it, one) for one in own
        ):
            return it
    return None


def _joined(other: Placed, own: Placed) -> bool:
    same = other.of_patient and other.state == own.state == "past"
    return same and any(span in own.spans for span in other.spans)


def _is_about(text: str, words: Collection[str], leading: re.Pattern[str]) -> bool:
    """ "Quit when his son was born" is not about the son."""
    found = any_word(*words).search(text)
    return bool(found and not all(it.search(text, 0, found.start()) for it in (_COMPANY, leading)))


def _cut(clause: Clause, event: Placed, rivals: Sequence[Placed]) -> Clause:
    """Without what belongs to another event in the same clause."""
    start, end = clause.start, clause.start + len(clause.text)
    trigger = event.event.trigger
    for it in rivals:
        theirs = it.event.trigger
        if trigger.end <= theirs.start < end and not _joined(it, event):
            end = min(span.start for span in it.spans if span.start >= trigger.end)
        elif start < theirs.end <= trigger.start and not _joined(it, event):
            start = max(span.end for span in it.spans if span.end <= trigger.start)
    return clause._replace(
        text=clause.text[start - clause.start : max(start, end) - clause.start], start=start
    )
