"""A batch run through the provider's Batch API: submit, wait, collect, and delete what was uploaded."""

import asyncio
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
from notespan.runs.batch import BatchRun, Round
from notespan.runs.manifest import Remote

if TYPE_CHECKING:
    from openai.types import Batch as RemoteBatch

T = TypeVar("T")

FIRST_POLL = 1.0
_LONGEST_POLL = 60
_CANCELLED = "cancelled"
_OVER = ("completed", "expired", _CANCELLED, "failed")
_QUEUE_FULL = "token_limit_exceeded"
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
        if not (files := latest.files) or not latest.progressed:
            return latest


async def _exchange(batch: BatchRun, files: list[Path], report: Callable[[str], None]) -> None:
    async with batch.endpoint.connect(batch.options) as client:
        try:
            await _Exchange(batch, client.with_options(max_retries=6, timeout=900), report).run(files)
            return
        except openai.APIStatusError as error:
            response = read_response(error.status_code, error.body)
        # The SDK wraps neither what breaks a download, nor all of aiohttp's errors.
        except (openai.APIConnectionError, httpx2.TransportError, aiohttp.ClientError):
            response = None
    # Raised out here so that it does not carry the SDK's error, which may hold notes.
    url = batch.endpoint.url
    if response is None:
        raise EndpointError(f"cannot reach {url}. The same command takes the batch up again.")
    if response.status in (404, 405):
        raise EndpointError(f"{url} has no Batch API, or has lost this batch (HTTP {response.status}).")
    response.check_run_can_go_on(url, batch.options.model, batch.endpoint.credential(batch.options))
    raise EndpointError(f"{url} turned the batch down (HTTP {response.status}).")


class _Exchange:
    """The manifest records each step, so that after a kill nothing is submitted twice or left behind."""

    def __init__(self, batch: BatchRun, client: openai.AsyncOpenAI, report: Callable[[str], None]) -> None:
        self._batch, self._client, self._report = batch, client, report
        self._remote = batch.state.remote

    async def run(self, files: list[Path]) -> None:
        for file in files:
            await self._submit(file)
        refusals = []
        for name, remote in list(self._remote.items()):
            refusals += await self._collect(name, remote)
        if _CANCELLED in refusals:
            raise EndpointError(
                f"the batch was cancelled at {self._batch.endpoint.host}. The same command submits the rest."
            )
        if refusals:
            raise EndpointError(
                f"{self._batch.endpoint.url} found the batch invalid ({', '.join(sorted(set(refusals)))})."
                " Check that --model is offered for batches."
            )

    async def _submit(self, file: Path) -> None:
        if remote := self._remote.get(file.name):
            remote.batch_id = remote.batch_id or await self._batch_made_from(remote.file_id)
        else:
            with file.open("rb") as content:
                uploaded = await self._client.files.create(
                    file=content, purpose="batch", expires_after=_EXPIRY
                )
            remote = self._remote[file.name] = Remote(file_id=uploaded.id)
            self._batch.save()
        if not remote.batch_id:
            await _poll(lambda: self._client.files.retrieve(remote.file_id), ("processed", "error", None))
            # Not retried: a request that seemed to fail may have made a batch, which would be paid for twice.
            created = await self._client.with_options(max_retries=0).batches.create(
                input_file_id=remote.file_id,
                endpoint=cast(Any, self._batch.request_url),
                completion_window="24h",
                output_expires_after=_EXPIRY,
            )
            remote.batch_id = created.id
        self._batch.save()
        self._report(f"{file.name} is batch {remote.batch_id} at {self._batch.endpoint.host}.")

    async def _batch_made_from(self, file_id: str) -> str | None:
        recent = await self._client.batches.list(limit=100)
        return next((it.id for it in recent.data if it.input_file_id == file_id), None)

    async def _collect(self, name: str, remote: Remote) -> list[str]:
        """Gives the codes of the errors for which the provider would not run the batch."""
        done = await _poll(lambda: self._look(remote), _OVER)
        file_ids = [it for it in (done.output_file_id, done.error_file_id) if it]
        try:
            if not remote.collected:
                for file_id in file_ids:
                    await self._receive(file_id)
        except EndpointError:  # the replies say that the model or the quota is wrong, and hold nothing more
            await self._delete(name, [remote.file_id, *file_ids])
            raise
        remote.collected = True
        self._batch.save()
        await self._delete(name, [remote.file_id, *file_ids])
        if done.status == _CANCELLED:
            return [_CANCELLED]
        errors = (done.errors.data if done.errors else None) or []
        codes = [it.code if it.code and it.code.isidentifier() else "no reason given" for it in errors]
        if _QUEUE_FULL in codes:
            self._report(f"{name} did not fit in the provider's queue, and waits for the next round.")
            return []
        return (codes or ["no reason given"]) if done.status == "failed" else []

    async def _look(self, remote: Remote) -> "RemoteBatch":
        found = await self._client.batches.retrieve(remote.batch_id or "")
        counts = found.request_counts
        done = f", {counts.completed:,} of {counts.total:,} requests" if counts else ""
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

    async def _delete(self, name: str, file_ids: list[str]) -> None:
        for file_id in file_ids:
            with suppress(openai.NotFoundError):
                await self._client.files.delete(file_id)
        (self._batch.folder.path / name).unlink(missing_ok=True)
        del self._remote[name]
        self._batch.save()


async def _poll(look: Callable[[], Awaitable[T]], until: tuple[str | None, ...]) -> T:
    pause = FIRST_POLL
    while getattr(found := await look(), "status", None) not in until:
        await asyncio.sleep(pause)
        pause = min(2 * pause, _LONGEST_POLL)
    return found
