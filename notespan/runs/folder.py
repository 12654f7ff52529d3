"""The folder beside an output that makes its run resumable, and the rules on what may be replaced."""

import os
import time
from contextlib import ExitStack, closing, suppress
from functools import cached_property
from pathlib import Path
from typing import Any, Literal, NamedTuple

from notespan.errors import GuidelineError, UsageError, warn
from notespan.files import (
    content_digest,
    make_folder,
    occupied,
    refuse_existing,
    remove_leftovers,
    run_folder,
    write_text,
)
from notespan.guidelines import BUILT_IN, Guideline, guideline_file
from notespan.guidelines.loader import as_first_read, earlier_file
from notespan.llm.cache import Database, ReplyStore
from notespan.llm.session import REPLIES
from notespan.overlap import refuse_overlap
from notespan.runs.job import ASKED, Job
from notespan.runs.manifest import MANIFEST, Manifest, Remote
from notespan.tasks.outputs import also_written, outcomes_path, output_format

_COMMIT_SECONDS = 0.5
RESULTS = "results.db"
ARRIVED = "batch-replies.db"
REQUEST_FILES = "requests-*.jsonl"

MOVE_OR_OVERWRITE = (
    "Choose another output; or move this one away, and finished notes are written again at no cost;"
    " or pass --overwrite to start afresh."
)


class StoredResult(NamedTuple):
    digest: bytes
    """Of the note that the result is of."""
    state: Literal["final", "failed", "waiting"]
    result: bytes


class ResultStore(Database):
    """By note id. A kill may lose the last half second's, which the replies give again at no cost."""

    def __init__(self, path: Path) -> None:
        super().__init__(path, "id TEXT UNIQUE, digest BLOB, state TEXT, result BLOB")
        self._committed = 0.0

    def get(self, note_id: str) -> StoredResult | None:
        row = self._execute("SELECT digest, state, result FROM rows WHERE id = ?", [note_id])
        return StoredResult(*row) if row else None

    def put(self, note_id: str, stored: StoredResult) -> None:
        if not self._connection.in_transaction:
            self._execute("BEGIN")
        self._execute("INSERT OR REPLACE INTO rows VALUES (?, ?, ?, ?)", [note_id, *stored])
        if time.monotonic() - self._committed > _COMMIT_SECONDS:
            self.commit()

    def commit(self) -> None:
        if self._connection.in_transaction:
            self._execute("COMMIT")
        self._committed = time.monotonic()

    def holds_work(self) -> bool:
        return bool(self._execute("SELECT 1 FROM rows WHERE state = 'final' LIMIT 1"))


