"""Typed extraction from clinical notes, with every fact tied to the characters that state it."""

import os
from importlib import import_module
from typing import TYPE_CHECKING

from notespan import extras

# onnxruntime reads this as it loads. Without it, it keeps a device id and reports to Microsoft.
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
extras.notebook_view = lambda result: import_module("notespan.review").notebook_html(result)

if TYPE_CHECKING:
    from notespan.anchoring import anchor as anchor
    from notespan.api import ask as ask
    from notespan.api import extract as extract
    from notespan.api import extract_many as extract_many
    from notespan.api import extract_many_async as extract_many_async
    from notespan.api import read_gold as read_gold
    from notespan.api import read_notes as read_notes
    from notespan.api import score as score
    from notespan.errors import NotespanError as NotespanError
    from notespan.guidelines import load_guideline as load_guideline
    from notespan.model import Concept as Concept
    from notespan.model import Event as Event
    from notespan.model import Evidence as Evidence
    from notespan.model import Label as Label
    from notespan.model import Leaf as Leaf
    from notespan.model import Mention as Mention
    from notespan.model import Note as Note
    from notespan.model import Range as Range
    from notespan.model import RecordResult as RecordResult
    from notespan.model import Relation as Relation
    from notespan.model import Result as Result
    from notespan.model import Span as Span
    from notespan.model import ValueSpan as ValueSpan
    from notespan.parsers.exports.table import to_frame as to_frame
    from notespan.parsers.results import read_results as read_results
    from notespan.parsers.vocabularies import load_vocabulary as load_vocabulary
    from notespan.patients import rollup as rollup
    from notespan.tasks.outputs import write_results as write_results
    from notespan.validation.study import sample as sample
else:
    # Each name is imported when first used, so that `import notespan` and `--help` cost nothing.
    _HOMES = {
        "anchor": "anchoring",
        "extract": "api",
        "extract_many": "api",
        "extract_many_async": "api",
        "ask": "api",
        "NotespanError": "errors",
        "load_guideline": "guidelines",
        "Concept": "model",
        "Event": "model",
        "Evidence": "model",
        "Label": "model",
        "Leaf": "model",
        "Mention": "model",
        "Note": "model",
        "RecordResult": "model",
        "Relation": "model",
        "Result": "model",
        "Span": "model",
        "ValueSpan": "model",
        "Range": "model",
        "to_frame": "parsers.exports.table",
        "read_gold": "api",
        "read_notes": "api",
        "write_results": "tasks.outputs",
        "read_results": "parsers.results",
        "load_vocabulary": "parsers.vocabularies",
        "rollup": "patients",
        "sample": "validation.study",
        "score": "api",
    }
    __all__ = sorted(_HOMES)

    def __getattr__(name: str) -> object:
        if name not in _HOMES:
            raise AttributeError(f"module 'notespan' has no attribute {name!r}")
        globals()[name] = getattr(import_module(f"notespan.{_HOMES[name]}"), name)
        return globals()[name]

    def __dir__() -> list[str]:
        return __all__
