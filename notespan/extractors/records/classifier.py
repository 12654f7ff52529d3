"""Deciding a record's label fields with a classifier that is fitted on the examples, on this machine."""

import hashlib
import re
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from typing import Any

import numpy as np
from scipy import sparse

from notespan.errors import InputError, UsageError, warn
from notespan.extractors.passes.examples import Embed, WorkedExample, chosen_embedder
from notespan.extractors.records.chart import Chart
from notespan.extractors.records.evidence import from_columns, leaf_of
from notespan.extractors.records.requests import usable_examples
from notespan.guidelines.records import Names, RecordGuideline, entries, nested
from notespan.model import Leaf, Note, Record, RecordResult, Scalar, leaves
from notespan.options import Options

# Chosen by five-fold cross-validation on dialogues.
_RIDGE = 1.5
_BALANCE = 0.2
_RARE = 5
_EMBEDDING_WEIGHT = 0.7
_OPENING = 150
_LENGTHS = np.arange(1, 12, 0.5)
_QUESTION = re.compile(r"(?<![^.?!\n])[^.?!\n]*\?")


class _Features:
    """The words and their parts, the opening and the questions by themselves, and the length."""

    def __init__(self, texts: Sequence[str], embed: Embed | None) -> None:
        from sklearn.feature_extraction.text import TfidfVectorizer

        parts = {"analyzer": "char_wb", "ngram_range": (3, 5)}
        words = {"ngram_range": (1, 2)}
        views: list[tuple[float, dict[str, Any], Callable[[str], str]]] = [
            (1, parts, str),
            (1, words, str),
            (0.4, parts, lambda text: text[:_OPENING]),
            (0.5, words, lambda text: " ".join(_QUESTION.findall(text))),
        ]
        self._embed = embed
        self._views = []
        for weight, settings, view in views:
            vectorizer = TfidfVectorizer(sublinear_tf=True, min_df=2, dtype=np.float32, **settings)
            try:
                self._views.append((weight**0.5, vectorizer.fit(map(view, texts)), view))
            except ValueError:  # No term occurs twice: there are no questions, say.
                continue

    def __call__(self, texts: Sequence[str]) -> Any:
        lengths = np.exp(-2 * (np.log([[len(text) + 3] for text in texts]) - _LENGTHS) ** 2)
        blocks = [scale * vectorizer.transform(map(view, texts)) for scale, vectorizer, view in self._views]
        dense = [lengths / np.linalg.norm(lengths, axis=1, keepdims=True).clip(1e-9)]
        dense += [_EMBEDDING_WEIGHT**0.5 * self._embed(texts)] if self._embed else []
        return sparse.hstack([*blocks, *map(sparse.csr_matrix, dense)], "csr")


class LabelClassifier:
    """A ridge regression for each label field.

    It learns from each example's text, from what its record says, and from the labels' own definitions.
    """

    def __init__(
        self, guideline: RecordGuideline, examples: list[WorkedExample[Record]], embed: Embed | None
    ) -> None:
        self.fields = guideline.label_slots
        texts = [example.text for example in examples]
        self._features = _Features(texts, embed)
        retold = [(text, it) for it in examples if (text := self._retold(it.answer))]
        rows = self._features([*texts, *(text for text, _ in retold)])
        self._models = {}
        for path, field in self.fields.items():
            counts = Counter(_label(example, path) for example in examples)
            if set(counts) == {None}:
                raise InputError(f"--examples: no example gives {'.'.join(path)}, so it cannot be learnt.")
            given = [_label(example, path) for example in (*examples, *(it for _, it in retold))]
            defined = self._features([f"{name} {label.definition}" for name, label in field.labels.items()])
            self._models[path] = _fit(sparse.vstack([rows, defined]), [*given, *field.choices], counts)

    def _retold(self, record: Record) -> str:
        return " ".join(leaf.text for path, leaf in leaves(record) if path not in self.fields)

    def decide(self, chart: Chart) -> dict[Names, Leaf | None]:
        """Each label field's value. Its evidence is the sentence that speaks most for it."""
        if not (text := chart.whole.text):
            return dict.fromkeys(self.fields)
        whole = self._features([text])
        places = [(page, *bounds) for page in chart.pages.values() for bounds in page.reader.bounds]
        sentences = self._features([page.text[start:end] for page, start, end in places])
        decided: dict[Names, Leaf | None] = {}
        for path, (labels, weights) in self._models.items():
            best = int((whole @ weights).argmax())
            page, start, end = places[int((sentences @ weights[:, best]).argmax())]
            cited = {page.evidence(start, end): page.reader.cite(start, end)}
            label, field = labels[best], self.fields[path]
            decided[path] = None if label is None else leaf_of(label, path[-1], field, field, cited)
        return decided


def _label(example: WorkedExample[Record], path: Names) -> Scalar | None:
    return next((leaf.stated for _, leaf in leaves(entries(example.answer, path))), None)


def _fit(
    rows: Any, given: list[Scalar | None], counts: Counter[Scalar | None]
) -> tuple[list[Scalar | None], Any]:
    """The labels, with None for an empty field, and a column of weights for each. Rare ones get a lift."""
    from sklearn.linear_model import ridge_regression

    labels = list(dict.fromkeys(given))
    lifts = [(counts[label] + _RARE) ** -_BALANCE for label in labels]
    targets = np.array([[label == other for other in labels] for label in given]) * lifts
    weights = ridge_regression(rows, targets, _RIDGE, solver="sparse_cg", tol=1e-3)
    return labels, np.ascontiguousarray(weights.reshape(len(labels), -1).T)


class ClassifierExtractor:
    """Without an LLM, only the label fields can be filled."""

    def __init__(self, guideline: RecordGuideline, options: Options, gold: Iterable[RecordResult]) -> None:
        names = ", ".join(path[-1] for path in guideline.label_slots)
        if not names or not options.examples or options.labels_by not in (None, "classifier"):
            alone = f" Without one, --examples GOLD gives {names} alone." if names else ""
            raise UsageError(f"{guideline.name} needs an LLM. Name one with --model.{alone}")
        if any(not it.column and path not in guideline.label_slots for path, it in guideline.slots.items()):
            warn(f"without --model, only {names} can be filled. The other fields are left empty.")
        examples = usable_examples(gold, options.examples)
        self._guideline = guideline
        self._classifier = LabelClassifier(guideline, examples, chosen_embedder(options))
        self.fingerprint = hashlib.sha256(
            repr([(it.text, it.answer) for it in examples]).encode()
        ).hexdigest()

    def extract(self, notes: Sequence[Note]) -> list[RecordResult]:
        return [self._extract(note) for note in notes]

    def _extract(self, note: Note) -> RecordResult:
        decided = {path: [leaf] for path, leaf in self._classifier.decide(Chart(note)).items() if leaf}
        record = nested(self._guideline.fields, {**decided, **from_columns(note, self._guideline)})
        return self._guideline.result(note, record)
