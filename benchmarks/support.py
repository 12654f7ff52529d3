"""The rules, and with --model the model's check, on statements that are known to be right or wrong.

python benchmarks/support.py ../shared/data/stays/support-cases.jsonl [--errors]
python benchmarks/support.py tests/values/support-cases.txt --model NAME --base-url URL

Each case is a record of its own, so the check takes a request for each.
"""

import argparse
import json
import re
from collections import defaultdict
from pathlib import Path

from notespan.extractors.records.chart import Chart
from notespan.extractors.records.checks import verify
from notespan.extractors.records.evidence import leaf_of
from notespan.guidelines import RecordGuideline
from notespan.llm.chat import together
from notespan.llm.session import open_chat
from notespan.model import Note
from notespan.options import Options

GUIDELINE = RecordGuideline(name="cases", fields={"fact": {"definition": "A fact of this patient's stay."}})
FOR_RULES = re.compile("number|unit|frequency|side|negation|dose")


def cases(path):
    """Each one's kind, its note with the evidence between « and », and its value."""
    for line in path.read_text("utf-8").splitlines():
        if line.startswith("{"):
            case = json.loads(line)
            note = case["context"].replace(case["evidence"], f"«{case['evidence']}»", 1)
            yield "right" if case["supported"] else case["kind"], note, case["value"]
        elif line and not line.startswith("#"):
            kind, note, value = line.replace("⏎", "\n").split(" | ")
            yield kind, note if "«" in note else f"«{note}»", value


def drafted(note, value):
    chart = Chart(Note("case", note.replace("«", "").replace("»", "")))
    page, bounds, field = (
        chart.pages["case"],
        (note.index("«"), note.index("»") - 1),
        GUIDELINE.fields["fact"],
    )
    return leaf_of(value, "fact", field, field, {page.evidence(*bounds): page.reader.cite(*bounds)}), chart


def report(title, given, leaves, errors):
    by_kind = defaultdict(list)
    print(f"\n{title}: flagged, of each kind")
    for (kind, note, value), leaf in zip(given, leaves, strict=True):
        by_kind[kind].append(bool(leaf.doubt))
        if errors and (kind == "right") == bool(leaf.doubt):
            print(f"  ! {kind}: {note!r} as {value!r}: {leaf.doubt}")
    by_kind["all that rules are for"] = [
        it for k, own in by_kind.items() if FOR_RULES.search(k) for it in own
    ]
    for kind, flags in by_kind.items():
        print(f"  {kind}: {sum(flags)} of {len(flags)}")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cases", type=Path)
    parser.add_argument("--errors", action="store_true")
    parser.add_argument("--model")
    parser.add_argument("--base-url")
    asked = parser.parse_args()
    given = list(cases(asked.cases))
    drafts = [drafted(note, value) for _, note, value in given]
    report("The rules", given, [leaf for leaf, _ in drafts], asked.errors)
    if not asked.model:
        return
    options = Options(model=asked.model, base_url=asked.base_url, concurrency=64, timeout=3600)
    with open_chat(options) as chat:
        work = (verify({"fact": leaf}, GUIDELINE, chart, chat, options.context) for leaf, chart in drafts)
        checked = [step.found["fact"] for step in chat.run(together(work))]
    report("The rules and then the model", given, checked, asked.errors)
    right = sum(
        leaf.support == "verified" if kind == "right" else bool(leaf.doubt)
        for (kind, *_), leaf in zip(given, checked, strict=True)
    )
    print(f"Verified if right and doubted if wrong: {right} of {len(given)}")


if __name__ == "__main__":
    main()
