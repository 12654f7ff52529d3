"""What in a guideline would hurt extraction, and where it disagrees with gold, each with its line."""

from dataclasses import dataclass
from pathlib import Path

from pydantic import ValidationError

from notespan.authoring.check.content import Finding, check_content, check_examples
from notespan.authoring.check.gold import check_against_gold
from notespan.errors import GuidelineError
from notespan.guidelines import BUILT_IN, EventGuideline, Guideline, RecordGuideline, load_guideline
from notespan.guidelines.base import Mistake
from notespan.guidelines.yaml_file import YamlFile


@dataclass(frozen=True)
class CheckReport:
    schema: str
    findings: list[Finding]
    file: YamlFile | None

    @property
    def problems(self) -> int:
        return sum(finding.level == "problem" for finding in self.findings)

    def __str__(self) -> str:
        lines = [self._line(it) for it in sorted(self.findings, key=lambda it: it.level != "problem")]
        problems, advice = self.problems, len(self.findings) - self.problems
        verdict = f"{problems or 'No'} problem{'s' * (problems != 1)}"
        if advice:
            verdict += f", and advice on {advice} point{'s' * (advice > 1)}"
        return "\n".join([*lines, f"{verdict}."])

    def _line(self, finding: Finding) -> str:
        level, keys, message = finding
        if self.file:
            return f"{level}: {self.file.describe(keys, message)}"
        return f"{level}: {self.schema}: {'.'.join(map(str, keys))}: {message}"


def check_guideline(schema: str, gold: Path | None = None) -> CheckReport:
    """Raises `GuidelineError` if the guideline does not load for any reason but its examples."""
    file = _yaml_file(BUILT_IN.get(schema, Path(schema)))
    findings: list[Finding] = []
    try:
        guideline = load_guideline(schema)
        places = list(range(len(guideline.examples)))
    except GuidelineError:
        if not file or not isinstance(file.content.get("examples"), list):
            raise
        guideline, places, findings = _with_sound_examples(file)
        if not findings:
            raise
    findings += [*check_examples(guideline, places), *check_content(guideline)]
    if gold:
        findings += check_against_gold(guideline, gold)
    return CheckReport(schema, findings, file)


def _yaml_file(path: Path) -> YamlFile | None:
    if not path.is_file() or path.suffix.lower() in (".conf", ".json"):
        return None
    file = YamlFile(path)
    return None if "properties" in file.content else file


def _with_sound_examples(file: YamlFile) -> tuple[Guideline, list[int], list[Finding]]:
    """Loading stops at the first example that breaks the guideline. This finds them all."""
    kind: type[Guideline] = RecordGuideline if "fields" in file.content else EventGuideline
    examples = file.content.pop("examples")
    bare = {"name": file.validate(kind).name, **file.content}
    places, findings = [], []
    for place, example in enumerate(examples):
        try:
            kind.model_validate(bare | {"examples": [example]})
            places.append(place)
        except ValidationError as error:
            mistake = error.errors()[0].get("ctx", {}).get("error")
            if not isinstance(mistake, Mistake) or mistake.path[:1] != ("examples",):
                file.content["examples"] = examples
                file.validate(kind)  # it is no example at all, which loading explains
                raise
            findings.append(Finding("problem", ("examples", place, *mistake.path[2:]), str(mistake)))
    return kind.model_validate(bare | {"examples": [examples[place] for place in places]}), places, findings
