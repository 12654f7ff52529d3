"""An LLM's strict F1 on 50 seeded articles of the ADE corpus's development part.

python benchmarks/drug_effects.py OUT --model NAME --base-url URL [--examples TRAIN]      (needs ../shared)

The same OUT resumes. Other options go to `extract`.
"""

import random
import shutil
import subprocess
import sys
from pathlib import Path

DEV = Path(__file__).parents[2] / "shared/data/drug-effects/dev"
GUIDELINE = Path(__file__).with_name("drug-effects.yaml")

if __name__ == "__main__":
    out, options = Path(sys.argv[1]), sys.argv[2:]
    gold, results = out / "gold", out / "results.jsonl"
    if not gold.exists():
        gold.mkdir(parents=True)
        for note in random.Random(0).sample(sorted(DEV.glob("*.txt")), 50):
            shutil.copy(note, gold)
            shutil.copy(note.with_suffix(".ann"), gold)
    notespan = [sys.executable, "-m", "notespan"]
    subprocess.run([*notespan, "extract", "--schema", GUIDELINE, gold, "-o", results, *options], check=False)
    subprocess.run([*notespan, "score", gold, results, "--schema", GUIDELINE], check=True)
