"""The network, run by onnxruntime."""

from pathlib import Path

import onnxruntime

from notespan.extractors.local.folder import LINKER, READER, ModelFolder
from notespan.extractors.local.words import Encoded, Floats, Integers


class OnnxNetwork:
    """Runs one window at a time.

    Int8 scales are taken from the whole input, so in a batch a note's result would depend on its neighbours.
    """

    def __init__(self, folder: ModelFolder) -> None:
        self._reader = folder.load(READER, _session)
        self._linker = folder.load(LINKER, _session)

    def read(self, window: Encoded) -> tuple[Floats, Floats]:
        inputs = {"tokens": window.tokens, "edges": window.edges, "allowed": window.allowed}
        states, spans = self._reader.run(None, inputs)
        return states, spans

    def link(
        self, window: Encoded, states: Floats, spans: Floats, triggers: Integers, slots: Integers
    ) -> tuple[Floats, Floats]:
        inputs = {"states": states, "spans": spans, "triggers": triggers, "slots": slots}
        links, labels = self._linker.run(None, {**inputs, "sentences": window.sentences})
        return links, labels


def _session(path: Path) -> onnxruntime.InferenceSession:
    onnxruntime.disable_telemetry_events()
    options = onnxruntime.SessionOptions()
    # A window is too small to share out. The cores take a note each instead.
    options.intra_op_num_threads = 1
    options.log_severity_level = 4
    # That fused step takes five times as long as the two that it replaces.
    return onnxruntime.InferenceSession(
        str(path), options, providers=["CPUExecutionProvider"], disabled_optimizers=["SkipLayerNormFusion"]
    )
