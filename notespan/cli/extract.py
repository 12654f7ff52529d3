"""`notespan extract`, which is also `extract`."""

import sys
from pathlib import Path
from typing import Annotated, cast

import typer
from typer import Option

from notespan.extractors.options import LabelsBy, Options, Selection, Strategy


def extract(
    call: typer.Context,
    source: Annotated[Path, typer.Argument(metavar="NOTES", help="A folder of .txt files, or one file.")],
    schema: Annotated[str, Option(help="A built-in guideline, a YAML file or a BRAT annotation.conf.")],
    output: Annotated[Path | None, Option("--output", "-o", help="The file or folder to write.")] = None,
    format: Annotated[str | None, Option(help="The output's format. By default, its suffix says.")] = None,
    no_text: Annotated[bool, Option("--no-text", help="Leave each note's whole text out.")] = False,
    overwrite: Annotated[bool, Option("--overwrite", help="Replace an existing output.")] = False,
    events: Annotated[str | None, Option(metavar="A,B", help="Only these event types.")] = None,
    weights: Annotated[Path | None, Option(help="A local model made by `notespan train`.")] = None,
    model: Annotated[str | None, Option(help="Send the notes to this LLM.")] = None,
    base_url: Annotated[str | None, Option(help="An OpenAI-compatible endpoint. [default: OpenAI]")] = None,
    temperature: Annotated[float | None, Option(min=0, help="[default: 0, if the model allows it]")] = None,
    max_tokens: Annotated[
        int | None, Option(min=1, help="Per reply. [default: by the note's length]")
    ] = None,
    concurrency: Annotated[int | None, Option(min=1, help="Requests at once. [default: 8]")] = None,
    strategy: Annotated[Strategy | None, Option(help="[default: one-step]")] = None,
    examples: Annotated[Path | None, Option(metavar="GOLD", help="Choose examples from these notes.")] = None,
    select: Annotated[Selection | None, Option(help="How to choose them. [default: similar]")] = None,
    shots: Annotated[int | None, Option(min=1, help="How many to choose. [default: 3]")] = None,
    chunk_size: Annotated[
        int | None, Option(min=200, help="Characters per request. [default: 12000]")
    ] = None,
    focus: Annotated[bool | None, Option("--focus", help="Send only the sentences likely to matter.")] = None,
    embedding: Annotated[str | None, Option(metavar="NAME|DIR")] = None,
    verify: Annotated[bool | None, Option("--verify/--no-verify")] = None,
    second_pass: Annotated[bool | None, Option("--second-pass")] = None,
    context: Annotated[int | None, Option(metavar="TOKENS")] = None,
    labels_by: Annotated[LabelsBy | None, Option()] = None,
) -> None:
    """Extract from notes. They stay on this machine unless you name a --model."""
    from notespan.cli.result_view import show_results
    from notespan.errors import UsageError
    from notespan.files import refuse_existing
    from notespan.guidelines import load_guideline
    from notespan.parsers.outputs import output_format, write_results
    from notespan.runs.engine import make_engine
    from notespan.runs.stream import stream
    from notespan.tasks import read_inputs

    given = {
        name: it for name, it in call.params.items() if name in Options.__annotations__ and it is not None
    }
    if events:
        given["events"] = [name.strip() for name in events.split(",")]
    guideline = load_guideline(schema)
    if output:
        format = output_format(output, format, text=not no_text)
        refuse_existing(output, overwrite)
    elif format not in (None, "jsonl"):
        raise UsageError(f"--format {format} needs an output. Add -o.")
    results = stream(read_inputs(source, guideline), make_engine(guideline, cast(Options, given)))
    if output:
        outcomes = write_results(results, output, format, guideline=guideline, text=not no_text)
    else:
        outcomes = show_results(results, readable=sys.stdout.isatty() and not format, text=not no_text)
    print(", ".join(f"{count} {outcome}" for outcome, count in outcomes.most_common()), file=sys.stderr)
    raise typer.Exit(0 if outcomes.keys() <= {"ok"} else 1)
