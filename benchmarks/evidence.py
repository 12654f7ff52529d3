"""The key of the first cases of an ArchEHR-QA folder, and a baseline for them: the best sentence by TF-IDF.

python benchmarks/evidence.py ../shared/data/evidence/dev OUT --limit 25
notespan score OUT/key.json OUT/tfidf.json --schema patient-answer
"""

import argparse
import json
from pathlib import Path

from sklearn.feature_extraction.text import TfidfVectorizer

from notespan.tasks.answers.case import Case
from notespan.tasks.answers.inputs import read_cases


def best_sentence(note):
    case = Case(note)
    vectorizer = TfidfVectorizer(stop_words="english", sublinear_tf=True)
    vectors = vectorizer.fit_transform([*case.lines, case.question])
    likeness = (vectors[:-1] @ vectors[-1].T).toarray()
    return case.sentences[likeness.argmax()].page.id


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("out", type=Path)
    parser.add_argument("--limit", type=int)
    given = parser.parse_args()
    notes = read_cases(given.folder / "cases.xml")[: given.limit]
    key = {case["case_id"]: case for case in json.loads((given.folder / "key.json").read_bytes())}
    given.out.mkdir(parents=True, exist_ok=True)
    (given.out / "key.json").write_text(json.dumps([key[note.id] for note in notes]))
    baseline = [{"case_id": note.id, "prediction": [best_sentence(note)]} for note in notes]
    (given.out / "tfidf.json").write_text(json.dumps(baseline))


if __name__ == "__main__":
    main()
