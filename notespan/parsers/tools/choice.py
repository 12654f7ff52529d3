"""Whose annotation of each note is the gold. Two annotators' work is never merged."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from notespan.errors import InputError, UsageError, choices, warn
from notespan.parsers.tools.annotation import Annotation


class Choice(NamedTuple):
    annotators: Sequence[str] = ()
    """Of these, the first who annotated a note. Without any, those who did must agree."""
    unfinished: bool = False
    """Take notes that the file does not show to be finished."""

    @classmethod
    def of(cls, annotators: str | Sequence[str], unfinished: bool) -> "Choice | None":
        """None if nothing is chosen. One string may name several, with commas."""
        given = annotators.split(",") if isinstance(annotators, str) else annotators
        names = [name for it in given if (name := str(it).strip())]
        return cls(names, unfinished) if names or unfinished else None


def one_for_each_note(annotations: Iterable[Annotation], choice: Choice, path: Path) -> list[Annotation]:
    by_note: dict[tuple[str, str], list[Annotation]] = {}
    for it in annotations:
        by_note.setdefault((it.id, it.text), []).append(it)
    everybody = sorted({it.annotator for found in by_note.values() for it in found} - {""})
    for name in choice.annotators:
        if name not in everybody:
            raise UsageError(f"--annotator: {choices('annotator', name, everybody)}")
    notes: dict[str, Annotation] = {}
    disputed: list[Iterable[str]] = []
    told: Counter[str] = Counter()
    uses: Counter[str] = Counter()
    for found in by_note.values():
        found = [it for it in found if not it.predicted or it.annotator in choice.annotators]
        done = [it for it in found if not it.unusable and (choice.unfinished or not it.unfinished)]
        if not done and (done := [it for it in found if it.passed_over and not it.unusable]):
            told["without spans that lie among annotated ones, and so count as having none"] += 1
        latest = {it.annotator: it for it in [it for it in done if it.curated] or done}
        if choice.annotators:
            everyones = {it.annotator: it for it in done}
            latest = {name: everyones[name] for name in choice.annotators if name in everyones}
        elif len(latest) > 1 and len(set(map(_content, latest.values()))) > 1:
            disputed.append(latest)
        if note := next(iter(latest.values()), None):
            again = [it for it in done if (it.annotator, it.curated) == (note.annotator, note.curated)]
            differ = len(again) > 1 and len(set(map(_content, again))) > 1
            told["that one annotator did twice and differently, of which the later counts"] += differ
        else:
            theirs = [it for it in found if it.annotator in choice.annotators or not choice.annotators]
            note = replace(found[0], regions=[], arcs=[], unusable=_why_not(theirs))
            told[f"that are not ok, since {note.unusable}"] += 1
        name = note.id
        while note.id in notes:
            uses[name] += 1
            note.id = f"{name}~{uses[name] + 1}"
        told["with the id of another, which now ends in ~2, ~3 and so on"] += note.id != name
        notes[note.id] = note
    if disputed:
        names = sorted({name for some in disputed for name in some})
        raise InputError(
            f"{path}: annotators differ on {len(disputed)} of {len(notes)} notes. Say whose work counts, in"
            f" order of preference: notespan convert {path} -o gold.jsonl --annotator {','.join(names)}"
        )
    for which, count in (+told).items():
        warn(f"{path}: notes {which} ({count}).")
    return list(notes.values())


def _why_not(annotations: list[Annotation]) -> str:
    for it in annotations:
        if not it.unusable:
            return f"{it.unfinished}; `convert --unfinished` takes it as it is"
    return annotations[-1].unusable if annotations else "none of the chosen annotators has it"


def _content(note: Annotation) -> object:
    """Equal for annotations that say the same."""
    places = {it.id: (it.label, it.start, it.end, frozenset(it.attributes)) for it in note.regions}
    arcs = ((it.label, places.get(it.source), places.get(it.target), it.both_ways) for it in note.arcs)
    return frozenset(
        (it.label, it.start, it.end, frozenset(it.attributes)) for it in note.regions
    ), frozenset(arcs)
