"""A form's syntax, resolved before a model reads it: tick boxes, and lines that an export ran together.

Each function gives a text of the same length, so that offsets hold. A NUL stands for what is left out.
"""

import re
from collections.abc import Iterator, Sequence
from itertools import groupby, pairwise
from typing import NamedTuple

from notespan.text import CleanText

_YES_OR_NO = r"(?i:yes|no|y|n)\b(?!/)"
# Circles and filled squares are bullets too, so they count only beside an answer or an empty square.
_BOX = re.compile(
    r"[\[(☐□❑❏◻▢☒☑✅✓✔■○◯●◉](?:(?<=[☐□❑❏◻▢])|(?<=\[)[ _]{0,3}\]|(?<=\()[ _]{1,3}\)"
    rf"|(?<=[○◯])(?= ?{_YES_OR_NO}(?! [a-z]))"
    r"|(?P<ticked>(?<=[☒☑✅✓✔■])\ufe0f?|(?<=\[) ?[xX✓✔√] ?\]|(?<=\()(?<!\w\() ?[xX✓✔√] ?\)"
    rf"|(?<=[●◉])(?= ?{_YES_OR_NO}(?! [a-z]))))"
)
_PLAIN_TICKS = "✓✔■"
_ANSWER = re.compile(rf"\s*{_YES_OR_NO}\W*\Z")
_COLUMNS = re.compile(r"(?i)\b(y(?:es)?|no?)[ \t|/]+(?!\1)(y(?:es)?|no?)\b")
# An option ends at a wide gap or a sentence's end, or where the next question's label starts.
_OPTION = re.compile(
    rf"[ \t]*(?:{_YES_OR_NO}(?= [A-Z])|.+?(?=  |[\t|;]|[.!?] | [A-Z][^A-Z:?]*(?: [A-Z]\w*)?[:?] *\Z| *\Z))"
)
_OPTION_BEFORE = re.compile(rf"(?:\b{_YES_OR_NO}|(?:(?!  |\b{_YES_OR_NO}[ \t:]*\Z)[^:?\t|;.])+)[ \t:]*\Z")
_LINE = re.compile(r"[^\r\n]+")
_LONGEST_OPTION = 300
_TASK_WORDS = 4

_RUN_TOGETHER = 150
_LOST_BREAK = re.compile(r"  (?<=[^\s:.!?,]  )(?= *[^\sa-z])")


class _Box(NamedTuple):
    start: int
    end: int
    ticked: bool
    option: tuple[int, int]
    """The words that it ticks. In a grid they are a column's heading, and these bounds are empty."""


def as_answered(stored: str, *, relined: bool = False) -> CleanText:
    """The note with only the ticked options of its boxes and, if asked, its lost line breaks."""
    shown = resolve_boxes(stored)
    return CleanText(stored, restore_lines(shown) if relined else shown)


def restore_lines(text: str) -> str:
    """Record systems export a note as one line, with two spaces where each line ended."""
    return _LINE.sub(
        lambda line: _LOST_BREAK.sub("\n ", line[0]) if len(line[0]) >= _RUN_TOGETHER else line[0], text
    )


def resolve_boxes(text: str) -> str:
    """`Alcohol: ☐ Yes ☒ No` reads as `Alcohol: No`."""
    if not _BOX.search(text):
        return text
    shown = list(text)
    lines = [(line.start(), list(_boxes(text, *line.span()))) for line in _LINE.finditer(text)]
    for _, run in groupby(lines, key=lambda line: bool(line[1])):
        rows = [boxes for _, boxes in run]
        boxes = [box for row in rows for box in row]
        answered = any(box.ticked for box in boxes)
        if all(text[box.start] in _PLAIN_TICKS for box in boxes):
            continue
        columns = _COLUMNS.findall(text, max(boxes[0].start - _LONGEST_OPTION, 0), boxes[0].start)
        for row in rows:
            for place, box in enumerate(row):
                if box.ticked or answered or not _is_task(text, box, row):
                    start, end = (
                        box[:2] if box.ticked else (min(box[0], *box.option), max(box[1], *box.option))
                    )
                    shown[start:end] = "\0" * (end - start)
                if box.ticked and columns and box.option[0] == box.option[1] and place < 2:
                    shown[box.start] = columns[-1][place][0].upper()
                elif box.ticked and text[box.start - 1 : box.start].isalnum():
                    shown[box.start] = " "
    return "".join(shown)


def _boxes(text: str, start: int, end: int) -> Iterator[_Box]:
    marks = list(_BOX.finditer(text, start, end))
    if not marks:
        return
    between = list(pairwise([start, *(edge for mark in marks for edge in mark.span()), end]))[::2]
    grid = len(marks) > 1 and not any(text[a:b].strip(" \t|") for a, b in between[1:-1])
    follows = _boxes_follow(text, between)
    for mark, before, after in zip(marks, between, between[1:], strict=False):
        if follows:
            option = _OPTION_BEFORE.search(text, max(before[0], before[1] - _LONGEST_OPTION), before[1])
        else:
            option = _OPTION.match(text, after[0], min(after[1], after[0] + _LONGEST_OPTION))
        bounds = option.span() if option and not grid else (mark.end(), mark.end())
        yield _Box(*mark.span(), mark["ticked"] is not None, bounds)


def _boxes_follow(text: str, between: Sequence[tuple[int, int]]) -> bool:
    """Whether each box stands after its option, as in `Yes ☐ No ☒`."""
    (_, first), (last, end) = between[0], between[-1]
    opening = text[between[0][0] : first].split()[-1:]
    return not text[last:end].strip(" \t|.") or any(_ANSWER.match(word) for word in opening)


def _is_task(text: str, box: _Box, row: Sequence[_Box]) -> bool:
    """A plan's things to do, and items with a square bullet, are not options that nobody chose."""
    option = text[slice(*box.option)]
    if text[box.start] == "☐" or _ANSWER.match(option) or len(row) > 1:
        return False
    return text[box.start] not in "[(" or len(option.split()) >= _TASK_WORDS
