"""Fitting the sentence filter's screen."""

import math
import random
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from notespan.extractors.forms import as_answered
from notespan.extractors.local.filter import with_answers
from notespan.extractors.local.screens import PhraseScreen, PhraseWeights, terms
from notespan.extractors.local.words import Floats, Vocabulary
from notespan.model import Result
from notespan.text import statements

_ENOUGH = 400
"""With fewer sentences than this, with an event or without, that recall cannot be measured."""
_TOKEN_SIZE, _DETECTORS = 64, 256
_EPOCHS, _FEWEST_STEPS, _BATCH, _RATE = 12, 300, 128, 2e-3
_COST_OF_A_MISS = 4.0
_RUN, _MOST_HELD = 25, 4000


class Sentence(NamedTuple):
    terms: list[str]
    events: int


class _Detectors(nn.Module):
    """What `PhraseScreen` computes, in a form that can be trained."""

    def __init__(self, embeddings: Floats) -> None:
        super().__init__()
        table = torch.from_numpy(embeddings).float()
        self.table = (table - table.mean(0)) / table.std()
        self.tokens = nn.Linear(table.shape[1], _TOKEN_SIZE, bias=False)
        self.patterns = nn.Linear(3 * _TOKEN_SIZE, _DETECTORS)
        self.votes = nn.Linear(_DETECTORS, 1)

    def forward(self, ids: list[int], starts: list[int]) -> Tensor:
        vectors = self.tokens(functional.dropout(self.table[ids], 0.3))
        responses = self.patterns(torch.cat([vectors[:-2], vectors[1:-1], vectors[2:]], dim=1))
        owners = torch.repeat_interleave(torch.tensor([*starts, len(responses)]).diff())
        strongest = torch.zeros(len(starts), _DETECTORS).scatter_reduce(
            0, owners[:, None].expand_as(responses), responses, "amax"
        )
        scores: Tensor = self.votes(strongest)[:, 0]
        return scores

    @torch.no_grad()
    def weights(self) -> PhraseWeights:
        parts = self.tokens(self.table), self.patterns.weight.T, self.patterns.bias, self.votes.weight[0]
        tokens, patterns, biases, votes = (part.detach().numpy() for part in parts)
        return PhraseWeights(tokens, patterns, biases, votes, np.zeros((), np.float32))


def fit_screen(
    gold: Sequence[Result],
    unplaced: Sequence[Result],
    vocabulary: Vocabulary,
    embeddings: Floats,
    recall: float,
) -> PhraseWeights | None:
    """With the threshold at which sentences that it was not fitted on keep this share of their events."""
    sentences = [sentence for result in gold for sentence in _sentences(result)]
    sentences += [Sentence(terms(result.text or ""), len(result.events)) for result in unplaced]
    sentences = [sentence for sentence in sentences if sentence.terms]
    with_events = sum(sentence.events > 0 for sentence in sentences)
    if min(with_events, len(sentences) - with_events) < _ENOUGH:
        return None
    # Runs of sentences are held out, which keeps most notes whole.
    every = max(4, len(sentences) // _MOST_HELD)
    held = [it for index, it in enumerate(sentences) if index // _RUN % every == 0]
    taught = [it for index, it in enumerate(sentences) if index // _RUN % every]
    network = _Detectors(embeddings)
    _fit(network, taught, PhraseScreen(vocabulary, network.weights()))
    scores = PhraseScreen(vocabulary, network.weights()).scores([it.terms for it in held])
    threshold = np.quantile(np.repeat(scores, [it.events for it in held]), 1 - recall)
    # A small gold can be told apart too cleanly, so whatever is as likely as not to be an event is read too.
    even_odds = math.log(_COST_OF_A_MISS) - network.votes.bias.item()
    return network.weights()._replace(threshold=np.array(min(threshold, even_odds)))


def _fit(network: _Detectors, sentences: Sequence[Sentence], screen: PhraseScreen) -> None:
    rng = random.Random(0)
    optimizer = torch.optim.AdamW(network.parameters(), _RATE, weight_decay=0.1)
    steps = max(_EPOCHS * len(sentences) // _BATCH, _FEWEST_STEPS)
    for step in range(steps):
        batch = rng.sample(sentences, _BATCH)
        optimizer.param_groups[0]["lr"] = _RATE * (1 - step / steps)
        functional.binary_cross_entropy_with_logits(
            network(*screen.ids([it.terms for it in batch])),
            torch.tensor([float(it.events > 0) for it in batch]),
            pos_weight=torch.tensor(_COST_OF_A_MISS),
        ).backward()  # type: ignore[no-untyped-call]
        optimizer.step()
        optimizer.zero_grad()


def _sentences(result: Result) -> Iterator[Sentence]:
    clean = as_answered(result.text or "", relined=True)
    for start, end in with_answers(clean.text, statements(clean.text)):
        stored = clean.span(start, end)
        events = sum(stored.start <= event.trigger.start < stored.end for event in result.events)
        yield Sentence(terms(clean.text[start:end]), events)
