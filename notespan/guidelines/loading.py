"""From what the user gave as `--schema` to a guideline."""

from functools import cache
from os import PathLike
from pathlib import Path

from pydantic import BaseModel

from notespan.errors import GuidelineError, UsageError
from notespan.guidelines.base import Mistake, choices
from notespan.guidelines.brat_conf import read_conf_guideline
from notespan.guidelines.events import EventGuideline
from notespan.guidelines.mapping import check_mapping
from notespan.guidelines.records import RecordGuideline
from notespan.guidelines.yaml_file import YamlFile

BUILT_IN = {path.stem: path for path in sorted((Path(__file__).parent / "builtin").glob("*.yaml"))}

Guideline = EventGuideline | RecordGuideline
Schema = str | PathLike[str] | Guideline | type[BaseModel]


def load_guideline(schema: Schema) -> Guideline:
    """A built-in guideline by name, or the one in a file (YAML, JSON Schema, `annotation.conf`) or a class."""
    if isinstance(schema, Guideline):
        return schema
    if isinstance(schema, type):
        raise NotImplementedError
    path = BUILT_IN.get(schema, Path(schema)) if isinstance(schema, str) else Path(schema)
    if not path.is_file():
        if path.suffix or len(path.parts) > 1:
            raise GuidelineError(f"{path}: no such guideline file.")
        raise GuidelineError(f"{choices('guideline', str(schema), BUILT_IN)} Or give the path of a file.")
    return _load_file(path, path.resolve(), path.read_bytes())


def load_event_guideline(schema: Schema) -> EventGuideline:
    """`load_guideline`, for work that only events can serve."""
    guideline = load_guideline(schema)
    if isinstance(guideline, RecordGuideline):
        raise UsageError(
            f"{guideline.name} is a record guideline, and this needs one of events."
            " Name a guideline that has `events:`."
        )
    return guideline


@cache
def _load_file(path: Path, *_identity: object) -> Guideline:
    """Cached by content, so that a loop does not parse a file again and an edit is not missed."""
    if path.suffix.lower() == ".conf":
        return read_conf_guideline(path)
    file = YamlFile(path)
    if "fields" in file.content:
        return file.validate(RecordGuideline)
    guideline = file.validate(EventGuideline)
    for source in guideline.mappings.keys() & BUILT_IN.keys() - {guideline.name}:
        try:
            check_mapping(guideline, load_event_guideline(source))
        except Mistake as mistake:
            raise GuidelineError(file.describe(mistake.path, str(mistake))) from None
    return guideline
