"""Changing a guideline's definitions, in the model and in its file. The rest of the file stays as it was."""

import json
import re
import textwrap
import warnings
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from functools import reduce
from operator import getitem
from pathlib import Path
from typing import Any, TypeVar

import yaml

from notespan.errors import GuidelineError, NotespanWarning
from notespan.files import read_text
from notespan.guidelines.base import BaseGuideline, Part
from notespan.guidelines.loader import BUILT_IN, Guideline
from notespan.guidelines.yaml_file import YamlFile

GuidelineT = TypeVar("GuidelineT", bound=BaseGuideline)
Place = tuple[str, ...]
"""The keys that lead to a part, such as `("events", "Fall", "arguments", "place")`."""

_HOLDERS = ("events", "arguments", "fields", "labels")
_WIDTH = 110
_UNWRAPPED = 1_000_000
_MOST_STEPS = 8


def definitions(part: Part, within: Place = ()) -> dict[Place, str]:
    """Those of all the parts below this one, in the order of the file."""
    found: dict[Place, str] = {}
    for holder in _HOLDERS:
        for name, inner in getattr(part, holder, {}).items():
            place = (*within, holder, name)
            found |= {place: inner.definition, **definitions(inner, place)}
    return found


def revised(
    guideline: GuidelineT, changes: Mapping[Place, str], example_ids: Sequence[str] | None = None
) -> GuidelineT:
    content = _content(guideline)
    for place, definition in changes.items():
        reduce(getitem, place, content)["definition"] = definition
    if example_ids is not None:
        content["example_ids"] = list(example_ids)
    return type(guideline).model_validate(content)


def source_text(schema: str, guideline: Guideline) -> str:
    """The YAML that the guideline was read from. One from another kind of file is written as YAML."""
    path = BUILT_IN.get(schema, Path(schema))
    if path.suffix.lower() in (".yaml", ".yml") and _means(text := read_text(path), guideline, path):
        return text
    return _dumped({"version": guideline.version, **_content(guideline)})


def rewritten(text: str, guideline: Guideline) -> str:
    """`text`, with this guideline's name, definitions and example ids."""
    with suppress(yaml.YAMLError):
        edited = _edited(text.replace("\r\n", "\n"), guideline)
        if _means(edited, guideline, Path()):
            return edited.replace("\n", "\r\n") if "\r\n" in text else edited
    message = "the guideline's YAML could not be edited in place, so the new file lacks its comments."
    warnings.warn(message, NotespanWarning, stacklevel=2)
    return _dumped(_content(guideline))


def _content(guideline: BaseGuideline) -> dict[str, Any]:
    return guideline.model_dump(mode="json", by_alias=True, exclude_defaults=True)


def _means(text: str, guideline: Guideline, path: Path) -> bool:
    try:
        return YamlFile(path, text).validate(type(guideline)).fingerprint == guideline.fingerprint
    except GuidelineError:
        return False


def _edited(text: str, guideline: Guideline) -> str:
    content, layout = _content(guideline), _Layout(text)
    # Without a name of its own, a guideline would take the new file's.
    for key, value in (("name", guideline.name), ("example_ids", guideline.example_ids)):
        if layout.read((key,)) != value and (value or layout.read((key,))):
            layout = _Layout(layout.step((key,), value, content))
    # An anchor comes before its aliases, so an alias that a change reached by mistake is then put back.
    for place, definition in definitions(guideline).items():
        for _ in range(_MOST_STEPS):
            if layout.read((*place, "definition")) == definition:
                break
            layout = _Layout(layout.step((*place, "definition"), definition, content))
    return layout.text


class _Alias(yaml.ScalarNode):
    target: Any


class _Loader(yaml.BaseLoader):
    """Keeps each alias as a node of its own, so that it has a place in the text."""

    def compose_node(self, parent: Any, index: Any) -> Any:
        event: Any = self.peek_event()  # type: ignore[no-untyped-call]
        node = super().compose_node(parent, index)
        if not isinstance(event, yaml.AliasEvent):
            return node
        marks: list[Any] = [event.start_mark, event.end_mark]
        alias = _Alias("", f"*{event.anchor}", *marks)
        alias.target = node
        return alias


