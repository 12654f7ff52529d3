"""The training loop."""

import copy
import random
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import torch
from torch import Tensor, nn

from notespan.learning.augmentation import Augmenter
from notespan.learning.batches import Batch, Batcher
from notespan.learning.examples import Example
from notespan.learning.losses import SpanNetwork, has_bfloat16

ENCODER_RATE, HEAD_RATE = 1.5e-4, 2e-3
_WARM_UP = 0.06
_CHECKS = 10
_PATIENCE = 5
_ENOUGH_CORES = 6
_NOISE = 0.015
"""A validation score this close to the best is as good, and then the longer training is preferred."""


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
    pace: float,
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
                settings["lr"] = pace * settings["peak"] * share_of_peak(before, done)
            network.loss(Batch(*(part.to(device) for part in batcher.collate(group)))).backward()  # type: ignore[no-untyped-call]
            nn.utils.clip_grad_norm_(learnt, 1.0, foreach=True)
            optimizer.step()
            optimizer.zero_grad(set_to_none=False)  # new memory for each step costs a fifth of its time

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


def is_powerful() -> bool:
    """Whether a full-sized encoder trains in minutes here. Bfloat16 makes a core three times as fast."""
    speed = torch.get_num_threads() * (3 if has_bfloat16(torch.device("cpu")) else 1)
    return torch.cuda.is_available() or speed >= _ENOUGH_CORES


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
