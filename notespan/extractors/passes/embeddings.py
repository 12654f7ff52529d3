"""Sentence embeddings from a model such as MiniLM, computed on this machine."""

from collections.abc import Sequence
from functools import cache, lru_cache
from pathlib import Path

import numpy as np
import onnxruntime
from numpy.typing import NDArray
from tokenizers import Tokenizer

from notespan.errors import InputError, warn

_MOST_TOKENS = 256
_TOKENIZER, _NETWORK = "tokenizer.json", "onnx/model.onnx"


@cache
def sentence_embedder(model: str) -> "SentenceEmbedder":
    """The model in this folder, or else the one of this name at the Hugging Face Hub."""
    return SentenceEmbedder(_file(model, _TOKENIZER), _file(model, _NETWORK))


class SentenceEmbedder:
    def __init__(self, tokenizer: Path, network: Path) -> None:
        onnxruntime.disable_telemetry_events()
        options = onnxruntime.SessionOptions()
        options.add_session_config_entry("session.intra_op.allow_spinning", "0")
        try:
            self._tokenizer = Tokenizer.from_file(str(tokenizer))
            self._session = onnxruntime.InferenceSession(str(network), options, ["CPUExecutionProvider"])
        except Exception:  # Neither library has a root class of its own.
            raise InputError(f"{tokenizer.parent}: this model cannot be loaded. Download it again.") from None
        # The same examples are embedded for retrieval and for the classifier.
        self._embed = lru_cache(maxsize=20_000)(self._compute)
        self._tokenizer.no_padding()
        self._tokenizer.enable_truncation(_MOST_TOKENS)

    def __call__(self, texts: Sequence[str]) -> NDArray[np.float32]:
        """A row of unit length for each text. Each runs alone, so its row does not depend on the others."""
        return np.array([self._embed(text) for text in texts])

    def _compute(self, text: str) -> NDArray[np.float32]:
        ids = np.array([self._tokenizer.encode(text).ids], dtype=np.int64)
        inputs = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": np.zeros_like(ids)}
        states = self._session.run(None, {it.name: inputs[it.name] for it in self._session.get_inputs()})[0]
        mean: NDArray[np.float32] = states[0].mean(axis=0)
        return mean / np.linalg.norm(mean)


def _file(model: str, name: str) -> Path:
    if Path(model).is_dir():
        for path in (Path(model, name), Path(model, Path(name).name)):
            if path.is_file():
                return path
        raise InputError(f"{model}: there is no {name} here. --embedding needs {_TOKENIZER} and {_NETWORK}.")

    from huggingface_hub import hf_hub_download, try_to_load_from_cache

    try:
        if isinstance(cached := try_to_load_from_cache(model, name), str):
            return Path(cached)
        warn(f"downloading {name} of {model} from the Hugging Face Hub. No note is sent.")
        return Path(hf_hub_download(model, name))
    except Exception as error:  # The hub's own errors, and those of whichever HTTP library it uses.
        raise InputError(
            f"--embedding: {model} is no folder, and its {name} could not be downloaded"
            f" ({type(error).__name__}). Check the name. Without a network, copy {_TOKENIZER} and {_NETWORK}"
            " into a folder and name that."
        ) from None
