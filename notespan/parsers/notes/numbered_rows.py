"""A note that is spread over numbered rows, as Epic's Clarity exports it."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import groupby

from notespan.model import Note
from notespan.parsers.notes.ids import Placed, counting_ids
from notespan.parsers.notes.options import SIZE_LIMIT, TOO_LARGE

Part = tuple[str, Note, str]
"""A row's place, the row as a note, and its line number."""

_LINE_NUMBER = re.compile(r"\s*(\d{1,9})(?:\.0*)?\s*")


def last_rows_of_scattered(ids: Iterable[str]) -> dict[str, int]:
    """For each id whose rows are not all together, which run of rows is its last. A sorted table has none."""
    with counting_ids() as count:
        return {note_id: run for run, (note_id, _) in enumerate(groupby(ids)) if count(note_id) > 1}


def joined(parts: Iterable[Part], scattered: Mapping[str, int]) -> Iterator[Placed]:
    """Each note as soon as its last row has come, so that only unfinished ones are held."""
    waiting: dict[str, list[Part]] = {}
    for run, (note_id, together) in enumerate(groupby(parts, key=lambda part: part[1].id)):
        waiting.setdefault(note_id, []).extend(together)
        if run >= scattered.get(note_id, run):
            yield _whole(waiting.pop(note_id))


def _whole(parts: Sequence[Part]) -> Placed:
    place, first, _ = parts[0]
    meta = dict(first.meta)
    texts: dict[int, str] = {}
    problems = []
    for here, part, line in parts:
        meta |= {key: value for key, value in part.meta.items() if not meta.get(key)}
        if part.problem:
            problems.append(part.problem)
        elif not (number := _LINE_NUMBER.fullmatch(line)):
            problems.append(f"{here}: this row's line number is not a whole number. Check --line-column.")
        elif texts.setdefault(int(number[1]), part.text) != part.text:
            problems.append(
                f"{here}: this note has two different lines {number[1]}."
                " If they are versions of it, give an --id-column that tells them apart."
            )
    # The rows are cut by length, even inside a word, so nothing goes between them.
    text = "".join(texts[line] for line in sorted(texts))
    if missing := next((line for line in range(1, max(texts, default=0)) if line not in texts), None):
        problems.append(f"{place}: line {missing} of this note is missing. Export all its rows.")
    if len(text.encode()) > SIZE_LIMIT:
        problems.append(f"{place}: {TOO_LARGE}")
    return place, replace(first, text="" if problems else text, meta=meta, problem=next(iter(problems), None))
