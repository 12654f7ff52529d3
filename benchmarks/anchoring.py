"""Anchoring beside whichever rivals are installed: cases wholly right, CPU time, and growth with the note.

Usage: python benchmarks/anchoring.py [CASES.jsonl]
"""

import json
import logging
import sys
import time
from collections import Counter
from functools import partial
from importlib.util import find_spec
from pathlib import Path

from notespan.anchoring import Anchorer, anchor
from notespan.text import sentences

CASES = Path(__file__).parents[2] / "shared/data/anchoring/cases.jsonl"


def ours(text, quotes):
    return [span and [span.start, span.end] for span in anchor(text, quotes)]


def langextract(text, quotes, **options):
    from langextract.data import Extraction
    from langextract.resolver import Resolver

    extractions = [Extraction("quote", quote) for quote in quotes]
    list(Resolver().align(extractions, text, token_offset=0, char_offset=0, **options))
    intervals = [extraction.char_interval for extraction in extractions]
    return [interval and [interval.start_pos, interval.end_pos] for interval in intervals]


def llm_ie(extractor, text, quotes):
    spans = extractor._find_entity_spans(text, quotes, allow_overlap_entities=True)
    return [span and list(span) for span in spans]


def aligners():
    yield "notespan", ours
    if find_spec("llm_ie"):
        from llm_ie.extractors import BasicFrameExtractor

        yield "llm-ie", partial(llm_ie, BasicFrameExtractor(None, "{{t}}"))
    if find_spec("langextract"):
        yield "langextract", langextract
        yield "langextract, no lesser match", partial(langextract, accept_match_lesser=False)


def compare(cases):
    for name, align in aligners():
        align(cases[0]["text"], cases[0]["quotes"])  # Imports are not timed.
        started = time.process_time()
        answers = [align(case["text"], case["quotes"]) for case in cases]
        cost = (time.process_time() - started) / len(cases)
        wrong = Counter(case["kind"] for case, got in zip(cases, answers, strict=True) if got != case["gold"])
        right = 1 - wrong.total() / len(cases)
        print(f"{name:30}{right:7.1%}{cost * 1000:8.2f} ms a case  wrong: {dict(wrong)}")


def growth(cases):
    """One long note made of the cases' notes, with all of their quotes, and then with whole sentences."""
    for count in (1, 10, 100, 400):
        some = cases[:count]
        text = "\n\n".join(case["text"] for case in some)
        evidence = [[text[start:end]] for start, end in sentences(text)[::20]]
        for name, calls in (("events", [case["quotes"] for case in some]), ("sentences", evidence)):
            started = time.process_time()
            anchorer = Anchorer(text)
            for quotes in calls:
                anchorer.place(quotes)
            cost = (time.process_time() - started) * 1000
            print(f"{len(text) / 1000:6.0f} kB{len(calls):6} {name:10}{cost:9.1f} ms")


if __name__ == "__main__":
    logging.disable(logging.WARNING)  # The rivals log each quote that they miss.
    path = Path(sys.argv[1]) if sys.argv[1:] else CASES
    cases = [json.loads(line) for line in path.read_bytes().splitlines()]
    compare(cases)
    growth(cases)
