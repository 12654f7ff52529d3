"""The types, arguments and labels that a reviewer can choose from."""

from collections.abc import Iterable

from notespan.guidelines import EventGuideline
from notespan.model import Label, Result
from notespan.review.document import Json


def vocabulary(guideline: EventGuideline | None, results: Iterable[Result]) -> Json:
    """By event type: all that the guideline defines, and whatever else the results use."""
    types: Json = {}
    for name, event_type in guideline.events.items() if guideline else ():
        types[name] = {
            "definition": event_type.definition,
            "brat": event_type.spelling.model_dump(),
            "arguments": {
                argument_name: argument.model_dump(include={"definition", "required", "default", "cue"})
                | {"labels": {label: defined.definition for label, defined in argument.labels.items()}}
                for argument_name, argument in event_type.arguments.items()
            },
        }
    for result in results:
        for event in result.events:
            arguments = types.setdefault(event.type, {"brat": {}, "arguments": {}})["arguments"]
            for name, value in event:
                if name not in ("type", "trigger", "confidence"):
                    labels = arguments.setdefault(name, {"cue": True, "labels": {}})["labels"]
                    if isinstance(value, Label):
                        labels.setdefault(value.label, "")
        for name, spelling in result.brat.items():
            if name in types:
                known, given = types[name]["brat"], spelling.model_dump()
                arguments = given.get("arguments", {}) | known.get("arguments", {})
                types[name]["brat"] = given | known | ({"arguments": arguments} if arguments else {})
    return types
