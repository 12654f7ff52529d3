"""Label Studio's tasks, in full or as JSON-MIN, and the labelling configuration that ours need."""

import json
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from typing import Any
from xml.etree import ElementTree

from notespan.files import write_text, writing
from notespan.guidelines import EventGuideline, Guideline
from notespan.guidelines.brat_conf import Conf, guideline_conf
from notespan.guidelines.names import BINARY_LABEL
from notespan.model import Json
from notespan.parsers.format import Output
from notespan.parsers.tools.annotation import (
    ARGUMENT,
    Annotation,
    Arc,
    Region,
    in_code_points,
    note_id,
    stamp_of,
)

CONFIGURATION = ".config.xml"
"""Ends the name of the file beside the tasks."""

_TEXT, _LABELS = "text", "label"


def recognises(task: Json) -> bool:
    return isinstance(task.get("data"), dict) or {"annotator", "annotation_id"} <= task.keys()


def read(task: Json, number: int, lost: Counter[str]) -> Iterator[Annotation]:
    if not isinstance(data := task.get("data"), dict):
        data, task = task, {"annotations": _from_minimal(task)}
        lost["relations and choices of tasks in JSON-MIN, so export as JSON if they have any"] += 1
    # An export always has `annotations`, so predictions that nobody has confirmed are never its gold.
    given = task.get("annotations", task.get("completions", task.get("predictions"))) or []
    done = [it for it in given if not (it.get("was_cancelled") or it.get("skipped"))]
    done.sort(key=lambda it: str(it.get("updated_at") or ""))
    predictions = [it for it in task.get("predictions") or () if isinstance(it, dict) and it not in given]
    for work in (*(done or [{}]), *predictions):
        results = work.get("result") or []
        note = Annotation(note_id([data], task.get("id", number)), _text(data, results), stamp=stamp_of(data))
        who = work.get("completed_by") or work.get("model_version") or ""
        note.annotator = str(who.get("email") or who["id"] if isinstance(who, dict) else who)
        note.curated, note.predicted = bool(work.get("ground_truth")), work in predictions
        if not work:
            note.unusable = "its annotator skipped it" if given else "nobody has annotated it"
        _add_results(note, results, Counter() if note.predicted else lost)
        yield in_code_points(note)


def _from_minimal(task: Json) -> list[Json]:
    lists = (it for it in task.values() if isinstance(it, list))
    regions = [it for found in lists for it in found if isinstance(it, dict) and "labels" in it]
    results = [{"type": "labels", "value": it} for it in regions]
    work = {"result": results, "completed_by": task["annotator"], "updated_at": task.get("updated_at")}
    return [work] if task["annotation_id"] or results else []


def _text(data: Json, results: list[Json]) -> str:
    """Only the project's configuration says which field was shown, and an export does not have that."""
    first = next((it for it in results if it.get("type") == "labels"), {})
    fields = sorted((it for it in data.values() if isinstance(it, str)), key=len, reverse=True)
    texts = [
        it for it in (data.get(first.get("to_name", "")), data.get(_TEXT), *fields) if isinstance(it, str)
    ]
    words = first.get("value", {}).get("text") or ""
    return next((it for it in texts if words in it), texts[0])


def _add_results(note: Annotation, results: list[Json], lost: Counter[str]) -> None:
    """A region is one result for its labels and one for each choice, all with the same id."""
    choices: dict[object, list[tuple[str, str | None]]] = defaultdict(list)
    for result in results:
        kind, value = result["type"], result.get("value", {})
        if kind == "relation":
            ends, direction = [result["from_id"], result["to_id"]], result.get("direction")
            source, target = ends[::-1] if direction == "left" else ends
            note.arcs += [Arc(it, source, target, direction == "bi") for it in result.get("labels") or [""]]
        elif kind == "labels":
            bounds = value["start"], value["end"]
            for label in value["labels"] or [""]:
                note.regions.append(Region(result.get("id"), label, *bounds, words=value.get("text")))
        elif kind in ("choices", "taxonomy") and "start" in value:
            chosen = (it[-1] if isinstance(it, list) else it for it in value[kind])
            choices[result["id"]] += [(result["from_name"], it) for it in chosen]
        else:
            lost[f"{kind} results" + ("" if "start" in value else " on whole notes")] += 1
    note.regions = [it._replace(attributes=tuple(choices.get(it.id, ()))) for it in note.regions]


