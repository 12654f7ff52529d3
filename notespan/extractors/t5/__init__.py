"""A fine-tuned T5, which answers the LLM strategies' questions on this machine."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from notespan.extras import require
from notespan.guidelines import EventGuideline

if TYPE_CHECKING:
    from notespan.extractors.t5.extractor import T5Extractor


def open_generator(
    guideline: EventGuideline, weights: Path, type_names: Sequence[str] | None = None
) -> "T5Extractor":
    """The extractor of a folder that `train --method t5` wrote. Only this imports torch."""
    require("train", f"the T5 model in {weights}", "torch", "transformers")
    from notespan.extractors.t5.extractor import T5Extractor

    return T5Extractor(guideline, weights, type_names)
