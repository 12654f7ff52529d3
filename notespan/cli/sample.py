"""`notespan sample`."""

import sys
from pathlib import Path
from typing import Annotated

from typer import Option

from notespan.cli.rollup import DateOrderOption, Encoding, IndexDate, ResultsArgument, SchemaOption, Window


def sample(
    results: ResultsArgument,
    output: Annotated[
        Path, Option("--output", "-o", metavar="FOLDER", help="For the reviewers' page, and the key to it.")
    ],
    variables: Annotated[
        str,
        Option(
            metavar="A,B=ANSWER",
            help="The columns of `rollup` to review, each perhaps with the answer to measure."
            " [default: the guideline's variables]",
        ),
    ] = "",
    margin: Annotated[
        float | None,
        Option(metavar="X", help="Half the interval wanted for each PPV and NPV. [default: 0.1]"),
    ] = None,
    sensitivity_margin: Annotated[
        float | None,
        Option(metavar="X", help="The same for sensitivity. A rare finding then takes many charts."),
    ] = None,
    size: Annotated[int | None, Option(help="In place of margins, draw this many patients.")] = None,
    expect: Annotated[float, Option(metavar="X", help="The PPV and sensitivity to plan for.")] = 0.9,
    seed: Annotated[int, Option(help="The same seed draws the same patients.")] = 0,
    schema: SchemaOption = None,
    index_date: IndexDate = None,
    window: Window = None,
    date_order: DateOrderOption = None,
    encoding: Encoding = "utf-8",
    overwrite: Annotated[bool, Option("--overwrite", help="Replace an existing page and key.")] = False,
) -> None:
    """Draw patients for a blind chart review, to measure the rows of `rollup` on your own notes."""
    from notespan.validation import KEY, PAGE, study
    from notespan.validation.sheet import plan_text

    drawn = study.sample(
        results,
        output,
        schema,
        variables=variables,
        margin=margin,
        sensitivity_margin=sensitivity_margin,
        size=size,
        expect=expect,
        seed=seed,
        overwrite=overwrite,
        index_date=index_date,
        window=window,
        date_order=date_order,
        encoding=encoding,
    )
    print(plan_text(drawn))
    print(
        f"\nPatients drawn: {len(drawn.drawn):,} of {len(drawn.population.patients):,}. Give reviewers"
        f" {output / PAGE}, and keep {KEY} and these tables from them.",
        file=sys.stderr,
    )
