"""Notes written from dialogues, with the files and scores of MEDIQA-Chat 2023 (MTS-Dialog and ACI-Bench)."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import chain
from os import PathLike
from pathlib import Path
from statistics import fmean
from typing import Any, Literal, NamedTuple

from notespan.errors import InputError, UsageError
from notespan.guidelines import Guideline, RecordGuideline
from notespan.guidelines.records import entries
from notespan.model import Note, RecordResult, leaves
from notespan.parsers.corrections import is_corrections
from notespan.parsers.format import Format, Output
from notespan.parsers.notes import ReadOptions
from notespan.parsers.outcomes import outcomes_beside, read_outcomes
from notespan.parsers.record_gold import is_jsonl, labelled_record, read_record_gold
from notespan.parsers.spreadsheet import unguard, writing_csv
from notespan.parsers.tables import Table, is_table, read_rows
from notespan.scoring.counts import Confusion, confusion_tables, known_label
from notespan.scoring.records import Records, RecordScores, paired, warn_of_failures
from notespan.scoring.text import bertscores, extractiveness, rouge
from notespan.tasks.records import RecordsTask
from notespan.text import one_line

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
Scores = dict[str, float]

_MISSING_DIVISION = "#####EMPTY#####"
_LINE_BREAK = "__lf1__"


class DialoguesTask(RecordsTask):
    """The files and scores are MEDIQA's if the guideline has the fields of one of its subtasks."""

    def _own_columns(self, table: Table) -> ReadOptions:
        """Beside the dialogue may stand a `note`, which is the answer."""
        found: ReadOptions = {}
        if self.guideline.input == "dialogue" and (dialogue := table.find(DIALOGUE)):
            found["text_column"] = dialogue
            if name := next(filter(None, map(table.find, ID_NAMES)), None):
                found["id_column"] = name
        return found

    def gather(self, notes: Iterable[Note | None]) -> Iterator[Note | None]:
        seen = set()
        for note in notes:
            if note and note.source and note.text and note.source not in seen:
                seen.add(note.source)
                if self.guideline.input == "dialogue" and _is_the_answer(note.text, note.source):
                    raise UsageError(
                        f"{note.source}: these are its notes, not the dialogues beside them."
                        f" Read it with read_notes(path, schema={self.guideline.name!r})."
                    )
            yield note

    def read_gold(self, path: Path) -> Iterator[RecordResult]:
        task = find_subtask(self.guideline)
        if not task or is_jsonl(path) or path.is_dir() or path.suffix.lower() == ".json":
            return super().read_gold(path)
        return (
            labelled_record(Note(entry.id, entry.dialogue), values(entry, task), entry.place, self.guideline)
            for entry in read_entries(path, task)
        )

    def _score(self, gold: Records, predicted: Records, bertscore: str | None) -> RecordScores:
        if not find_subtask(self.guideline):
            return super()._score(gold, predicted, bertscore)
        return _score_dialogues(gold, predicted, self.guideline, bertscore)

    @classmethod
    def formats(cls) -> dict[str, Format]:
        return {"mediqa": Format(write_submission, (".csv",), only_for="records", check=subtask_of)}


def _is_the_answer(text: str, source: Path) -> bool:
    """Read without a guideline, a table of dialogues gives the notes that were written from them."""
    if not (is_table(source) and source.is_file()):
        return False
    table = read_rows(source, expect=[DIALOGUE])
    dialogue, answer = table.find(DIALOGUE), table.find("note")
    return bool(dialogue and answer) and any(row[answer] == text != row[dialogue] for row in table)


class DialogueEntry(NamedTuple):
    """One row of a gold file or a submission."""

    id: str
    header: str
    text: str
    dialogue: str = ""
    place: str = ""


def find_subtask(guideline: RecordGuideline) -> Subtask | None:
    """By its fields, so that a user's edited copy of a built-in guideline serves too."""
    names = guideline.fields.keys()
    return "A" if names == {HEADER, TEXT} else "B" if names == DIVISIONS.keys() else None


def subtask_of(guideline: Guideline | None) -> Subtask:
    if isinstance(guideline, RecordGuideline) and (task := find_subtask(guideline)):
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
    line = one_line(sentence)
    return f"• {line}" if any(heading.match(line) for heading in _HEADINGS.values()) else line


def write_submission(results: Iterable[RecordResult], output: Output) -> None:
    results = iter(results)
    first = next(results, None)
    task = subtask_of(output.record_guideline(first.guideline if first else None))
    with writing_csv(output.path, _SUBMISSIONS[task]) as write:
        for result in chain([first] if first else [], results):
            entry = entry_of(result, task)
            write([entry.id, entry.header, entry.text] if task == "A" else [entry.id, entry.text])


