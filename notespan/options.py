"""Every setting of an extraction. The command's options have the same names."""

from collections.abc import Sequence
from os import PathLike
from typing import Literal, TypedDict

StrPath = str | PathLike[str]
Strategy = Literal["one-step", "two-step"]
Selection = Literal["similar", "mmr", "zero-one-many"]
InstructorMode = Literal["tools", "json", "md-json"]
LabelsBy = Literal["llm", "classifier", "ensemble"]


class Options(TypedDict, total=False):
    events: Sequence[str]
    """Only these event types."""
    weights: StrPath
    """The folder of a trained local model."""

    model: str
    """The LLM's name at the endpoint. Without it, notes stay on this machine."""
    base_url: str
    api_key: str
    api_version: str
    """Selects Azure's older, dated API."""
    entra: bool
    """Sign in to Azure with Microsoft Entra, in place of a key."""
    temperature: float
    max_tokens: int
    reasoning_effort: str
    cache_marks: bool
    """Mark where the part of the prompt that all notes share ends. By default, the model's name decides."""
    instructor: InstructorMode
    """How to get JSON from an endpoint that has no strict structured output."""
    concurrency: int
    timeout: float
    """Seconds to wait for a reply."""
    token_budget: int
    """Send nothing more once this many tokens are spent."""

    strategy: Strategy
    examples: StrPath
    """Gold from which to choose examples for each note."""
    select: Selection
    shots: int
    hints: bool
    """Point out the words of a note that are triggers in the examples. On by default."""
    chunk_size: int
    """A note of more characters than this is read in parts."""
    focus: bool
    """Send only the sentences that the local model's filter keeps."""
    embedding: str
    """The sentence-embedding model by which to choose examples."""

    votes: int
    """Ask this many times, and keep what at least half of the samples found."""
    verify: bool
    """Have the model check each event or value against its evidence."""
    reflect: bool
    """Have the model correct its own answer first. By default, it does when `verify` is given."""

    second_pass: bool
    """Read the notes again for what the draft of a record missed."""
    context: int
    """The model's context window, in tokens."""
    labels_by: LabelsBy
    stages: Sequence[str]
    """For a guideline of questions, only these of its stages."""


CONCURRENCY = 8
CONTEXT = 32_000
TIMEOUT = 900
VOTING_TEMPERATURE = 0.7
MINIMUM = {
    "temperature": 0,
    "max_tokens": 1,
    "concurrency": 1,
    "timeout": 0.01,
    "token_budget": 1,
    "shots": 0,
    "chunk_size": 200,
    "context": 1,
    "votes": 1,
}


def flag(name: str) -> str:
    return f"--{name.replace('_', '-')}"
