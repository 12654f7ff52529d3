"""A run to an output, which can be killed at any moment and continued.

Notes are extracted in whatever order they finish, into the run's folder. Only then is the output written.
"""

import hashlib
import pickle
import time
from collections.abc import Callable, Iterator
from contextlib import closing, suppress
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryFile
from typing import IO

from notespan.errors import UsageError, warn
from notespan.files import content_digest, occupied
from notespan.llm.chat import Chat
from notespan.llm.session import OUTDATED, POSTPONED, DeferredChat, Usage
from notespan.model import AnyResult, Note
from notespan.runs.engine import (
    Arrivals,
    Engine,
    FailureLimit,
    IdleEngine,
    completed,
    make_engine,
    problem_with,
)
from notespan.runs.folder import MOVE_OR_OVERWRITE, RunFolder, StoredResult
from notespan.runs.job import Job, Summary
from notespan.runs.manifest import Manifest, Written, identity_of
from notespan.tasks import AnyTask
from notespan.tasks.outputs import write_checked

OnNote = Callable[[AnyResult | None], None]
"""Called as each note is done, with None if an earlier command had done it."""

_FROM_NOTE = {"text", "meta", "notes"}
"""The fields of a result that the input gives again, so that the run's folder holds no whole note."""
_SAVE_SECONDS = 5


def note_digest(note: Note, task: AnyTask) -> bytes:
    """Of all that an extractor reads. Events do not depend on the columns that travel with a note."""
    digest = hashlib.sha256()
    for part in (note, *note.parts):
        meta = sorted(part.meta.items()) if task.reads_meta else None
        digest.update(ascii((part.id, part.problem, meta, len(part.text))).encode())
        digest.update(part.text.encode(errors="surrogatepass"))
    return digest.digest()[:16]


