"""Scoring notes that were written from dialogues, by the rules of MEDIQA-Chat 2023."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from statistics import fmean
from typing import Any

from notespan.guidelines import RecordGuideline
from notespan.parsers import mediqa
from notespan.parsers.outcomes import read_outcomes
from notespan.parsers.outputs import outcomes_path
from notespan.parsers.record_gold import is_jsonl, read_record_gold
from notespan.scoring.records import Records, paired, warn_of_failures
from notespan.scoring.text import bertscores, extractiveness, rouge

Scores = dict[str, float]

_MISSING_DIVISION = "#####EMPTY#####"
_LINE_BREAK = "__lf1__"


@dataclass(frozen=True)
class DialogueReport:
    texts: dict[str, list[Scores]]
    """Each dialogue's scores from 0 to 1, for `all` of the note and for each division."""
    headers: list[bool]
    """Whether each header is right. Empty for whole notes."""
    extractiveness: dict[str, Scores]
    """The means for the `gold` and the `predicted` texts, if the dialogues are at hand."""
    complete: bool

    def as_dict(self) -> dict[str, Any]:
        """ROUGE and BERTScore are times 100, as the task reports them."""
        found: dict[str, Any] = {"accuracy": round(fmean(self.headers), 4)} if self.headers else {}
        for part, scores in self.texts.items():
            found[part] = {name: round(100 * mean, 2) for name, mean in _means(scores).items()}
        return found | {"extractiveness": self.extractiveness, "dialogues": len(self.texts["all"])}

    @property
    def per_item(self) -> dict[str, list[tuple[float, float, float]]]:
        """For the bootstrap. Laid out as `Counts` of one item each, so that their F1 is the mean."""
        columns = {name: [scores[name] for scores in self.texts["all"]] for name in self.texts["all"][0]}
        scaled = {name: [100 * score for score in column] for name, column in columns.items()}
        headers = {"accuracy": list(map(float, self.headers))} if self.headers else {}
        return {name: [(1, 1, score) for score in column] for name, column in (headers | scaled).items()}


def score_dialogues(
    gold: Records, predicted: Records, guideline: RecordGuideline, bertscore: str | None = None
) -> DialogueReport:
    task = mediqa.task_of(guideline)
    references, unlabelled = _entries(gold, guideline, task)
    entries, failed = _entries(predicted, guideline, task)
    warn_of_failures(failed)
    left_out, not_ok = set(unlabelled), set(failed)
    found = paired((entry for entry in references if entry.id not in left_out), entries)
    pairs = [(ours, theirs or mediqa.DialogueEntry(ours.id, "", "")) for ours, theirs in found]
    texts = {"all": [(ours.text, theirs.text) for ours, theirs in pairs]}
    if task == "B":
        cut = [(mediqa.divisions(ours), mediqa.divisions(theirs)) for ours, theirs in texts["all"]]
        for name in mediqa.DIVISIONS:
            texts[name] = [(_division(ours, name), _division(theirs, name)) for ours, theirs in cut]
    headers = [ours.header.casefold() == theirs.header.casefold() for ours, theirs in pairs if task == "A"]
    scores = {part: _text_scores(both, bertscore) for part, both in texts.items()}
    complete = all(theirs and theirs.id not in not_ok for _, theirs in found)
    return DialogueReport(scores, headers, _extractiveness(pairs), complete)


def _entries(
    source: Records, guideline: RecordGuideline, task: mediqa.Subtask
) -> tuple[list[mediqa.DialogueEntry], list[str]]:
    """With the ids of those that are not ok. A table that we wrote has its outcomes beside it."""
    if isinstance(source, str | PathLike):
        path = Path(source)
        if not (is_jsonl(path) or path.is_dir()):
            outcomes = read_outcomes(outcomes_path(path, "mediqa"))
            return list(mediqa.read_entries(path, task)), [it.id for it in outcomes if it.outcome != "ok"]
        source = read_record_gold(path, guideline)
    results = list(source)
    return [mediqa.entry_of(it, task) for it in results], [it.id for it in results if it.outcome != "ok"]


def _division(divisions: dict[str, str], name: str) -> str:
    return divisions.get(name, _MISSING_DIVISION).replace("\n", _LINE_BREAK)


def _text_scores(pairs: list[tuple[str, str]], bertscore: str | None) -> list[Scores]:
    scores = [rouge(*pair) for pair in pairs]
    if not bertscore:
        return scores
    more = bertscores([ours for ours, _ in pairs], [theirs for _, theirs in pairs], bertscore)
    return [first | second for first, second in zip(scores, more, strict=True)]


def _extractiveness(pairs: list[tuple[mediqa.DialogueEntry, mediqa.DialogueEntry]]) -> dict[str, Scores]:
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
