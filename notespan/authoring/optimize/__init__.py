"""A whole optimisation: from a guideline and gold, through the search and the test, to the new file."""

import difflib
import hashlib
import json
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, contextmanager, nullcontext, suppress
from dataclasses import dataclass
from functools import reduce
from pathlib import Path
from typing import Any, Literal, NamedTuple

from notespan.authoring.optimize.cases import Split, read_cases, share_out
from notespan.authoring.optimize.critic import Critic, QuoteGuard
from notespan.authoring.optimize.runner import (
    Budget,
    BudgetedModel,
    Judge,
    OutOfCalls,
    Run,
    Runner,
    comparable,
    not_ok,
)
from notespan.authoring.optimize.search import Search, Trial, criticise_and_rewrite
from notespan.authoring.optimize.targets import find_targets
from notespan.errors import UsageError
from notespan.extras import require
from notespan.files import content_digest, read_text, refuse_existing, run_folder, write_text
from notespan.guidelines import Guideline, guideline_file
from notespan.guidelines.editor import moved, rewritten, source_text
from notespan.llm.session import Usage, open_chat
from notespan.options import Options
from notespan.overlap import refuse_overlap
from notespan.parsers.results import result_line
from notespan.scoring import bootstrap
from notespan.scoring.report import SAMPLES
from notespan.tasks import task_for
from notespan.tasks.mistakes import LabelledNote

DIFF, REPORT = "changes.diff", "report.json"
_SHOTS = 3
_NOTES_SURVEYED = 300
_OF_THE_ENDPOINT = ("base_url", "api_key", "api_version", "entra", "instructor", "timeout", "token_budget")
_MAY_CHANGE = ("api_key", "concurrency", "timeout", "token_budget", "examples")


class Plan(NamedTuple):
    """The command's own options."""

    method: Literal["loop", "mipro"]
    critic: str | None
    only: Sequence[str]
    rounds: int
    batch: int
    held_out: int | None
    test_size: int | None
    max_calls: int


class Tested(NamedTuple):
    paired: bootstrap.PairedTest
    """The new guideline is the first."""
    notes: int
    not_ok: tuple[int, int]
    """Before and after."""


@dataclass(frozen=True)
class Optimized:
    guideline: Guideline
    changed: bool
    diff: str
    trials: list[Trial]
    out_of_calls: bool
    tested: Tested | None
    """None if nothing changed, or if the calls ran out first."""
    test_notes: int
    calls: int
    usage: Usage
    """Of this command alone."""


def optimize_guideline(
    schema: str,
    gold: Path,
    test: Path | None,
    output: Path,
    plan: Plan,
    keywords: Mapping[str, Any],
    *,
    overwrite: bool = False,
    on_step: Callable[[str], None] = lambda message: None,
) -> Optimized:
    """The replies are kept beside the output, so the same call goes on from where it stopped."""
    task, folder = task_for(schema), run_folder(output)
    original, retrieves = task.guideline, "examples" in keywords
    shows_examples = retrieves or original.example_ids or plan.method == "mipro"
    if not keywords.get("model"):
        raise UsageError("this needs an LLM. Name one with --model.")
    options = task.options({"examples": gold if shows_examples else None, **keywords})
    if output.suffix.lower() not in (".yaml", ".yml") or output.is_dir():
        raise UsageError(f"{output}: the new guideline is a YAML file. Give -o a name that ends in .yaml.")
    if plan.method == "mipro" and "select" in options.given:
        raise UsageError("--method mipro chooses the examples itself. Leave out --select.")
    for path in (output, folder):
        refuse_overlap(path, (), closed=[guideline_file(schema), gold, test, *options.paths])
    method = _method(plan, options)
    targets = find_targets(original, plan.only)
    cases = read_cases(gold, original)
    unseen = read_cases(test, original) if test else None
    split = share_out(cases, unseen, original, held_out=plan.held_out, test=plan.test_size)
    pool = read_cases(Path(keywords["examples"]), original) if retrieves else cases
    examples = split.open_to_show(pool)
    command = _digest(original, plan, keywords, [*split, examples])
    refuse_existing(output, overwrite or _made_by(command, output))
    surveyed = [*split.held_out, *split.train[:_NOTES_SURVEYED]]
    # A stage that is not being rewritten need not be run.
    stages = keywords.get("stages", [target.name for target in targets]) if task.stages else ()
    judge = Judge(original, surveyed, options.events or stages)
    guard = QuoteGuard(original, (it for case in {*cases, *split.test, *pool} for it in case.patient_texts))
    source, budget = source_text(schema, original), Budget(plan.max_calls)

    def step(message: str) -> None:
        on_step(f"[{budget.spent}/{budget.limit} calls] {message}")

    with (
        _model(options, folder, budget) as model,
        _critic(plan.critic, model, folder) as critic,
        _examples_file(examples, folder) if shows_examples else nullcontext() as file,
    ):
        on_step("{} notes to learn from, {} held out, and {} for the final test.".format(*map(len, split)))
        runner = Runner(model, judge, file, retrieves)
        search = Search(original, targets, split, runner, Critic(critic, guard, judge.scored), step)
        out_of_calls = _search(search, lambda: method(search, examples))
        changed = search.best.fingerprint != original.fingerprint
        tested = _test(search, original) if changed else None
        best = moved(search.best, output)
        text = rewritten(source, best)
        done = Optimized(
            guideline=best,
            changed=changed,
            diff=_diff(source, text, schema, str(output)),
            trials=search.trials,
            out_of_calls=out_of_calls,
            tested=tested,
            test_notes=len(split.test),
            calls=budget.spent,
            usage=reduce(Usage.plus, (it.meter.usage for it in {model.session, critic.session})),
        )
        _write(output, text, done, split, command)
    return done