class _Layout:
    """Where each entry stands in a YAML text."""

    def __init__(self, text: str) -> None:
        self.text = text
        self._root: Any = yaml.compose(text, _Loader)

    def read(self, keys: Place) -> str | list[str]:
        """The text or list that the keys lead to. A part that is only text is its own definition."""
        node: Any = self._root
        for key in keys:
            if isinstance(node, yaml.MappingNode) and not (node := dict(_entries(node)).get(key)):
                return ""
        return [_resolved(it).value for it in node.value] if isinstance(node.value, list) else str(node.value)

    def step(self, keys: Place, value: str | list[str], content: dict[str, Any]) -> str:
        """The text with the value set, or with one alias on the way to it opened up."""
        mapping, depth = self._root, 0
        while entry := _written(mapping, keys[depth]):
            key, node = entry
            depth += 1
            if isinstance(node, _Alias) and isinstance(node.target, yaml.MappingNode):
                merge = f"<<: {node.value}"
                opened = f" {{{merge}}}" if mapping.flow_style else f"\n{_indent(key)}  {merge}"
                return self._with(key.end_mark.index, node.end_mark.index, f":{opened}")
            if not isinstance(node, yaml.MappingNode):
                return self._replaced(key, node, value, mapping.flow_style)
            mapping = node
        whole = value if depth == len(keys) - 1 else reduce(getitem, keys[: depth + 1], content)
        return self._inserted(mapping, keys[depth], whole)

    def _replaced(self, key: Any, node: Any, value: str | list[str], flow: bool) -> str:
        last = node.value[-1] if isinstance(node, yaml.SequenceNode) and not node.flow_style else node
        old = self.text[node.start_mark.index : last.end_mark.index].rstrip()
        end = node.start_mark.index + len(old)
        anchor = f" {found[0]}" if (found := re.match(r"&[^\s,}]+", old)) else ""
        head, _, body = _rendered(value, key.start_mark.column, len(key.value), flow).partition("\n")
        if getattr(node, "style", None) in ("|", ">"):
            rest = found[0] if (found := re.search(r" +#.*", old.partition("\n")[0])) else ""
        else:
            rest, end = self.text[end : self._line_end(end)], self._line_end(end)
        return self._with(key.end_mark.index, end, f":{anchor} {head}{rest}" + (body and f"\n{body}"))

    def _inserted(self, mapping: Any, name: str, value: Any) -> str:
        merge = _written(mapping, "<<")
        if mapping.flow_style:
            entry = f"{_inline(name)}: {_inline(value)}"
            at = merge[1].end_mark.index if merge else self.text.index("{", mapping.start_mark.index) + 1
            return self._with(at, at, f", {entry}" if merge else entry + ", " * bool(mapping.value))
        first = (
            (_written(mapping, "events") or _written(mapping, "fields")) if name == "example_ids" else None
        )
        first = (first or mapping.value[0])[0]
        if isinstance(value, dict):
            lines = textwrap.indent(_dumped({name: value}), _indent(first))
        else:
            lines = f"{_indent(first)}{name}: {_rendered(value, first.start_mark.column, len(name), False)}\n"
        if merge:
            at = self._line_end(merge[1].end_mark.index)
            return self._with(at, at, f"\n{lines[:-1]}")
        at = first.start_mark.index - first.start_mark.column
        if mapping is not self._root:  # a comment stays over the key that it is about
            at = re.search(r"^(?: *#.*\n)*\Z", self.text[:at], re.MULTILINE).start()  # type: ignore[union-attr]
        return self._with(at, at, lines)

    def _line_end(self, at: int) -> int:
        return f"{self.text}\n".index("\n", at)

    def _with(self, start: int, end: int, new: str) -> str:
        return self.text[:start] + new + self.text[end:]


def _resolved(node: Any) -> Any:
    return node.target if isinstance(node, _Alias) else node


def _written(mapping: Any, name: str) -> tuple[Any, Any] | None:
    return next((entry for entry in mapping.value if entry[0].value == name), None)


def _entries(mapping: Any) -> Iterator[tuple[str, Any]]:
    """Merged ones first, so that the mapping's own prevail."""
    if merge := _written(mapping, "<<"):
        yield from _entries(_resolved(merge[1]))
    yield from ((key.value, _resolved(node)) for key, node in mapping.value)


def _indent(key: Any) -> str:
    return " " * int(key.start_mark.column)


def _rendered(value: str | list[str], column: int, key_length: int, flow: bool) -> str:
    if flow or isinstance(value, list) or value != " ".join(value.split()):
        return _inline(value)
    line = yaml.safe_dump({"k": value}, allow_unicode=True, width=_UNWRAPPED).removeprefix("k: ").rstrip()
    if column + key_length + len(line) + 2 <= _WIDTH:
        return line
    lines = textwrap.wrap(value, _WIDTH - column - 2, break_long_words=False, break_on_hyphens=False)
    return ">-\n" + textwrap.indent("\n".join(lines), " " * (column + 2))


def _inline(value: Any) -> str:
    line = _dumped([value], default_flow_style=True, width=_UNWRAPPED)[1:-2]
    return json.dumps(value, ensure_ascii=False) if "\n" in line else line


def _dumped(content: Any, **style: Any) -> str:
    return str(yaml.safe_dump(content, allow_unicode=True, sort_keys=False, **style))
