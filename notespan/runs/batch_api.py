"""A batch run through the provider's Batch API: submit, wait, collect, and delete what was uploaded."""

import asyncio
import secrets
from collections import deque
from collections.abc import Awaitable, Callable
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar, cast

import aiohttp
import httpx2
import openai

from notespan.errors import EndpointError
from notespan.files import replacing
from notespan.llm.session import Usage
from notespan.llm.wire import read_response
from notespan.runs.batch import BatchRun, Round, split_requests
from notespan.runs.manifest import Remote

if TYPE_CHECKING:
    from openai.types import Batch as RemoteBatch

T = TypeVar("T")

FIRST_POLL = 1.0
_LONGEST_POLL = 60
_CANCELLED = "cancelled"
_OVER = ("completed", "expired", _CANCELLED, "failed")
_UPLOADS = 3
# The SDK wraps neither what breaks a download, nor all of aiohttp's errors.
_UNREACHABLE = (openai.APIConnectionError, httpx2.TransportError, aiohttp.ClientError)
_TROUBLE = (openai.APIStatusError, *_UNREACHABLE)
_EXPIRY: Any = {"anchor": "created_at", "seconds": 14 * 24 * 3600}
"""In case we never come back to delete the files. Azure allows no less."""


def run_batches(batch: BatchRun, report: Callable[[str], None]) -> Round:
    """Rounds go on until no request is left, or one brings nothing."""
    files = batch.request_files()
    if not batch.state.remote:
        latest = batch.advance(retry=True)
        if not (files := latest.files):
            return latest
    usage = Usage()
    while True:
        asyncio.run(_exchange(batch, files, report))
        latest = batch.advance(retry=False)
        latest.summary.usage = usage = usage.plus(latest.summary.usage)
        latest.summary.reused = 0
        if not (files := latest.files) or not latest.progressed or batch.all_rejected:
            return latest


async def _exchange(batch: BatchRun, files: list[Path], report: Callable[[str], None]) -> None:
    async with batch.endpoint.connect(batch.options) as client:
        try:
            await _Exchange(batch, client.with_options(max_retries=6, timeout=900), report).run(files)
            return
        except openai.APIStatusError as error:
            response = read_response(error.status_code, error.body)
            code = _code(error.code)
        except _UNREACHABLE:
            response = None
    # Raised out here so that it does not carry the SDK's error, which may hold notes.
    url = batch.endpoint.url
    if response is None:
        raise EndpointError(f"cannot reach {url}. The same command takes the batch up again.")
    if response.status in (404, 405):
        raise EndpointError(f"{url} has no Batch API, or has lost this batch (HTTP {response.status}).")
    response.check_run_can_go_on(url, batch.options.model, batch.endpoint.credential(batch.options))
    raise EndpointError(f"{url} turned the batch down (HTTP {response.status}, {code}).")


def _code(given: object) -> str:
    """An error's message may quote a request, which its code cannot."""
    return given if isinstance(given, str) and given.isidentifier() else "no reason given"


def _is_refusal(error: Exception) -> bool:
    return isinstance(error, openai.APIStatusError) and error.status_code < 500


def _is_queue_full(error: object) -> bool:
    return read_response(400, error).meaning == "queue_full"


