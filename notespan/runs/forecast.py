"""What a run would send, and where, without sending it."""

import json
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, closing
from dataclasses import dataclass, replace
from pathlib import Path
from statistics import fmean
from typing import NamedTuple

from notespan.errors import UsageError
from notespan.extractors.passes.samples import reflection_on
from notespan.files import run_folder
from notespan.llm.chat import Reply, Request
from notespan.llm.endpoint import Endpoint
from notespan.llm.session import DeferredChat, request_key
from notespan.model import AnyResult, Note
from notespan.parsers.notes.ids import counting_ids
from notespan.runs.corpus import note_digest
from notespan.runs.engine import completed, make_engine, problem_with
from notespan.runs.folder import RunFolder
from notespan.runs.job import Job
from notespan.runs.manifest import identity_of
from notespan.tasks.outputs import output_format

_NOTES_TO_JUDGE_BY = 200
_STATEMENT_TOKENS = 100


class Checks(NamedTuple):
    """An estimate of the verification pass."""

    requests: int
    input_tokens: int
    basis: str
    """What the requests are counted by."""


@dataclass
class Forecast:
    """`requests` counts each sample's first ones and their reflections. The rest depend on replies."""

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
    votes: int = 1
    reflections: int = 0
    consolidates: bool = False
    checks: Checks | None = None
    code_choices: int = 0
    """One request for each note, though one with no unsure link takes none and one with many takes more."""
    all_stages: int | None = None
    """For questions, whose later stages wait for the earlier: about how many requests they all take."""


def dry_run(job: Job, notes: Iterable[Note], output: Path | None, overwrite: bool) -> Forecast:
    task, guideline, options = job.task, job.guideline, job.options
    engine = make_engine(task, options)
    forecast = Forecast(Endpoint.of(options).url if options.model else None, votes=options.votes)
    done: list[AnyResult] = []

    def count(request: Request) -> None:
        if times_seen(request_key(request, options).hex()) == 1:
            schema = len(json.dumps(request.schema, separators=(",", ":"))) // 4
            forecast.requests += 1
            forecast.with_examples += bool(request.retrieved)
            forecast.input_tokens += schema + request.estimated_tokens
            forecast.shared_tokens += schema + replace(request, retrieved=(), turns=()).estimated_tokens
            forecast.most_output_tokens += options.max_tokens or request.max_tokens
            if request.reflection_follows:
                forecast.reflections += 1
                count(replace(reflection_on(request, Reply("ok")), reflection_follows=False))

    def to_send() -> Iterator[Note]:
        for note in notes:
            forecast.notes += 1
            stored = folder.results.get(note.id) if folder else None
            if stored and stored.state == "final" and stored.digest == note_digest(note, task):
                forecast.finished += 1
                if len(done) < _NOTES_TO_JUDGE_BY:
                    done.append(guideline.result(note).model_validate_json(stored.result))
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
        identity = identity_of(job, engine.fingerprint, live=True) if folder else {}
        if folder and not folder.resumable(identity):
            folder = None
        if folder and folder.outdated(identity):
            raise UsageError(
                f"the guideline or the local model has changed since {output} was begun. Without --dry-run,"
                " it is written out as far as it got, and nothing is sent."
            )
        stack.enter_context(engine.running(folder.replies if folder else None, DeferredChat(count)))
        for _ in completed(to_send(), engine):
            pass
    left = forecast.notes - forecast.finished - forecast.unreadable
    later = task.later_requests(options)
    forecast.consolidates = later.consolidates
    forecast.code_choices = left if task.linker and task.linker.may_ask else 0
    forecast.all_stages = later.all_stages and left * later.all_stages
    if later.check_prompt:
        prompt = Request({}, tuple(later.check_prompt), (), (), 0).estimated_tokens
        if later.checks_at_once:
            # The statements and their quotes are about as long as the notes.
            read = (forecast.input_tokens - forecast.shared_tokens) // (options.votes * (1 + options.reflect))
            forecast.checks = Checks(left, left * prompt + 2 * read, "one for each record")
        else:
            known = done or guideline.worked_examples
            a_note = fmean(task.findings_to_check(result, options) for result in known) if known else 1
            source = "the notes already done" if done else "the guideline's examples" if known else "a guess"
            basis = f"one for each finding, at {a_note:.1f} a note, going by {source}"
            requests = round(left * a_note)
            forecast.checks = Checks(requests, requests * (prompt + _STATEMENT_TOKENS), basis)
    return forecast
