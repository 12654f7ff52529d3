"""The network, run by onnxruntime."""

from pathlib import Path

import onnxruntime

from notespan.extractors.local.decoder import Linked, Scores
from notespan.extractors.local.folder import LINKER, READER, ModelFolder
from notespan.extractors.local.words import Encoded, Integers


class OnnxNetwork:
    """Runs one window at a time.

    Int8 scales are taken from the whole input, so in a batch a note's result would depend on its neighbours.
    """

    def __init__(self, folder: ModelFolder) -> None:
        self._reader = folder.load(READER, _session)
        self._linker = folder.load(LINKER, _session)
        self._inputs = [each.name for each in self._reader.get_inputs()]

    def read(self, window: Encoded) -> Scores:
        return Scores(*self._reader.run(None, {name: getattr(window, name) for name in self._inputs}))

    def link(self, window: Encoded, scores: Scores, triggers: Integers, slots: Integers) -> Linked:
        inputs = {"states": scores.states, "spans": scores.spans, "triggers": triggers, "slots": slots}
        return Linked(*self._linker.run(None, {**inputs, "sentences": window.sentences}))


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
