"""`notespan train`."""

from functools import partial
from pathlib import Path
from typing import Annotated, Literal

import typer

from notespan.cli.options import say
from notespan.errors import UsageError
from notespan.extras import require
from notespan.options import Strategy

BASES = {"spans": "sentence-transformers/all-MiniLM-L6-v2", "t5": "google/flan-t5-small"}
BASE_FOR_LINKS = "sentence-transformers/all-mpnet-base-v2"
"""It gets more relations right than the small encoder, but only a powerful machine trains it quickly."""


def train(
    gold: Annotated[
        list[Path],
        typer.Argument(metavar="GOLD...", help="BRAT folders, tools' exports, results or .markup files."),
    ],
    schema: Annotated[str, typer.Option(help="An events guideline: a name, a YAML file or annotation.conf.")],
    output: Annotated[Path, typer.Option("--output", "-o", help="The folder to write the model to.")],
    dev: Annotated[
        Path | None, typer.Option(help="Gold to validate on. By default, a tenth of GOLD is held out.")
    ] = None,
    method: Annotated[
        Literal["spans", "t5"], typer.Option(help="A span encoder, or a T5 that writes out the events.")
    ] = "spans",
    strategy: Annotated[
        Strategy | None, typer.Option(help="How a T5 is asked for events.", show_default="one-step")
    ] = None,
    base: Annotated[
        str | None,
        typer.Option(
            "--base",
            "--encoder",
            help="The Hugging Face model to start from, or its folder.",
            show_default=f"{BASES['spans']}, or for links on a fast machine {BASE_FOR_LINKS};"
            f" for a T5, {BASES['t5']}",
        ),
    ] = None,
    epochs: Annotated[
        int | None, typer.Option(min=1, help="The most passes over GOLD. By default, its size decides.")
    ] = None,
    filter_recall: Annotated[
        float,
        typer.Option(min=0.5, max=1, help="The share of events that a span model's filter must let through."),
    ] = 0.99,
    seed: Annotated[int, typer.Option(min=0, help="The seed of every random choice.")] = 0,
    overwrite: Annotated[bool, typer.Option("--overwrite", help="Replace a model in that folder.")] = False,
) -> None:
    """Train a small local model on labelled notes, for `extract --weights`."""
    from rich.console import Console
    from rich.progress import Progress as Bar

    from notespan.guidelines import guideline_file, load_event_guideline
    from notespan.overlap import refuse_overlap

    if strategy and method != "t5":
        raise UsageError("--strategy is for a generator. Add --method t5.")
    guideline = load_event_guideline(schema)
    refuse_overlap(output, (), closed=[*gold, dev, guideline_file(schema), base])
    require("train", "training", "torch", "transformers", "onnx")

    from notespan.learning import span_model, t5
    from notespan.learning.loop import Progress
    from notespan.learning.workflow import Settings

    console = Console(stderr=True, highlight=False)
    with Bar(console=console, transient=True, disable=not console.is_terminal) as bar:
        task = bar.add_task("Reading the gold", total=1)

        def show(progress: Progress) -> None:
            bar.update(task, description=f"Epoch {progress.epoch}", completed=progress.done)
            if progress.score is not None:
                console.print(
                    f"{progress.done:4.0%}  epoch {progress.epoch}: validation F1 {progress.score:.3f}"
                )

        run = (
            partial(t5.train, strategy=strategy or "one-step")
            if method == "t5"
            else partial(span_model.train, filter_recall=filter_recall)
        )
        settings = Settings(base or _usual_base(method, guideline.has_links), epochs, seed)
        scores = run(guideline, gold, output, settings, dev=dev, overwrite=overwrite, report=show)
    related = f" Strict relation F1 is {scores.relations.f1:.3f}." if guideline.relations else ""
    say(
        f"Model written to {output}. On {len(scores.tally.notes)} validation notes, overall F1 is"
        f" {scores.overall.f1:.3f} and trigger F1 {scores.triggers.f1:.3f}.{related}\n"
        f"Use it with: extract --schema {schema} NOTES --weights {output}"
    )


def _usual_base(method: str, has_links: bool) -> str:
    from notespan.learning.loop import is_powerful

    if method != "spans" or not has_links:
        return BASES[method]
    if is_powerful():
        say(f"Starting from {BASE_FOR_LINKS}. For a smaller and faster model, give --base {BASES[method]}.")
        return BASE_FOR_LINKS
    say(
        f"Starting from {BASES[method]}, which this processor trains quickly. For a model that gets more"
        f" relations right and takes several times as long, give --base {BASE_FOR_LINKS}."
    )
    return BASES[method]
