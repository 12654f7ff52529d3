"""The sentence filter: which passages of a note can hold an event, and what they need as context."""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from notespan.extractors.local.screens import Screen, terms
from notespan.text import Bounds, statements

_LABEL = re.compile(r"[^\n:.,]{2,40}:")
_TITLE = re.compile(
    r"[^\n:.,]{2,40}:|[^\n:.,a-z\d]{4,40}|[A-Z][a-z]+(?: +(?:[A-Z][A-Za-z]+|and|of|&)){1,5}|[A-Z][a-z]+ h\w+"
)
_LABEL_REACH, _TITLE_REACH = 6, 14
_WRAPPED_LINE, _BARE_LABEL = 50, 30
_ANSWER_LENGTH = 45
_ANSWERS, _REMARKS = 6, 2


class Passage(NamedTuple):
    """Text that is read together, and apart from the rest of its note."""

    headings: list[Bounds]
    """What it stands under. They are only context."""
    body: Bounds


class SentenceFilter:
    def __init__(self, screen: Screen) -> None:
        self._screen = screen

    def passages(self, text: str) -> list[Passage]:
        """Each run of statements that are worth reading, with their questions and answers."""
        units = statements(text)
        runs: list[range] = []
        screened = [terms(text[start:end]) for start, end in with_answers(text, units)]
        for index, wanted in enumerate(self._screen(screened)):
            if wanted:
                run = _with_question_and_answers(text, units, index)
                if runs and run.start <= runs[-1].stop:
                    run = range(runs[-1].start, max(runs.pop().stop, run.stop))
                runs.append(run)
        return [
            Passage(_headings(text, units, run.start), (units[run.start][0], units[run[-1]][1]))
            for run in runs
        ]

    def keep(self, text: str) -> list[Bounds]:
        """The bounds of all that the passages hold, in order."""
        return _joined(text, [it for headings, body in self.passages(text) for it in (*headings, body)])


def with_answers(text: str, units: Sequence[Bounds]) -> Iterator[Bounds]:
    """Each statement as it is screened. A question or a bare label says nothing without what follows it."""
    for (start, end), (_, further) in pairwise([*units, *units[-1:]]):
        asks = text[end - 1] in ":?" or (end - start <= _BARE_LABEL and text[end - 1].isalpha())
        yield start, further if asks else end


def _with_question_and_answers(text: str, units: Sequence[Bounds], index: int) -> range:
    """A statement, the question or title just before it, and the answers or short remarks that follow."""
    last, remarks = index, 0
    for before, (start, end) in pairwise(units[index : index + 1 + _ANSWERS]):
        remarks += text[before[1] - 1] == "."
        if not _leads_on(text, before, start) and (
            end - start > _ANSWER_LENGTH or remarks > _REMARKS or text.count("\n", before[1], start) > 1
        ):
            break
        last += 1
    return range(index - (index > 0 and _leads_on(text, units[index - 1], units[index][0])), last + 1)


def _leads_on(text: str, unit: Bounds, following: int) -> bool:
    """A question, a label, or a full line that may have been wrapped before a number or a capital."""
    start, end = unit
    wrapped = end - start >= _WRAPPED_LINE and text[end - 1].isalpha() and following - end == 1
    return text[end - 1] in ":?" or (wrapped and text[following].isalnum())


def _headings(text: str, units: Sequence[Bounds], index: int) -> list[Bounds]:
    """The title of the section, and the label of the paragraph, in which a statement stands."""
    found: list[Bounds] = []
    if _TITLE.fullmatch(text, *units[index]):
        return found
    labelled = _LABEL.match(text, *units[index]) is not None
    for above in range(index - 1, max(index - _TITLE_REACH, 0) - 1, -1):
        start, end = units[above]
        if _TITLE.fullmatch(text, start, end):
            # A table's column names stand between its title and its rows.
            second = above > 0 and _TITLE.fullmatch(text, *units[above - 1])
            return [(units[above - 1][0] if second else start, end), *found]
        label = _LABEL.match(text, start, end)
        if label and not labelled and index - above <= _LABEL_REACH:
            found, labelled = [label.span()], True
        elif label and label[0].isupper() and len(label[0]) > 8:
            return [label.span(), *found]
        if labelled and text.count("\n", end, units[above + 1][0]) > 1:
            break
    return found


def _joined(text: str, pieces: list[Bounds]) -> list[Bounds]:
    joined: list[Bounds] = []
    for start, end in sorted(pieces):
        if joined and not text[joined[-1][1] : start].strip():
            joined[-1] = (joined[-1][0], max(end, joined[-1][1]))
        else:
            joined.append((start, end))
    return joined
