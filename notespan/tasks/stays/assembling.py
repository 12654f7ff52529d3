"""Putting a stay together from its notes."""

import re
from collections import Counter, defaultdict, deque
from collections.abc import Iterable, Iterator
from dataclasses import replace
from datetime import datetime, time
from typing import TypeVar

from notespan.guidelines import RecordGuideline
from notespan.model import Note

T = TypeVar("T")
Timed = tuple[datetime | None, Note]


def stay_note(stay_id: str, notes: list[Timed], meta: dict[str, str], guideline: RecordGuideline) -> Note:
    if problem := next((note.problem for _, note in notes if note.problem), None):
        return Note(stay_id, "", meta, problem)
    ordered = [note for _, note in sorted(notes, key=lambda it: it[0] or datetime.min)]
    if not (parts := tuple(it for it in ordered if it.text.strip() and not is_left_out(it, guideline))):
        return Note(
            stay_id, "", meta, "this stay has no notes that can be read, once summaries are left out."
        )
    return Note(stay_id, "", meta, parts=parts)


def is_left_out(note: Note, guideline: RecordGuideline) -> bool:
    def spaced(text: str) -> str:
        return " ".join(["", *re.findall(r"[^\W\d_]+", text.casefold()), ""])

    return any(spaced(phrase) in spaced(note.meta.get("type", "")) for phrase in guideline.leave_out)


def timed_note(note: Note, kind: str, moment: datetime | None) -> Timed:
    written = moment and (f"{moment:%Y-%m-%d}" if moment.time() == time() else f"{moment:%Y-%m-%d %H:%M}")
    return moment, replace(note, meta={name: it for name, it in (("type", kind), ("time", written)) if it})


def completed(items: Iterable[tuple[str, T]], sizes: Counter[str]) -> Iterator[tuple[str, list[T]]]:
    """Each group as soon as it and those before it are whole, so a sorted input is never all in memory."""
    held = defaultdict(list)
    waiting = deque(sizes)
    for name, item in items:
        held[name].append(item)
        while waiting and len(held[waiting[0]]) == sizes[waiting[0]]:
            yield waiting[0], held.pop(waiting.popleft())
