"""The training loop."""

import copy
import random
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from notespan.extractors.local.layout import Layout
from notespan.extractors.local.words import Encoded, Floats, Integers
from notespan.learning.augmenting import Augmenter
from notespan.learning.batches import Batch, Batcher
from notespan.learning.examples import Example
from notespan.learning.network import IMPOSSIBLE, Linker, OneWindowLinker, OneWindowReader, Reader, coverage

ENCODER_RATE, HEAD_RATE = 1.5e-4, 2e-3
_WARM_UP = 0.06
_CHECKS = 10
_PATIENCE = 5
_NOISE = 0.015
"""A validation score this close to the best is as good, and then the longer training is preferred."""


class SpanNetwork(nn.Module):
    """Both passes, trained together. It also serves a `Decoder`, for validation."""

    def __init__(self, encoder: nn.Module, size: int, layout: Layout, longest_span: int) -> None:
        super().__init__()
        self.reader = Reader(encoder, size, layout, longest_span)
        self.linker = Linker(size, layout, longest_span)
        # Which spans each word lies in. Extraction never asks, but it is a denser lesson than spans give.
        self.inside = nn.Linear(size, len(layout.types) + layout.role_count)
        nn.init.constant_(self.inside.bias, -4)

    def loss(self, batch: Batch) -> Tensor:
        device = batch.tokens.device
        with torch.autocast(device.type, torch.bfloat16, enabled=has_bfloat16(device)):
            states, spans = self.reader(batch.tokens, batch.edges, batch.allowed, batch.mask)
        # In the margins a window lacks the context to judge.
        judged = batch.allowed[:, None] & batch.core[:, None, :, None]
        loss = (_binary_loss(spans, batch.true_spans) * judged).sum()
        inside = coverage(batch.true_spans.flatten(0, 1), self.reader.longest_span) > 1e-3
        word_loss = _binary_loss(self.inside(states.float()).mT, inside.view(spans.shape[:3]).float())
        loss += (word_loss * batch.core[:, None]).sum()
        if len(batch.slots):
            links, labels = self.linker(
                states.float(), spans, batch.sentences, batch.triggers, batch.slots, batch.rows, batch.present
            )
            links, true_links, labelled = links.flatten(1), batch.true_links.flatten(1), batch.labelled
            loss += _binary_loss(links[~labelled], true_links[~labelled]).sum()
            cues, true_cues = links[labelled], true_links[labelled]
            loss += (functional.pad(cues, (0, 1)).logsumexp(1) - (cues * true_cues).sum(1)).sum()
            labels = labels.masked_fill(~batch.possible_labels, IMPOSSIBLE)
            loss += functional.cross_entropy(labels, batch.true_labels, ignore_index=-1, reduction="sum")
        return loss / batch.mask.sum()

    def read(self, window: Encoded) -> tuple[Floats, Floats]:
        return self._run(OneWindowReader(self.reader), window.tokens, window.edges, window.allowed)

    def link(
        self, window: Encoded, states: Floats, spans: Floats, triggers: Integers, slots: Integers
    ) -> tuple[Floats, Floats]:
        return self._run(OneWindowLinker(self.linker), states, spans, window.sentences, triggers, slots)

    @torch.no_grad()
    def _run(self, module: nn.Module, *arrays: np.ndarray) -> tuple[Floats, Floats]:
        first, second = module(*(torch.from_numpy(array).to(self.reader.lengths.device) for array in arrays))
        return first.cpu().numpy(), second.cpu().numpy()


@dataclass
class Progress:
    """How far training has come."""

    done: float
    """From 0 to 1."""
    epoch: int
    score: float | None = None
    """The validation F1, when it has just been measured."""


def fit(
    network: SpanNetwork,
    examples: Sequence[Example],
    batcher: Batcher,
    epochs: int,
    rng: random.Random,
    validate: Callable[[SpanNetwork], float],
    report: Callable[[Progress], None],
) -> tuple[SpanNetwork, int]:
    """A running average of the weights, as it stood when it last validated well, and the epoch of that."""
    device = torch.device("cuda" if torch.cuda.is_available() else "cpu")
    network.to(device).train()
    average = copy.deepcopy(network).eval()
    learnt, averaged = ([w for w in each.parameters() if w.requires_grad] for each in (network, average))
    optimizer = _optimizer(network)
    augmenter = Augmenter(examples, rng)
    kept, kept_epoch = average, 0
    scores: list[float] = []
    done = blended = 0.0
    for epoch in range(1, epochs + 1):
        groups = batcher.batches(augmenter.epoch(), rng)
        for step, group in enumerate(groups, 1):
            before, done = done, (epoch - 1 + step / len(groups)) / epochs
            for settings in optimizer.param_groups:
                settings["lr"] = settings["peak"] * share_of_peak(before, done)
            network.loss(Batch(*(part.to(device) for part in batcher.collate(group)))).backward()  # type: ignore[no-untyped-call]
            nn.utils.clip_grad_norm_(learnt, 1.0, foreach=True)
            optimizer.step()
            optimizer.zero_grad()

            checking = int(done * _CHECKS) > len(scores)
            if checking or step % 8 == 0 or step == len(groups):
                _blend(averaged, learnt, min(1.0, 12 * (done - blended) / done) if scores else 1.0)
                blended = done
            if not checking:
                report(Progress(done, epoch))
                continue
            scores.append(validate(average))
            report(Progress(done, epoch, scores[-1]))
            if scores[-1] >= max(scores) - _NOISE:
                kept, kept_epoch = copy.deepcopy(average), epoch
            if max(scores) > 0 and len(scores) - 1 - scores.index(max(scores)) >= _PATIENCE:
                return kept.cpu(), kept_epoch
    return kept.cpu(), kept_epoch


def share_of_peak(before: float, done: float) -> float:
    """The learning rate of the step between these two points of training: a short rise, then a fall to 0."""
    return min(done / _WARM_UP, (1 - before) / (1 - _WARM_UP))


def _optimizer(network: SpanNetwork) -> torch.optim.Optimizer:
    pretrained = set(network.reader.encoder.parameters())
    weights = [weight for weight in network.parameters() if weight.requires_grad]
    groups = [
        {"params": [weight for weight in weights if weight in pretrained], "peak": ENCODER_RATE},
        {"params": [weight for weight in weights if weight not in pretrained], "peak": HEAD_RATE},
    ]
    return torch.optim.AdamW(groups, betas=(0.9, 0.98), fused=True)


@torch.no_grad()
def _blend(averaged: Sequence[Tensor], latest: Sequence[Tensor], share: float) -> None:
    for average, weight in zip(averaged, latest, strict=True):
        average.lerp_(weight, share)


def _binary_loss(scores: Tensor, truth: Tensor) -> Tensor:
    return functional.binary_cross_entropy_with_logits(scores, truth, reduction="none")


def has_bfloat16(device: torch.device) -> bool:
    """Where it is only emulated, it is much slower than full precision."""
    if device.type == "cuda":
        return bool(torch.cuda.is_bf16_supported(including_emulation=False))
    return bool(torch.cpu.get_capabilities().get("avx512_bf16"))