class RunFolder:
    """Opening one changes nothing that was there. `begin` does."""

    def __init__(self, job: Job, output: Path, overwrite: bool) -> None:
        self.output = output
        self.path = run_folder(output)
        self.format = output_format(output, job.format, text=job.text, guideline=job.guideline)
        self.job = job.moved(Path(), self.path.parent)
        self.overwrite = overwrite
        self._guideline, self._guideline_file = job.guideline, guideline_file(job.guideline_source)
        self.has_older_replies = False
        """Whether it holds replies that an earlier version asked for, perhaps in other words."""
        self._check_output(job)
        make_folder(self.path)
        with ExitStack() as opened:
            # The first of these is the run's lock.
            self.results = opened.enter_context(closing(ResultStore(self.path / RESULTS)))
            self.replies = opened.enter_context(closing(ReplyStore(self.path / REPLIES)))
            self._earlier = Manifest.load(self.path)
            opened.pop_all()

    def _check_output(self, job: Job) -> None:
        if self.output.exists() and not (self.output.is_file() or self.output.is_dir()):
            raise UsageError(f"{self.output} is not a file. Leave out -o to write to standard output.")
        closed = [guideline_file(job.guideline_source), job.answers, *job.options.paths]
        ours = (self.path / MANIFEST).exists()
        refuse_overlap(self.output, job.sources, ours=ours, closed=closed)
        if self.output not in (outcomes := outcomes_path(self.output, self.format)).parents:
            refuse_overlap(outcomes, job.sources, ours=ours, closed=closed)
        if not ours:
            for path in (self.output, outcomes, *also_written(self.output, self.format)):
                refuse_existing(path, self.overwrite)
        if occupied(self.path) and not any((self.path / name).exists() for name in (RESULTS, MANIFEST)):
            raise UsageError(f"{self.path} is in the way of the run's own folder. Choose another output.")

    def resumable(self, identity: dict[str, Any]) -> Manifest | None:
        """The earlier run, if this one continues it. Raises if that would mix two runs, or lose one."""
        earlier = self._earlier
        if earlier is None:
            return None
        if (
            not self.overwrite
            and self.output.exists()
            and earlier.job.reading.get(ASKED) != self.job.reading.get(ASKED)
        ):
            # To a run, another question would be a note that has changed, whose result it replaces.
            raise UsageError(
                f"{self.output} answers another question. Choose another output, or pass --overwrite."
            )
        differences = [] if self.outdated(identity) else earlier.differences(identity)
        if self.overwrite:
            # The command that was killed had --overwrite too, and giving it again must not start over.
            return None if differences or earlier.status == "finished" else earlier
        discarded = earlier.status == "finished" and not occupied(self.output)
        if differences and (discarded or not self._holds_work(earlier)):
            refuse_existing(self.output, overwrite=False)
            return None
        if differences:
            raise UsageError(
                f"{self.output} belongs to a run that differs in {' and in '.join(differences)}."
                " Choose another output, or pass --overwrite to start afresh."
            )
        self.check_may_replace(earlier)
        return earlier

    def outdated(self, identity: dict[str, Any]) -> bool:
        """Whether the earlier run has work to keep, and differs only in what an upgrade has changed."""
        earlier = self._earlier
        if not earlier or not self._holds_work(earlier):
            return False
        finished = earlier.status == "finished"
        theirs = (
            {"weights"} - {*earlier.job.settings, *self.job.settings} if "model" not in identity else set()
        )
        if earlier.job.guideline_source == self.job.guideline_source in BUILT_IN or self._as_first_read:
            theirs.add("guideline")
        if earlier.identity["notespan"] != identity["notespan"] and not finished:
            theirs = {"guideline", "weights"}  # the same file may now have another fingerprint
        changed = earlier.changed(identity)
        return bool(changed) and theirs.issuperset(changed) and not (finished and self.overwrite)

    @cached_property
    def _as_first_read(self) -> Guideline | None:
        """The guideline that the run began with, if its file has since been read to say more."""
        began_with = self._earlier and self._earlier.identity["guideline"]
        if began_with and self._guideline_file and began_with != self._guideline.fingerprint:
            with suppress(ValueError, GuidelineError):  # Then no run can have begun with it.
                if (first := as_first_read(self._guideline_file)).fingerprint == began_with:
                    return first
        return None

    def earlier_job(self, job: Job) -> Job | None:
        """The job under the guideline that the run began with, if an upgrade has changed that."""
        began_with = self._earlier.identity["guideline"] if self._earlier else ""
        file = earlier_file(job.guideline_source, began_with)
        if self._as_first_read:
            from notespan.guidelines.editor import guideline_yaml

            write_text(file := self.path / "guideline.yaml", guideline_yaml(self._as_first_read))
        return job.changed(guideline_source=str(file)) if file else None

    def _holds_work(self, manifest: Manifest) -> bool:
        return bool(
            manifest.output or manifest.batch or self.results.holds_work() or not self.replies.is_empty()
        )

    def check_may_replace(self, manifest: Manifest) -> None:
        """Only an output that this run wrote, and that is still as it was written, is ours to replace."""
        if self.overwrite or not occupied(self.output):
            return
        written = manifest.output
        if written is None:
            refuse_existing(self.output, overwrite=False)
            return
        if (written.format, written.text) != (self.format, self.job.text):
            problem = "was written with another --format or --no-text"
        elif not set(written.sources) <= set(self.job.sources):
            problem = f"holds the results of {', '.join(written.sources)}"
        elif written.sha256 and written.sha256 != content_digest(self.output):
            problem = "has been changed since it was written"
        else:
            return
        raise UsageError(f"{self.output} already exists, and {problem}. {MOVE_OR_OVERWRITE}")

    def must_keep(self, manifest: Manifest) -> int:
        """How many notes' results are in an output that we have no leave to lose."""
        if self.overwrite or not manifest.output or not occupied(self.output):
            return 0
        return manifest.output.tally.outcomes.total()

    def begin(self, identity: dict[str, Any]) -> Manifest:
        for path in (self.path, self.output, outcomes_path(self.output, self.format)):
            remove_leftovers(path)
        if manifest := self.resumable(identity):
            manifest.job = self.job
            if not self.outdated(identity):
                if (began := manifest.identity["notespan"]) != identity["notespan"]:
                    manifest.earlier_versions.append(began)
                    self.has_older_replies = not self.replies.is_empty()
                manifest.identity |= identity
        else:
            if ids := ", ".join(it.batch_id or it.file_id for it in self._at_provider):
                warn(f"the earlier run left notes at the provider ({ids}). Delete them there.")
            # Emptied before the manifest changes, so that a kill cannot leave old results under a new name.
            self.results.clear()
            self.drop_replies()
            manifest = Manifest(identity=identity, job=self.job)
            manifest.save(self.path)
        self._earlier = manifest
        return manifest

    @property
    def _at_provider(self) -> list[Remote]:
        batch = self._earlier.batch if self._earlier else None
        return list(batch.remote.values()) if batch else []

    def check_no_batch_under_way(self) -> None:
        if self._at_provider:
            raise UsageError(f"{self.output} has a batch under way. Finish it with `notespan batch run`.")

    def drop_replies(self) -> None:
        self.replies.clear()
        for path in (*self.path.glob(REQUEST_FILES), *self.path.glob(f"{ARRIVED}*")):
            path.unlink()

    def close(self) -> None:
        """A run that achieved nothing, as with a wrong key, leaves nothing."""
        with closing(self.results), closing(self.replies):
            self.results.commit()
            if self._earlier and (self._holds_work(self._earlier) or not self.results.is_empty()):
                return
            (self.path / MANIFEST).unlink(missing_ok=True)
            # While we hold the lock, so never from under another run. Windows allows it only afterwards.
            with suppress(PermissionError):
                for path in sorted(self.path.glob(f"{RESULTS}*"), reverse=True):
                    path.unlink()
        with suppress(OSError):
            if os.name == "nt":
                (self.path / RESULTS).unlink()
            self.path.rmdir()