def write(notes: Iterable[Annotation], output: Output) -> None:
    path, gold, offered = output.path, output.gold, _Configuration(output.guideline)
    with writing(path) as file:
        file.write("[")
        for index, note in enumerate(notes):
            offered.add(note)
            work: Json = {"result": list(_results(note))} | ({} if gold else {"model_version": "notespan"})
            task = {"data": note.own_keys, "annotations" if gold else "predictions": [work]}
            file.write((",\n" if index else "\n") + json.dumps(task, ensure_ascii=False))
        file.write("\n]\n")
    write_text(path.with_name(path.name + CONFIGURATION), offered.as_xml())


def _control(attribute: str) -> str:
    return f"{attribute}_" if attribute in (_TEXT, _LABELS) else attribute


def _results(note: Annotation) -> Iterator[Json]:
    for region in note.regions:
        place = {"start": region.start, "end": region.end, "text": note.text[region.start : region.end]}
        chosen = [(_control(name), "choices", it or BINARY_LABEL) for name, it in region.attributes]
        for control, kind, label in [(_LABELS, "labels", region.label), *chosen]:
            value = place | {kind: [label]}
            yield {"id": region.id, "from_name": control, "to_name": _TEXT, "type": kind, "value": value}
    # Label Studio keeps one relation from one region to another, with any number of labels.
    labels: dict[tuple[Any, Any], list[str]] = defaultdict(list)
    for arc in note.arcs:
        labels[arc.source, arc.target].append(arc.label)
    for (source, target), names in labels.items():
        yield {"from_id": source, "to_id": target, "type": "relation", "direction": "right", "labels": names}


class _Configuration:
    """Offers all that the guideline defines, and all that the tasks use."""

    def __init__(self, guideline: Guideline | None) -> None:
        self._conf = conf = guideline_conf(guideline) if isinstance(guideline, EventGuideline) else Conf()
        self._labels = dict.fromkeys([*conf.events, *conf.entities])
        roles = (ARGUMENT + role for roles in conf.events.values() for role in roles)
        self._arcs = dict.fromkeys([*conf.relations, *roles])

    def add(self, note: Annotation) -> None:
        self._labels |= dict.fromkeys(region.label for region in note.regions)
        self._arcs |= dict.fromkeys(arc.label for arc in note.arcs)
        for region in note.regions:
            for name, value in region.attributes:
                self._conf.add_attribute(name, region.label, [value] if value else [])

    def as_xml(self) -> str:
        view = ElementTree.Element("View")

        def offer(
            box: ElementTree.Element, group: str, item: str, values: Iterable[str], **settings: str
        ) -> None:
            parent = ElementTree.SubElement(box, group, settings)
            for value in values:
                ElementTree.SubElement(parent, item, value=value)

        if self._arcs:
            offer(view, "Relations", "Relation", self._arcs)
        offer(view, "Labels", "Label", self._labels, name=_LABELS, toName=_TEXT)
        ElementTree.SubElement(view, "Text", name=_TEXT, value=f"${_TEXT}")
        for name, attribute in self._conf.attributes.items():
            shown = {"visibleWhen": "region-selected", "whenTagName": _LABELS}
            values = attribute.values or [BINARY_LABEL]
            box = ElementTree.SubElement(view, "View", shown, whenLabelValue=",".join(attribute.owners))
            ElementTree.SubElement(box, "Header", value=name)
            offer(box, "Choices", "Choice", values, name=_control(name), toName=_TEXT, perRegion="true")
        ElementTree.indent(view)
        return ElementTree.tostring(view, encoding="unicode") + "\n"
