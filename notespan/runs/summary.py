"""How a run went, in numbers."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

from notespan.model import AnyResult, Outcome
from notespan.runs.chats import POSTPONED, Usage

_MOST_REASONS = 50


@dataclass
class Tally:
    outcomes: Counter[Outcome] = field(default_factory=Counter)
    rejected: int = 0
    """Quotes that could not be placed."""
    waiting: int = 0
    """Notes that count as failed because a budget or a batch has put them off."""
    reasons: Counter[str] = field(default_factory=Counter)

    def counting(self, results: Iterable[AnyResult]) -> Iterator[AnyResult]:
        for result in results:
            self.outcomes[result.outcome] += 1
            self.rejected += len(result.rejected)
            self.waiting += result.reason in POSTPONED
            if result.reason and (result.reason in self.reasons or len(self.reasons) < _MOST_REASONS):
                self.reasons[result.reason] += 1
            yield result

    @property
    def all_ok(self) -> bool:
        return self.outcomes["ok"] == self.outcomes.total()

    @property
    def to_retry(self) -> int:
        return self.outcomes["failed"] + self.outcomes["partial"]


@dataclass
class Summary:
    tally: Tally = field(default_factory=Tally)
    usage: Usage = field(default_factory=Usage)
    """Of this command alone."""
    reused: int = 0
    """Notes that an earlier command had finished."""
    changed: int = 0
    """Notes done again because they are not what they were."""
    up_to_date: bool = False
    """There was nothing to do."""
