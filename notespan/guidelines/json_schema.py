"""A user's JSON Schema, or a Pydantic class by way of its own, as a record guideline."""

import json
from typing import Any

from jsonschema import Draft202012Validator, SchemaError
from jsonschema.validators import validator_for
from pydantic import ValidationError
from pydantic.json_schema import GenerateJsonSchema
from pydantic_core.core_schema import DecimalSchema

from notespan.errors import GuidelineError
from notespan.guidelines.base import Mistake
from notespan.guidelines.limits import Size
from notespan.guidelines.measures import TYPES_OF_KEYS
from notespan.guidelines.records import RecordGuideline
from notespan.model import Json

_OURS = "x-notespan"
"""Under this key a schema may say anything that a guideline's YAML can."""
_AS_NUMBER = "x-notespan-number"
_TYPES = {"string": "text", "number": "number", "integer": "integer", "boolean": "boolean"}
_TYPE_OF = {str: "string", float: "number", int: "integer", bool: "boolean"}
_LIMITS = {
    "minimum": "minimum",
    "maximum": "maximum",
    "exclusiveMinimum": "exclusive_minimum",
    "exclusiveMaximum": "exclusive_maximum",
    "multipleOf": "multiple_of",
    "pattern": "pattern",
    "minLength": "min_length",
    "maxLength": "max_length",
    "minItems": "min_items",
    "maxItems": "max_items",
}
# Strict output does not enforce these, so the model is told them in words.
_TOLD = (
    "format",
    "pattern",
    "minimum",
    "maximum",
    "exclusiveMinimum",
    "exclusiveMaximum",
    "maxLength",
    "maxItems",
)


class DecimalsAsNumbers(GenerateJsonSchema):
    """Pydantic would let a Decimal be any text."""

    def decimal_schema(self, schema: DecimalSchema) -> Json:
        number: Json = super().decimal_schema(schema)["anyOf"][0]
        return number


def schema_guideline(schema: Any, name: str, origin: str, *, enforced: bool = True) -> RecordGuideline:
    """Every field may come back empty, whatever `required` says: an absent fact is never guessed.

    A run that was stored by 0.1.0 knows its schema with no constraint `enforced`.
    """
    try:
        if not isinstance(schema, dict):
            raise Mistake("not a JSON Schema, which is one object with `properties`.")
        _measure(schema, Size())
        _measure(
            {key: it for key, it in schema.items() if key not in ("$defs", "definitions")}, Size(), schema
        )
        validator_for(schema, default=Draft202012Validator).check_schema(schema)
        root = _field(schema, schema, (), (), enforced)
        if "fields" not in root or root.get("list"):
            raise Mistake("the schema must describe one object with `properties`.")
        described = {"description": root.pop("definition", ""), **root}
        return RecordGuideline.model_validate({"name": name, **described})
    except SchemaError as error:
        path, problem = tuple(error.absolute_path), f"not valid JSON Schema ({error.message})."
    except Mistake as mistake:
        path, problem = mistake.path, str(mistake)
    except ValidationError as error:
        first = error.errors()[0]
        path, problem = first["loc"], first["msg"].removeprefix("Value error, ")
    raise GuidelineError(": ".join(filter(None, [origin, ".".join(map(str, path)), problem])))


def _measure(
    node: Any, size: Size, root: Json | None = None, level: int = 0, followed: tuple[str, ...] = ()
) -> None:
    """Count a node as it is written or, given the `root`, with each reference written out."""
    size.add(1, len(node) if isinstance(node, str) else 0, level)
    for inner in (
        (*node, *node.values()) if isinstance(node, dict) else node if isinstance(node, list) else ()
    ):
        _measure(inner, size, root, level + 1, followed)
    reference = node.get("$ref") if root and isinstance(node, dict) else None
    if root and isinstance(reference, str) and reference not in followed:
        _measure(_target(reference, root), size, root, level + 1, (*followed, reference))


