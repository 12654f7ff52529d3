"""Writing a guideline as YAML, and changing the definitions in its file while the rest stays as it was."""

import io
import re
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from difflib import SequenceMatcher
from functools import reduce
from operator import getitem
from pathlib import Path
from textwrap import wrap
from typing import Any

from ruamel.yaml import YAML
from ruamel.yaml.comments import CommentedMap, CommentedSeq
from ruamel.yaml.error import YAMLError
from ruamel.yaml.resolver import VersionedResolver
from ruamel.yaml.scalarstring import FoldedScalarString

from notespan.errors import GuidelineError, warn
from notespan.files import read_text
from notespan.guidelines.base import BaseGuideline, all_parts
from notespan.guidelines.loader import BUILT_IN, Guideline
from notespan.guidelines.yaml_file import MERGE, GuidelineT, YamlFile

Place = tuple[str, ...]
"""The keys that lead to a part, such as `("events", "Fall", "arguments", "place")`."""

_WIDTH = 90
_UNWRAPPED = 1_000_000
_OUTLINE_HEADER = """\
# Put a definition in each pair of empty quotes. Where a label denies a finding, write it as
#   label: {definition: ..., marks: negated}
# Then add `rules:` and `examples:`, and run `notespan schema THIS_FILE --check`.
"""


def definitions(guideline: Guideline) -> dict[Place, str]:
    return {place: part.definition for place, part in all_parts(guideline)}


def revised(
    guideline: GuidelineT, changes: Mapping[Place, str], example_ids: Sequence[str] | None = None
) -> GuidelineT:
    content = _content(guideline)
    for place, definition in changes.items():
        reduce(getitem, place, content)["definition"] = definition
    if example_ids is not None:
        content["example_ids"] = list(example_ids)
    # They know their folder, which their content does not say.
    return type(guideline).model_validate(content).model_copy(update={"vocabularies": guideline.vocabularies})


def moved(guideline: GuidelineT, file: Path) -> GuidelineT:
    """With the paths that it needs if it is saved as this file."""
    sources = {name: it.seen_from(file) for name, it in guideline.vocabularies.items()}
    return guideline.model_copy(update={"vocabularies": sources})


def guideline_yaml(guideline: Guideline) -> str:
    return to_yaml({"version": guideline.version, **_content(guideline)})


def outline_yaml(guideline: Guideline) -> str:
    """With a place for each definition. An argument that types share is written, and so defined, once."""
    content = {"version": guideline.version, "name": guideline.name, "description": "", **_content(guideline)}
    shared: dict[tuple[str, str], CommentedMap] = {}
    anchors: Counter[str] = Counter()
    for place, _ in all_parts(guideline):
        *within, kind, name = map(str, place)
        holder = reduce(getitem, [*within, kind], content)
        if not isinstance(holder[name], dict) or isinstance(holder[name], CommentedMap):
            continue  # It is part of a shared argument.
        part = CommentedMap({"definition": "", **holder[name]})
        for key in part.keys() & {"events", "from", "to", "marks", "brat"}:
            part[key] = (CommentedMap if key == "brat" else CommentedSeq)(part[key])
            part[key].fa.set_flow_style()
        holder[name] = part if len(part) > 1 else part["definition"]
        if kind == "arguments":
            holder[name] = first = shared.setdefault((name, repr(part)), part)
            if first is not part and not first.anchor.value:
                anchors[name] += 1
                first.yaml_set_anchor(name if anchors[name] == 1 else f"{name}-{anchors[name]}")
    yaml = _yaml(_OldestYaml)
    yaml.width = _WIDTH
    return _OUTLINE_HEADER + re.sub(r" +\n", "\n", _dumped(yaml, content))


def to_yaml(content: Any) -> str:
    """Plain data, or ruamel's with its comments."""
    return _dumped(_yaml(_OldestYaml), content)


def folded(text: str) -> str:
    """A text that `to_yaml` spreads over lines, if it is long."""
    if len(text) <= _WIDTH or text != " ".join(text.split()) or not text.isprintable():
        return text
    block: Any = FoldedScalarString(text)
    lines = "\n".join(wrap(text, _WIDTH, break_long_words=False, break_on_hyphens=False))
    block.fold_pos = [found.start() for found in re.finditer("\n", lines)]
    return block  # type: ignore[no-any-return]


def source_text(schema: str, guideline: Guideline, write: Callable[[Guideline], str] = guideline_yaml) -> str:
    """The YAML that the guideline was read from. One from another kind of file is written as YAML."""
    path = BUILT_IN.get(schema, Path(schema))
    if path.suffix.lower() in (".yaml", ".yml") and _means(text := read_text(path), guideline, path):
        return text
    return write(guideline)


def rewritten(text: str, guideline: Guideline) -> str:
    """`text`, with this guideline's name, definitions, example ids and paths."""
    source = text.removeprefix("\ufeff").replace("\r\n", "\n")
    yaml = _yaml(_OnlyText, indent=_indent(source))
    with suppress(YAMLError):
        root = yaml.load(source)
        before = _dumped(yaml, root)
        _edit(root, guideline)
        after = _dumped(yaml, root)
        for edited in (_laid_out_as(source, before, after), after):
            if _means(edited, guideline, Path()):
                bom = "\ufeff" * text.startswith("\ufeff")
                return bom + (edited.replace("\n", "\r\n") if "\r\n" in text else edited)
    warn("the guideline's YAML could not be edited in place, so the new file lacks its comments.")
    return guideline_yaml(guideline)


