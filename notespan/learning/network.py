"""The span network: what each sentence states, a score for every span, and a reading from each trigger."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from notespan.extractors.local.layout import Layout

IMPOSSIBLE = -1e4

_SPAN_SIZE = 192
_LINK_SIZE = 128
_FACT_SIZE = 384
_RARE, _HOPELESS = -6.0, -12.0
_WORD_REACH = 24
_SENTENCE_REACH = 3


class Facts(nn.Module):
    """Which types and labels each sentence states. Each type attends to the words that it finds telling."""

    def __init__(self, size: int, layout: Layout) -> None:
        super().__init__()
        self.hidden = nn.Linear(size, _FACT_SIZE)
        self.attention = nn.Linear(_FACT_SIZE, len(layout.fact_types))
        self.votes = nn.Linear(_FACT_SIZE, len(layout.fact_types))

    def forward(self, states: Tensor, triggers: Tensor, sentences: Tensor, present: Tensor | None) -> Tensor:
        """Log odds [window, sentence, fact]. `triggers` are the span scores of each type."""
        hidden = functional.gelu(self.hidden(states)).float()
        with torch.autocast(states.device.type, enabled=False):
            weights = self.attention(hidden).clamp(-12, 12).exp()
            member = membership(sentences, present)
            facts: Tensor = member @ (weights * self.votes(hidden)) / (member @ weights + 1e-9)
            # The best trigger has a say, since a small gold teaches triggers sooner than whole sentences.
            best = (member @ triggers.amax(3).clamp(_HOPELESS, -_HOPELESS).exp().transpose(1, 2) + 1e-9).log()
            return facts + functional.pad(best / 2, (0, facts.shape[2] - best.shape[2]))


class Reader(nn.Module):
    """Scores each sentence's facts, and every span of whole words as each type's trigger and in each role."""

    def __init__(self, encoder: nn.Module, size: int, layout: Layout, longest_span: int) -> None:
        super().__init__()
        self.encoder = encoder
        self.type_count = len(layout.types)
        self.longest_span = longest_span
        self.dropout = nn.Dropout(0.1)
        self.views = nn.Linear(size, 5 * _SPAN_SIZE)
        self.lengths = nn.Parameter(torch.zeros(longest_span, _SPAN_SIZE))
        self.scores = nn.Linear(_SPAN_SIZE, len(layout.types) + layout.role_count)
        nn.init.constant_(self.scores.bias, _RARE)
        self.norm = nn.LayerNorm(size)
        self.facts = Facts(size, layout)

    def forward(
        self,
        tokens: Tensor,
        edges: Tensor,
        sentences: Tensor,
        allowed: Tensor,
        mask: Tensor | None = None,
        present: Tensor | None = None,
    ) -> tuple[Tensor, Tensor, Tensor]:
        """States [window, word, size], scores [window, type or role, first word, further words] and facts."""
        layers = self.encoder(input_ids=tokens, attention_mask=mask, output_hidden_states=True).hidden_states
        # The top layer of a sentence encoder has blurred which word is which, so lower ones join it.
        hidden = layers[0] + layers[len(layers) // 2] + layers[-1]
        states = self.dropout(self.norm(_pick(hidden, edges[..., 0]) + _pick(hidden, edges[..., 1])))

        before, first, inside, last, after = self.views(states).float().split(_SPAN_SIZE, dim=-1)
        opening = first + functional.pad(before, (0, 0, 1, 0))[:, :-1]
        closing = last + functional.pad(after, (0, 0, 0, 1))[:, 1:]
        total = inside.cumsum(1)
        counts = torch.arange(1, self.longest_span + 1, device=tokens.device)[:, None]
        mean = (_ahead(total, self.longest_span) - (total - inside)[:, :, None]) / counts
        spans = (opening[:, :, None] + _ahead(closing, self.longest_span) + mean + self.lengths).relu()
        with torch.autocast(tokens.device.type, enabled=False):
            scores = self.scores(spans).permute(0, 3, 1, 2)
        scores = scores.masked_fill(~allowed[:, None], IMPOSSIBLE)
        return states, scores, self.facts(states, scores[:, : self.type_count], sentences, present)


class Pairs(nn.Module):
    """Scores the links between two triggers, from how each looks from the other's point of view."""

    def __init__(self, layout: Layout) -> None:
        super().__init__()
        self.hidden = nn.Linear(4 * _LINK_SIZE, _LINK_SIZE)
        self.sources, self.targets = (nn.Embedding(len(layout.types), _LINK_SIZE) for _ in range(2))
        self.scores = nn.Linear(_LINK_SIZE, len(layout.links))
        self.dropout = nn.Dropout(0.1)
        nn.init.constant_(self.scores.bias, _RARE / 2)
        for embedding in (self.sources, self.targets):
            nn.init.normal_(embedding.weight, std=0.3)

    def forward(self, seen: Tensor, triggers: Tensor, rows: Tensor) -> Tensor:
        """Log odds [pair, link], in the order of `pairs_within`."""
        first, last, kind = triggers.unbind(1)
        one, other = pairs_within(rows)
        views = [_take(seen, a, edge[b]) for a, b in ((one, other), (other, one)) for edge in (first, last)]
        hidden = self.hidden(torch.cat(views, dim=1)) + self.sources(kind[one]) + self.targets(kind[other])
        scores: Tensor = self.scores(self.dropout(hidden.relu()))
        return scores


