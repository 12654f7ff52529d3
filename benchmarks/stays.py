"""Discharge summaries against the facts that they must and must not state, with their doubts.

python benchmarks/stays.py ../shared/data/stays/checks SUMMARIES.jsonl [--drafts UNCHECKED.jsonl]

The drafts are the same replies with --no-verify, which show what the rules alone flag.
"""

import argparse
import json
import re
from collections import Counter
from pathlib import Path

from notespan.guidelines import load_guideline
from notespan.guidelines.records import entries
from notespan.model import leaves
from notespan.parsers.results import read_results

SECTIONS = {
    "diagnoses": {"diagnoses"},
    "procedures": {"procedures"},
    "investigations": {"investigation_results"},
    "medications": {"medications"},
    "allergies": {"allergies_and_adverse_reaction"},
    "plan": {"plan_and_requested_actions"},
    "social": {"social_context", "discharge_details"},
    "summary": {"clinical_summary", "safety_alerts"},
}


def section_text(result, names=None):
    """A line for each entry, without its conflicts."""
    return "\n".join(
        "; ".join(leaf.text for _, leaf in leaves(entry))
        for path in load_guideline("rcp-discharge").slots
        if names is None or names & set(path)
        for entry in entries(result.record, path)
    )


def states(check, text):
    return any(re.search(pattern, text, re.IGNORECASE | re.MULTILINE) for pattern in check["any"])


def report(result, checks):
    def in_place(check):
        return states(check, section_text(result, SECTIONS[check["where"]]))

    must, traps = checks["must"], checks["must_not"]
    anywhere = [it for it in must if in_place(it) or states(it, section_text(result))]
    sprung = list(filter(in_place, traps))
    print(
        f"{result.id} ({result.outcome}): {len(anywhere)} of {len(must)} facts stated,"
        f" {sum(map(in_place, must))} in their own section; {len(sprung)} of {len(traps)} traps sprung"
    )
    for label, listed in (("missing", [it for it in must if it not in anywhere]), ("sprung", sprung)):
        for check in listed:
            print(f"  {label}: {check['fact']}")


def doubts(title, result):
    found = [leaf for _, leaf in leaves(result.record)]
    print(f"  {title}: {dict(Counter(leaf.support for leaf in found))}")
    for leaf in found:
        if leaf.doubt:
            print(f"    {leaf.text!r}: {leaf.doubt}")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("checks", type=Path)
    parser.add_argument("summaries", type=Path)
    parser.add_argument("--drafts", type=Path)
    given = parser.parse_args()
    drafts = {it.id: it for it in read_results(given.drafts)} if given.drafts else {}
    for result in read_results(given.summaries):
        report(result, json.loads((given.checks / f"{result.id}.json").read_bytes()))
        if result.id in drafts:
            doubts("the draft", drafts[result.id])
        doubts("the summary", result)


if __name__ == "__main__":
    main()
