"""The part of JSON Schema that OpenAI, Azure and local servers all enforce alike."""

from collections.abc import Iterator, Mapping
from functools import cache
from typing import Any

from pydantic import BaseModel, ConfigDict, Field, create_model

from notespan.model import Data

JsonSchema = dict[str, Any]

# Azure's limits, which are tighter than OpenAI's, and OpenAI's where Azure states none.
MAX_PROPERTIES = 100
MAX_LEVELS = 5
MAX_ENUM_VALUES = 1000


class _Aliased(Data):
    model_config = ConfigDict(serialize_by_alias=True)


def reply_model(members: Mapping[str, Any]) -> type[BaseModel]:
    """By alias, since a key such as "is" need not be a name that Python or Pydantic allows."""
    fields: JsonSchema = {f"f{n}": (kind, Field(alias=key)) for n, (key, kind) in enumerate(members.items())}
    return create_model("Reply", __base__=_Aliased, **fields)


@cache
def strict_schema(reply: type[BaseModel]) -> JsonSchema:
    """The model's schema with references inlined, every key required and no other key allowed.

    Descriptions go too: a local server never shows them to the model, so the prompt has to hold them.
    """
    schema = reply.model_json_schema()
    return _strict(schema, schema.get("$defs", {}))


def _strict(node: JsonSchema, definitions: JsonSchema) -> JsonSchema:
    if "$ref" in node:
        return _strict(definitions[node["$ref"].rpartition("/")[2]], definitions)
    if options := node.get("anyOf") or node.get("oneOf"):
        return {"anyOf": [_strict(option, definitions) for option in options]}
    if "const" in node or "enum" in node:
        return {"type": node["type"], "enum": node.get("enum") or [node["const"]]}
    if node["type"] == "array":
        return {"type": "array", "items": _strict(node["items"], definitions)}
    if node["type"] == "object":
        properties = {name: _strict(value, definitions) for name, value in node["properties"].items()}
        return {
            "type": "object",
            "properties": properties,
            "required": list(properties),
            "additionalProperties": False,
        }
    return {"type": node["type"]}


def exceeded_limits(schema: JsonSchema) -> list[str]:
    """Each limit of a provider that the schema is past, in words."""
    nodes = list(_walk(schema, 0))
    sizes = [
        ("properties", sum(len(node.get("properties", ())) for node, _ in nodes), MAX_PROPERTIES),
        ("levels", max(level for _, level in nodes), MAX_LEVELS),
        ("enum values", sum(len(node.get("enum", ())) for node, _ in nodes), MAX_ENUM_VALUES),
    ]
    return [f"{size} {what} (the limit is {limit})" for what, size, limit in sizes if size > limit]


def _walk(node: JsonSchema, level: int) -> Iterator[tuple[JsonSchema, int]]:
    level += node.get("type") in ("object", "array")
    yield node, level
    items = [node["items"]] if "items" in node else []
    for child in (*node.get("properties", {}).values(), *node.get("anyOf", ()), *items):
        yield from _walk(child, level)
