"""The commands that work on a guideline: `schema`, `draft` and `optimize`."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer
from typer import Argument, Option

from notespan.cli.extract import resumably
from notespan.cli.options import Overwrite, SchemaName, counted, given, listed, say
from notespan.errors import InputError, UsageError
from notespan.files import run_folder
from notespan.options import Options

if TYPE_CHECKING:
    from notespan.authoring.draft.outline import Draft
    from notespan.authoring.optimize import Optimized

_MOST_SHOWN = 10
_SIGNIFICANT = 0.05
_FEW_NOTES = 30


def schema(
    name: Annotated[
        str | None,
        typer.Argument(help="A built-in guideline, a YAML file, a JSON Schema or an annotation.conf."),
    ] = None,
    as_json: Annotated[
        bool, typer.Option("--json", help="The strict JSON Schema of a model's reply.")
    ] = False,
    python: Annotated[bool, typer.Option("--python", help="The result types, as Python source.")] = False,
    brat: Annotated[bool, typer.Option("--brat", help="An annotation.conf for brat.")] = False,
    as_yaml: Annotated[
        bool, typer.Option("--yaml", help="The guideline as YAML, to start your own from.")
    ] = False,
    prompt: Annotated[bool, typer.Option("--prompt", help="The fixed part of the prompt.")] = False,
    check: Annotated[
        bool, typer.Option("--check", help="What would hurt extraction. Exit 1 on a problem.")
    ] = False,
    gold: Annotated[
        Path | None, typer.Option(help="With --check: also where these labelled notes disagree.")
    ] = None,
    for_editors: Annotated[
        bool, typer.Option("--for-editors", help="The JSON Schema of guideline files. Takes no NAME.")
    ] = False,
) -> None:
    """Print what a guideline compiles to, or check it. The JSON Schema is the default."""
    from notespan.guidelines import BUILT_IN, load_event_guideline, load_guideline
    from notespan.guidelines.brat_conf import annotation_conf
    from notespan.schemas.result_types import python_source
    from notespan.schemas.strict import strict_schema
    from notespan.tasks import task_for

    if as_json + python + brat + as_yaml + prompt + check + for_editors > 1:
        raise UsageError(
            "choose one of --json, --python, --brat, --yaml, --prompt, --check and --for-editors."
        )
    if gold and not check:
        raise UsageError("--gold is for checking. Add --check.")
    if for_editors:
        from notespan.guidelines.format_schema import format_schema_text

        print(format_schema_text(), end="")
        return
    if name is None:
        raise UsageError(f"name a guideline: a file, or one of {', '.join(BUILT_IN)}.")
    if check:
        from notespan.authoring.check import check_guideline

        report = check_guideline(name, gold)
        print(report)
        raise typer.Exit(1 if report.problems else 0)
    guideline = load_guideline(name)
    if python:
        print(python_source(guideline), end="")
    elif as_yaml:
        from notespan.guidelines.editor import outline_yaml, source_text

        print(source_text(name, guideline, outline_yaml), end="")
    elif brat:
        print(annotation_conf(load_event_guideline(guideline)), end="")
    else:
        for reply_type, messages in task_for(guideline).prompts():
            if prompt:
                print("\n\n".join(f"[{message['role']}]\n{message['content']}" for message in messages))
            else:
                print(json.dumps(strict_schema(reply_type), indent=2, ensure_ascii=False))


def draft(
    context: typer.Context,
    guideline: Annotated[Path, Argument(metavar="GUIDELINE", help="A .pdf, .docx, .md or .txt file.")],
    output: Annotated[Path, Option("--output", "-o", metavar="OUT.yaml", help="The file to write.")],
    kind: Annotated[
        Literal["events", "record"] | None,
        Option(help="The kind of guideline. By default, the model decides."),
    ] = None,
    conf: Annotated[
        Path | None,
        Option(metavar="FILE", help="An annotation.conf that fixes the names. Only definitions are drafted."),
    ] = None,
    chunk_size: Annotated[int, Option(min=200, metavar="N", help="Characters per request.")] = 4000,
    overwrite: Overwrite = False,
) -> None:
    """Have an LLM turn a guideline in prose into YAML. The whole guideline is sent to the --model."""
    from notespan.authoring.draft import draft_file

    with resumably(output):
        drafted = draft_file(
            guideline,
            output,
            Options.of(given(context)),
            chunk_size=chunk_size,
            kind=kind,
            conf=conf,
            overwrite=overwrite,
            on_section=lambda number, total: say(f"Reading section {number} of {total}."),
        )
    _show_gaps(drafted)
    if not drafted.root.parts:
        raise InputError(
            f"{guideline}: no {'event type' if drafted.kind == 'events' else 'field'} came out of it, so"
            " nothing was written. Check that it defines some, or try another --kind or --model."
        )
    _show_summary(drafted, output)
    raise typer.Exit(1 if drafted.unread else 0)


def _show_gaps(drafted: "Draft") -> None:
    for title, items in (("Not placed", drafted.unused), ("Missing from the draft", drafted.unread)):
        if items:
            say(f"{title} ({len(items)}):")
        for item in items[:_MOST_SHOWN]:
            say(f"  {item.place}: {item.what}: {item.why}.")
        if len(items) > _MOST_SHOWN:
            say(f"  and {len(items) - _MOST_SHOWN} more.")


def _show_summary(drafted: "Draft", output: Path) -> None:
    holders = [drafted.root, *(entry for _, entry in drafted.root.walk())]
    things = {"events": "event type", "arguments": "argument", "fields": "field", "labels": "label"}
    counts = {word: sum(len(it.parts) for it in holders if it.holds == key) for key, word in things.items()}
    counts |= {"relation": len(drafted.relations.parts), "rule": len(drafted.rules)}
    say(f"Wrote {output}: {', '.join(counted(count, word) for word, count in counts.items() if count)}.")
    if drafted.undefined:
        say(f"{counted(len(drafted.undefined), 'name')} got no definition.")
    if drafted.unread:
        say("To try the missing sections again, add --overwrite. For a cut-off reply, raise --max-tokens.")
    say(f"Read it against the guideline, then run: notespan schema {output} --check")


def optimize(
    context: typer.Context,
    gold: Annotated[Path, Argument(metavar="GOLD", help="Labelled notes, with their text.")],
    schema: SchemaName,
    output: Annotated[
        Path,
        Option("--output", "-o", metavar="OUT.yaml", help="The new guideline. The same command resumes."),
    ],
    critic: Annotated[
        str | None,
        Option(metavar="NAME", help="The model that rewrites, at the same endpoint. [default: --model]"),
    ] = None,
    method: Annotated[
        Literal["loop", "mipro"], Option(help="Criticise and rewrite, or search examples too with DSPy.")
    ] = "loop",
    only: Annotated[
        str, Option(metavar="A,B", help="Rewrite only these types, arguments, fields or field=label.")
    ] = "",
    rounds: Annotated[int, Option(min=1, metavar="N", help="The most rounds of rewriting.")] = 10,
    batch: Annotated[
        int, Option(min=1, metavar="N", help="Training notes that the loop runs at a time.")
    ] = 8,
    held_out: Annotated[
        int | None, Option(min=1, metavar="N", help="Notes that decide on a rewrite. [default: up to 30]")
    ] = None,
    test: Annotated[
        Path | None, Option(metavar="GOLD", help="Labelled notes for the final test. [default: part of GOLD]")
    ] = None,
    test_size: Annotated[
        int | None,
        Option(min=1, metavar="N", help="Notes in that test. [default: up to 50, or all of --test]"),
    ] = None,
    max_calls: Annotated[
        int, Option(min=1, metavar="N", help="The most requests, to both models, the test included.")
    ] = 500,
    overwrite: Overwrite = False,
) -> None:
    """Rewrite a guideline's definitions, and keep what scores better. The gold notes go to the --model."""
    from notespan.authoring.optimize import Plan, optimize_guideline

    plan = Plan(method, critic, listed(only), rounds, batch, held_out, test_size, max_calls)
    kept = run_folder(output)
    with resumably(output):
        done = optimize_guideline(
            schema, gold, test, output, plan, given(context), overwrite=overwrite, on_step=say
        )

    if done.changed:
        print(done.diff)
    print("\n".join(_findings(done)))
    tokens = done.usage.tokens
    spent = f" ({tokens.input:,} tokens in, {tokens.output:,} out)" if tokens.input else ""
    say(f"{counted(done.calls, 'call')}, of which this command sent {done.usage.requests:,}{spent}.")
    if done.out_of_calls:
        say("The budget ended the search. With a higher --max-calls and --overwrite, it goes on from here.")
    say(f"Wrote {output}. The diff, the report and the replies, which quote the notes, are in {kept}.")
    if done.changed and done.guideline.example_ids:
        say(
            f"It names its examples by id, so extract with --examples {given(context).get('examples', gold)}."
        )


