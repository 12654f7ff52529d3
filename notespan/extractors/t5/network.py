"""A T5 and its tokenizer, run by torch."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

import torch
import transformers
from tokenizers import Tokenizer
from torch import Tensor
from torch.nn.utils.rnn import pad_sequence

T = TypeVar("T")
DEVICE = torch.device("cuda" if torch.cuda.is_available() else "cpu")
_BATCH_TOKENS = 4096


class Generation(NamedTuple):
    text: str
    finished: bool


class Generator:
    def __init__(self, model: Any, tokenizer: Tokenizer) -> None:
        self.model = model.to(DEVICE)
        self.tokenizer = tokenizer
        tokenizer.no_truncation()
        tokenizer.no_padding()

    def encode(self, text: str) -> list[int]:
        return [*self.tokenizer.encode(text, add_special_tokens=False).ids, self.model.config.eos_token_id]

    def spells(self, text: str) -> bool:
        """Whether the model can read this text, and write it."""
        return self._decode(self.encode(text)).text == text

    def inputs(self, prompts: Sequence[list[int]]) -> dict[str, Tensor]:
        return {
            "input_ids": padded(prompts, self.model.config.pad_token_id),
            "attention_mask": padded([[1] * len(prompt) for prompt in prompts], 0),
        }

    def generate(self, prompts: Iterable[str], max_tokens: int) -> Iterator[tuple[str, Generation]]:
        """Each prompt with its greedy answer, the shortest prompts first."""
        encoded = {prompt: self.encode(prompt) for prompt in prompts}
        ordered = sorted(encoded, key=lambda prompt: len(encoded[prompt]))
        for batch in batches(ordered, lambda prompt: len(encoded[prompt]), _BATCH_TOKENS):
            rows = self.model.generate(
                **self.inputs([encoded[it] for it in batch]), max_new_tokens=max_tokens
            )
            yield from zip(batch, map(self._decode, rows[:, 1:].tolist()), strict=True)

    def _decode(self, tokens: list[int]) -> Generation:
        end = self.model.config.eos_token_id
        said = tokens[: tokens.index(end)] if end in tokens else tokens
        return Generation(self.tokenizer.decode(said, skip_special_tokens=False).strip(), end in tokens)


def load_model(source: str | Path, **options: Any) -> Any:
    """By its name on the Hugging Face hub or from a folder. None of its code is run."""
    transformers.logging.set_verbosity_error()  # type: ignore[no-untyped-call]
    transformers.logging.disable_progress_bar()  # type: ignore[no-untyped-call]
    model = transformers.AutoModelForSeq2SeqLM.from_pretrained(
        source, attn_implementation="eager", dtype="float32", trust_remote_code=False, **options
    )
    # Greedy, whatever the model's maker preferred.
    special = ("decoder_start_token_id", "eos_token_id", "pad_token_id")
    model.generation_config = transformers.GenerationConfig(  # type: ignore[no-untyped-call]
        **{name: getattr(model.config, name) for name in special}
    )
    return model


def padded(rows: Sequence[list[int]], filler: int) -> Tensor:
    return pad_sequence(list(map(torch.tensor, rows)), batch_first=True, padding_value=filler).to(DEVICE)


def batches(items: Iterable[T], size: Callable[[T], int], limit: int) -> Iterator[list[T]]:
    """Runs of items that, padded to their largest, stay within the limit. One that is over it goes alone."""
    batch: list[T] = []
    largest = 0
    for item in items:
        if batch and max(largest, size(item)) * (len(batch) + 1) > limit:
            yield batch
            batch, largest = [], 0
        batch.append(item)
        largest = max(largest, size(item))
    if batch:
        yield batch
