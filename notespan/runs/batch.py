"""A run by way of batch files, in as many rounds as its requests depend on one another."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager, ExitStack, closing, contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import IO, Any

from pydantic_core import from_json, to_json

from notespan.errors import EndpointError, InputError, UsageError, warn, where
from notespan.files import replacing, run_folder
from notespan.llm.cache import ReplyStore
from notespan.llm.chat import Reply, Request, Tokens
from notespan.llm.dialect import Dialect, request_body
from notespan.llm.endpoint import Endpoint
from notespan.llm.session import DeferredChat, request_key
from notespan.llm.wire import REJECTED, Response, in_light_of, read_response
from notespan.parsers.notes.ids import counting_ids
from notespan.runs.corpus import CorpusPass, OnNote
from notespan.runs.engine import REJECTIONS_TO_STOP, make_engine
from notespan.runs.folder import ARRIVED, REQUEST_FILES, RunFolder
from notespan.runs.job import Job, Summary
from notespan.runs.manifest import BatchState, Manifest, identity_of
from notespan.runs.migration import migrated, topic_key, topic_keys

Progress = Callable[[], AbstractContextManager[OnNote]]

MOST_REQUESTS = 50_000
MOST_BYTES = 200_000_000


@dataclass
class Round:
    summary: Summary
    files: list[Path] = field(default_factory=list)
    """The requests that are still to be answered."""
    requests: int = 0
    progressed: bool = False


def prepared_job(output: Path) -> tuple[Job, bool]:
    """The arguments that `batch prepare` had for this output, and whether its --overwrite is still unused."""
    manifest = Manifest.load(run_folder(output))
    if not manifest or not manifest.batch:
        raise UsageError(f"no batch was prepared for {output}. Give the -o that `batch prepare` had.")
    return manifest.job.moved(run_folder(output).parent, Path()), manifest.batch.overwrite


class BatchRun:
    def __init__(self, job: Job, folder: RunFolder, progress: Progress) -> None:
        identity = identity_of(job, None, live=False)
        if folder.outdated(identity):
            job = _as_it_began(job, folder)
        self.options = job.options
        self.endpoint = Endpoint.of(self.options)
        self.folder = folder
        self._job, self._progress = job, progress
        self._engine = make_engine(job.task, self.options)
        self._manifest = folder.begin(identity)
        guessed = BatchState(dialect=Dialect.guess(self.options, self.endpoint, batch=True))
        self.state = self._manifest.batch or guessed
        self.state.overwrite = folder.overwrite
        self._learned = False
        self._received = self._rejected = 0

    @property
    def would_be_turned_down(self) -> bool:
        """Whether more of the open requests would fare no better than those so far."""
        return self.all_rejected or (self._learned and not self._received)

    @property
    def all_rejected(self) -> bool:
        return self._rejected == self._received >= REJECTIONS_TO_STOP

    @property
    def request_url(self) -> str:
        return "/chat/completions" if self.endpoint.api_version else "/v1/chat/completions"

    def request_files(self) -> list[Path]:
        return sorted(self.folder.path.glob(REQUEST_FILES))

    def save(self) -> None:
        self._manifest.batch = self.state
        self._manifest.save(self.folder.path)

    def receive(self, files: Iterable[Path]) -> None:
        """Take in reply and error files. A request that may succeed another time stays unanswered."""
        asked_in = self.state.dialect
        fatal = None
        topics = topic_keys(self.request_files())
        with closing(ReplyStore(self.folder.path / ARRIVED)) as arrived:
            for key, response in (line for file in files for line in _reply_lines(file)):
                self.state.dialect = self.state.dialect.mended(response, self.options)
                if asked_in.mended(response, self.options) != asked_in:
                    self._learned = True
                    continue
                self._received += 1
                self._rejected += str(response.reply.reason).startswith(REJECTED)
                try:
                    response.check_run_can_go_on("the batch's server", self.options.model, "the key")
                except EndpointError as error:
                    fatal = error  # The lines below it have been paid for.
                    continue
                key, reply = (
                    (topics[key], migrated(response.reply)) if key in topics else (key, response.reply)
                )
                earlier = arrived.get(key)
                worse = earlier and earlier.status == "ok" != reply.status
                if not response.passing and not worse:
                    arrived.put(key, reply)
        self.save()
        if fatal:
            raise fatal

    def advance(self, *, retry: bool) -> Round:
        """Take each note as far as the replies so far allow, and write the requests that come next."""
        notes = self._job.notes(self.folder.output)
        with closing(CorpusPass(self._job, self.folder, self._manifest)) as this:
            next_round = Round(this.summary)
            with ExitStack() as stack:
                arrived = stack.enter_context(closing(ReplyStore(self.folder.path / ARRIVED)))
                times_seen = stack.enter_context(counting_ids())
                writer = _RequestFiles(
                    self.folder.path / f"requests-{self.state.round + 1}", MOST_BYTES, stack
                )

                def answer(request: Request) -> Reply | None:
                    key = request_key(request, self.options)
                    if reply := arrived.get(key):
                        return in_light_of(request, reply)
                    if (topic := topic_key(request)) and (reply := arrived.get(topic)):
                        return in_light_of(request, replace(reply, tokens=Tokens()))
                    if times_seen(key.hex()) == 1:
                        next_round.requests += 1
                        writer.write(self._request_line(key, request))
                    return None

                this.extract(
                    notes, self._engine, stack.enter_context(self._progress()), DeferredChat(answer), retry
                )
                arrived.clear()
            next_round.files = writer.paths
            next_round.progressed = bool(this.summary.usage.requests) or self._learned
            self._learned = False
            for stale in set(self.request_files()) - set(writer.paths):
                stale.unlink()
            self.state.round += bool(writer.paths)
            self.save()
            if not (retry and writer.paths):
                this.write()
                self.state.overwrite = False
                self.save()
        return next_round

    def _request_line(self, key: bytes, request: Request) -> bytes:
        body = request_body(request, self.options, self.state.dialect)
        return (
            to_json({"custom_id": key.hex(), "method": "POST", "url": self.request_url, "body": body}) + b"\n"
        )


@contextmanager
def open_batch(job: Job, output: Path, overwrite: bool, progress: Progress) -> Iterator[BatchRun]:
    if not job.options.model:
        raise UsageError("a batch is for an LLM. Name one with --model.")
    if job.from_pipe:
        raise UsageError("a batch reads its notes again for each round, so save them to a file first.")
    with closing(RunFolder(job, output, overwrite)) as folder:
        yield BatchRun(job, folder, progress)


def _as_it_began(job: Job, folder: RunFolder) -> Job:
    """Its replies are paid for, and answer only the requests of the guideline that it was prepared with."""
    if not (earlier := folder.earlier_job(job)):
        raise UsageError(
            f"the guideline has changed since {folder.output} was prepared. Put it back to go on, or give"
            " `extract` the same arguments to write out the notes that are done."
        )
    warn(
        f"{job.guideline_source} has changed since {folder.output} was prepared."
        " The batch goes on with the guideline as it was then."
    )
    return earlier


class _RequestFiles:
    """Starts another file whenever one is full. None appears until the stack closes without an error."""

    def __init__(self, stem: Path, most_bytes: int, stack: ExitStack) -> None:
        self.paths: list[Path] = []
        self._stem, self._most_bytes, self._stack = stem, most_bytes, stack
        self._file: IO[bytes] | None = None
        self._lines = 0

    def write(self, line: bytes) -> None:
        if not self._file or self._lines == MOST_REQUESTS or self._file.tell() + len(line) > self._most_bytes:
            if self._file:
                self._file.close()
            self.paths.append(Path(f"{self._stem}-{len(self.paths) + 1:04}.jsonl"))
            temporary = self._stack.enter_context(replacing(self.paths[-1]))
            self._file, self._lines = self._stack.enter_context(temporary.open("wb")), 0
        self._file.write(line)
        self._lines += 1


def split_requests(path: Path, most_bytes: int) -> list[Path]:
    """Files of at most this size, or of one request, in the place of this one."""
    if path.stat().st_size <= most_bytes:
        return [path]
    with ExitStack() as stack, path.open("rb") as lines:
        writer = _RequestFiles(path.with_suffix(""), most_bytes, stack)
        for line in lines:
            writer.write(line)
    path.unlink()
    return writer.paths


def _reply_lines(path: Path) -> Iterator[tuple[bytes, Response]]:
    with path.open("rb") as file:
        for number, raw in enumerate(file, 1):
            if line := raw.removeprefix("\ufeff".encode()).strip():
                if not (read := _read_line(line)):
                    raise InputError(
                        f"{where(path, number)}: not a reply to one of our batch requests. Give the output"
                        " and error files whole, in UTF-8, as the provider or vLLM wrote them."
                    )
                yield read


def _read_line(line: bytes) -> tuple[bytes, Response] | None:
    try:
        parsed: Any = from_json(line)
        key = bytes.fromhex(parsed["custom_id"])
        if "response" not in parsed and "error" not in parsed:
            return None
        response, error = parsed.get("response") or {}, parsed.get("error")
        # An expired or cancelled request has no status. vLLM gives a status, and the error beside it.
        status = int(response.get("status_code") or 503)
        if isinstance(error, dict):
            error = error.get("error", error)
        return key, read_response(status, response.get("body") or {"error": error})
    except (ValueError, LookupError, TypeError, AttributeError):
        return None
