"""A fine-tuned T5, which answers the LLM strategies' questions on this machine."""

from collections.abc import Sequence
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING

from notespan.errors import UsageError
from notespan.guidelines import EventGuideline

if TYPE_CHECKING:
    from notespan.extractors.generator.extractor import GeneratorExtractor


def open_generator(
    guideline: EventGuideline, weights: Path, type_names: Sequence[str] | None = None
) -> "GeneratorExtractor":
    """The extractor of a folder that `train --method t5` wrote. Only this imports torch."""
    if not all(map(find_spec, ("torch", "transformers"))):
        raise UsageError(
            f"{weights} is a T5 model, which needs the train extra."
            ' In notespan\'s folder: pip install ".[train]"'
        )
    from notespan.extractors.generator.extractor import GeneratorExtractor

    return GeneratorExtractor(guideline, weights, type_names)
