"""From what the user gave as `--schema` to a guideline."""

from functools import cache
from os import PathLike
from pathlib import Path

from notespan.errors import GuidelineError
from notespan.guidelines.base import Mistake, choices
from notespan.guidelines.brat_conf import read_conf_guideline
from notespan.guidelines.events import EventGuideline
from notespan.guidelines.mapping import check_mapping
from notespan.guidelines.yaml_file import YamlFile

BUILT_IN = {path.stem: path for path in sorted((Path(__file__).parent / "builtin").glob("*.yaml"))}


def load_guideline(schema: str | PathLike[str] | EventGuideline) -> EventGuideline:
    """A built-in guideline by name, or the one in a YAML file or a BRAT `annotation.conf`."""
    if isinstance(schema, EventGuideline):
        return schema
    path = BUILT_IN.get(schema, Path(schema)) if isinstance(schema, str) else Path(schema)
    if not path.is_file():
        if path.suffix or len(path.parts) > 1:
            raise GuidelineError(f"{path}: no such guideline file.")
        raise GuidelineError(f"{choices('guideline', str(schema), BUILT_IN)} Or give the path of a file.")
    return _load_file(path, path.resolve(), path.read_bytes())


@cache
def _load_file(path: Path, *_identity: object) -> EventGuideline:
    """Cached by content, so that a loop does not parse a file again and an edit is not missed."""
    if path.suffix.lower() == ".conf":
        return read_conf_guideline(path)
    file = YamlFile(path)
    guideline = file.validate(EventGuideline)
    for source in guideline.mappings.keys() & BUILT_IN.keys() - {guideline.name}:
        try:
            check_mapping(guideline, load_guideline(source))
        except Mistake as mistake:
            raise GuidelineError(file.describe(mistake.path, str(mistake))) from None
    return guideline
