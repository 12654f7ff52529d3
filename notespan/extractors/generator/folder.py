"""What a fine-tuned T5's folder holds. Nothing in it is pickled, so opening one runs no code."""

import json
from pathlib import Path
from typing import Literal

from pydantic import Field

from notespan.extractors.local.folder import CARD, GUIDELINE, TOKENIZER, ModelFolder
from notespan.extractors.options import Strategy
from notespan.model import Value

CONFIG = "config.json"
WEIGHTS = "model.safetensors"
PARTS = (GUIDELINE, TOKENIZER, CONFIG, WEIGHTS)


class Habits(Value):
    """How the model was taught, and so how it must be asked."""

    strategy: Strategy
    chunk_size: int = Field(gt=0)
    """The most characters to read in one go."""
    max_tokens: int = Field(gt=0)
    """An answer that is longer counts as cut off."""


class Card(Habits):
    """The settings that extraction needs, and a record of the training."""

    version: Literal[1] = 1
    method: Literal["t5"] = "t5"
    fingerprint: str
    training: dict[str, str | int | float] = Field(default_factory=dict)


class GeneratorFolder(ModelFolder):
    card: Card  # type: ignore[assignment]

    def __init__(self, path: Path) -> None:
        self.path = path
        self.card = self.load(CARD, lambda file: Card.model_validate(json.loads(file.read_bytes())))


def holds_generator(path: Path) -> bool:
    """Whether `train --method t5` wrote this folder. What is wrong with a card is told on opening it."""
    try:
        return bool(json.loads((path / CARD).read_bytes())["method"] == "t5")
    except (OSError, ValueError, LookupError, TypeError):
        return False
