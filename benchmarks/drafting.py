"""How much of the PedSHAC guideline's PDF an LLM drafts, against the built-in `sdoh-pedshac`.

    python benchmarks/drafting.py OUT.yaml --model NAME --base-url URL [...]

Options after the output go to `notespan draft`. An output that exists is only counted.
A name counts if it has the same words as the built-in one, or as the PDF's own name for it. A label counts
under any argument of its type.
"""

import subprocess
import sys
from pathlib import Path

from notespan.authoring.draft.outline import name_key
from notespan.guidelines import EventGuideline, load_event_guideline

PDF = Path(__file__).parent.parent.parent / "shared/data/sdoh-schemes/pedshac-guideline.pdf"
IN_THE_PDF = {
    "Prior_trauma": "Trauma",
    "Living status": "Living_arrangement",
    "with_foster": "with foster family",
}
SAME = {name_key(one): name_key(other) for one, other in IN_THE_PDF.items()}


def key(name: str) -> str:
    return SAME.get(name_key(name), name_key(name))


def labels(guideline: EventGuideline) -> dict[str, set[str]]:
    found: dict[str, set[str]] = {}
    for name, kind in guideline.events.items():
        own = (key(label) for argument in kind.arguments.values() for label in argument.labels)
        found.setdefault(key(name), set()).update(own)
    return found


def main(output: str, *options: str) -> None:
    if not Path(output).exists():
        subprocess.run([sys.executable, "-m", "notespan", "draft", PDF, "-o", output, *options])
    wanted, drafted = (labels(load_event_guideline(it)) for it in ("sdoh-pedshac", output))
    right = {name: wanted[name] & drafted[name] for name in wanted if name in drafted}
    for name, own in wanted.items():
        print(f"{name:20}", f"{len(right[name])} of {len(own)} labels" if name in right else "missing")
    hits, all_wanted, all_drafted = (sum(map(len, it.values())) for it in (right, wanted, drafted))
    print(f"event types: {len(right)} of {len(wanted)}, and {len(drafted) - len(right)} others")
    print(f"labels: {hits} of {all_wanted}, and {all_drafted - hits} others")


if __name__ == "__main__":
    main(*sys.argv[1:])