@contextmanager
def _model(options: Options, folder: Path, budget: Budget) -> Iterator[BudgetedModel]:
    try:
        with open_chat(options, folder) as session:
            yield BudgetedModel(session, options, budget)
    finally:
        with suppress(OSError):
            folder.rmdir()  # only if it is empty


def _critic(name: str | None, model: BudgetedModel, folder: Path) -> AbstractContextManager[BudgetedModel]:
    """Another model shares the endpoint, but not the settings that suit one model."""
    if name in (None, model.options.model):
        return nullcontext(model)
    shared = {key: getattr(model.options, key) for key in model.options.given.intersection(_OF_THE_ENDPOINT)}
    return _model(Options.of(shared | {"model": name}), folder / "critic", model.budget)


def _method(plan: Plan, options: Options) -> Callable[[Search, Sequence[LabelledNote]], None]:
    if plan.method == "loop":
        return lambda search, _: criticise_and_rewrite(search, plan.rounds, plan.batch)
    # DSPy would miss optuna only after the first calls were paid for.
    require("dspy", "--method mipro", "dspy", "optuna")
    from notespan.authoring.optimize.mipro import search_jointly

    return lambda search, examples: search_jointly(
        search, plan.rounds, options.shots if "shots" in options.given else _SHOTS, examples
    )


def _search(search: Search, work: Callable[[], None]) -> bool:
    """Whether the budget ended it."""
    try:
        work()
    except OutOfCalls:
        if not search.trials:
            limit, test = search.runner.budget.limit, search.runner.calls_for(2 * len(search.split.test))
            raise UsageError(
                f"--max-calls {limit} does not cover one rewrite and the final test, which alone takes about"
                f" {test} calls. Raise it, or lower --held-out or --test-size."
            ) from None
        return True
    return False


def _test(search: Search, original: Guideline) -> Tested | None:
    """On all test notes, or if they cost more than was foreseen, on as many as the calls last for."""
    runner, cases = search.runner, search.split.test
    before: list[Run] = []
    after: list[Run] = []
    with suppress(OutOfCalls):
        search.on_step(f"Testing the original on {len(cases)} unseen notes.")
        before = runner.run(original, cases)
        search.on_step("Testing the new guideline on them.")
        while len(after) < len(cases):
            safe = max(1, (runner.budget.limit - runner.budget.spent) // runner.calls_for(2))
            after += runner.run(search.best, cases[len(after) : len(after) + safe])
    before, after = comparable(before, after)
    if not after:
        return None
    new, old = ([[run.counts] for run in runs] for runs in (after, before))
    (paired,) = bootstrap.paired_tests(new, old, bootstrap.f1, SAMPLES)
    return Tested(paired, len(after), (not_ok(before), not_ok(after)))


@contextmanager
def _examples_file(examples: Sequence[LabelledNote], folder: Path) -> Iterator[str]:
    """Extractors take their examples from a file, and the user's may hold held-out and test notes."""
    path = folder / "examples.jsonl"
    write_text(path, "".join(result_line(case.gold) for case in examples))
    try:
        yield str(path)
    finally:
        path.unlink()


def _diff(before: str, after: str, old_name: str, new_name: str) -> str:
    lines = difflib.unified_diff(before.splitlines(), after.splitlines(), old_name, new_name, lineterm="")
    return "".join(f"{line}\n" for line in lines)


def _digest(
    guideline: Guideline, plan: Plan, options: Mapping[str, Any], shares: Sequence[Sequence[LabelledNote]]
) -> str:
    settings = sorted((name, value) for name, value in options.items() if name not in _MAY_CHANGE)
    digest = hashlib.sha256(repr([guideline.fingerprint, plan, settings, "examples" in options]).encode())
    for share in shares:
        digest.update("".join(["\n", *(result_line(case.gold) for case in share)]).encode())
    return digest.hexdigest()


def _made_by(command: str, output: Path) -> bool:
    """Whether the output is this very command's, and has not been edited since."""
    report = run_folder(output) / REPORT
    if output.is_file() and report.is_file():
        with suppress(ValueError, LookupError, TypeError):
            return bool(json.loads(read_text(report))["made"] == [command, content_digest(output)])
    return False


def _write(output: Path, text: str, done: Optimized, split: Split, command: str) -> None:
    report: dict[str, Any] = {
        "calls": done.calls,
        "trials": [it._asdict() for it in done.trials],
        "test": None,
    }
    if done.tested:
        paired, notes, _ = done.tested
        report["test"] = {
            "notes": notes,
            "before": paired.second,
            "after": paired.first,
            **paired.as_figures(),
        }
    report["notes"] = {name: [case.gold.id for case in share] for name, share in split._asdict().items()}
    report["made"] = [command, hashlib.sha256(text.encode()).hexdigest()]
    folder = run_folder(output)
    write_text(folder / DIFF, done.diff)
    write_text(folder / REPORT, json.dumps(report, indent=2))
    write_text(output, text)
