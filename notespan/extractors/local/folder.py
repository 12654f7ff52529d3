"""A trained model on disk. Nothing in it is pickled, so opening one runs no code."""

import hashlib
import json
from collections.abc import Callable
from functools import cached_property
from pathlib import Path
from typing import Generic, TypeVar

from pydantic import BaseModel, Field
from tokenizers import Tokenizer

from notespan.errors import InputError, UsageError
from notespan.extractors.local.decoder import Tuning
from notespan.extractors.local.words import Vocabulary
from notespan.files import read_text
from notespan.guidelines import EventGuideline, load_guideline

FORMAT_VERSION = 2

CARD = "model.json"
GUIDELINE = "guideline.yaml"
TOKENIZER = "tokenizer.json"
READER = "reader.onnx"
LINKER = "linker.onnx"
FILTER = "filter.npz"
SCORES = "scores.csv"
PARTS = (GUIDELINE, TOKENIZER, READER, LINKER, FILTER)

T = TypeVar("T")
CardT = TypeVar("CardT", bound=BaseModel)


class Card(Tuning):
    """The settings that extraction needs, and a record of the training."""

    version: int = FORMAT_VERSION
    fingerprint: str
    languages: list[str] = Field(default_factory=list)
    """Of the training notes. A note in any other fails. With none, no note does."""
    training: dict[str, str | int | float] = Field(default_factory=dict)


class Folder(Generic[CardT]):
    """Reads each part when it is first needed."""

    def __init__(self, path: Path, card_type: type[CardT]) -> None:
        self.path = path
        if not (path / CARD).is_file():
            raise InputError(f"{path}: no {CARD} here. Give --weights a folder that `notespan train` wrote.")
        version = self.load(CARD, lambda file: json.loads(read_text(file).encode())["version"])
        if version not in range(1, FORMAT_VERSION + 1):
            raise InputError(
                f"{path / CARD}: this notespan reads the model format up to version {FORMAT_VERSION}, not"
                f" {version}. Upgrade notespan, or train the model again."
            )
        self.card = self.load(CARD, lambda it: card_type.model_validate_json(read_text(it).lstrip("\ufeff")))

    @cached_property
    def guideline(self) -> EventGuideline:
        guideline = load_guideline(self.path / GUIDELINE)
        assert isinstance(guideline, EventGuideline)
        return guideline

    def load(self, name: str, reader: Callable[[Path], T]) -> T:
        try:
            return reader(self.path / name)
        except Exception:  # onnxruntime and tokenizers raise nothing narrower
            raise InputError(
                f"{self.path / name}: missing or damaged. Copy the whole model folder again, or retrain."
            ) from None


class ModelFolder(Folder[Card]):
    """A span model."""

    def __init__(self, path: Path) -> None:
        if holds_generator(path):
            raise UsageError(f"{path} is a T5 model, which has no sentence filter. Give a span model.")
        super().__init__(path, Card)

    @cached_property
    def vocabulary(self) -> Vocabulary:
        return Vocabulary(self.load(TOKENIZER, lambda file: Tokenizer.from_file(str(file))))


def holds_generator(path: Path) -> bool:
    """Whether `train --method t5` wrote this folder. What is wrong with a card is told on opening it."""
    try:
        return bool(json.loads((path / CARD).read_bytes())["method"] == "t5")
    except (OSError, ValueError, LookupError, TypeError):
        return False


def fingerprint(path: Path) -> str:
    """Changes whenever a part of the model does."""
    return hashlib.sha256(b"".join((path / name).read_bytes() for name in PARTS)).hexdigest()
