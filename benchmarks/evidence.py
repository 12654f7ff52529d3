"""The key of the first cases of an ArchEHR-QA folder, and a baseline for them: the best sentence by TF-IDF.

python benchmarks/evidence.py ../shared/data/evidence/dev OUT --limit 25
notespan score OUT/key.json OUT/tfidf.json --schema patient-answer

With --answers RESULTS.jsonl, it describes the answers and their links, for which the key has no reference.
"""

import argparse
import json
from collections import Counter
from pathlib import Path

from sklearn.feature_extraction.text import TfidfVectorizer

from notespan.parsers.results import read_results
from notespan.tasks.answers.case import Case
from notespan.tasks.answers.inputs import read_cases


def best_sentence(note):
    case = Case(note)
    vectorizer = TfidfVectorizer(stop_words="english", sublinear_tf=True)
    vectors = vectorizer.fit_transform([*case.lines, case.question])
    likeness = (vectors[:-1] @ vectors[-1].T).toarray()
    return case.sentences[likeness.argmax()].page.id


def describe(results, key):
    """A link counts as right if it is to a sentence that the key calls essential."""
    sentences, linked, essential = [], set(), set()
    for result in results:
        own = result.record.get("answer") or []
        sentences += own
        linked |= {(result.id, span.note) for leaf in own for span in leaf.evidence}
        labels = key[result.id]["answers"]
        essential |= {(result.id, it["sentence_id"]) for it in labels if it["relevance"] == "essential"}
    answered = [result.record["answer"] for result in results if result.record.get("answer")]
    longest = max((sum(len(leaf.text.split()) for leaf in answer) for answer in answered), default=0)
    print(f"{len(answered)} of {len(results)} questions are answered, in at most {longest} words.")
    print(f"Their sentences' support: {dict(Counter(leaf.support for leaf in sentences))}")
    print(
        f"{len(linked & essential)} of {len(linked)} links are to the {len(essential)} essential sentences."
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("out", type=Path)
    parser.add_argument("--limit", type=int)
    parser.add_argument("--answers", type=Path)
    given = parser.parse_args()
    notes = read_cases(given.folder / "cases.xml")[: given.limit]
    key = {case["case_id"]: case for case in json.loads((given.folder / "key.json").read_bytes())}
    given.out.mkdir(parents=True, exist_ok=True)
    (given.out / "key.json").write_text(json.dumps([key[note.id] for note in notes]))
    baseline = [{"case_id": note.id, "prediction": [best_sentence(note)]} for note in notes]
    (given.out / "tfidf.json").write_text(json.dumps(baseline))
    if given.answers:
        describe(list(read_results(given.answers)), key)


if __name__ == "__main__":
    main()
