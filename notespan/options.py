"""Every setting of an extraction. The command's options and the functions' keywords have the same names."""

import os
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, fields
from functools import cache
from pathlib import Path
from typing import Any, Literal, NamedTuple, TypedDict

from notespan.errors import UsageError, choices

StrPath = str | os.PathLike[str]
Strategy = Literal["one-step", "two-step"]
Selection = Literal["similar", "mmr", "zero-one-many"]
InstructorMode = Literal["tools", "json", "md-json"]
LabelsBy = Literal["llm", "classifier", "ensemble"]

VOTING_TEMPERATURE = 0.7
PATH_OPTIONS = ("examples", "weights", "embedding")

CHOICE = "What to extract with"
MODEL = "The LLM"
PACE = "Requests to the LLM"
EXAMPLES = "Prompting"
EVENTS = "Prompting for events"
RECORDS = "Prompting for records"
QUESTIONS = "Prompting for questions"
RELIABILITY = "More reliable, for more requests"
PROMPTING = (EXAMPLES, EVENTS, RECORDS, QUESTIONS, RELIABILITY)


class Keywords(TypedDict, total=False):
    """`Options` as callers give them, for editors and type checkers."""

    events: Sequence[str]
    weights: StrPath
    model: str
    base_url: str
    api_key: str
    api_version: str
    entra: bool
    temperature: float
    seed: int
    max_tokens: int
    reasoning_effort: str
    cache_marks: bool
    instructor: InstructorMode
    concurrency: int
    timeout: float
    token_budget: int
    examples: StrPath
    select: Selection
    shots: int
    embedding: str
    strategy: Strategy
    chunk_size: int
    focus: bool
    second_pass: bool
    context: int
    labels_by: LabelsBy
    stages: Sequence[str]
    votes: int
    verify: bool
    reflect: bool


class Flag(NamedTuple):
    """How the command offers an option."""

    group: str
    shown: str
    """What stands for its value. For a switch, its flags."""
    help: str
    minimum: float | None = None


def _option(default: Any, group: str, shown: str, help: str, minimum: float | None = None) -> Any:
    return field(default=default, metadata={Flag: Flag(group, shown, help.format(default), minimum)})


