"""The record of a run: what was asked, of which model, and how far it got."""

from datetime import UTC, datetime
from importlib.metadata import version
from pathlib import Path
from typing import Any, Literal, Self

from pydantic import Field, ValidationError, model_validator

from notespan.errors import InputError
from notespan.files import content_digest, read_text, writing
from notespan.llm.dialect import Dialect
from notespan.llm.endpoint import Endpoint
from notespan.llm.session import Usage
from notespan.model import Data
from notespan.options import PATH_OPTIONS, flag
from notespan.runs.job import Job, OutcomeCounts

MANIFEST = "manifest.json"

# These decide how a reply is got, and not what a complete reply says.
_MAY_CHANGE = {
    "base_url",
    "api_version",
    "entra",
    "max_tokens",
    "cache_marks",
    "concurrency",
    "timeout",
    "token_budget",
}
_DIGESTS = {
    "guideline": "the guideline",
    "weights": "the local model",
    "examples": "the examples",
    "vocabularies": "the vocabularies (`notespan convert --schema` links its results anew, with no model)",
}


def now() -> str:
    return datetime.now(UTC).isoformat(timespec="seconds")


class Written(Data):
    """The output as this run left it."""

    sha256: str | None
    """None while it is being written."""
    format: str
    text: bool
    sources: list[str]
    notes_sha256: str
    tally: OutcomeCounts = Field(default_factory=OutcomeCounts)


class Remote(Data):
    """A request file at the provider."""

    file_id: str
    batch_id: str | None = None
    collected: bool = False


class BatchState(Data):
    dialect: Dialect
    round: int = 0
    overwrite: bool = False
    """`prepare` had leave to replace an output, and `collect` has yet to."""
    remote: dict[str, Remote] = Field(default_factory=dict)
    """By the name of the file here."""


class Manifest(Data):
    version: Literal[1] = 1
    status: Literal["running", "stopped", "finished"] = "running"
    started: str = Field(default_factory=now)
    updated: str = Field(default_factory=now)
    identity: dict[str, Any]
    """All that results depend on, apart from their notes."""
    earlier_versions: list[str] = Field(default_factory=list)
    """Other versions of notespan that did part of the run."""
    job: Job
    """Its paths are relative to the folder that the output is in."""
    usage: Usage = Field(default_factory=Usage)
    output: Written | None = None
    batch: BatchState | None = None

    @model_validator(mode="after")
    def _without_idle_settings(self) -> Self:
        """A stored run may have `hints`, or others with no examples to choose from. Both are now refused."""
        self.job.settings.pop("hints", None)
        self.identity.pop("hints", None)
        for name in () if "examples" in self.job.settings else ("shots", "select"):
            if self.job.settings.get(name):
                del self.job.settings[name]
                self.identity.pop(name, None)
        return self

    @classmethod
    def load(cls, folder: Path) -> "Manifest | None":
        if not (path := folder / MANIFEST).exists():
            return None
        try:
            return cls.model_validate_json(read_text(path).removeprefix("\ufeff"))
        except ValidationError:
            raise InputError(
                f"{path} is damaged, or from another version of notespan. Delete {folder} to start again."
            ) from None

    def save(self, folder: Path) -> None:
        self.updated = now()
        with writing(folder / MANIFEST) as file:
            file.write(self.model_dump_json(indent=2) + "\n")

    def changed(self, identity: dict[str, Any]) -> list[str]:
        """A run goes on under another version. Batch files name no host, so they go with any."""
        free = ("notespan",) if "host" in self.identity and "host" in identity else ("notespan", "host")
        names = (name for name in {**self.identity, **identity} if name not in free)
        return [name for name in names if self.identity.get(name) != identity.get(name)]

    def differences(self, identity: dict[str, Any]) -> list[str]:
        """What has changed since, in words."""
        return [_difference(name, self.identity.get(name)) for name in self.changed(identity)]


def _difference(name: str, earlier: object) -> str:
    if name in _DIGESTS:
        return _DIGESTS[name]
    what = "the host" if name == "host" else flag(name)
    return f"{what} (it was {'not given' if earlier is None else earlier})"


def identity_of(job: Job, weights: str | None, *, live: bool) -> dict[str, Any]:
    """Files count by their content, wherever they are."""
    identity: dict[str, Any] = {"notespan": version("notespan"), "guideline": job.guideline.fingerprint}
    for name, value in job.settings.items():
        if name in PATH_OPTIONS and Path(value).exists():
            identity[name] = weights if name == "weights" and weights else content_digest(Path(value))
        elif name not in _MAY_CHANGE:
            identity[name] = value
    if job.task.linker:
        identity["vocabularies"] = job.task.linker.fingerprint
    if weights:
        identity["weights"] = weights
    elif live:
        identity["host"] = Endpoint.of(job.options).host
    return identity
