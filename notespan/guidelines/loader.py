"""From what the user gave as `--schema` to a guideline."""

import json
from collections.abc import Mapping
from functools import cache
from os import PathLike
from pathlib import Path
from typing import Any

import yaml
from pydantic import BaseModel, ValidationError

from notespan.errors import GuidelineError, UsageError, choices, where
from notespan.files import read_text
from notespan.guidelines.base import Mistake
from notespan.guidelines.brat_conf import flat_guideline, read_conf_guideline
from notespan.guidelines.events import EventGuideline
from notespan.guidelines.limits import MOST_CHARACTERS, TOO_DEEP
from notespan.guidelines.mappings import check_mapping
from notespan.guidelines.records import RecordGuideline
from notespan.guidelines.yaml_file import YamlFile

BUILT_IN = {path.stem: path for path in sorted((Path(__file__).parent / "builtin").glob("*.yaml"))}

Guideline = EventGuideline | RecordGuideline
Schema = str | PathLike[str] | Guideline | type[BaseModel] | Mapping[str, Any]


def load_guideline(schema: Schema) -> Guideline:
    """From a built-in name, a file (YAML, JSON Schema, `annotation.conf`), a dict or a Pydantic class."""
    if isinstance(schema, Guideline):
        return schema
    if isinstance(schema, type):
        return _load_class(schema)
    if isinstance(schema, Mapping):
        return _load_dict(dict(schema))
    if not (path := guideline_file(schema)):
        raise GuidelineError(
            f"a schema is a name, a path, a dict or a Pydantic class, and this is a {type(schema).__name__}."
        )
    if not path.is_file():
        if path.suffix or len(path.parts) > 1:
            raise GuidelineError(f"{path}: no such guideline file.")
        raise GuidelineError(f"{choices('guideline', str(schema), BUILT_IN)} Or give the path of a file.")
    if path.stat().st_size > MOST_CHARACTERS:
        raise GuidelineError(
            f"{path}: a guideline has at most {MOST_CHARACTERS:,} bytes. Shorten or split it."
        )
    return _load_file(path, path.resolve(), path.read_bytes())


def guideline_file(schema: Schema | None) -> Path | None:
    """The file that it is read from, if there is one."""
    if isinstance(schema, str | PathLike):
        return BUILT_IN.get(schema, Path(schema)) if isinstance(schema, str) else Path(schema)
    return None


@cache
def built_in(name: str | None) -> Guideline | None:
    """The built-in guideline that a result or a mapping names, if it names one."""
    return load_guideline(name) if name and name in BUILT_IN else None


def earlier_file(name: str, fingerprint: str) -> Path | None:
    """A built-in guideline as an earlier release had it."""
    path = Path(__file__).parent / "builtin" / "earlier" / f"{name}-{fingerprint[:8]}.yaml"
    return path if name in BUILT_IN and path.is_file() else None


def as_first_read(path: Path) -> Guideline:
    """A file as 0.1.0 read it: a conf without its links, and a JSON Schema without its constraints."""
    if path.suffix.lower() == ".conf":
        return flat_guideline(path)
    return _load_file.__wrapped__(path, enforced=False)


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
def _load_file(path: Path, *_identity: object, enforced: bool = True) -> Guideline:
    """Cached by content, so that a loop does not parse a file again and an edit is not missed."""
    if path.suffix.lower() == ".conf":
        return read_conf_guideline(path)
    if path.suffix.lower() == ".json":
        content = _read_json(path)
        if not (isinstance(content, dict) and content.keys() & {"events", "fields"}):
            return _from_schema(content, path.stem, str(path), enforced)
    file = YamlFile(path)
    if "properties" in file.content:
        return _from_schema(yaml.safe_load(read_text(path)), path.stem, str(path), enforced)
    if "fields" in file.content:
        return file.validate(RecordGuideline)
    guideline = file.validate(EventGuideline)
    for source in guideline.mappings.keys() & BUILT_IN.keys() - {guideline.name}:
        try:
            check_mapping(guideline, load_event_guideline(source))
        except Mistake as mistake:
            raise GuidelineError(file.describe(mistake.path, str(mistake))) from None
    return guideline


def guideline_class(content: Mapping[str, Any]) -> type[Guideline]:
    return RecordGuideline if "fields" in content else EventGuideline


def _load_dict(content: dict[str, Any]) -> Guideline:
    """What a guideline's file would hold, or else a JSON Schema."""
    if not content.keys() & {"events", "fields"}:
        return _from_schema(content, str(content.get("title", "schema")), "the schema")
    try:
        return guideline_class(content).model_validate({"name": "schema", **content})
    except ValidationError as error:
        first = error.errors()[0]
        place = ".".join(map(str, [*first["loc"], *getattr(first.get("ctx", {}).get("error"), "path", ())]))
        raise GuidelineError(f"the schema: {place}: {first['msg'].removeprefix('Value error, ')}") from None


def _read_json(path: Path) -> Any:
    try:
        return json.loads(read_text(path).removeprefix("\ufeff"))
    except json.JSONDecodeError as error:
        raise GuidelineError(f"{where(path, error.lineno)}: not valid JSON ({error.msg}).") from None
    except RecursionError:
        raise GuidelineError(f"{path}: {TOO_DEEP}") from None


@cache
def _load_class(model: type[BaseModel]) -> RecordGuideline:
    if not issubclass(model, BaseModel):
        raise GuidelineError(f"{model.__name__} is not a Pydantic model. Derive it from pydantic.BaseModel.")
    from notespan.guidelines.json_schema import DecimalsAsNumbers

    try:
        schema = model.model_json_schema(schema_generator=DecimalsAsNumbers)
    except RecursionError:
        raise GuidelineError(f"{model.__name__}: {TOO_DEEP}") from None
    return _from_schema(schema, model.__name__, model.__name__)


def _from_schema(schema: Any, name: str, origin: str, enforced: bool = True) -> RecordGuideline:
    from notespan.guidelines.json_schema import schema_guideline  # jsonschema is slow to import

    return schema_guideline(schema, name, origin, enforced=enforced)
