"""Fetching a pretrained encoder."""

from typing import NamedTuple

import transformers
from torch import nn

from notespan.errors import UsageError
from notespan.extractors.local.words import Floats, Vocabulary


class Encoder(NamedTuple):
    module: nn.Module
    size: int
    vocabulary: Vocabulary
    embeddings: Floats


def load_encoder(name: str) -> Encoder:
    """A BERT-like model, by its name on the Hugging Face hub or from a folder. None of its code is run."""
    transformers.logging.set_verbosity_error()  # type: ignore[no-untyped-call]
    transformers.logging.disable_progress_bar()  # type: ignore[no-untyped-call]
    try:
        tokenizer = transformers.AutoTokenizer.from_pretrained(name, trust_remote_code=False)
        config = transformers.AutoConfig.from_pretrained(name, trust_remote_code=False)
        config.attention_probs_dropout_prob = 0.0  # dear on a CPU, and the other dropout is enough
        # Plain attention exports cleanly, and in bfloat16 on a CPU it is the faster kind.
        module = transformers.AutoModel.from_pretrained(
            name, config=config, attn_implementation="eager", dtype="float32", trust_remote_code=False
        )
        vocabulary = Vocabulary(tokenizer.backend_tokenizer)
    except (OSError, ValueError, AttributeError) as error:
        raise UsageError(
            f"--encoder: cannot load {name!r} ({str(error).splitlines()[0].rstrip('.')}). Give the name of a"
            " model on the Hugging Face hub or, without a network, a folder that holds one."
        ) from None
    # Frozen, so that words which the gold lacks stay beside the ones that it has.
    embeddings = module.get_input_embeddings().requires_grad_(False)
    return Encoder(module, module.config.hidden_size, vocabulary, embeddings.weight.numpy())
