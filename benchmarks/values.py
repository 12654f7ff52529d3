"""CPU time to compute values: by reader, for a million in results, and through the command.

python benchmarks/values.py [--count 1000000]
"""

import argparse
import random
import resource
import subprocess
import sys
import tempfile
import time
from datetime import date
from pathlib import Path

import notespan
from notespan.guidelines import load_guideline
from notespan.model import Note, Span
from notespan.tasks import task_for

GUIDELINE = """events:
  Size: {type: number, unit: mm, pick: greatest}
  Dose: {type: number, unit: mg}
  Length: {type: duration}
  Day: {type: date}
"""
FORMS = {
    "Size": ["{a}.{b} cm", "{a}.{b} x {b}.{c} x {c} cm", "<{a} mm"],
    "Dose": ["{a}0 mg", "{a}{b}0 mcg", "{c}-1{b} g"],
    "Length": ["x {a} days", "{c}/52", "three weeks"],
    "Day": ["{a} March 20{b}{c}", "20{b}{c}-0{c}-{a}", "{a} weeks ago"],
}
EACH = 20


def phrases(count, chance):
    for _ in range(count):
        kind = chance.choice(list(FORMS))
        numbers = {"a": chance.randint(1, 28), "b": chance.randint(0, 9), "c": chance.randint(1, 9)}
        yield kind, chance.choice(FORMS[kind]).format(**numbers)


def result(guideline, number, chance):
    text, events = "", []
    for kind, words in phrases(EACH, chance):
        text += "It was "
        events.append(guideline.event(kind, Span(start=len(text), end=len(text + words), text=words), {}, {}))
        text += f"{words}. "
    day = date.fromordinal(738_000 + chance.randrange(2000))
    return guideline.result(Note(str(number), text, {"date": str(day)}), events)


def command(*arguments):
    before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
    subprocess.run([sys.executable, "-m", "notespan", *map(str, arguments)], check=True, capture_output=True)
    return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before


def main(count, folder):
    chance = random.Random(0)
    (folder / "g.yaml").write_text(GUIDELINE)
    (folder / "plain").mkdir()
    (folder / "plain/g.yaml").write_text(f"events: {{{', '.join(f'{it}: A.' for it in FORMS)}}}")
    guideline = load_guideline(folder / "g.yaml")
    task, spent = task_for(guideline), 0.0
    for number in range(count // EACH):
        made, began = result(guideline, number, chance), time.process_time()
        task.completed(made)
        spent += time.process_time() - began
    print(f"{count} values in results: {spent:.1f} s")
    for kind in FORMS:
        own = {f"of {words}" for it, words in phrases(4000, chance) if it == kind}
        began = time.process_time()
        for words in own:
            guideline.events[kind].read(words, date(2024, 1, 1))
        print(f"{kind}, words not seen before: {(time.process_time() - began) / len(own) * 1e6:.0f} µs")
    for notes in (1, 2000):
        source = folder / f"{notes}.jsonl"
        notespan.write_results((result(guideline, n, chance) for n in range(notes)), source)
        without, with_values = (
            command("convert", source, "-o", folder / "out.jsonl", "--overwrite", "--schema", folder / it)
            for it in ("plain/g.yaml", "g.yaml")
        )
        print(f"convert, {notes * EACH} spans: {without:.2f} s without values, {with_values:.2f} s with")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--count", type=int, default=1_000_000)
    with tempfile.TemporaryDirectory() as temporary:
        main(parser.parse_args().count, Path(temporary))
