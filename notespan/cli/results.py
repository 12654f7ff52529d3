"""The commands that take results somewhere else: `convert` and `review`."""

from pathlib import Path
from typing import Annotated

import typer

from notespan.cli.options import Overwrite, say
from notespan.cli.score import Labels, Spans, Triggers


def convert(
    source: Annotated[
        Path,
        typer.Argument(
            metavar="IN",
            help="A BRAT folder, results (JSONL), a review page's corrections, .markup files, a wide table,"
            " or an export of Label Studio, doccano, Prodigy, spaCy or INCEpTION.",
        ),
    ],
    output: Annotated[Path, typer.Option("--output", "-o", help="The file or folder to write.")],
    format: Annotated[
        str | None,
        typer.Option(
            help="jsonl, brat, label-studio, doccano, prodigy, docbin,"
            " csv, parquet, omop or fhir; for records also wide, markdown, html, rating-sheet,"
            " mediqa or archehr. By default, the suffix says."
        ),
    ] = None,
    schema: Annotated[
        str | None, typer.Option(help="Write in this guideline's terms, mapping results of another into it.")
    ] = None,
    annotator: Annotated[
        str,
        typer.Option(metavar="A,B", help="From a tool's export, take the first of these who has the note."),
    ] = "",
    unfinished: Annotated[
        bool,
        typer.Option(
            "--unfinished", help="From a tool's export, also take notes that are not shown to be finished."
        ),
    ] = False,
    overwrite: Overwrite = False,
) -> None:
    """Convert labelled notes between formats, and count what the new one cannot hold."""
    from notespan.parsers.tools import Choice
    from notespan.tasks import outputs

    choice = Choice.of(annotator, unfinished)
    outcomes = outputs.convert(
        source, output, format, schema=schema or None, overwrite=overwrite, choice=choice
    )
    counts = ", ".join(f"{count} {outcome}" for outcome, count in outcomes.most_common())
    say(f"Notes written to {output}: {counts or 'none'}.")
    raise typer.Exit(0 if outcomes.keys() <= {"ok"} else 1)


def review(
    results: Annotated[Path, typer.Argument(help="A results file (JSONL), or a BRAT folder.")],
    output: Annotated[
        Path, typer.Option("--output", "-o", metavar="PAGE.html", help="The page. It holds the notes.")
    ],
    gold: Annotated[Path | None, typer.Option(help="Score against this gold, and show each error.")] = None,
    schema: Annotated[
        str | None,
        typer.Option(help="The guideline, unless it is built in. Results of another are mapped into it."),
    ] = None,
    score_trig: Triggers = "overlap",
    score_span: Spans = "exact",
    score_labeled: Labels = "label",
    overwrite: Annotated[bool, typer.Option("--overwrite", help="Replace an existing page.")] = False,
) -> None:
    """Write one HTML page on which to read results beside their notes, and correct them."""
    from notespan.review import write_page
    from notespan.scoring.events import ScoreOptions

    options = ScoreOptions(score_trig=score_trig, score_span=score_span, score_labeled=score_labeled)
    outcomes = write_page(results, output, gold, overwrite=overwrite, **options | {"schema": schema})
    counts = ", ".join(f"{count} {outcome}" for outcome, count in outcomes.most_common())
    say(f"Notes on the page: {counts}. Open {output} in a browser.")
    raise typer.Exit(0 if outcomes.keys() <= {"ok"} else 1)
