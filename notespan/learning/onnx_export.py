"""From the trained network to int8 ONNX."""

import logging
import warnings
from pathlib import Path

import onnx
import torch
from onnxruntime.quantization import QuantType, quantize_dynamic
from torch import Tensor, nn

from notespan.extractors.local.folder import LINKER, READER
from notespan.extractors.local.words import Encoded
from notespan.learning.losses import SpanNetwork
from notespan.learning.network import OneWindowLinker, OneWindowReader


def export(network: SpanNetwork, sample: Encoded, folder: Path) -> None:
    """`sample` is any window of several words."""
    tokens, edges, sentences, allowed = map(torch.from_numpy, sample)
    reader = OneWindowReader(network.reader).eval()
    with torch.no_grad():
        states, spans, _ = reader(tokens, edges, sentences, allowed)
    _export(reader, folder / READER, tokens=tokens, edges=edges, sentences=sentences, allowed=allowed)
    _export(
        OneWindowLinker(network.linker).eval(),
        folder / LINKER,
        states=states,
        spans=spans,
        sentences=sentences,
        triggers=torch.tensor([[0, 1, 0], [2, 2, 0]]),
        slots=torch.tensor([[0, 0], [1, 0], [1, 0]]),
    )


def _export(module: nn.Module, path: Path, **inputs: Tensor) -> None:
    logging.disable(logging.WARNING)
    try:
        with warnings.catch_warnings(action="ignore"):
            torch.onnx.export(
                module,
                tuple(inputs.values()),
                path,
                input_names=list(inputs),
                dynamic_axes={name: [1 if name == "spans" else 0] for name in inputs},
                opset_version=17,
                dynamo=False,
            )
            # Seven-bit weights: with eight, the sums overflow on x86 processors that lack VNNI.
            quantize_dynamic(
                onnx.load(path),
                path,
                op_types_to_quantize=["MatMul", "Gather", "LSTM"],
                per_channel=True,
                reduce_range=True,
                weight_type=QuantType.QInt8,
            )
    finally:
        logging.disable(logging.NOTSET)
