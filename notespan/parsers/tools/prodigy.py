"""Prodigy's JSONL, as `db-out` gives it and its recipes take it."""

import json
import re
from collections import Counter
from collections.abc import Iterable, Iterator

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
    tokens_of,
)

# Prodigy keeps the tokens that it is given, so they need not be those of spaCy, which takes seconds to load.
_TOKEN = re.compile(r"\d+(?:[.,:]\d+)*|[^\W\d_]+|\S| ")
_REFUSALS = {"reject": "its annotator rejected it", "ignore": "its annotator skipped it"}
_YES_OR_NO = ("ner", "spans", "classification", "choice")
"""Interfaces that ask about what they show, and where nobody can add what is missing."""


def recognises(task: Json) -> bool:
    return isinstance(task.get("text"), str) and (
        "_input_hash" in task or isinstance(task.get("spans"), list)
    )


def read(task: Json, number: int, lost: Counter[str]) -> Iterator[Annotation]:
    name = note_id([task, task.get("meta")], task.get("_input_hash", number))
    note = Annotation(name, task["text"], stamp=stamp_of(task), curated=task.get("_view_id") == "review")
    note.annotator = str(task.get("_annotator_id") or task.get("_session_id") or "")
    for span in task.get("spans") or ():
        if span.get("answer", "accept") == "accept":
            note.regions.append(_region(span, task).split_label())
    for relation in task.get("relations") or ():
        head, child = (_end(note, relation[f"{side}_span"], task) for side in ("head", "child"))
        note.arcs.append(Arc(relation["label"], head, child))
    lost["labels of whole notes"] += len(task.get("accept") or ())
    if "answer" not in task and ("spans" not in task or "_input_hash" in task):
        note.unfinished = "nobody has answered it"
    elif task.get("answer", "accept") != "accept":
        note.unusable = _REFUSALS[task["answer"]]
    elif task.get("_view_id") in _YES_OR_NO:
        note.unfinished = "its annotator only answered a question about it"
    yield in_code_points(note)


def _region(span: Json, task: Json) -> Region:
    start = span["start"] if "start" in span else task["tokens"][span["token_start"]]["start"]
    end = span["end"] if "end" in span else task["tokens"][span["token_end"]]["end"]
    label = span.get("label") or ""
    return Region((start, end, label, span.get("nth", 0)), label, start, end, words=span.get("text"))


def _end(note: Annotation, span: Json, task: Json) -> object:
    """An end is a copy of a span, which may lack its label, or else a bare token."""
    end = _region(span, task)
    there = (it.id for it in note.regions if (it.start, it.end) == (end.start, end.end))
    return end.id if end.label else next(there, end.id)


def write(notes: Iterable[Annotation], output: Output) -> None:
    with writing(output.path) as file:
        for note in notes:
            cuts = (at for it in _TOKEN.finditer(note.text) for at in it.span())
            tokens = [
                {"text": note.text[start:end], "start": start, "end": end, "id": index, "ws": space}
                for index, (start, end, space) in enumerate(tokens_of(note, cuts))
            ]
            first, last = ({it[edge]: it["id"] for it in tokens} for edge in ("start", "end"))
            spans: dict[object, Json] = {}
            twins: Counter[object] = Counter()
            for it in note.regions:
                span = {"start": it.start, "end": it.end, "token_start": first[it.start]}
                span |= {
                    "token_end": last[it.end],
                    "label": it.whole_label,
                    "text": note.text[it.start : it.end],
                }
                nth = twins[place := tuple(span.values())]
                spans[it.id], twins[place] = span | ({"nth": nth} if nth else {}), nth + 1
            relations = [
                {"head": head["token_end"], "child": child["token_end"], "label": it.label}
                | {"head_span": head, "child_span": child}
                for it in note.arcs
                for head, child in [(spans[it.source], spans[it.target])]
            ]
            task = note.own_keys | {"tokens": tokens, "spans": list(spans.values()), "relations": relations}
            task |= {"meta": {"note_id": note.id}} | ({"answer": "accept"} if output.gold else {})
            file.write(json.dumps(task, ensure_ascii=False) + "\n")
