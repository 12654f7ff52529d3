"""What a task in `notespan.tasks` does for a guideline whose record is not drafted in one go."""

from collections.abc import Iterable, Iterator
from os import PathLike
from pathlib import Path
from typing import Any, Protocol

from notespan.model import RecordResult

Records = str | PathLike[str] | Iterable[RecordResult]


class RecordScores(Protocol):
    """What each scorer of records returns."""

    @property
    def complete(self) -> bool:
        """Every gold item has a prediction that is `ok`."""

    @property
    def per_item(self) -> dict[str, list[tuple[float, float, float]]]:
        """For the bootstrap: by measure, numbers laid out as `Counts` for each gold item."""

    def as_dict(self) -> dict[str, Any]: ...


class Task(Protocol):
    """Each `guideline` is the `RecordGuideline` whose task this is."""

    def extractor(self, guideline: Any, options: Any) -> Any:
        """An `LlmExtractor` with these `Options`."""

    def prompts(self, guideline: Any) -> list[Any]:
        """For each kind of request, its reply's type and its fixed messages."""

    def read_gold(self, path: Path, guideline: Any) -> Iterator[RecordResult]: ...

    def score(
        self, gold: Records, predicted: Records, guideline: Any, bertscore: str | None
    ) -> RecordScores: ...

    def write_submission(self, results: Iterable[RecordResult], folder: Path) -> None: ...
