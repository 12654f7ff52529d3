"""The client's own CPU for long stays, and how well the support checks tell a misstated value.

python benchmarks/records.py [--show]      (needs ../shared; no model is asked)
"""

import asyncio
import csv
import json
import re
import sys
import time
from collections import Counter
from pathlib import Path

from notespan.llm.chat import Reply
from notespan.model import Note, leaves
from notespan.tasks import task_for
from notespan.text import statements
from notespan.values.support import EvidenceReader, difference

DATA = Path(__file__).parents[2] / "shared/data"
CHARACTERS_PER_TOKEN = 4
MISSTATEMENTS = {
    "number": (r"(?<![\w./])\d+(?![\w./])", lambda found: str(int(found[0]) + 7)),
    "side": (r"\b(?:left|right)\b", lambda found: "left" if found[0] == "right" else "right"),
    "negation dropped": (r"\b(?:[Nn]o|not|never) ", ""),
    "negation added": (r"\b(?:is|was|has|had)\b(?! no| never)", r"\g<0> not"),
}


def column(name, *path):
    with DATA.joinpath(*path).open(newline="") as file:
        return [row[name] for row in csv.DictReader(file)]


class Copyist:
    """A model that answers at once: 60 values for each part, of which a fifth have an invented quote."""

    async def ask(self, request):
        keys = request.schema["properties"]
        if "verdicts" in keys:
            count = request.turns[0]["content"].count("\n   Cites ")
            verdicts = [{"number": n + 1, "objection": None, "holds": True} for n in range(count)]
            return Reply("ok", json.dumps({"verdicts": verdicts}))
        lines = [
            line[:150].rpartition(" ")[0]
            for line in request.turns[0]["content"].split("\n")
            if len(line) > 40
        ]
        quotes = [
            f"{it} was invented here" if n % 5 == 0 else it
            for n, it in enumerate(lines[:: len(lines) // 60 + 1])
        ]
        said = [{"quotes": [quote], "value": quote} for quote in quotes]
        reply = {key: [] if node.get("type") == "array" else None for key, node in keys.items()}
        return Reply(
            "ok", json.dumps(reply | {"secondary_diagnoses": said[::2], "investigation_results": said[1::2]})
        )


def speed():
    notes = column("note", "aci-bench", "train.csv")
    task = task_for("rcp-discharge")
    extractor = task.llm_extractor(task.options({"model": "stand-in"}))
    for tokens in (1_000, 25_000, 100_000, 400_000):
        parts, size = [], 0
        while size < tokens * CHARACTERS_PER_TOKEN:
            # Each round gets a word of its own, so that no text is saved by being a copy.
            text = notes[len(parts) % len(notes)].replace(" the ", f" the{'x' * (len(parts) // len(notes))} ")
            parts.append(Note(str(len(parts)), text))
            size += len(text)
        started = time.process_time()
        result = asyncio.run(extractor.extract(Note("stay", "", parts=tuple(parts)), Copyist()))
        result.model_dump_json()
        spent, values = time.process_time() - started, len(list(leaves(result.record)))
        print(f"{tokens:>7} tokens: {spent:.2f} CPU s, {values} values")


def checks(name, texts):
    """Each real sentence is the evidence for itself, and for a copy with one thing changed."""
    tried, flagged = Counter(), Counter()
    for text in texts:
        reader = EvidenceReader(text)
        for start, end in statements(text):
            sentence, evidence = text[start:end], [reader.cite(start, end)]
            changed = {kind: re.sub(*change, sentence, count=1) for kind, change in MISSTATEMENTS.items()}
            values = {"unchanged": sentence} | {kind: it for kind, it in changed.items() if it != sentence}
            for kind, value in values.items():
                tried[kind] += 1
                flagged[kind] += (found := difference(value, evidence) is not None)
                if "--show" in sys.argv and found == (kind == "unchanged"):
                    print(f"{kind}: {value!r} <- {sentence!r}")
    print(f"{name}, marked `none`:", ", ".join(f"{kind} {flagged[kind]}/{tried[kind]}" for kind in tried))


if __name__ == "__main__":
    speed()
    checks("MTS-Dialog train", column("section_text", "mts-dialog", "train.csv"))
    if "--show" not in sys.argv:
        checks("ACI-Bench valid, held out", column("note", "aci-bench", "valid.csv"))
