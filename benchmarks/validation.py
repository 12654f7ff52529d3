"""How often the 95% intervals of a chart review hold the truth, in simulated hospitals.

Usage: python benchmarks/validation.py [REPEATS]

Each cell is the percentage of intervals that covered, and their mean width in brackets.
"""

import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1]))

from notespan.validation.design import Aim
from tests.validation.simulation import Hospital, coverage

HOSPITALS = {
    "Common need (20%)": Hospital(0.2, 0.9, 0.9),
    "Rare need (1%)": Hospital(0.01, 0.7, 0.8),
    "Almost no errors (5%, 99% right)": Hospital(0.05, 0.99, 0.99),
    "Half missed (10%)": Hospital(0.1, 0.5, 0.6),
    "`--sensitivity-margin 0.1` (10%)": Hospital(0.1, 0.85, 0.9, aim=Aim(sensitivity_margin=0.1)),
    "A third of the sample reviewed (5%)": Hospital(0.05, 0.8, 0.8, reviewed=1 / 3),
    "One site of a quarter (10%)": Hospital(0.1, 0.8, 0.8, by_site=True),
    "A table of 300 random patients (10%)": Hospital(0.1, 0.8, 0.8, from_table=True),
}

repeats = int(sys.argv[1]) if sys.argv[1:] else 400
print("| Hospital | Charts |", " | ".join(Hospital(0.5, 1, 1).truth), "|")
for title, hospital in HOSPITALS.items():
    charts, measures = coverage(hospital, repeats)
    cells = (
        f"{100 * covered:.1f} ({width if 'error' in name else 100 * width:.1f})"
        for name in hospital.truth
        for covered, width in [measures[name]]
    )
    print(f"| {title} | {charts:.0f} |", " | ".join(cells), "|", flush=True)
