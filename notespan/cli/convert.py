"""`notespan convert`."""

import sys
from pathlib import Path
from typing import Annotated

import typer


def convert(
    source: Annotated[
        Path,
        typer.Argument(
            metavar="IN",
            help="A BRAT folder, results (JSONL), a review page's corrections, or .markup files.",
        ),
    ],
    output: Annotated[Path, typer.Option("--output", "-o", help="The file or folder to write.")],
    format: Annotated[
        str | None,
        typer.Option(
            help="jsonl, brat, csv, parquet, omop or fhir; for records also markdown, html, rating-sheet,"
            " mediqa or archehr. By default, the suffix says."
        ),
    ] = None,
    schema: Annotated[
        str | None, typer.Option(help="Write in this guideline's terms, mapping results of another into it.")
    ] = None,
    overwrite: Annotated[bool, typer.Option("--overwrite", help="Replace an existing output.")] = False,
) -> None:
    """Convert labelled notes between formats, and count what the new one cannot hold."""
    from notespan.guidelines import load_guideline
    from notespan.parsers import convert as conversion

    guideline = load_guideline(schema) if schema else None
    outcomes = conversion.convert(source, output, format, guideline=guideline, overwrite=overwrite)
    counts = ", ".join(f"{count} {outcome}" for outcome, count in outcomes.most_common())
    print(f"Notes written to {output}: {counts or 'none'}.", file=sys.stderr)
    raise typer.Exit(0 if outcomes.keys() <= {"ok"} else 1)
