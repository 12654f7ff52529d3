"""doccano's JSONL, with spans as triples, or as entities with relations."""

import json
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise

from notespan.files import writing
from notespan.model import Json
from notespan.parsers.format import Output
from notespan.parsers.tools.annotation import (
    Annotation,
    Arc,
    Region,
    in_code_points,
    note_id,
    stamp_of,
    utf16_offsets,
)

_SPAN_KEYS = ("entities", "label", "labels", "annotations")
_CHANCE = 2
"""By so many notes, a gap may be longer than any other."""


def recognises(line: Json) -> bool:
    text = line.get("text", line.get("data"))
    return isinstance(text, str) and any(isinstance(line.get(key), list) for key in _SPAN_KEYS)


def read(line: Json, number: int, lost: Counter[str]) -> Iterator[Annotation]:
    text = line["text"] if "text" in line else line["data"]
    # The `id` is doccano's own, unless the imported file had one.
    given = [{key: it for key, it in line.items() if key != "id"}, line.get("meta")]
    note = Annotation(note_id(given, line.get("id", number)), text, stamp=stamp_of(line))
    for span in next((line[key] for key in _SPAN_KEYS if isinstance(line.get(key), list)), []):
        if isinstance(span, str):
            lost["labels of whole notes"] += 1
        elif isinstance(span, list):
            start, end, label = span
            note.regions.append(Region(None, label, start, end))
        else:
            start, end = (span.get(f"{edge}_offset", span.get(edge)) for edge in ("start", "end"))
            note.regions.append(Region(span.get("id"), str(span["label"]), start, end))
    note.arcs = [Arc(it["type"], it["from_id"], it["to_id"]) for it in line.get("relations") or ()]
    lost["labels of whole notes"] += len(line.get("cats") or ())
    lost["comments"] += len(line.get("Comments") or ())
    note.regions = [it.split_label() for it in note.regions]
    if not note.regions and not (note.stamp and "Comments" not in line):  # as we wrote it, and not exported
        note.unfinished = "it has no spans, and doccano does not say whether anybody has read it"
    yield in_code_points(note, utf16=True)


def mark_passed_over(notes: Sequence[Annotation]) -> None:
    """doccano shows notes in order, so those between two annotated ones were read, and had nothing to mark.

    So were those at either end of the file, unless they are too many for such a gap.
    """
    if marked := [at for at, it in enumerate(notes) if not it.unfinished]:
        usual = max((after - at - 1 for at, after in pairwise(marked)), default=0) + _CHANCE
        first = 0 if marked[0] <= usual else marked[0]
        end = len(notes) if len(notes) - 1 - marked[-1] <= usual else marked[-1]
        for note in notes[first:end]:
            note.passed_over = bool(note.unfinished)


def write(notes: Iterable[Annotation], output: Output) -> None:
    with writing(output.path) as file:
        for note in notes:
            at = utf16_offsets(note.text) or range(len(note.text) + 1)
            ids = {region.id: index for index, region in enumerate(note.regions)}
            entities = [
                {
                    "id": ids[it.id],
                    "label": it.whole_label,
                    "start_offset": at[it.start],
                    "end_offset": at[it.end],
                }
                for it in note.regions
            ]
            relations = [
                {"id": index, "from_id": ids[it.source], "to_id": ids[it.target], "type": it.label}
                for index, it in enumerate(note.arcs)
            ]
            line = note.own_keys | {"entities": entities, "relations": relations}
            file.write(json.dumps(line) + "\n")  # In ASCII, since doccano guesses the encoding.
