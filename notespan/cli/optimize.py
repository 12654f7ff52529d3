"""`notespan optimize`."""

from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

import typer
from typer import Argument, Option

from notespan.cli.extract import SchemaName, resumably
from notespan.cli.options import CHOOSING, ENDPOINT, PROMPTING, taking

if TYPE_CHECKING:
    from notespan.authoring.optimize import Optimized

_SIGNIFICANT = 0.05
_FEW_NOTES = 30


@taking(options=CHOOSING | ENDPOINT | PROMPTING)
def optimize(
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
    rounds: Annotated[int, Option(min=1, metavar="N", help="The most rewrites to try.")] = 10,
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
    max_calls: Annotated[int, Option(min=1, metavar="N", help="For both models, the test included.")] = 500,
    overwrite: Annotated[bool, Option("--overwrite", help="Replace the output.")] = False,
    *,
    options: dict[str, Any],
) -> None:
    """Rewrite a guideline's definitions, and keep what scores better. The gold notes go to the --model."""
    from notespan.authoring import optimize
    from notespan.cli.views import counted, say
    from notespan.llm.session import Postponed
    from notespan.runs.folder import run_folder
    from notespan.runs.job import checked_options

    names = [name.strip() for name in only.split(",") if name.strip()]
    plan = optimize.Plan(method, critic, names, rounds, batch, held_out, test_size, max_calls)
    kept = run_folder(output)
    try:
        with resumably(output):
            done = optimize.optimize(
                schema, gold, test, output, plan, checked_options(options), overwrite=overwrite, on_step=say
            )
    except Postponed:
        say(f"The token budget is spent. The replies are kept in {kept}, and the same command continues.")
        raise typer.Exit(1) from None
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
        say(f"It names its examples by id, so extract with --examples {options.get('examples', gold)}.")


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
