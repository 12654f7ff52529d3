"""The built-in sdoh model: accuracy, confidence, the sentence filter, events outside social history, speed.

Usage: python benchmarks/local_model.py [PART...] [--weights DIR] [--openmed PYTHON]
"""

import argparse
import copy
import csv
import json
import os
import subprocess
import sys
import tempfile
import time
import warnings
from collections import Counter
from pathlib import Path
from types import SimpleNamespace

from notespan.extractors.local import LocalExtractor
from notespan.extractors.local.filter import Passage
from notespan.guidelines import load_guideline
from notespan.model import Label, Note, Span
from notespan.parsers.gold import read_gold
from notespan.scoring import score

HERE = Path(__file__).parent
DATA = HERE.parents[1] / "shared/data"
SDOH, UW = load_guideline("sdoh"), load_guideline(HERE / "uw.yaml")
SUBSTANCES = ["Tobacco", "Alcohol", "Drug"]
OPENMED_TYPES = {name.lower(): name for name in SUBSTANCES} | {
    "employment": "Occupation",
    "living_status": "LivingSituation",
}


def notes_of(texts):
    return [Note(str(number), text) for number, text in enumerate(texts)]


def as_lines(notes):
    return "".join(json.dumps({"id": note.id, "text": note.text}) + "\n" for note in notes)


def uw_gold(*splits):
    with warnings.catch_warnings(action="ignore"):  # uw.yaml leaves out most of that scheme, on purpose
        gold = [result for split in splits for result in read_gold(DATA / "uw-social-history" / split, UW)]
    return [result.model_copy(update={"id": str(number)}) for number, result in enumerate(gold)]


def invented_gold():
    return list(read_gold(HERE.parent / "training/sdoh-test", SDOH))


def rows(corpus, *splits):
    for split in splits or ("train", "valid"):
        with (DATA / corpus / f"{split}.csv").open(encoding="utf-8", newline="") as file:
            yield from csv.DictReader(file)


def long_notes():
    """About 5 kB each: sections of several real notes, one of them a social history."""
    with (DATA / "anchoring/cases.jsonl").open(encoding="utf-8") as lines:
        return list(dict.fromkeys(json.loads(line)["text"] for line in lines))


def other_sections():
    social = ("FAM/SOCHX", "OTHER_HISTORY")
    return [row["section_text"] for row in rows("mts-dialog") if row["section_header"] not in social]


def openmed(notes, python):
    command = [python, HERE / "openmed_run.py"]
    lines = subprocess.run(command, input=as_lines(notes), capture_output=True, text=True, check=True).stdout
    for note, line in zip(notes, lines.splitlines(), strict=True):
        events = []
        for category, status, start, end in json.loads(line):
            if category in OPENMED_TYPES:
                span = Span(start=start, end=end, text=note.text[start:end])
                label = Label(
                    label={"never": "none", "former": "past"}.get(status, status or "unknown"), span=span
                )
                events.append(UW.event(OPENMED_TYPES[category], span, {"status": label}, {}))
        yield UW.result(note, events)


def real(options):
    print("UW sections: F1 of substance triggers and status, Occupation, LivingSituation, each substance")
    for splits in (["train"], ["dev"], ["train", "dev"]):
        gold = uw_gold(*splits)
        notes = notes_of(result.text for result in gold)
        systems = {"notespan": LocalExtractor.for_guideline(UW, options.weights).extract(notes)}
        if options.openmed:
            systems["openmed"] = list(openmed(notes, options.openmed))
        for name, predicted in systems.items():
            report = score(gold, predicted)
            counts = [report.total(measure, events=SUBSTANCES) for measure in ("triggers", "labeled")]
            counts += [report.total("triggers", events=[each]) for each in ("Occupation", "LivingSituation")]
            counts += [report.total(m, events=[each]) for each in SUBSTANCES for m in ("triggers", "labeled")]
            print(f"  {'+'.join(splits):10}{name:9}", *(f"{each.f1:.3f}" for each in counts))


def invented(options):
    gold = invented_gold()
    predicted = LocalExtractor.for_guideline(SDOH, options.weights).extract(
        [Note(r.id, r.text) for r in gold]
    )
    report = score(gold, predicted, score_span="overlap")
    print(f"{len(gold)} model-labelled sections: events, then F1 of triggers, labels and overlapping spans")
    for types in [*([name] for name in SDOH.events), []]:
        counts = [report.total(measure, events=types) for measure in ("triggers", "labeled", "spans")]
        print(
            f"  {''.join(types) or 'All':20}{counts[0].gold:4}",
            *(f"{c.f1:.2f}" if c.gold else "-" for c in counts),
        )


