"""A trained model on disk. Nothing in it is pickled, so opening one runs no code."""

import hashlib
import json
from collections.abc import Callable
from functools import cached_property
from pathlib import Path
from typing import TypeVar

from pydantic import Field
from tokenizers import Tokenizer

from notespan.errors import InputError
from notespan.extractors.local.decoding import Tuning
from notespan.extractors.local.words import Vocabulary
from notespan.files import read_text
from notespan.guidelines import EventGuideline, load_guideline

FORMAT_VERSION = 1

CARD = "model.json"
GUIDELINE = "guideline.yaml"
TOKENIZER = "tokenizer.json"
READER = "reader.onnx"
LINKER = "linker.onnx"
FILTER = "filter.npz"
SCORES = "scores.csv"
PARTS = (GUIDELINE, TOKENIZER, READER, LINKER, FILTER)

T = TypeVar("T")


class Card(Tuning):
    """The settings that extraction needs, and a record of the training."""

    version: int = FORMAT_VERSION
    fingerprint: str
    training: dict[str, str | int | float] = Field(default_factory=dict)


class ModelFolder:
    """Reads each part when it is first needed."""

    def __init__(self, path: Path) -> None:
        self.path = path
        if not (path / CARD).is_file():
            raise InputError(f"{path}: no {CARD} here. Give --weights a folder that `notespan train` wrote.")
        version = self.load(CARD, lambda file: json.loads(read_text(file).encode())["version"])
        if version != FORMAT_VERSION:
            raise InputError(
                f"{path / CARD}: this notespan reads version {FORMAT_VERSION} of the model format, not"
                f" {version}. Upgrade notespan, or train the model again."
            )
        self.card = self.load(CARD, lambda file: Card.model_validate_json(read_text(file).lstrip("\ufeff")))

    @cached_property
    def guideline(self) -> EventGuideline:
        guideline = load_guideline(self.path / GUIDELINE)
        assert isinstance(guideline, EventGuideline)
        return guideline

    @cached_property
    def vocabulary(self) -> Vocabulary:
        return Vocabulary(self.load(TOKENIZER, lambda file: Tokenizer.from_file(str(file))))

    def load(self, name: str, reader: Callable[[Path], T]) -> T:
        try:
            return reader(self.path / name)
        except Exception:  # onnxruntime and tokenizers raise nothing narrower
            raise InputError(
                f"{self.path / name}: missing or damaged. Copy the whole model folder again, or retrain."
            ) from None


def fingerprint(path: Path) -> str:
    """Changes whenever a part of the model does."""
    return hashlib.sha256(b"".join((path / name).read_bytes() for name in PARTS)).hexdigest()