@dataclass(frozen=True)
class DialogueReport:
    texts: dict[str, list[Scores]]
    """Each dialogue's scores from 0 to 1, for `all` of the note and for each division."""
    headers: list[bool]
    """Whether each header is right. Empty for whole notes."""
    extractiveness: dict[str, Scores]
    """The means for the `gold` and the `predicted` texts, if the dialogues are at hand."""
    complete: bool
    confusion: Confusion
    """Of the headers."""

    def as_dict(self) -> dict[str, Any]:
        """ROUGE and BERTScore are times 100, as the task reports them."""
        found: dict[str, Any] = {"accuracy": round(fmean(self.headers), 4)} if self.headers else {}
        for part, scores in self.texts.items():
            found[part] = {name: round(100 * mean, 2) for name, mean in _means(scores).items()}
        found |= {"confusion": self.confusion} if self.confusion else {}
        return found | {"extractiveness": self.extractiveness, "dialogues": len(self.texts["all"])}

    @property
    def per_item(self) -> dict[str, list[tuple[float, float, float]]]:
        """For the bootstrap. Laid out as `Counts` of one item each, so that their F1 is the mean."""
        columns = {name: [scores[name] for scores in self.texts["all"]] for name in self.texts["all"][0]}
        scaled = {name: [100 * score for score in column] for name, column in columns.items()}
        headers = {"accuracy": list(map(float, self.headers))} if self.headers else {}
        return {name: [(1, 1, score) for score in column] for name, column in (headers | scaled).items()}


def _score_dialogues(
    gold: Records, predicted: Records, guideline: RecordGuideline, bertscore: str | None
) -> DialogueReport:
    task = subtask_of(guideline)
    references, unlabelled = _entries(gold, guideline, task)
    entries, failed = _entries(predicted, guideline, task)
    warn_of_failures(failed)
    left_out, not_ok = set(unlabelled), set(failed)
    found = paired((entry for entry in references if entry.id not in left_out), entries)
    pairs = [(ours, theirs or DialogueEntry(ours.id, "", "")) for ours, theirs in found]
    texts = {"all": [(ours.text, theirs.text) for ours, theirs in pairs]}
    if task == "B":
        cut = [(divisions(ours), divisions(theirs)) for ours, theirs in texts["all"]]
        for name in DIVISIONS:
            texts[name] = [(_division(ours, name), _division(theirs, name)) for ours, theirs in cut]
    headers = [ours.header.casefold() == theirs.header.casefold() for ours, theirs in pairs if task == "A"]
    scores = {part: _text_scores(both, bertscore) for part, both in texts.items()}
    complete = all(theirs and theirs.id not in not_ok for _, theirs in found)
    labels = guideline.fields[HEADER].labels if task == "A" else {}
    confused = Counter(
        (HEADER, known_label(ours.header, labels), known_label(theirs.header, labels))
        for ours, theirs in pairs
        if labels
    )
    return DialogueReport(scores, headers, _extractiveness(pairs), complete, confusion_tables(confused))


def _entries(
    source: Records, guideline: RecordGuideline, task: Subtask
) -> tuple[list[DialogueEntry], list[str]]:
    """With the ids of those that are not ok. A table that we wrote has its outcomes beside it."""
    if isinstance(source, str | PathLike):
        path = Path(source)
        if not (is_jsonl(path) or path.is_dir() or is_corrections(path)):
            outcomes = read_outcomes(outcomes_beside(path))
            return list(read_entries(path, task)), [it.id for it in outcomes if it.outcome != "ok"]
        source = read_record_gold(path, guideline)
    results = list(source)
    return [entry_of(it, task) for it in results], [it.id for it in results if it.outcome != "ok"]


def _division(divisions: dict[str, str], name: str) -> str:
    return divisions.get(name, _MISSING_DIVISION).replace("\n", _LINE_BREAK)


def _text_scores(pairs: list[tuple[str, str]], bertscore: str | None) -> list[Scores]:
    scores = [rouge(*pair) for pair in pairs]
    if not bertscore:
        return scores
    more = bertscores([ours for ours, _ in pairs], [theirs for _, theirs in pairs], bertscore)
    return [first | second for first, second in zip(scores, more, strict=True)]


def _extractiveness(pairs: list[tuple[DialogueEntry, DialogueEntry]]) -> dict[str, Scores]:
    found = {}
    for side, name in enumerate(("gold", "predicted")):
        sourced = [
            (source, pair[side].text) for pair in pairs if (source := pair[0].dialogue or pair[1].dialogue)
        ]
        if measured := [it._asdict() for both in sourced if (it := extractiveness(*both))]:
            found[name] = {measure: round(mean, 3) for measure, mean in _means(measured).items()}
    return found


def _means(scores: Sequence[Mapping[str, float]]) -> Scores:
    return {name: fmean(each[name] for each in scores) for name in scores[0]}
