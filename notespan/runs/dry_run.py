"""What a run would send, and where, without sending it."""

import json
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, closing
from dataclasses import dataclass, replace
from pathlib import Path

from notespan.extractors.llm.chat import Request
from notespan.extractors.llm.endpoint import Endpoint
from notespan.model import Note
from notespan.parsers.notes.ids import counting_ids
from notespan.parsers.outputs import output_format
from notespan.runs.chats import Deferring, request_key
from notespan.runs.corpus import note_digest
from notespan.runs.engine import make_engine, problem_with
from notespan.runs.folder import RunFolder, run_folder
from notespan.runs.job import Job
from notespan.runs.manifest import identity_of
from notespan.runs.stream import completed


@dataclass
class Forecast:
    """Only first requests are counted: what follows them depends on their replies."""

    url: str | None
    notes: int = 0
    finished: int = 0
    unreadable: int = 0
    requests: int = 0
    with_examples: int = 0
    input_tokens: int = 0
    shared_tokens: int = 0
    """The part of the input that is the guideline, which a server may cache."""
    most_output_tokens: int = 0


def dry_run(job: Job, notes: Iterable[Note], output: Path | None, overwrite: bool) -> Forecast:
    guideline, options = job.guideline, job.options
    engine = make_engine(guideline, options)
    forecast = Forecast(Endpoint.of(options).url if "model" in options else None)

    def count(request: Request) -> None:
        if times_seen(request_key(request, options).hex()) == 1:
            schema = len(json.dumps(request.schema, separators=(",", ":"))) // 4
            forecast.requests += 1
            forecast.with_examples += bool(request.retrieved)
            forecast.input_tokens += schema + request.estimated_tokens
            forecast.shared_tokens += schema + replace(request, retrieved=(), turns=()).estimated_tokens
            forecast.most_output_tokens += options.get("max_tokens", request.max_tokens)

    def to_send() -> Iterator[Note]:
        for note in notes:
            forecast.notes += 1
            stored = folder.results.get(note.id) if folder else None
            if stored and stored.state == "final" and stored.digest == note_digest(note, guideline):
                forecast.finished += 1
            elif problem_with(note):
                forecast.unreadable += 1
            elif forecast.url:
                yield note

    with ExitStack() as stack:
        times_seen = stack.enter_context(counting_ids())
        folder = None
        if output and (output.exists() or run_folder(output).exists()):
            folder = stack.enter_context(closing(RunFolder(job, output, overwrite)))
        elif output:
            output_format(output, job.format, text=job.text, guideline=job.guideline)
        if folder and not folder.resumable(identity_of(job, engine.fingerprint, live=True)):
            folder = None
        stack.enter_context(engine.running(folder.replies if folder else None, Deferring(count)))
        for _ in completed(to_send(), engine):
            pass
    return forecast