def _field(
    node: Json | bool, root: Json, path: tuple[str, ...], followed: tuple[str, ...], enforced: bool
) -> Json:
    node, followed = _resolved(node, root, path, followed)
    node = node | node.get(_AS_NUMBER, {}) if enforced else node
    is_date = enforced and node.get("format") == "date" and not node.keys() & {"enum", "const"}
    told = [f"{key}: {node[key]}" for key in _TOLD if key in node and not is_date]
    definition = " ".join(filter(None, [node.get("description"), f"({'; '.join(told)})" if told else ""]))
    field: Json = {
        key: text for key, text in (("definition", definition), ("title", node.get("title"))) if text
    }
    values = [it for it in node.get("enum", [node["const"]] if "const" in node else []) if it is not None]
    stated = node.get("type", [_TYPE_OF.get(type(value), "object") for value in values])
    types = set([stated] if isinstance(stated, str) else stated) - {"null"}
    if "items" in node or "array" in types:
        item = _field(node.get("items", {}), root, path, followed, enforced)
        if item.get("list") or "prefixItems" in node:
            raise Mistake("a list of lists, or a tuple, has no names. Make its items objects.", *path)
        item.pop("title", None)
        field = item | field | {"list": True}
        if definition and item.get("definition"):
            field["definition"] = f"{definition} {item['definition']}"
    elif "properties" in node or "object" in types:
        if not node.get("properties"):
            raise Mistake("an object needs `properties`, since a model is asked for each by name.", *path)
        field["fields"] = {
            name: _field(child, root, (*path, name), followed, enforced)
            for name, child in node["properties"].items()
        }
    else:
        field["type"] = (
            "number" if types == {"number", "integer"} else _TYPES[types.pop()] if len(types) == 1 else "text"
        )
        if values and field["type"] != "boolean":
            meanings = node.get("meanings", {})
            field["labels"] = {_label(value): meanings.get(_label(value), "") for value in values}
        elif is_date:
            field |= {"type": "date", "full_date": True}
    ours: Json = node.get(_OURS, {})
    if "column" in ours:
        field.pop("type", None)
    field = (_limits(node, "list" in field) if enforced else {}) | field | ours
    # As in JSON Schema, a limit says nothing of a value of another type.
    kind = None if "fields" in field else field.get("type", "text")
    return {key: it for key, it in field.items() if key in ours or kind in TYPES_OF_KEYS.get(key, [kind])}


def _limits(node: Json, is_list: bool = False) -> Json:
    limits = {
        ours: node[it] for it, ours in _LIMITS.items() if it in node and it.endswith("Items") == is_list
    }
    for end in ("minimum", "maximum"):
        if isinstance(exclusive := limits.get(f"exclusive_{end}"), bool):  # as draft 4 has it
            limits[f"exclusive_{end}"] = limits.pop(end, None) if exclusive else None
    return limits


def _label(value: Any) -> str:
    return value if isinstance(value, str) else json.dumps(value)


def _resolved(
    node: Json | bool, root: Json, path: tuple[str, ...], followed: tuple[str, ...]
) -> tuple[Json, tuple[str, ...]]:
    """The node with references followed, `allOf` joined, and null taken out of its alternatives."""
    if not isinstance(node, dict):
        return {}, followed
    own = {key: value for key, value in node.items() if key not in ("$ref", "allOf", "anyOf", "oneOf")}
    parts = list(node.get("allOf", ()))
    if reference := node.get("$ref"):
        if reference in followed:
            raise Mistake("this refers to itself, and a reply cannot nest without end. Flatten it.", *path)
        if (target := _target(reference, root)) is None:
            raise Mistake(f"{reference} is not in this schema. Copy that definition into `$defs`.", *path)
        parts.append(target)
        followed = (*followed, reference)
    options = [it for it in node.get("anyOf") or node.get("oneOf") or () if it.get("type") != "null"]
    if len(options) > 1:
        options = [_one_of([_resolved(it, root, path, followed)[0] for it in options], path)]
    joined: Json = {}
    outer = followed
    for part in (*parts, *options):
        inner, further = _resolved(part, root, path, outer)
        followed = (*followed, *further[len(outer) :])
        joined = _join(joined, inner)
    return _join(joined, own), followed


def _join(first: Json, second: Json) -> Json:
    properties = first.get("properties", {}) | second.get("properties", {})
    return first | second | ({"properties": properties} if properties else {})


def _one_of(options: list[Json], path: tuple[str, ...]) -> Json:
    if any({"properties", "items"} & option.keys() for option in options):
        raise Mistake(
            "alternative objects or lists are not supported. Give each a property of its own.", *path
        )
    if all({"const", "enum"} & option.keys() for option in options):
        meanings = {
            _label(it["const"]): it.get("description") or it.get("title", "")
            for it in options
            if "const" in it
        }
        return {
            "enum": [value for it in options for value in it.get("enum") or [it["const"]]],
            "meanings": meanings,
        }
    types = [it["type"] if isinstance(it.get("type"), str) else "string" for it in options]
    is_decimal = types == ["number", "string"] and _limits(
        options[0]
    )  # as Pydantic writes one that has bounds
    return {"type": types, _AS_NUMBER: options[0] if is_decimal else {}}


def _target(reference: str, root: Json) -> Any:
    """Only within the file: a guideline never makes us fetch anything."""
    start, *steps = reference.split("/")
    node: Any = root if start == "#" else None
    for step in steps:
        node = node.get(step.replace("~1", "/").replace("~0", "~")) if isinstance(node, dict) else None
    return node