class _Exchange:
    """The manifest records each step, so that after a kill nothing is submitted twice or left behind."""

    def __init__(self, batch: BatchRun, client: openai.AsyncOpenAI, report: Callable[[str], None]) -> None:
        self._batch, self._client, self._report = batch, client, report
        self._remote = batch.state.remote

    async def run(self, files: list[Path]) -> None:
        """All at once if the provider's queue allows. Or else one at a time, and halved until they fit."""
        waiting = deque(await self._together(files))
        most_bytes = max((file.stat().st_size for file in waiting), default=0)
        while waiting and not self._batch.would_be_turned_down:
            file, *rest = split_requests(waiting.popleft(), most_bytes)
            waiting.extendleft(reversed(rest))
            if await self._together([file]):
                if file.read_bytes().count(b"\n") == 1:
                    raise EndpointError(
                        f"the batch queue at {self._batch.endpoint.host} has no room for even one request."
                        " Wait for the other batches there, or raise its quota."
                    )
                most_bytes = file.stat().st_size // 2
                waiting.appendleft(file)

    async def _together(self, files: list[Path]) -> list[Path]:
        """Gives those that the queue had no room for. An error waits until the others are collected."""
        errors: list[Exception] = []
        full = False
        for file in files:
            if file.name in self._remote or not (full or errors):
                try:
                    full |= not await self._submit(file)
                except _TROUBLE as error:
                    errors.append(error)
        for name, remote in list(self._remote.items()):
            if remote.batch_id:
                try:
                    await self._collect(name, remote)
                except (EndpointError, *_TROUBLE) as error:
                    errors.append(error)
        if errors:
            raise errors[0]
        if left := [file for file in files if file.exists()]:
            self._report("The provider's queue is full, so the rest go one at a time, in smaller files.")
        return left

    async def _submit(self, file: Path) -> bool:
        """False if the queue has no room. Notes that are in no batch are deleted again."""
        if remote := self._remote.get(file.name):
            remote.batch_id = remote.batch_id or await self._batch_made_from(remote.file_id)
        else:
            remote = self._remote[file.name] = Remote(file_id=await self._upload(file))
            self._batch.save()
        try:
            remote.batch_id = remote.batch_id or await self._create(remote.file_id)
        except _TROUBLE as error:
            # A request that seemed to fail may have made a batch, which must not be paid for twice.
            remote.batch_id = None if _is_refusal(error) else await self._batch_made_from(remote.file_id)
            if not remote.batch_id:
                await self._delete(file.name, [remote.file_id], keep_here=True)
                if isinstance(error, openai.APIStatusError) and _is_queue_full(error.body):
                    return False
                raise
        self._batch.save()
        self._report(f"{file.name} is batch {remote.batch_id} at {self._batch.endpoint.host}.")
        return True

    async def _upload(self, file: Path, tries: int = _UPLOADS) -> str:
        """Under a name of its own, by which an upload that only seemed to fail is found and deleted."""
        name = f"notespan-{secrets.token_hex(8)}.jsonl"
        try:
            with file.open("rb") as content:
                uploaded = await self._client.with_options(max_retries=0).files.create(
                    file=(name, content), purpose="batch", expires_after=_EXPIRY
                )
        except _TROUBLE as error:
            if _is_refusal(error) and not isinstance(error, openai.RateLimitError):
                raise
            for stray in (await self._client.files.list(purpose="batch")).data:
                if stray.filename == name:
                    await self._client.files.delete(stray.id)
            if tries == 1:
                raise
            await asyncio.sleep(FIRST_POLL)
            return await self._upload(file, tries - 1)
        return uploaded.id

    async def _create(self, file_id: str) -> str:
        await _poll(lambda: self._client.files.retrieve(file_id), ("processed", "error", None))
        created = await self._client.with_options(max_retries=0).batches.create(
            input_file_id=file_id,
            endpoint=cast(Any, self._batch.request_url),
            completion_window="24h",
            output_expires_after=_EXPIRY,
        )
        return created.id

    async def _batch_made_from(self, file_id: str) -> str | None:
        recent = await self._client.batches.list(limit=100)
        return next((it.id for it in recent.data if it.input_file_id == file_id), None)

    async def _collect(self, name: str, remote: Remote) -> None:
        """A file that the queue had no room for stays here."""
        try:
            done = await _poll(lambda: self._look(remote), _OVER)
        except openai.NotFoundError:
            await self._delete(name, [remote.file_id], keep_here=True)
            raise
        with suppress(openai.NotFoundError):  # the notes go first, whatever becomes of the download
            await self._client.files.delete(remote.file_id)
        file_ids = [it for it in (done.output_file_id, done.error_file_id) if it]
        fatal = None
        for file_id in () if remote.collected else file_ids:
            try:
                await self._receive(file_id)
            except EndpointError as error:  # the replies say that the model or the quota is wrong
                fatal = error
        remote.collected = True
        self._batch.save()
        codes = sorted({_code(it.code) for it in (done.errors.data if done.errors else None) or []})
        full = done.status == "failed" and _is_queue_full(" ".join(codes))
        await self._delete(name, file_ids, keep_here=full)
        endpoint = self._batch.endpoint
        if fatal:
            raise fatal
        if done.status == _CANCELLED:
            raise EndpointError(
                f"the batch was cancelled at {endpoint.host}. The same command submits the rest."
            )
        if done.status == "failed" and not full:
            raise EndpointError(
                f"{endpoint.url} found the batch invalid ({', '.join(codes) or _code(None)})."
                " Check that --model is offered for batches."
            )

    async def _look(self, remote: Remote) -> "RemoteBatch":
        found = await self._client.batches.retrieve(remote.batch_id or "")
        counts = found.request_counts
        done = f", {counts.completed or 0:,} of {counts.total:,} requests" if counts and counts.total else ""
        self._report(f"Batch {found.id}: {found.status}{done}.")
        return found

    async def _receive(self, file_id: str) -> None:
        path = self._batch.folder.path / "download.jsonl"
        with replacing(path) as temporary:
            async with self._client.files.with_streaming_response.content(file_id) as response:
                await response.stream_to_file(temporary)
        try:
            self._batch.receive([path])
        finally:
            path.unlink()

    async def _delete(self, name: str, file_ids: list[str], *, keep_here: bool) -> None:
        for file_id in file_ids:
            with suppress(openai.NotFoundError):
                await self._client.files.delete(file_id)
        if not keep_here:
            (self._batch.folder.path / name).unlink(missing_ok=True)
        del self._remote[name]
        self._batch.save()


async def _poll(look: Callable[[], Awaitable[T]], until: tuple[str | None, ...]) -> T:
    pause = FIRST_POLL
    while getattr(found := await look(), "status", None) not in until:
        await asyncio.sleep(pause)
        pause = min(2 * pause, _LONGEST_POLL)
    return found
