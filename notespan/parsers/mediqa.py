"""The files of MEDIQA-Chat 2023: MTS-Dialog for task A, ACI-Bench for task B, and their submissions."""

import re
from collections.abc import Iterable, Iterator
from itertools import chain
from pathlib import Path
from typing import Literal, NamedTuple

from notespan.errors import InputError, UsageError
from notespan.guidelines import Guideline, RecordGuideline
from notespan.guidelines.records import entries
from notespan.model import RecordResult, leaves
from notespan.parsers.format import Output
from notespan.parsers.spreadsheet import unguard, writing_csv
from notespan.parsers.tables import read_rows

Subtask = Literal["A", "B"]

ID_NAMES = ("TestID", "ID", "encounter_id")
DIALOGUE = "dialogue"
HEADER, TEXT = "section_header", "section_text"
DIVISIONS = {
    "subjective": "cc|chief complaint|reason for visit|history|history of present illness|hpi|hpi notes"
    "|interval history|interval hx|subjective|ros|review of systems?",
    "objective_exam": "physical exam|physical examination|pe|physical findings|examination|exam",
    "objective_results": "results|findings",
    "assessment_and_plan": "assessment|a|plan|plan of care|p|medical decision-making plan|summary plan|ap|a/p"
    "|assessment and plan|assessment & plan|disposition/plan|(?-i:IMPRESSION)",
}
"""With the headings by which the task's scorer knows each."""

_PREFIXES = {"subjective": "history of present illness|hpi", "assessment_and_plan": "summary plan"}
_HEADINGS = {
    name: re.compile(rf"^[ \t]*(?:(?:{words})[ \t]*(?::|$)|{_PREFIXES.get(name, '(?!)')})", re.I | re.M)
    for name, words in DIVISIONS.items()
}
_WRITTEN_HEADINGS = ("HISTORY OF PRESENT ILLNESS", "PHYSICAL EXAM", "RESULTS", "ASSESSMENT AND PLAN")
_SUBMISSIONS = {"A": ("TestID", "SystemOutput1", "SystemOutput2"), "B": ("TestID", "SystemOutput")}


class DialogueEntry(NamedTuple):
    """One row of a gold file or a submission."""

    id: str
    header: str
    text: str
    dialogue: str = ""
    place: str = ""


def find_task(guideline: RecordGuideline) -> Subtask | None:
    """By its fields, so that a user's edited copy of a built-in guideline serves too."""
    names = guideline.fields.keys()
    return "A" if names == {HEADER, TEXT} else "B" if names == DIVISIONS.keys() else None


def task_of(guideline: Guideline | None) -> Subtask:
    if isinstance(guideline, RecordGuideline) and (task := find_task(guideline)):
        return task
    raise UsageError("mediqa output needs the fields of note-section or visit-note. Name one with --schema.")


def divisions(note: str) -> dict[str, str]:
    """The note, cut as the task's scorer cuts it. Each division starts with its heading."""
    starts = {name: found.start() for name, heading in _HEADINGS.items() if (found := heading.search(note))}
    if note[: min(starts.values(), default=len(note))].strip():
        starts["subjective"] = 0
    ordered = sorted(starts, key=starts.__getitem__)
    ends = [*(starts[name] for name in ordered[1:]), len(note)]
    return {name: note[starts[name] : end] for name, end in zip(ordered, ends, strict=False)}


def values(entry: DialogueEntry, task: Subtask) -> dict[str, str]:
    """The entry by field, without the headings."""
    if task == "A":
        return {HEADER: entry.header, TEXT: entry.text}
    return {name: _HEADINGS[name].sub("", text) for name, text in divisions(entry.text).items()}


def read_entries(path: Path, task: Subtask) -> Iterator[DialogueEntry]:
    """From the layout of a submission, or else from that of the gold."""
    gold = (HEADER, TEXT) if task == "A" else ("note",)
    table = read_rows(path, expect=(*gold, *_SUBMISSIONS[task]))
    submitted = table.find(_SUBMISSIONS[task][-1])
    *header, text = map(table.column, _SUBMISSIONS[task][1:] if submitted else gold)
    name, dialogue = table.column(*ID_NAMES), table.find(DIALOGUE)
    seen = set()
    for row in table:
        if (entry_id := unguard(row.checked()[name]).strip()) in seen:
            raise InputError(f"{row.place}: an earlier row has the id {entry_id!r}. Keep one of them.")
        seen.add(entry_id)
        written = unguard(row[text]).replace("\r\n", "\n")
        yield DialogueEntry(
            entry_id, row[header[0]].strip() if header else "", written, row[dialogue], row.place
        )


def entry_of(result: RecordResult, task: Subtask) -> DialogueEntry:
    def sentences(name: str) -> list[str]:
        return [leaf.text for _, leaf in leaves(entries(result.record, (name,)))]

    if task == "A":
        return DialogueEntry(
            result.id, "".join(sentences(HEADER)), " ".join(sentences(TEXT)), result.text or ""
        )
    written = [
        "\n".join([heading, "", *map(_not_a_heading, sentences(name))])
        for name, heading in zip(DIVISIONS, _WRITTEN_HEADINGS, strict=True)
        if sentences(name)
    ]
    return DialogueEntry(result.id, "", "\n\n".join(written), result.text or "")


def _not_a_heading(sentence: str) -> str:
    """A line that starts "Plan:" would start a division."""
    line = " ".join(sentence.split())
    return f"• {line}" if any(heading.match(line) for heading in _HEADINGS.values()) else line


def write_submission(results: Iterable[RecordResult], output: Output) -> None:
    results = iter(results)
    first = next(results, None)
    task = task_of(output.record_guideline(first.guideline if first else None))
    with writing_csv(output.path, _SUBMISSIONS[task]) as write:
        for result in chain([first] if first else [], results):
            entry = entry_of(result, task)
            write([entry.id, entry.header, entry.text] if task == "A" else [entry.id, entry.text])
