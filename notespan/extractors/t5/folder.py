"""What a fine-tuned T5's folder holds. Nothing in it is pickled, so opening one runs no code."""

from typing import Literal

from pydantic import Field

from notespan.extractors.local.folder import FORMAT_VERSION, GUIDELINE, TOKENIZER
from notespan.model import Value
from notespan.options import Strategy

CONFIG = "config.json"
WEIGHTS = "model.safetensors"
PARTS = (GUIDELINE, TOKENIZER, CONFIG, WEIGHTS)


class T5Settings(Value):
    """How the model was taught, and so how it must be asked."""

    strategy: Strategy
    chunk_size: int = Field(gt=0)
    """The most characters to read in one go."""
    max_tokens: int = Field(gt=0)
    """An answer that is longer counts as cut off."""


class T5Card(T5Settings):
    """The settings that extraction needs, and a record of the training."""

    version: int = FORMAT_VERSION
    method: Literal["t5"] = "t5"
    fingerprint: str
    languages: list[str] = Field(default_factory=list)
    training: dict[str, str | int | float] = Field(default_factory=dict)