@dataclass(frozen=True, kw_only=True)
class Options:
    """Made once, by `Task.options`, with every default filled in."""

    events: Sequence[str] = _option((), CHOICE, "A,B", "Only these event types.")
    weights: str | None = _option(None, CHOICE, "DIR", "A local model made by `notespan train`.")

    model: str = _option("", MODEL, "NAME", "Send the input to this model (on Azure, this deployment).")
    base_url: str | None = _option(None, MODEL, "URL", "An OpenAI-compatible endpoint. [default: OpenAI]")
    api_key: str | None = field(default=None, repr=False)
    api_version: str | None = _option(None, MODEL, "DATE", "Use Azure's dated API, not v1.")
    entra: bool = _option(False, MODEL, "--entra", "Sign in to Azure with Microsoft Entra.")
    temperature: float | None = _option(
        None,
        MODEL,
        "X",
        f"How much replies vary. [default: 0, or {VOTING_TEMPERATURE} for votes, if the model allows it]",
        0,
    )
    seed: int | None = _option(
        None, MODEL, "N", "The seed of the server's sampling. Each vote gets the next.", 0
    )
    max_tokens: int | None = _option(
        None, MODEL, "N", "The longest reply. [default: by the model and the input]", 1
    )
    reasoning_effort: str | None = _option(
        None, MODEL, "LEVEL", "How long the model thinks, such as none, low or high."
    )
    cache_marks: bool | None = _option(
        None, MODEL, "--cache-marks/--no-cache-marks", "Mark the guideline for caching. [default: by model]"
    )
    instructor: InstructorMode | None = _option(
        None, MODEL, "", "How to ask an endpoint that has no strict output."
    )

    concurrency: int = _option(8, PACE, "N", "The most requests at once. [default: {}]", 1)
    timeout: float = _option(900, PACE, "SECONDS", "The wait for a reply. [default: {}]", 0.01)
    token_budget: int | None = _option(None, PACE, "N", "Stop after this many tokens, in and out.", 1)

    examples: str | None = _option(None, EXAMPLES, "GOLD", "Choose examples from these labelled notes.")
    select: Selection = _option("similar", EXAMPLES, "", "How to choose the examples. [default: {}]")
    shots: int = _option(
        3, EXAMPLES, "N", "How many examples to show. [default: {}, or the guideline's own]", 0
    )
    embedding: str | None = _option(
        None, EXAMPLES, "NAME|DIR", "Compare notes by this sentence-embedding model, not by TF-IDF."
    )

    strategy: Strategy = _option(
        "one-step", EVENTS, "", "Ask for whole events, or for triggers and then arguments. [default: {}]"
    )
    chunk_size: int = _option(12_000, EVENTS, "N", "Characters per request. [default: {}]", 200)
    focus: bool = _option(False, EVENTS, "--focus", "Send only the sentences likely to matter.")

    second_pass: bool = _option(False, RECORDS, "--second-pass", "Read the notes again for what was missed.")
    context: int = _option(
        32_000, RECORDS, "TOKENS", "The model's window. Longer input is read in parts. [default: {}]", 1
    )
    labels_by: LabelsBy | None = _option(
        None, RECORDS, "", "What decides label fields. The classifier is fitted on --examples."
    )

    stages: Sequence[str] = _option(
        (), QUESTIONS, "A,B", "Run only these stages, of question, evidence, answer and links."
    )

    votes: int = _option(
        1, RELIABILITY, "R", "Ask R times, and keep what at least half of the samples found.", 1
    )
    verify: bool = _option(
        False,
        RELIABILITY,
        "--verify/--no-verify",
        "Have the model check each finding against its evidence. [default: by guideline]",
    )
    reflect: bool = _option(
        False,
        RELIABILITY,
        "--reflect/--no-reflect",
        "Have the model correct its own answer first. [default: with --verify]",
    )

    given: frozenset[str] = frozenset()
    """The names of those that the user set."""

    @classmethod
    def of(cls, keywords: Mapping[str, Any], **defaults: Any) -> "Options":
        """A keyword that is None is not given. Any mistake is an error here, before it can cost anything."""
        given = {name: _checked(name, value) for name, value in keywords.items() if value is not None}
        defaults["reflect"] = given.get("verify", False)
        options = cls(**defaults | given, given=frozenset(given))
        if options.votes > 1 and options.temperature == 0:
            raise UsageError(
                "--votes needs samples that can differ. Raise --temperature above 0, or leave it out."
            )
        return options

    @property
    def paths(self) -> list[Path]:
        """The files and folders that these name. A model's name at a hub is one that does not exist."""
        return [Path(path) for name in PATH_OPTIONS if (path := getattr(self, name))]

    def refuse(self, names: Collection[str], why: str) -> None:
        """Raises if the user set any of these."""
        if unfit := self.given.intersection(names):
            raise UsageError(f"{flag(min(unfit))} {why}")


FLAGS: dict[str, Flag] = {it.name: it.metadata[Flag] for it in fields(Options) if it.metadata}


def flag(name: str) -> str:
    return f"--{name.replace('_', '-')}"


def in_groups(*groups: str) -> list[str]:
    return [name for name, it in FLAGS.items() if it.group in groups]


def _checked(name: str, value: Any) -> Any:
    # Imported here so that `--help` does not wait for Pydantic.
    from pydantic import ValidationError

    if name not in Keywords.__annotations__:
        raise UsageError(choices("option", name, Keywords.__annotations__))
    try:
        _adapter(name).validate_python(value, strict=name not in ("examples", "weights"))
    except ValidationError as error:
        raise UsageError(f"{name}: {error.errors()[0]['msg']}.") from None
    if name in FLAGS and (minimum := FLAGS[name].minimum) is not None and not value >= minimum:
        raise UsageError(f"{name} must be at least {minimum}.")
    if name != "api_key" and value in ("", [], ()):
        raise UsageError(f"{name} is empty. Give it a value, or leave it out.")
    if isinstance(value, os.PathLike):
        return os.fspath(value)
    return tuple(value) if isinstance(value, list) else value


@cache
def _adapter(name: str) -> Any:
    from pydantic import TypeAdapter

    return TypeAdapter(Keywords.__annotations__[name])
