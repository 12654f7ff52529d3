"""What the span network is taught."""

from collections import defaultdict
from itertools import cycle, islice

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from notespan.extractors.local.decoder import Linked, Scores, best_spans
from notespan.extractors.local.layout import Layout
from notespan.extractors.local.words import Encoded, Floats, Integers
from notespan.learning.batches import Batch
from notespan.learning.network import (
    IMPOSSIBLE,
    Linker,
    OneWindowLinker,
    OneWindowReader,
    Reader,
    coverage,
    membership,
    pairs_within,
)

_TYPE_WEIGHT, _LABEL_WEIGHT = 2.0, 0.5


class SpanNetwork(nn.Module):
    """Both passes, trained together. It also serves a `Decoder`, for validation."""

    def __init__(self, encoder: nn.Module, size: int, layout: Layout, longest_span: int) -> None:
        super().__init__()
        self.layout = layout
        self.reader = Reader(encoder, size, layout, longest_span)
        self.linker = Linker(size, layout, longest_span)
        # Which spans each word lies in. Extraction never asks, but it is a denser lesson than spans give.
        self.inside = nn.Linear(size, len(layout.types) + layout.role_count)
        nn.init.constant_(self.inside.bias, -4)

    def loss(self, batch: Batch) -> Tensor:
        with self._half_precision():
            states, spans, facts = self.reader(
                batch.tokens, batch.edges, batch.sentences, batch.allowed, batch.mask, batch.present
            )
        states, triggers = states.float(), _placed_triggers(batch, spans, facts)
        loss = self._span_loss(batch, states, spans) + self._fact_loss(batch, facts, triggers)
        if len(batch.slots) or (self.layout.links and len(triggers)):
            loss += self._link_loss(batch, states, spans, triggers)
        return loss / batch.mask.sum()

    def _span_loss(self, batch: Batch, states: Tensor, spans: Tensor) -> Tensor:
        # In the margins a window lacks the context to judge.
        judged = batch.core[:, None] & ~batch.unmarked
        loss = (_binary_loss(spans, batch.true_spans) * (batch.allowed[:, None] & judged[..., None])).sum()
        inside = coverage(batch.true_spans.flatten(0, 1), self.reader.longest_span) > 1e-3
        return loss + (_binary_loss(self.inside(states).mT, inside.view_as(judged).float()) * judged).sum()

    def _fact_loss(self, batch: Batch, facts: Tensor, triggers: Tensor) -> Tensor:
        """A label is taught only where its type is stated, since only there is it asked for."""
        types = len(self.layout.types)
        places = (batch.rows, batch.sentences[batch.rows, triggers[:, 0]])
        truth = torch.zeros_like(facts).index_put(places, batch.true_facts, accumulate=True).clamp(max=1)
        member = membership(batch.sentences, batch.present)
        unknown = member @ (batch.unmarked[:, :types] | ~batch.core[:, None]).mT.float() > 0
        judged = (member.any(2, keepdim=True) & ~unknown) | (truth[..., :types] > 0)
        labelled = truth[..., self.layout.fact_types[types:]]
        weights = torch.cat([_TYPE_WEIGHT * judged, _LABEL_WEIGHT * labelled], dim=2)
        return (_binary_loss(facts, truth) * weights).sum()

    def _link_loss(self, batch: Batch, states: Tensor, spans: Tensor, triggers: Tensor) -> Tensor:
        links, labels, *pairs = self.linker(
            states, spans, batch.sentences, triggers, batch.slots, batch.rows, batch.present
        )
        links, true_links = links.flatten(1), batch.true_links.flatten(1)
        marked = batch.placed[batch.slots[:, 0]]
        plain, cued = marked & ~batch.labelled, marked & batch.labelled
        loss = _binary_loss(links[plain], true_links[plain]).sum()
        cues, true_cues = links[cued], true_links[cued]
        loss += (functional.pad(cues, (0, 1)).logsumexp(1) - (cues * true_cues).sum(1)).sum()
        if pairs:
            loss += self._pair_loss(batch, pairs[0])
        labels = labels.masked_fill(~batch.possible_labels, IMPOSSIBLE)
        return loss + functional.cross_entropy(labels, batch.true_labels, ignore_index=-1, reduction="sum")

    def _pair_loss(self, batch: Batch, scores: Tensor) -> Tensor:
        one, other = pairs_within(batch.rows)
        kinds = batch.triggers[:, 2]
        truth = scores.new_zeros(len(kinds), len(kinds), scores.shape[1])
        truth[*batch.true_pairs.T] = 1
        judged = torch.from_numpy(self.layout.joins).to(scores.device)[kinds[one], kinds[other]]
        judged &= (batch.placed[one] & batch.placed[other] & (one != other))[:, None]
        return _binary_loss(scores, truth[one, other])[judged].sum()

    def read(self, window: Encoded) -> Scores:
        with self._half_precision():
            return Scores(*self._run(OneWindowReader(self.reader), *window))

    def link(self, window: Encoded, scores: Scores, triggers: Integers, slots: Integers) -> Linked:
        linker = OneWindowLinker(self.linker)
        return Linked(*self._run(linker, scores.states, scores.spans, window.sentences, triggers, slots))

    @torch.no_grad()
    def _run(self, module: nn.Module, *arrays: np.ndarray) -> list[Floats]:
        outputs = module(*(torch.from_numpy(array).to(self.reader.lengths.device) for array in arrays))
        return [output.float().cpu().numpy() for output in outputs]

    def _half_precision(self) -> torch.autocast:
        device = self.reader.lengths.device
        return torch.autocast(device.type, torch.bfloat16, enabled=has_bfloat16(device))


@torch.no_grad()
def _placed_triggers(batch: Batch, spans: Tensor, facts: Tensor) -> Tensor:
    """The gold's triggers. A passage's unplaced events of a type take its best spans, in the text's order."""
    triggers = batch.triggers.tolist()
    passages = defaultdict(list)
    for index, (row, placed) in enumerate(zip(batch.rows.tolist(), batch.placed.tolist(), strict=True)):
        if not placed:
            passages[row, *triggers[index]].append(index)
    stated = functional.logsigmoid(facts).cpu().numpy()
    scores, sentences = spans.cpu().numpy(), batch.sentences.cpu().numpy()
    for (row, first, last, kind), indices in passages.items():
        own = scores[row, kind] + stated[row, sentences[row], kind, None]
        best = sorted(islice(best_spans(own, range(first, last + 1)), len(indices)))
        for index, span in zip(indices, cycle(best)):
            triggers[index] = (*span, kind)
    return batch.triggers.new_tensor(triggers).view(-1, 3)


def _binary_loss(scores: Tensor, truth: Tensor) -> Tensor:
    return functional.binary_cross_entropy_with_logits(scores, truth, reduction="none")


def has_bfloat16(device: torch.device) -> bool:
    """Where it is only emulated, it is much slower than full precision."""
    if device.type == "cuda":
        return bool(torch.cuda.is_bf16_supported(including_emulation=False))
    return bool(torch.cpu.get_capabilities().get("avx512_bf16"))
