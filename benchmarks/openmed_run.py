"""openmed's rules over the notes of a JSONL file, for `local_model.py`. Run it where openmed is installed."""

import json
import sys

from openmed.clinical.sdoh import extract_sdoh

for note in map(json.loads, sys.stdin):
    print(
        json.dumps([[found.category, found.status, *found.span] for found in extract_sdoh(note["text"], [])])
    )