class CorpusPass:
    """One reading of the input: `extract`, then `write`."""

    def __init__(self, job: Job, folder: RunFolder, manifest: Manifest) -> None:
        self.summary = Summary()
        self._job = job
        self._guideline = job.guideline
        self._folder = folder
        self._manifest = manifest
        self._must_keep = folder.must_keep(manifest)
        self._known = 0
        self._input = hashlib.sha256()
        self._under_way: dict[str, tuple[bytes, bool]] = {}
        # The notes in order. The file has no name, so not even a kill leaves it behind.
        self._spool: IO[bytes] = TemporaryFile(dir=folder.path)  # noqa: SIM115

    def close(self) -> None:
        with suppress(OSError):  # on a full disk, what is still unwritten is of no use anyway
            self._spool.close()

    def extract(
        self, notes: Arrivals, engine: Engine, on_note: OnNote, source: Chat | None = None, retry: bool = True
    ) -> None:
        before, saved_at = self._manifest.usage, time.monotonic()
        fuse = FailureLimit(resumed=not self._folder.results.is_empty())
        try:
            with engine.running(self._folder.replies, source) as self.summary.usage:
                for note, result in completed(self._to_do(notes, on_note, retry), engine):
                    digest, failed_before = self._under_way.pop(note.id)
                    self._keep(result, digest)
                    on_note(result)
                    # A resumed run first meets the notes that always fail, and has to get past them.
                    if not failed_before and source is None:
                        fuse.watch(note, result)
                    if time.monotonic() - saved_at > _SAVE_SECONDS:
                        self._save_usage(before)
                        saved_at = time.monotonic()
            self._folder.results.commit()
        finally:
            if self.summary.usage.requests:
                self._save_usage(before)
        if len(models := self._manifest.usage.models) > 1:
            warn(f"the server answered with more than one model: {', '.join(models)}.")

    def _to_do(self, notes: Arrivals, on_note: OnNote, retry: bool) -> Arrivals:
        for note in notes:
            if note is None:
                self._folder.results.commit()
                yield None
                continue
            digest = note_digest(note, self._job.task)
            self._input.update(digest + ascii(note.meta).encode())
            pickle.dump(note if self._job.text else _without_text(note), self._spool)
            stored = self._folder.results.get(note.id)
            self._known += stored is not None
            if stored and stored.digest != digest:
                self._notice_change()
            elif stored and (stored.state == "final" or (stored.state == "failed" and not retry)):
                self.summary.reused += 1
                on_note(None)
                continue
            if self._manifest.status != "running":
                self._manifest.status = "running"
                self._manifest.save(self._folder.path)
            self.summary.asked_anew += self._folder.has_older_replies and not problem_with(note)
            self._under_way[note.id] = digest, bool(stored and stored.state == "failed")
            yield note

    def _notice_change(self) -> None:
        self.summary.changed += 1
        if self._must_keep and self._job.from_pipe:
            raise UsageError(f"{self._folder.output} already exists, for other notes. {MOVE_OR_OVERWRITE}")

    def _keep(self, result: AnyResult, digest: bytes) -> None:
        line = result.model_dump_json(exclude=_FROM_NOTE, serialize_as_any=True).encode()
        stored = StoredResult(digest, "failed" if result.outcome in ("failed", "partial") else "final", line)
        if result.reason in POSTPONED:
            stored = stored._replace(state="waiting")
        self._folder.results.put(result.id, stored)

    def _save_usage(self, before: Usage) -> None:
        self._manifest.usage = before.plus(self.summary.usage)
        self._manifest.save(self._folder.path)

    def write(self) -> None:
        folder, manifest = self._folder, self._manifest
        earlier, notes_sha256 = manifest.output, self._input.hexdigest()
        same = earlier and earlier.notes_sha256 == notes_sha256 and earlier.sha256
        if earlier and same and manifest.status != "running" and occupied(folder.output):
            self.summary.tally, self.summary.up_to_date = earlier.tally, True
            return
        if (missing := self._must_keep - self._known) > 0:
            raise UsageError(
                f"{folder.output} holds results of notes that are not in this input ({missing:,})."
                f" {MOVE_OR_OVERWRITE}"
            )
        folder.check_may_replace(manifest)
        tally = self.summary.tally
        manifest.status = "running"
        manifest.output = written = Written(
            sha256=None,
            format=folder.format,
            text=self._job.text,
            sources=folder.job.sources,
            notes_sha256=notes_sha256,
            tally=earlier.tally if earlier else tally,
        )
        manifest.save(folder.path)
        results = tally.counting(self._results())
        write_checked(results, folder.output, folder.format, self._guideline, self._job.text)
        if not tally.to_retry:
            folder.drop_replies()
        written.sha256, written.tally = content_digest(folder.output), tally
        # An outdated run cannot go on, so from now on --overwrite starts it afresh.
        manifest.status = "stopped" if tally.waiting > tally.reasons[OUTDATED] else "finished"
        manifest.save(folder.path)

    def _results(self) -> Iterator[AnyResult]:
        end = self._spool.tell()
        self._spool.seek(0)
        while self._spool.tell() < end:
            note = pickle.load(self._spool)
            stored = self._folder.results.get(note.id)
            assert stored
            blank = self._guideline.result(note)
            result = blank.model_validate_json(stored.result)
            for name in _FROM_NOTE & vars(blank).keys():
                setattr(result, name, getattr(blank, name))
            yield result


def _without_text(note: Note) -> Note:
    return replace(note, text="", parts=tuple(map(_without_text, note.parts)))


def run_to_output(job: Job, notes: Arrivals, output: Path, overwrite: bool, on_note: OnNote) -> Summary:
    engine = make_engine(job.task, job.options)
    with closing(RunFolder(job, output, overwrite)) as folder:
        identity = identity_of(job, engine.fingerprint, live=True)
        manifest = folder.begin(identity)
        folder.check_no_batch_under_way()
        if outdated := folder.outdated(identity):
            job, engine = _as_it_began(job, folder)
        source = DeferredChat(lambda _: None, OUTDATED) if outdated else None
        with closing(CorpusPass(job, folder, manifest)) as this:
            this.extract(notes, engine, on_note, source, retry=not outdated)
            this.write()
            return this.summary


def _as_it_began(job: Job, folder: RunFolder) -> tuple[Job, Engine]:
    """With the earlier guideline at hand, replies that were kept still become results. Nothing is sent."""
    earlier = folder.earlier_job(job)
    message = (
        f"the guideline or the local model has changed since {folder.output} was begun, so it has only the"
        " notes that were done by then. To extract them all anew, choose another output or pass --overwrite."
    )
    if earlier and job.options.model:
        message += f" To finish it as it began, pass --schema {earlier.guideline_source}."
    warn(message)
    if earlier and job.options.model:
        return earlier, make_engine(earlier.task, earlier.options)
    return earlier or job, IdleEngine((earlier or job).guideline)
