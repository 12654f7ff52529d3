"""What in a guideline would hurt extraction, and where it disagrees with gold, each with its line."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from pydantic import ValidationError

from notespan.errors import GuidelineError, InputError
from notespan.guidelines import BUILT_IN, Argument, Guideline, RecordField, load_guideline
from notespan.guidelines.base import Keys, Mistake
from notespan.guidelines.loader import guideline_class
from notespan.guidelines.names import BINARY_LABEL
from notespan.guidelines.parts import Finding, by_list, parts, unused, uses
from notespan.guidelines.yaml_file import YamlFile
from notespan.tasks import task_for


def check_content(guideline: Guideline) -> Iterator[Finding]:
    yield from _undefined(guideline)
    yield from _indistinct(guideline)
    yield from task_for(guideline).faults()
    yield from _unexemplified(guideline)


def _undefined(guideline: Guideline) -> Iterator[Finding]:
    """Labels speak for the argument or field that has them, and a yes-or-no argument for its one label."""
    found = dict(parts(guideline))

    def needs_definition(keys: Keys) -> bool:
        part, holder = found[keys], found.get(keys[:-2])
        if isinstance(holder, Argument) and list(holder.labels) == [BINARY_LABEL] and holder.definition:
            return False
        return not (part.definition.strip() or (isinstance(part, Argument | RecordField) and part.labels))

    for keys, names in by_list(filter(needs_definition, found)).items():
        message = f"no definition for {', '.join(names)}. A model has only the name to go by."
        yield Finding("problem", keys, message)


def _indistinct(guideline: Guideline) -> Iterator[Finding]:
    alike = defaultdict(list)
    for keys, part in parts(guideline):
        alike[keys[:-1], "differ only in letter case", str(keys[-1]).casefold()].append(str(keys[-1]))
        if words := " ".join(part.definition.casefold().split()):
            alike[keys[:-1], "have the same definition", words].append(str(keys[-1]))
    for (keys, fault, _), names in alike.items():
        if len(names) > 1:
            yield Finding("problem", keys, f"{' and '.join(names)} {fault}. Tell them apart, or keep one.")


def _unexemplified(guideline: Guideline) -> Iterator[Finding]:
    if not guideline.examples:
        message = "there are none. Add a few, or give `extract` labelled notes with --examples."
        yield Finding("advice", ("examples",), message)
        return
    used = uses(guideline, guideline.worked_examples)
    # Prompts explain an argument once for all the types that share it, so one type's example serves all.
    first_with: dict[tuple[str | int, str], Keys] = {}
    for keys, part in parts(guideline):
        if isinstance(part, Argument):
            first = first_with.setdefault((keys[-1], part.model_dump_json()), keys)
            for below in [(), *(("labels", label) for label in part.labels)] if first != keys else []:
                used[*first, *below] += used[*keys, *below]
                used[*keys, *below] = 1
    for keys, names in unused(guideline, used).items():
        yield Finding("advice", keys, f"no example of {', '.join(names)}.")


def check_examples(guideline: Guideline, places: list[int]) -> Iterator[Finding]:
    """Examples that load, but teach the wrong thing. `places` has each one's position in the file."""
    seen: dict[tuple[str | None, ...], int] = {}
    for place, result in zip(places, guideline.worked_examples, strict=True):
        if (first := seen.setdefault((result.text, *result.meta.values()), place)) != place:
            yield Finding("problem", ("examples", place), f"example {first + 1} has the same text. Keep one.")
        if names := task_for(guideline).unquoted(result):
            message = f"no quotes for {', '.join(names)}. Add `quotes:`, which a model learns to give."
            yield Finding("advice", ("examples", place), message)


def check_against_gold(guideline: Guideline, gold: Path) -> Iterator[Finding]:
    tally = task_for(guideline).disagreements(gold)
    if not tally.notes:
        raise InputError(f"{gold}: there are no labelled notes here.")
    yield from tally.findings()
    for keys, names in unused(guideline, tally.used).items():
        yield Finding("advice", keys, f"the gold never has {', '.join(names)}.")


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
    task_for(guideline).linker  # noqa: B018  It raises if a vocabulary cannot be read.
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
    kind = guideline_class(file.content)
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
