"""Deciding a record's label fields with a classifier that is fitted on the examples, on this machine."""

import hashlib
import re
import warnings
from collections import Counter
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from notespan.errors import InputError, NotespanWarning, UsageError
from notespan.extractors.llm.retrieval import Embed, Example, chosen_embedder
from notespan.extractors.options import Options
from notespan.extractors.records.examples import read_examples
from notespan.extractors.records.grounding import from_columns, leaf_of
from notespan.extractors.records.passages import Chart
from notespan.guidelines.records import Names, RecordField, RecordGuideline, entries, nested
from notespan.model import Leaf, Note, Record, RecordResult, Scalar, leaves

# Chosen by five-fold cross-validation on dialogues.
_RIDGE = 1.5
_BALANCE = 0.2
_RARE = 5
_OPENING = 150
_LENGTHS = np.arange(1, 12, 0.5)
_QUESTION = re.compile(r"(?<![^.?!\n])[^.?!\n]*\?")


def label_fields(guideline: RecordGuideline) -> dict[Names, RecordField]:
    return {path: field for path, field in guideline.slots.items() if field.labels and field.is_single}


class _Features:
    """The words and their parts, the opening and the questions by themselves, and the length."""

    def __init__(self, texts: Sequence[str]) -> None:
        from sklearn.feature_extraction.text import TfidfVectorizer

        parts = {"analyzer": "char_wb", "ngram_range": (3, 5)}
        words = {"ngram_range": (1, 2)}
        views: list[tuple[float, dict[str, Any], Callable[[str], str]]] = [
            (1, parts, str),
            (1, words, str),
            (0.4, parts, lambda text: text[:_OPENING]),
            (0.5, words, lambda text: " ".join(_QUESTION.findall(text))),
        ]
        self._views = []
        for weight, settings, view in views:
            vectorizer = TfidfVectorizer(sublinear_tf=True, min_df=2, dtype=np.float32, **settings)
            try:
                self._views.append((weight**0.5, vectorizer.fit(map(view, texts)), view))
            except ValueError:  # No term occurs twice: there are no questions, say.
                continue

    def __call__(self, texts: Sequence[str], embedded: NDArray[np.float32] | None) -> Any:
        from scipy import sparse

        lengths = np.exp(-2 * (np.log([[len(text) + 3] for text in texts]) - _LENGTHS) ** 2)
        blocks = [scale * vectorizer.transform(map(view, texts)) for scale, vectorizer, view in self._views]
        dense = [lengths / np.linalg.norm(lengths, axis=1, keepdims=True).clip(1e-9), embedded]
        return sparse.hstack([*blocks, *(sparse.csr_matrix(it) for it in dense if it is not None)], "csr")


class LabelClassifier:
    """A ridge regression for each label field. What an example's record says is a second text to learn from."""

    def __init__(
        self, guideline: RecordGuideline, examples: list[Example[Record]], embed: Embed | None
    ) -> None:
        self.fields = label_fields(guideline)
        self._embed = embed
        texts = [example.text for example in examples]
        self._features = _Features(texts)
        retold = [self._retold(example.answer) for example in examples]
        embedded = embed(texts) if embed else None
        rows = self._features(
            [*texts, *retold], None if embedded is None else np.vstack([embedded, 0 * embedded])
        )
        has_text = np.array([bool(text) for text in (*texts, *retold)])
        self._width = 0 if embedded is None else embedded.shape[1]
        self._models = {}
        for path in self.fields:
            labels = [
                next((leaf.value for _, leaf in leaves(entries(it.answer, path))), None) for it in examples
            ]
            if not any(label is not None for label in labels):
                raise InputError(f"--examples: no example gives {'.'.join(path)}, so it cannot be learnt.")
            self._models[path] = _fit(rows, labels, has_text)

    def _retold(self, record: Record) -> str:
        return " ".join(leaf.text for path, leaf in leaves(record) if path not in self.fields)

    def decide(self, chart: Chart) -> dict[Names, Leaf | None]:
        """Each label field's value. Its evidence is the sentence that speaks most for it."""
        if not (text := chart.whole.text):
            return dict.fromkeys(self.fields)
        whole = self._features([text], self._embed([text]) if self._embed else None)
        places = [(page, *bounds) for page in chart.pages.values() for bounds in page.reader.bounds]
        no_embedding = np.zeros((len(places), self._width), np.float32) if self._embed else None
        sentences = self._features([page.text[start:end] for page, start, end in places], no_embedding)
        decided: dict[Names, Leaf | None] = {}
        for path, (labels, weights) in self._models.items():
            best = int((whole @ weights).argmax())
            page, start, end = places[int((sentences @ weights[:, best]).argmax())]
            cited = {page.evidence(start, end): page.reader.cite(start, end)}
            label, field = labels[best], self.fields[path]
            decided[path] = None if label is None else leaf_of(label, path[-1], field, field, cited)
        return decided


def _fit(rows: Any, given: list[Scalar | None], used: NDArray[np.bool_]) -> tuple[list[Scalar | None], Any]:
    """The labels, with None for an empty field, and a column of weights for each."""
    from sklearn.linear_model import ridge_regression

    counts = Counter(given)
    boosts = [(count + _RARE) ** -_BALANCE for count in counts.values()]
    targets = np.array([[label == other for other in counts] for label in given * 2]) * boosts
    weights = ridge_regression(rows[used], targets[used], _RIDGE, solver="sparse_cg", tol=1e-3)
    return list(counts), np.ascontiguousarray(weights.reshape(len(counts), -1).T)


class ClassifierExtractor:
    """Without an LLM, only the label fields can be filled."""

    def __init__(self, guideline: RecordGuideline, options: Options) -> None:
        names = ", ".join(path[-1] for path in label_fields(guideline))
        if not names or "examples" not in options or options.get("labels_by", "classifier") != "classifier":
            alone = f" Without one, --examples GOLD gives {names} alone." if names else ""
            raise UsageError(f"{guideline.name} needs an LLM. Name one with --model.{alone}")
        if any(
            not field.column for field in guideline.slots.values() if not (field.labels and field.is_single)
        ):
            message = f"without --model, only {names} can be filled. The other fields are left empty."
            warnings.warn(message, NotespanWarning, stacklevel=2)
        examples = read_examples(options["examples"], guideline)
        self._guideline = guideline
        self._classifier = LabelClassifier(guideline, examples, chosen_embedder(options))
        self.fingerprint = hashlib.sha256(
            repr([(it.text, it.answer) for it in examples]).encode()
        ).hexdigest()

    def extract(self, notes: Sequence[Note]) -> list[RecordResult]:
        return [self._extract(note) for note in notes]

    def _extract(self, note: Note) -> RecordResult:
        decided = {path: [leaf] for path, leaf in self._classifier.decide(Chart(note)).items() if leaf}
        record = nested(self._guideline.fields, decided | from_columns(note, self._guideline))
        return self._guideline.result(note, record)
