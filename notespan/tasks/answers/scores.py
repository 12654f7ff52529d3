"""The task's measures, under the names that its scorers give them, from 0 to 100."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from os import PathLike
from pathlib import Path
from statistics import fmean
from typing import Any, NamedTuple

from notespan.errors import InputError, UsageError, warn
from notespan.guidelines import RecordGuideline
from notespan.guidelines.records import STAGES
from notespan.parsers.record_gold import is_jsonl
from notespan.scoring.counts import Counts
from notespan.scoring.records import Records, paired, warn_of_failures
from notespan.scoring.text import ROUGES, bertscores, bleu, rouge, sari
from notespan.tasks.answers.inputs import is_key, is_xml, labelled_cases
from notespan.tasks.answers.submissions import MOST_WORDS, CaseEntry, cut, entry_of, read_key, read_submission

Pair = tuple[CaseEntry, CaseEntry]
Triple = tuple[float, float, float]

_BERTSCORE_MODEL, _BERTSCORE_LAYER = "distilbert-base-uncased", 4
_RATIOS = ("precision", "recall", "f1")


class StageScores(NamedTuple):
    measures: dict[str, float]
    per_case: dict[str, dict[str, Triple]]
    """By measure, the headline first, and by case: numbers whose F1, as `Counts`, is that measure."""


@dataclass(frozen=True)
class AnswerReport:
    stages: dict[str, StageScores]
    cases: list[str]
    complete: bool

    def as_dict(self) -> dict[str, Any]:
        """For one stage, the official scorer's object. For several, one such under each stage's name."""
        by_stage = {stage: scores.measures for stage, scores in self.stages.items()}
        return by_stage if len(by_stage) > 1 else next(iter(by_stage.values()))

    @property
    def per_item(self) -> dict[str, list[Triple]]:
        return {
            f"{stage}.{name}" if len(self.stages) > 1 else name: [own.get(it, (0, 0, 0)) for it in self.cases]
            for stage, scores in self.stages.items()
            for name, own in scores.per_case.items()
        }


def score_answers(
    gold: Records, predicted: Records, guideline: RecordGuideline, bertscore: str | None
) -> AnswerReport:
    """Each stage that both sides have, over the cases that the gold has it for."""
    references = [replace(it, answer=it.reference or it.answer) for it in _references(gold, guideline)]
    entries = _predictions(predicted, gold, guideline)
    pairs = [(ours, theirs or CaseEntry(ours.id, ok=False)) for ours, theirs in paired(references, entries)]
    warn_of_failures([entry.id for entry in entries if not entry.ok])
    stages = {}
    for stage in _in_common(references, entries):
        own = [pair for pair in pairs if getattr(pair[0], stage) is not None]
        if stage in MOST_WORDS:
            stages[stage] = _text_scores(own, stage, bertscore)
        else:
            stages[stage] = _evidence_scores(own) if stage == "evidence" else _link_scores(own)
    if bertscore and not stages.keys() & MOST_WORDS.keys():
        raise UsageError(
            "--bertscore is for questions and answers, and neither is scored here. Leave it out."
        )
    return AnswerReport(stages, [ours.id for ours, _ in pairs], all(theirs.ok for _, theirs in pairs))


def _references(gold: Records, guideline: RecordGuideline) -> list[CaseEntry]:
    if isinstance(gold, str | PathLike):
        path = Path(gold)
        try:
            gold = list(labelled_cases(path, guideline))
        except InputError:
            if not is_key(path):
                raise
            return list(read_key(path))  # it is enough, whatever XML does or does not lie beside it
    return [_comparable(entry_of(result)) for result in gold if result.outcome == "ok"]


def _predictions(predicted: Records, gold: Records, guideline: RecordGuideline) -> list[CaseEntry]:
    if isinstance(predicted, str | PathLike):
        if not is_jsonl(path := Path(predicted)):
            # The references for questions are in the XML, and those for answers in the key.
            named = Path(gold) if isinstance(gold, str | PathLike) else Path()
            return read_submission(path, "question" if is_xml(named) else "answer" if is_key(named) else None)
        predicted = labelled_cases(path, guideline)
    return [_comparable(entry_of(result)) for result in predicted]


def _comparable(entry: CaseEntry) -> CaseEntry:
    """The links of a model's own answer are not about the sentences that the other side's are."""
    if not entry.statements and (entry.links or entry.answer is not None):
        entry.links = None
    return entry


def _in_common(references: list[CaseEntry], entries: list[CaseEntry]) -> list[str]:
    ours = [stage for stage in STAGES if any(getattr(it, stage) is not None for it in references)]
    theirs = [stage for stage in STAGES if any(getattr(it, stage) is not None for it in entries)]
    if common := [stage for stage in ours if stage in theirs]:
        return common
    if ours and not theirs and not any(entry.ok for entry in entries):
        return ours  # every case failed
    raise InputError(
        f"the gold has labels for {', '.join(ours) or 'no stage'}, and the predictions are of"
        f" {', '.join(theirs) or 'none'}. Questions are labelled in the XML, and the rest in the key."
    )


def _evidence_scores(pairs: list[Pair]) -> StageScores:
    measures: dict[str, float] = {}
    per_case = {}
    for kind in ("strict", "lenient"):
        counts, nothing_is_right = {}, []
        for ours, theirs in pairs:
            forgiven = ours.supplementary if kind == "lenient" else ()
            counts[ours.id] = _counts(ours.evidence or (), set(theirs.evidence or ()).difference(forgiven))
            # A case that failed did not find that there is nothing.
            if not any(counts[ours.id]) and theirs.ok and theirs.evidence is not None:
                nothing_is_right.append(ours.id)
        measures |= _macro(counts, len(nothing_is_right), f"{kind}_") | _micro(counts, f"{kind}_")
        per_case[f"{kind}_micro_f1"] = _percent(counts)
    return StageScores(measures | {"overall_score": measures["strict_micro_f1"]}, per_case)


def _link_scores(pairs: list[Pair]) -> StageScores:
    def links(entry: CaseEntry) -> list[tuple[str, str]]:
        return [(statement, sentence) for statement, ids in (entry.links or {}).items() for sentence in ids]

    counts = {ours.id: _counts(links(ours), links(theirs)) for ours, theirs in pairs}
    measures = _micro(counts, "") | _macro(counts, 0, "")
    return StageScores(measures | {"overall_score": measures["micro_f1"]}, {"micro_f1": _percent(counts)})


def _counts(gold: Iterable[object], predicted: Iterable[object]) -> Counts:
    ours, theirs = set(gold), set(predicted)
    return Counts(len(ours), len(theirs), len(ours & theirs))


def _micro(counts: dict[str, Counts], prefix: str) -> dict[str, float]:
    total = Counts.total(counts.values())
    return {f"{prefix}micro_{name}": 100 * getattr(total, name) for name in _RATIOS}


def _macro(counts: dict[str, Counts], perfect: int, prefix: str) -> dict[str, float]:
    """`perfect` is how many cases score 1 in spite of having no counts."""
    sums = {name: sum(getattr(it, name) for it in counts.values()) + perfect for name in _RATIOS}
    return {f"{prefix}macro_{name}": 100 * (total / len(counts)) for name, total in sums.items()}


def _percent(counts: dict[str, Counts]) -> dict[str, Triple]:
    return {name: (it.gold, it.predicted, 100 * it.correct) for name, it in counts.items()}


def _text_scores(pairs: list[Pair], stage: str, bertscore: str | None) -> StageScores:
    references: list[str] = [getattr(ours, stage) for ours, _ in pairs]
    texts = [cut(getattr(theirs, stage) or "", stage) for _, theirs in pairs]
    sources = [ours.narrative or theirs.narrative for ours, theirs in pairs]
    rouges = list(map(rouge, references, texts))
    columns = {name: [it[name] for it in rouges] for name in reversed(ROUGES)}
    columns["bleu"] = list(map(bleu, references, texts))
    if all(source or not text for source, text in zip(sources, texts, strict=True)):
        # No text at all would be rewarded for all that it deletes.
        columns["sari"] = [
            sari(source, [reference], text) if text else 0
            for source, reference, text in zip(sources, references, texts, strict=True)
        ]
    else:
        warn("SARI is left out, since it needs the patients' words. Put the XML of cases beside the key.")
    if bertscore:
        # Scores that are not rescaled are far higher, so they do not go under the task's name.
        official = Path(bertscore).name == _BERTSCORE_MODEL
        how = (
            {"num_layers": _BERTSCORE_LAYER, "lang": "en", "rescale_with_baseline": True} if official else {}
        )
        found = bertscores(references, texts, _BERTSCORE_MODEL if official else bertscore, **how)
        columns["bertscore" if official else "bertscore_raw"] = [it["bertscore_f1"] for it in found]
    means = {name: 100 * fmean(column) for name, column in columns.items()}
    per_case: dict[str, dict[str, Triple]] = {
        name: {ours.id: (1, 1, 100 * score) for (ours, _), score in zip(pairs, column, strict=True)}
        for name, column in columns.items()
    }
    return StageScores({name: means[name] for name in ROUGES} | means, per_case)
