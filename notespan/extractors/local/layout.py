"""Which of the network's outputs stands for which part of a guideline."""

from collections.abc import Iterator
from itertools import product
from typing import NamedTuple

import numpy as np

from notespan.guidelines import Argument, EventGuideline


class Slot(NamedTuple):
    """One argument of one event type."""

    name: str
    argument: Argument
    role: int
    labels: dict[str | None, int]
    """The output for each answer that it can have. None is no label. Empty for a span argument."""
    facts: dict[str | None, int]
    """For each answer, the output that says whether a sentence has such an event."""


class Link(NamedTuple):
    """A way in which one event points to another: a relation, or an argument that holds events."""

    name: str
    is_relation: bool


class Layout:
    """Arguments of the same name share their outputs, so what one type teaches serves the others."""

    def __init__(self, guideline: EventGuideline) -> None:
        self.types = list(guideline.events)
        self.roles: dict[str, int] = {}
        self.labels: dict[tuple[str, str | None], int] = {}
        self.fact_types = list(range(len(self.types)))
        """The type of each fact that a sentence can state: first the types themselves, then their labels."""
        self.slots = [
            [self._slot(kind, name, it) for name, it in event_type.arguments.items() if not it.events]
            for kind, event_type in enumerate(guideline.events.values())
        ]
        # A guideline of bare entities gets one idle role and label, since no tensor may be empty.
        self.role_count, self.label_count = max(len(self.roles), 1), max(len(self.labels), 1)

        ways = list(_ways(guideline))
        self.links = list(dict.fromkeys(link for _, _, link in ways))
        self.joins = np.zeros((len(self.types), len(self.types), len(self.links)), np.bool_)
        """Whether an event of the first type can have this link to one of the second."""
        for source, target, link in ways:
            self.joins[self.types.index(source), self.types.index(target), self.links.index(link)] = True
        self.symmetric = [it.is_relation and guideline.relations[it.name].symmetric for it in self.links]

    def _slot(self, kind: int, name: str, argument: Argument) -> Slot:
        answers: list[str | None] = list(argument.labels)
        if answers and not argument.required and argument.default is None:
            answers.append(None)
        labels = {label: self.labels.setdefault((name, label), len(self.labels)) for label in answers}
        facts = {label: index for index, label in enumerate(answers, len(self.fact_types))}
        self.fact_types += [kind] * len(facts)
        return Slot(name, argument, self.roles.setdefault(name, len(self.roles)), labels, facts)


def _ways(guideline: EventGuideline) -> Iterator[tuple[str, str, Link]]:
    for source, event_type in guideline.events.items():
        for name, argument in event_type.arguments.items():
            yield from ((source, target, Link(name, is_relation=False)) for target in argument.events)
    for name, relation in guideline.relations.items():
        for source, target in product(guideline.events, repeat=2):
            if relation.joins(source, target):
                yield source, target, Link(name, is_relation=True)
