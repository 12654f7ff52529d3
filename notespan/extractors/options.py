"""Every setting of an extraction. The command's options have the same names."""

from collections.abc import Sequence
from os import PathLike
from typing import Literal, TypedDict

StrPath = str | PathLike[str]
Strategy = Literal["one-step", "two-step"]
Selection = Literal["similar", "mmr", "zero-one-many"]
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
    temperature: float
    max_tokens: int
    concurrency: int

    strategy: Strategy
    examples: StrPath
    """Gold from which to choose examples for each note."""
    select: Selection
    shots: int
    chunk_size: int
    """A note of more characters than this is read in parts."""
    focus: bool
    """Send only the sentences that the local model's filter keeps."""
    embedding: str
    """The sentence-embedding model by which to choose examples."""

    verify: bool
    """Have the model check each value of a record against its evidence."""
    second_pass: bool
    """Read the notes again for what the draft of a record missed."""
    context: int
    """The model's context window, in tokens."""
    labels_by: LabelsBy
