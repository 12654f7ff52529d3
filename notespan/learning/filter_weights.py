"""Fitting the sentence filter."""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from scipy import sparse
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import PredefinedSplit, cross_val_predict

from notespan.extractors.forms import restore_lines
from notespan.extractors.local.filter import (
    FEATURES,
    TERM,
    FilterWeights,
    hashed,
    letter_features,
)
from notespan.extractors.local.words import Floats, Vocabulary
from notespan.model import Result
from notespan.text import statements

_RECALL = 0.99
_FOLDS = 4
_ENOUGH = 400
"""With fewer sentences than this, with a trigger or without, that recall cannot be measured."""
_EMBEDDING_SCALE = 3.0


class Sentence(NamedTuple):
    terms: list[str]
    triggers: list[list[str]]
    """The terms of each event's trigger. Those of an event that has no marked words are empty."""


def fit_filter(
    gold: Sequence[Result], vocabulary: Vocabulary, embeddings: Floats, unplaced: Sequence[Result] = ()
) -> FilterWeights:
    """With the threshold at which sentences that it was not fitted on keep 99% of their triggers."""
    sentences = [sentence for result in gold for sentence in _sentences(result) if sentence.terms]
    for result in unplaced:
        if terms := TERM.findall((result.text or "").lower()):
            sentences.append(Sentence(terms, [[] for _ in result.events]))
    counts = np.array([len(sentence.triggers) for sentence in sentences])
    if min(sum(counts > 0), sum(counts == 0)) < _ENOUGH:
        nothing = np.zeros(FEATURES, np.float32)  # every word is a trigger at even odds, so all is kept
        return FilterWeights(
            nothing, nothing, np.zeros((len(embeddings), 2), np.float32), np.zeros((), np.float32)
        )

    embeddings = _EMBEDDING_SCALE * embeddings / np.linalg.norm(embeddings, axis=1, keepdims=True).clip(1e-6)
    terms = sorted({term for sentence in sentences for term in sentence.terms})
    number = {term: index for index, term in enumerate(terms)}
    meanings = np.array([embeddings[vocabulary.tokens(f" {term}")].mean(0) for term in terms])
    spellings = sparse.hstack([_bag([letter_features(term) for term in terms], FEATURES), meanings], "csr")
    numbered = [[number[term] for term in sentence.terms] for sentence in sentences]

    # The second model learns from trigger scores as they are on new text. Runs of sentences keep notes whole.
    folds = np.arange(len(sentences)) // 50 % _FOLDS
    best = np.zeros(len(sentences))
    for fold in range(_FOLDS):
        rest = [sentences[index] for index in np.flatnonzero(folds != fold)]
        scores = _trigger_model(rest, spellings, number).decision_function(spellings)
        best[folds == fold] = [scores[numbered[index]].max() for index in np.flatnonzero(folds == fold)]
    trigger = _trigger_model(sentences, spellings, number)

    identities = sparse.hstack([_bag([[hashed(term)] for term in terms], FEATURES), meanings / 2], "csr")
    features = sparse.hstack([_bag(numbered, len(terms)) @ identities, best[:, None]], "csr")
    company = _regression()
    unseen = cross_val_predict(
        company, features, counts > 0, cv=PredefinedSplit(folds), method="decision_function"
    )
    company.fit(features, counts > 0)
    # Scaled so that the trigger's score counts once.
    scale = max(company.coef_[0, -1], 0.1)
    threshold = np.quantile(np.repeat(np.where(best >= 0, unseen.max(), unseen), counts), 1 - _RECALL)
    as_trigger = embeddings @ trigger.coef_[0, FEATURES:] + trigger.intercept_
    as_company = embeddings @ company.coef_[0, FEATURES:-1] / 2 / scale
    return FilterWeights(
        letters=trigger.coef_[0, :FEATURES],
        terms=company.coef_[0, :FEATURES] / scale,
        tokens=np.stack([as_trigger, as_company], axis=1),
        threshold=np.array((threshold - company.intercept_[0]) / scale),
    )


def _sentences(result: Result) -> Iterator[Sentence]:
    text = restore_lines(result.text or "")
    for start, end in statements(text):
        spans = [event.trigger for event in result.events if start <= event.trigger.start < end]
        found = list(TERM.finditer(text[start:end].lower()))
        triggers = [
            [term[0] for term in found if term.start() < span.end - start and span.start - start < term.end()]
            for span in spans
        ]
        yield Sentence([term[0] for term in found], [terms for terms in triggers if terms])


def _trigger_model(
    sentences: Sequence[Sentence], spellings: sparse.csr_array, number: dict[str, int]
) -> LogisticRegression:
    """One word is enough to keep a trigger, so only its most telling word is taught as one."""
    triggers = [terms for sentence in sentences for terms in sentence.triggers if terms]
    marked = Counter(term for terms in triggers for term in terms)
    plain = Counter(term for sentence in sentences if not sentence.triggers for term in sentence.terms)
    telling = Counter(max(terms, key=lambda term: marked[term] / (plain[term] + 3)) for terms in triggers)
    return _regression().fit(
        spellings[[number[term] for term in (*telling, *plain)]],
        [True] * len(telling) + [False] * len(plain),
        sample_weight=np.array([*telling.values(), *plain.values()]) ** 0.75,
    )


def _regression() -> LogisticRegression:
    return LogisticRegression(C=0.3, max_iter=300, tol=1e-4)


def _bag(rows: Sequence[Sequence[int]], width: int) -> sparse.csr_array:
    """How often each row lists each column."""
    starts = np.cumsum([0, *map(len, rows)], dtype=np.int32)
    columns = np.concatenate(rows, dtype=np.int32)
    return sparse.csr_array((np.ones(len(columns)), columns, starts), shape=(len(rows), width))