def _findings(done: "Optimized") -> Iterator[str]:
    if not done.changed:
        why = f"none of the rewrites won ({len(done.trials)} tried)"
        why = why if done.trials else "the training notes showed no mistake to learn from"
        yield f"Nothing was gained: {why}. The guideline is unchanged, so the test was not run."
        return
    yield f"Kept {sum(trial.kept for trial in done.trials)} of {len(done.trials)} tried."
    if not done.tested:
        yield "No gain is shown: the test could not be run within --max-calls."
        return
    (after, before, difference, (low, high), p_value), notes, not_ok = done.tested
    yield f"F1 on {notes} notes that the search never saw: {before:.3f} before, {after:.3f} after."
    interval = f"95% interval {low:+.3f} to {high:+.3f}"
    yield f"Difference {difference:+.3f}, {interval}, p = {p_value:.4f} (paired bootstrap)."
    if notes < done.test_notes:
        yield f"Left out of the test, for a failed request or for lack of calls: {done.test_notes - notes}."
    if any(not_ok):
        yield "Notes that were not ok: {} before, {} after.".format(*not_ok)
    if difference <= 0:
        yield "Nothing was gained: the new guideline is no better on unseen notes. Keep the original."
    elif p_value >= _SIGNIFICANT:
        yield "No gain is shown: a difference of this size could be chance."
    else:
        yield "The new guideline is better." + " With so few notes, the test is rough." * (notes < _FEW_NOTES)