def _content(guideline: BaseGuideline) -> dict[str, Any]:
    return guideline.model_dump(mode="json", by_alias=True, exclude_defaults=True)


def _means(text: str, guideline: Guideline, path: Path) -> bool:
    try:
        return YamlFile(path, text).validate(type(guideline)).fingerprint == guideline.fingerprint
    except GuidelineError:
        return False


class _OnlyText(VersionedResolver):
    """Reads every scalar as `YamlFile` does. `<<` is then a key like any other."""

    @property
    def versioned_resolver(self) -> dict[str, Any]:
        return {}


class _OldestYaml(VersionedResolver):
    """Puts `yes` and `no` in quotes, so that no other program takes those labels for booleans."""

    processing_version = (1, 1)


def _yaml(resolver: type[VersionedResolver], indent: int = 2) -> YAML:
    yaml = YAML()
    yaml.Resolver, yaml.preserve_quotes, yaml.width = resolver, True, _UNWRAPPED
    yaml.indent(mapping=indent, sequence=indent + 2, offset=indent)
    return yaml


def _dumped(yaml: YAML, content: Any) -> str:
    yaml.dump(content, stream := io.StringIO())
    return stream.getvalue()


def _indent(text: str) -> int:
    first = re.search(r"^(?:events|fields):.*\n(?: *(?:#.*)?\n)*( +)", text, re.MULTILINE)
    return len(first[1]) if first else 2


def _laid_out_as(source: str, before: str, after: str) -> str:
    """ruamel joins wrapped lines and moves some comments. Put back the source wherever the edit was not."""
    old, new, written = (text.splitlines(keepends=True) for text in (before, after, source))
    unchanged = SequenceMatcher(None, old, new, autojunk=False).get_matching_blocks()
    for _, start, end, first, last in reversed(SequenceMatcher(None, old, written, False).get_opcodes()):
        for at, now_at, size in unchanged:
            if at <= start and end <= at + size:
                new[start - at + now_at : end - at + now_at] = written[first:last]
                break
    return "".join(new)


def _edit(root: CommentedMap, guideline: Guideline) -> None:
    if root.get("name") != guideline.name:  # Without one, a guideline would take the new file's name.
        _put(root, "name", guideline.name)
    if root.get("example_ids", []) != guideline.example_ids:
        ids = CommentedSeq(guideline.example_ids)
        ids.fa.set_flow_style()
        _put(root, "example_ids", ids, list(root).index("name") + 1)
    homes = _homes(root, (), {})
    for name, source in guideline.vocabularies.items():
        written = reduce(_entry, ("vocabularies", name), root)
        if isinstance(written, str):
            if written != source.file:
                _put(_opened(root, ("vocabularies",), homes), name, source.file)
            continue
        for key, paths in {"file": [source.file], "synonyms": source.synonyms}.items():
            if paths and (old := _entry(written, key)) != paths and [old] != paths:
                _put(_opened(root, ("vocabularies", name), homes), key, paths if paths[1:] else paths[0])
    # An anchor comes before its aliases, so an alias that a change reached by mistake is then put back.
    for place, definition in definitions(guideline).items():
        part = reduce(_entry, place, root)
        if isinstance(part, dict):
            if _entry(part, "definition") != definition:
                _put(_opened(root, place, homes), "definition", definition)
        elif part != definition:
            _put(_opened(root, place[:-1], homes), place[-1], definition)


def _homes(mapping: CommentedMap, place: Place, found: dict[int, Place]) -> dict[int, Place]:
    """Where each mapping is written out. Anywhere else it is an alias."""
    for key, value in mapping.items():
        if isinstance(value, CommentedMap) and id(value) not in found:
            found[id(value)] = (*place, key)
            _homes(value, (*place, key), found)
    return found


def _entry(mapping: Any, key: str) -> Any:
    return mapping[key] if key in mapping else _entry(mapping[MERGE], key) if MERGE in mapping else ""


def _opened(mapping: CommentedMap, place: Place, homes: dict[int, Place]) -> CommentedMap:
    """The mapping at this place. Each alias on the way becomes a mapping that merges what it stood for."""
    for depth, key in enumerate(place, 1):
        if homes.get(id(inner := _entry(mapping, key))) != place[:depth]:
            if not inner.anchor.value:
                inner.yaml_set_anchor(f"shared_{len(homes)}")
            inner = CommentedMap({MERGE: inner})
            homes[id(inner)] = place[:depth]
            _put(mapping, key, inner)
        mapping = inner
    return mapping


def _put(mapping: CommentedMap, key: str, value: Any, at: int = 0) -> None:
    if key not in mapping:
        mapping.insert(list(mapping).index(MERGE) + 1 if MERGE in mapping else at, key, value)
        return
    if header := getattr(mapping[key], "comment", None):  # as in `definition: |  # a comment`
        mapping.yaml_set_comment_before_after_key(key, header.strip("# "), indent=mapping.lc.col)
    if key in mapping.ca.items and (beside := mapping.ca.items[key][2]) and beside.value.startswith("#"):
        beside.column, beside.value = 0, f" {beside.value}"  # two spaces after the new text, however long
    if isinstance(mapping[key], FoldedScalarString):
        value = folded(value)
    # ruamel would give the new text the old one's style, which may not be able to hold it.
    mapping[key] = None
    mapping[key] = value
