"""Linking to a vocabulary: how often it is right, how often it abstains, and how fast it is.

    python benchmarks/codes.py             on dev, beside TF-IDF of letter triples
    python benchmarks/codes.py --folds     on mentions of train that are hidden from it, for development
    python benchmarks/codes.py --fit       the weights in `ranking.py`, from those folds
    python benchmarks/codes.py --million   loading a million invented terms

Times are CPU seconds. A link is right if its code is the gold's, or one of the gold's `A|B`.
"""

import argparse
import csv
import json
import os
import random
import re
import subprocess
import sys
import tempfile
import time
import warnings
from collections import Counter
from pathlib import Path

import numpy as np
from scipy.optimize import minimize
from sklearn.feature_extraction.text import TfidfVectorizer

import notespan
from notespan.parsers.brat import read_brat
from notespan.values.concepts import ranking
from notespan.values.concepts.words import tokens, word_of, words_of

DATA = Path(__file__).parents[2] / "shared" / "data"
CODES = DATA / "disease-codes"
NO_DISEASE = {
    "Drug-Name",
    "Procedure-Name",
    "Study",
    "Provider",
    "Location",
    "Life-Stage-And-Gender",
    "Encounter",
}
FOLDS = 5


def pairs(name):
    with (CODES / name).open(encoding="utf-8") as file:
        return [(row["term"], row["code"]) for row in csv.DictReader(file)]


def write(path, rows):
    with path.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows([("term", "code"), *rows])
    return path


def other_phrases(part):
    documents = read_brat(DATA / "leaf-trials" / part)
    return sorted(
        {it.text.lower() for each in documents for it in each.spans.values() if it.type in NO_DISEASE}
    )


def is_right(code, gold):
    return bool(code) and bool({*re.split(r"[|+]", code)} & {*re.split(r"[|+]", gold)})


def codes(concepts):
    return [it and it.code for it in concepts]


class Triples:
    """scispaCy's method, with an exact search. Gold's terms come first, so they win a tie."""

    def __init__(self, rows):
        self.codes = [code for _, code in rows]
        self.vectors = TfidfVectorizer(analyzer="char_wb", ngram_range=(3, 3), dtype=np.float32)
        self.terms = self.vectors.fit_transform(term for term, _ in rows).T.tocsr()

    def link(self, mentions):
        found = self.vectors.transform(mentions) @ self.terms
        rows = (slice(*found.indptr[at : at + 2]) for at in range(len(mentions)))
        return [self._best(found.indices[row], found.data[row]) for row in rows]

    def _best(self, terms, scores):
        return self.codes[terms[scores >= scores.max() - 1e-6].min()] if len(terms) else None


def timed(work, *arguments):
    start = time.process_time()
    return work(*arguments), time.process_time() - start


def on_dev():
    dev, others = pairs("dev.csv"), other_phrases("dev")
    distinct = list(dict.fromkeys(term for term, _ in dev))
    makers = {
        "notespan": lambda: notespan.load_vocabulary(CODES / "vocabulary.csv", CODES / "train.csv"),
        "without gold": lambda: notespan.load_vocabulary(CODES / "vocabulary.csv"),
        "TF-IDF": lambda: Triples(pairs("train.csv") + pairs("vocabulary.csv")),
    }
    for name, make in makers.items():
        linker, loading = timed(make)
        _, singly = timed(lambda it: [it.link([term]) for term in distinct], linker)
        _, batch = timed(make().link, distinct)
        read = list if name == "TF-IDF" else codes
        found = [*zip(read(linker.link([term for term, _ in dev])), (code for _, code in dev), strict=True)]
        print(
            f"{name}: right {np.mean([is_right(*it) for it in found]):.3f}"
            f" (the very same string {np.mean([a == b for a, b in found]):.3f}),"
            f" no code {np.mean([not code for code, _ in found]):.3f},"
            f" no code for {len(others)} other phrases {np.mean([not it for it in linker.link(others)]):.3f};"
            f" loads in {loading:.2f} s; ms for each distinct mention: {1000 * singly / len(distinct):.3f}"
            f" singly, {1000 * batch / len(distinct):.3f} in a batch"
        )


