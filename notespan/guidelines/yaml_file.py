"""Reading a guideline's YAML so that every error has a line.

Every command waits for this, so it uses PyYAML's C parser. Only `editor` loads the slower ruamel.yaml.
"""

from collections.abc import Sequence
from pathlib import Path
from typing import Any, TypeVar

import yaml
from pydantic import ValidationError
from pydantic_core import ErrorDetails

from notespan.errors import GuidelineError, where
from notespan.files import read_text
from notespan.guidelines.base import BaseGuideline, Mistake
from notespan.guidelines.limits import Size

GuidelineT = TypeVar("GuidelineT", bound=BaseGuideline)

MERGE = "<<"
_LOADER = getattr(yaml, "CBaseLoader", yaml.BaseLoader)
_MOST_PROBLEMS = 20
_QUOTE_IT = "Put text that holds `: ` or starts with `{` in quotes, or under `|`."
_FIXES = {
    "missing": "this is missing. Add it.",
    "too_short": "this is empty. Give it at least one entry.",
    "string_type": f"expected text. {_QUOTE_IT}",
    "dict_type": "expected indented `name: value` lines, such as a name and its definition.",
    "model_type": "expected indented `name: value` lines.",
    "list_type": "expected a list, with `- ` before each item.",
    "bool_parsing": "write true or false.",
    "string_pattern_mismatch": "write a name without spaces or { } | # = : (in a mapping, argument=label).",
}


class YamlFile:
    """Every scalar stays text, so the labels `yes`, `no` and `007` mean what they say."""

    def __init__(self, path: Path, text: str | None = None) -> None:
        """`text` stands in for what the file holds."""
        self.path = path
        text = text or read_text(path)
        try:
            _measure(text, path)
            self._root = yaml.compose(text, _LOADER)
        except yaml.YAMLError as error:
            mark = getattr(error, "problem_mark", None)
            raise GuidelineError(
                f"{where(path, mark and mark.line + 1)}: not valid YAML"
                f" ({getattr(error, 'problem', 'a control character')})."
                f" {_advice(text, mark.line if mark else 0)}"
            ) from None
        if not isinstance(self._root, yaml.MappingNode):
            raise GuidelineError(
                f"{where(path, 1)}: not a guideline. Start with `version: 1`, and `events:` or `fields:`."
            )
        self.content: dict[str, Any] = self._value(self._root)

    def validate(self, kind: type[GuidelineT]) -> GuidelineT:
        try:
            return kind.model_validate({"name": self.path.stem, **self.content}, context=self.path)
        except ValidationError as error:
            problems = dict.fromkeys(self._explain(details) for details in error.errors()[:_MOST_PROBLEMS])
        raise GuidelineError("\n".join(problems))

    def _explain(self, details: ErrorDetails) -> str:
        keys = [key for key in details["loc"] if key != "[key]"]
        if isinstance(mistake := details.get("ctx", {}).get("error"), Mistake):
            return self.describe([*keys, *mistake.path], str(mistake))
        return self.describe(keys, _FIXES.get(details["type"], f"{details['msg']}."))

    def describe(self, keys: Sequence[str | int], problem: str) -> str:
        """The problem, behind the file, line and path of the entry that `keys` lead to."""
        node, line = self._root, 0
        for key in keys:
            if isinstance(node, yaml.MappingNode) and key in (entries := self._entries(node)):
                key_node, node = entries[str(key)]
                line = key_node.start_mark.line
            elif isinstance(node, yaml.SequenceNode) and isinstance(key, int):
                node = node.value[key]
                line = node.start_mark.line
        names = ".".join(key for key in keys if isinstance(key, str))
        return f"{where(self.path, line + 1)}: {names}: {problem}"

    def _value(self, node: yaml.Node) -> Any:
        if isinstance(node, yaml.MappingNode):
            return {key: self._value(value) for key, (_, value) in self._entries(node).items()}
        if isinstance(node, yaml.SequenceNode):
            return [self._value(item) for item in node.value]
        return node.value

    def _entries(self, node: yaml.MappingNode) -> dict[str, tuple[yaml.Node, yaml.Node]]:
        entries: dict[str, tuple[yaml.Node, yaml.Node]] = {}
        written = set()
        for key, value in node.value:
            if not isinstance(key, yaml.ScalarNode):
                raise self._error(key, _QUOTE_IT)
            if key.value in written:
                raise self._error(key, f"{key.value!r} stands twice. Remove or rename one.")
            written.add(key.value)
            if key.value == MERGE and isinstance(value, yaml.MappingNode):
                entries |= {name: pair for name, pair in self._entries(value).items() if name not in written}
            else:
                entries[key.value] = (key, value)
        return entries

    def _error(self, node: yaml.Node, problem: str) -> GuidelineError:
        return GuidelineError(f"{where(self.path, node.start_mark.line + 1)}: {problem}")


def _advice(text: str, line: int) -> str:
    """The parser names the line after a key that it could not finish."""
    near = text.split("\n")[max(line - 1, 0) : line + 1]
    if any(it.lstrip("\ufeff").startswith("```") for it in near):
        return "Remove the ``` lines around it."
    if any("\xa0" in it for it in near):
        return "This line or the one before has a non-breaking space. Type a plain space in its place."
    return f"Indent with spaces. {_QUOTE_IT}"


def _measure(text: str, path: Path) -> None:
    """Refuse what is past the limits from the parser's events, before anything is built."""
    events, size = yaml.parse(text, _LOADER), Size()
    anchored: dict[str, tuple[int, int, int] | None] = {}
    line = 0

    def height(event: Any, level: int) -> int:
        """Count the node that starts with this event. Returns how many levels it holds."""
        nonlocal line
        line = event.start_mark.line + 1
        if isinstance(event, yaml.AliasEvent):
            if not (target := anchored.get(str(event.anchor), (0, 0, 0))):
                raise Mistake("this entry refers to itself. Remove the alias.")
            size.add(target[0], target[1], level + target[2])
            return target[2]
        entries, characters, levels = size.entries, size.characters, 0
        size.add(1, len(getattr(event, "value", "")), level)
        anchored[event.anchor] = None
        if isinstance(event, yaml.CollectionStartEvent):
            while not isinstance(inner := next(events), yaml.CollectionEndEvent):
                levels = max(levels, 1 + height(inner, level + 1))
        anchored[event.anchor] = size.entries - entries, size.characters - characters, levels
        return levels

    try:
        for event in events:
            if isinstance(event, yaml.NodeEvent):
                height(event, 0)
    except Mistake as mistake:
        raise GuidelineError(f"{where(path, line)}: {mistake}") from None