def confidence(options):
    # Imported late, since a child's peak memory starts from this process's.
    from notespan.learning.calibration import is_right

    print("Substance events on UW sections: confidence, events, mean confidence, share right")
    gold = uw_gold("train", "dev")
    predicted = LocalExtractor.for_guideline(UW, options.weights).extract(notes_of(r.text for r in gold))
    events = [
        (event.confidence, is_right(event, true))
        for true, result in zip(gold, predicted, strict=True)
        for event in result.events
        if event.type in SUBSTANCES
    ]
    for low, high in ((0, 0.6), (0.6, 0.8), (0.8, 0.9), (0.9, 1)):
        if band := [event for event in events if low < event[0] <= high]:
            print(
                f"  {low}-{high}",
                len(band),
                *(f"{sum(column) / len(band):.2f}" for column in zip(*band, strict=True)),
            )


def filtering(options):
    print("Sentence filter: text kept, and triggers lost of those that the model finds without it")
    filtered = LocalExtractor.for_guideline(SDOH, options.weights)
    unfiltered = copy.copy(filtered)
    unfiltered.filter = SimpleNamespace(passages=lambda text: [Passage([], (0, len(text)))])
    gold = uw_gold("train", "dev")
    for name, texts in {
        "UW sections": [result.text for result in gold],
        "5 kB notes": long_notes(),
        "ACI-Bench notes": [row["note"] for row in rows("aci-bench")],
        "other MTS sections": other_sections(),
    }.items():
        kept = sum(end - start for text in texts for start, end in filtered.filter.keep(text))
        whole, ours = (extractor.extract(notes_of(texts)) for extractor in (unfiltered, filtered))
        found = score(whole, ours).triggers
        print(
            f"  {name:20}{kept / sum(map(len, texts)):4.0%} kept; of {found.gold} triggers,"
            f" {unread(whole, filtered)} unread and {found.gold - found.correct} not found again"
        )
    for name, results in {"UW": gold, "Model-labelled": invented_gold()}.items():
        total = sum(len(result.events) for result in results)
        print(f"  {name} gold triggers unread: {unread(results, filtered)} of {total}")


def unread(results, extractor):
    return sum(
        not any(start < event.trigger.end and event.trigger.start < end for start, end in kept)
        for result in results
        for kept in [extractor.filter.keep(result.text)]
        for event in result.events
    )


def elsewhere(options):
    """These texts have no gold, and do hold true events, so the counts bound the false ones from above."""
    extractor = LocalExtractor.for_guideline(SDOH, options.weights)
    for name, texts in {
        "other MTS sections": other_sections(),
        "ACI-Bench notes": [row["note"] for row in rows("aci-bench")],
        "pathology reports": [row["text"] for row in rows("pathology", "reports")],
    }.items():
        types = Counter(
            event.type for result in extractor.extract(notes_of(texts)) for event in result.events
        )
        print(f"{len(texts)} {name}: {types.total()} events, {dict(types.most_common())}")


def cost(command, notes, folder):
    """CPU seconds, wall seconds and peak megabytes of a command that is given these notes."""
    source = folder / "notes.jsonl"
    source.write_text(as_lines(notes), encoding="utf-8")
    began = time.perf_counter()
    with source.open() as lines:
        process = subprocess.Popen(
            command, stdin=lines, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL, cwd=folder
        )
    _, status, usage = os.wait4(process.pid, 0)
    assert status == 0, command
    return usage.ru_utime + usage.ru_stime, time.perf_counter() - began, usage.ru_maxrss / 1024


def speed(options):
    weights = ["--weights", options.weights.absolute()] if options.weights else []
    commands = {
        "notespan": [sys.executable, "-m", "notespan", "extract", "--schema", "sdoh", "notes.jsonl", *weights]
    }
    if options.openmed:
        commands["openmed"] = [options.openmed, (HERE / "openmed_run.py").absolute()]
    notes = notes_of(long_notes())  # each once, since a passage that recurs is read once
    for name, command in commands.items():
        with tempfile.TemporaryDirectory() as folder:
            one = min(cost(command, notes[:1], Path(folder)) for _ in range(3))
            cpu, wall, memory = cost(command, notes, Path(folder))
        print(
            f"{name}: one note in {one[1]:.2f} s; {len(notes)} notes of 5 kB in {wall:.1f} s and"
            f" {memory:.0f} MB, {(cpu - one[0]) / (len(notes) - 1) * 1000:.1f} ms of CPU each"
        )


if __name__ == "__main__":
    parts = {part.__name__: part for part in (speed, real, invented, confidence, filtering, elsewhere)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", metavar="PART", help=", ".join(parts))
    parser.add_argument("--weights", type=Path)
    parser.add_argument("--openmed", metavar="PYTHON", help="A Python that has openmed installed.")
    options = parser.parse_args()
    for name in options.parts or parts:
        parts[name](options)