def folds(folder):
    """Train is in the order of its articles, so a stretch of it has new diseases, as new notes do.

    The vocabulary has most of train's mentions among its synonyms, so a hidden one leaves it too.
    """
    train, others = pairs("train.csv"), other_phrases("train")
    keyed = [((wording(term), code), (term, code)) for term, code in pairs("vocabulary.csv")]
    for fold in range(FOLDS):
        start, end = (at * len(train) // FOLDS for at in (fold, fold + 1))
        gold = train[:start] + train[end:]
        seen = {wording(term) for term, _ in gold}
        held = sorted({it for it in train[start:end] if wording(it[0]) not in seen})
        copies = {(wording(term), it) for term, code in held for it in re.split(r"[|+]", code)}
        named, rows = set(), []
        for key, row in keyed:
            if row[1] in named and key in copies:
                copies.remove(key)
            else:
                rows.append(row)
            named.add(row[1])
        vocabulary = notespan.load_vocabulary(write(folder / "v.csv", rows), write(folder / "g.csv", gold))
        yield vocabulary, gold + rows, held, others[fold::FOLDS]


def wording(term):
    return tuple(word if (word := word_of(it)).isdigit() else it for it in tokens(term))


def on_folds(folder):
    tally = Counter()
    for vocabulary, rows, held, others in folds(folder):
        terms, gold = zip(*held, strict=True)
        tally["notespan"] += sum(map(is_right, codes(vocabulary.link(terms)), gold))
        tally["TF-IDF"] += sum(map(is_right, Triples(rows).link(terms), gold))
        tally.update(mentions=len(held), others=len(others), abstained=vocabulary.link(others).count(None))
    print(*(f"{name} {tally[name] / tally['mentions']:.3f}" for name in ("notespan", "TF-IDF")), dict(tally))


def fit(folder):
    """The likeliest weights of a choice among each entry's best term, and none. Other phrases count half."""
    cases = []
    for vocabulary, _, held, others in folds(folder):
        for term, gold in [*held, *((it, None) for it in others)]:
            written, exact = vocabulary._exact(term)
            found = (
                []
                if exact
                else [*ranking.candidates(vocabulary._index, words_of(written), vocabulary._unseen)]
            )
            own = np.array([vocabulary._terms.concept(it.entry).code for it in found])
            right = np.array([*(bool(gold) and is_right(code, gold) for code in own), not gold])
            if found and right.any():
                cases.append((np.array([(*it.signs, 1) for it in found], float), own[:, None] == own, right))

    def loss(weights):
        total, slope = 0.15 * weights[:-1] @ weights[:-1], 0.3 * np.append(weights[:-1], 0)
        for signs, same, right in cases:
            odds = signs @ weights + 1e-9 * np.arange(len(signs))
            odds = np.append(np.exp(odds) * (odds >= np.where(same, odds, -np.inf).max(1)), 1)
            share = 0.5 if right[-1] else 1
            total -= share * np.log(odds[right].sum() / odds.sum())
            slope += share * (odds / odds.sum() - odds * right / odds[right].sum())[:-1] @ signs
        return total, slope

    weights = (
        minimize(loss, [*ranking.WEIGHTS, ranking.BIAS], jac=True, method="L-BFGS-B").x.round(1).tolist()
    )
    print(ranking.Signs(*weights[:-1]), weights[-1])


LOADING = """
import json, resource, sys, time, notespan
vocabulary = notespan.load_vocabulary(*sys.argv[1:3])
loaded, mentions = time.process_time(), json.load(sys.stdin)
vocabulary.link(mentions)
each, memory = (time.process_time() - loaded) / len(mentions), resource.getrusage(0).ru_maxrss / 2**20
print(f"{loaded:.1f} s, {memory:.2f} GB, then {1000 * each:.2f} ms a mention")
"""


def million(folder):
    """The real terms, and others made of a real one and two of 150,000 invented words."""
    draw, rows = random.Random(0), pairs("vocabulary.csv")
    real, words = rows[:], ["".join(draw.choices("abcdeilmnoprstu", k=9)) for _ in range(150_000)]
    while len(rows) < 1_000_000:
        at, own = draw.randrange(len(real) - 2), draw.sample(words, 2)
        rows += [(" ".join([term, *own]), f"X{len(rows)}") for term, _ in real[at : at + 2]]
    command = [
        sys.executable,
        "-W",
        "ignore",
        "-c",
        LOADING,
        write(folder / "v.csv", rows),
        CODES / "train.csv",
    ]
    mentions = json.dumps(sorted({term for term, _ in pairs("dev.csv")}))
    for attempt in ("first", "second"):
        print(attempt, end=": ", flush=True)
        subprocess.run(
            command, input=mentions, text=True, env=os.environ | {"XDG_CACHE_HOME": str(folder)}, check=True
        )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    for name, work in {"folds": on_folds, "fit": fit, "million": million}.items():
        parser.add_argument(f"--{name}", dest="work", action="store_const", const=work)
    warnings.simplefilter("ignore")
    with tempfile.TemporaryDirectory() as scratch:
        work(Path(scratch)) if (work := parser.parse_args().work) else on_dev()
