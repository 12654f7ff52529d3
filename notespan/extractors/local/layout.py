"""Which of the network's outputs stands for which part of a guideline."""

from typing import NamedTuple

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


class Layout:
    """Arguments of the same name share their outputs, so what one type teaches serves the others."""

    def __init__(self, guideline: EventGuideline) -> None:
        self.types = list(guideline.events)
        self.roles: dict[str, int] = {}
        self.labels: dict[tuple[str, str | None], int] = {}
        self.fact_types = list(range(len(self.types)))
        """The type of each fact that a sentence can state: first the types themselves, then their labels."""
        self.slots = [
            [self._slot(kind, name, argument) for name, argument in event_type.arguments.items()]
            for kind, event_type in enumerate(guideline.events.values())
        ]
        # A guideline of bare entities gets one idle role and label, since no tensor may be empty.
        self.role_count, self.label_count = max(len(self.roles), 1), max(len(self.labels), 1)

    def _slot(self, kind: int, name: str, argument: Argument) -> Slot:
        answers: list[str | None] = list(argument.labels)
        if answers and not argument.required and argument.default is None:
            answers.append(None)
        labels = {label: self.labels.setdefault((name, label), len(self.labels)) for label in answers}
        facts = {label: index for index, label in enumerate(answers, len(self.fact_types))}
        self.fact_types += [kind] * len(facts)
        return Slot(name, argument, self.roles.setdefault(name, len(self.roles)), labels, facts)