class Linker(nn.Module):
    """Reads the window again from each trigger's point of view, to find its arguments, labels and links."""

    def __init__(self, size: int, layout: Layout, longest_span: int) -> None:
        super().__init__()
        self.longest_span = longest_span
        self.type_count = len(layout.types)
        roles = layout.role_count
        self.views = nn.Linear(size, 2 * _LINK_SIZE)
        self.trigger_views = nn.Linear(2 * size, 2 * _LINK_SIZE)
        self.types = nn.Embedding(self.type_count, _LINK_SIZE)
        self.word_distances = nn.Embedding(2 * _WORD_REACH + 1, _LINK_SIZE)
        self.sentence_distances = nn.Embedding(2 * _SENTENCE_REACH + 1, _LINK_SIZE)
        self.context = nn.LSTM(_LINK_SIZE, _LINK_SIZE // 2, batch_first=True, bidirectional=True)
        self.mix = nn.Linear(2 * _LINK_SIZE, _LINK_SIZE)
        self.edges = nn.Linear(_LINK_SIZE, 2 * (roles + 1))
        self.roles = nn.Embedding(roles, _LINK_SIZE // 2)
        self.evidence = nn.Linear(_LINK_SIZE, _LINK_SIZE)
        self.plain_evidence = nn.Linear(size, _LINK_SIZE)
        self.labels = nn.Linear(_LINK_SIZE // 2, layout.label_count)
        self.pairs = Pairs(layout) if layout.links else None
        self.dropout = nn.Dropout(0.1)
        for embedding in (self.types, self.word_distances, self.sentence_distances, self.roles):
            nn.init.normal_(embedding.weight, std=0.3)

    def forward(
        self,
        states: Tensor,
        spans: Tensor,
        sentences: Tensor,
        triggers: Tensor,
        slots: Tensor,
        rows: Tensor,
        present: Tensor | None = None,
    ) -> list[Tensor]:
        """Span scores [slot, first word, further words], label scores [slot, label], and any pair scores.

        `rows` gives each trigger's window, and `present` the words of each window that are not padding.
        """
        first, last, kind = triggers.unbind(1)
        owner, role = slots.unbind(1)
        seen = self._from_triggers(states, sentences[rows], rows, first, last, kind, present)

        # The first pair of scores serves every role.
        edges = self.edges(seen).unflatten(2, (-1, 2)).transpose(1, 2)
        opens, closes = (_take(edges[:, 0], owner) + _take(edges, owner, role + 1)).unbind(2)
        in_role = _take(spans, rows[owner], self.type_count + role)
        links = in_role + opens[..., None] + _ahead(closes, self.longest_span)

        # A label is read from the trigger together with its likely cue. Having no cue scores 0.
        cues = functional.pad(links.flatten(1), (0, 1)).softmax(1)[:, :-1].view_as(links)
        as_trigger, as_cue = (self.evidence(seen) + _take(self.plain_evidence(states), rows)).chunk(2, dim=2)
        trigger = _pick(as_trigger, torch.stack([first, last], dim=1)).mean(1)
        cue = (coverage(cues, self.longest_span)[..., None] * _take(as_cue, owner)).sum(1)
        labels = self.labels(self.dropout((trigger[owner] + cue + self.roles(role)).relu()))
        return [links, labels, self.pairs(seen, triggers, rows)] if self.pairs else [links, labels]

    def _from_triggers(
        self,
        states: Tensor,
        sentences: Tensor,
        rows: Tensor,
        first: Tensor,
        last: Tensor,
        kind: Tensor,
        present: Tensor | None,
    ) -> Tensor:
        words, keys = _take(self.views(states), rows).chunk(2, dim=2)
        ends = torch.cat([_take(states, rows, first), _take(states, rows, last)], dim=1)
        trigger, query = self.trigger_views(ends)[:, None].chunk(2, dim=2)
        first, last = first[:, None], last[:, None]
        place = torch.arange(states.shape[1], device=states.device)
        distance = (place - first).clamp(max=0) + (place - last).clamp(min=0)
        apart = sentences - sentences.gather(1, first)
        views = (
            words
            + keys * query
            + (trigger + self.types(kind)[:, None])
            + self.word_distances(distance.clamp(-_WORD_REACH, _WORD_REACH) + _WORD_REACH)
            + self.sentence_distances(apart.clamp(-_SENTENCE_REACH, _SENTENCE_REACH) + _SENTENCE_REACH)
        ).relu()
        if present is not None:
            views = views * present[rows, :, None]
        seen: Tensor = self.mix(torch.cat([views, self.context(views)[0]], dim=2)).relu()
        return seen


class OneWindowReader(nn.Module):
    """`Reader` in the shape that extraction calls it."""

    def __init__(self, reader: Reader) -> None:
        super().__init__()
        self.reader = reader

    def forward(self, tokens: Tensor, edges: Tensor, sentences: Tensor, allowed: Tensor) -> list[Tensor]:
        return [each[0] for each in self.reader(tokens[None], edges[None], sentences[None], allowed[None])]


class OneWindowLinker(nn.Module):
    """`Linker` in the shape that extraction calls it."""

    def __init__(self, linker: Linker) -> None:
        super().__init__()
        self.linker = linker

    def forward(
        self, states: Tensor, spans: Tensor, sentences: Tensor, triggers: Tensor, slots: Tensor
    ) -> list[Tensor]:
        rows = torch.zeros_like(triggers[:, 0])
        links, labels, *pairs = self.linker(states[None], spans[None], sentences[None], triggers, slots, rows)
        return [links, labels, *(it.view(rows.shape[0], rows.shape[0], -1) for it in pairs)]


def pairs_within(rows: Tensor) -> tuple[Tensor, ...]:
    """Each trigger with each of the same window, itself included."""
    return (rows[:, None] == rows).nonzero().unbind(1)


def membership(sentences: Tensor, present: Tensor | None) -> Tensor:
    """[window, sentence, word]: 1 where the word is in the sentence."""
    numbers = torch.arange(sentences.max() + 1, device=sentences.device)  # type: ignore[call-overload]
    member = sentences[:, None] == numbers[:, None]
    return (member if present is None else member & present[:, None]).float()  # type: ignore[no-any-return]


def coverage(spans: Tensor, longest: int) -> Tensor:
    """From [row, first word, further words] to [row, word], with each span's value spread over its words."""
    shares = spans / torch.arange(1, longest + 1, device=spans.device)
    reaching = functional.pad(shares.sum(2, keepdim=True) - shares.cumsum(2) + shares, (0, 0, longest, 0))
    return torch.stack([reaching[:, longest - step : -step or None, step] for step in range(longest)]).sum(0)


def _pick(values: Tensor, places: Tensor) -> Tensor:
    """From [row, place, size], the places given for each row."""
    return values.gather(1, places[..., None].expand(-1, -1, values.shape[2]))


def _take(values: Tensor, rows: Tensor, columns: Tensor | None = None) -> Tensor:
    """`values[rows]` or `values[rows, columns]`, several times faster on a CPU."""
    if columns is None:
        return values.index_select(0, rows)
    return values.flatten(0, 1).index_select(0, rows * values.shape[1] + columns)


def _ahead(values: Tensor, count: int) -> Tensor:
    """From [row, word, ...] to [row, word, step, ...]: the value that many words further on."""
    padded = functional.pad(values, (0, 0) * (values.dim() - 2) + (0, count))
    return torch.stack([padded[:, step : step - count] for step in range(count)], dim=2)
