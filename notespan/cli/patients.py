"""The commands that work on patients: `rollup` and `sample`."""

import io
import sys
from collections import Counter
from pathlib import Path
from tempfile import TemporaryFile
from typing import Annotated

import typer
from typer import Option

from notespan.cli.options import Overwrite, say
from notespan.parsers.tables import DateOrder

ResultsArgument = Annotated[
    Path,
    typer.Argument(
        metavar="RESULTS", help="Results (JSONL) with patients and dates, or a wide table of records."
    ),
]
SchemaOption = Annotated[str | None, Option(help="The results' guideline, unless it is built in.")]
IndexDate = Annotated[
    str | None,
    Option(metavar="DATE|TABLE", help="Use only notes up to this day, or to each patient's day in a table."),
]
Window = Annotated[
    int | None, Option(min=0, metavar="DAYS", help="Look back only this far from the index date.")
]
DateOrderOption = Annotated[
    DateOrder | None, Option(help="Whether the day or the month is first in 01/02/2024.")
]
Encoding = Annotated[str, Option(help="The character encoding of a table of patients.")]


def rollup(
    results: ResultsArgument,
    output: Annotated[
        Path | None, Option("--output", "-o", help="A .csv or .parquet file. [default: CSV to stdout]")
    ] = None,
    schema: SchemaOption = None,
    index_date: IndexDate = None,
    window: Window = None,
    events: Annotated[
        str | None, Option(metavar="A,B", help="Only these event types, and their variables.")
    ] = None,
    long: Annotated[bool, Option("--long", help="A row for each answer of each patient.")] = False,
    trace_copies: Annotated[bool, Option(help="Date copied text from its first appearance.")] = True,
    date_order: DateOrderOption = None,
    encoding: Encoding = "utf-8",
    overwrite: Overwrite = False,
) -> None:
    """One row per patient: the guideline's variables and event statuses, or its fields, with their quotes."""
    from notespan.errors import UsageError
    from notespan.files import make_folder
    from notespan.guidelines import guideline_file
    from notespan.overlap import check_output
    from notespan.parsers.exports.rows import write_rows
    from notespan.parsers.spreadsheet import csv_writer
    from notespan.patients.cohort import RollupOptions, each_patient
    from notespan.patients.row import Patient
    from notespan.patients.table import long_table, wide_table

    if output:
        if output.suffix.lower() not in (".csv", ".parquet"):
            raise UsageError(f"cannot tell the format of {output}. End its name in .csv or .parquet.")
        check_output(output, [results, index_date, guideline_file(schema)], overwrite)
        make_folder(output.parent)
    options = RollupOptions(
        index_date=index_date,
        window=window,
        events=[name.strip() for name in events.split(",")] if events else (),
        trace_copies=trace_copies,
        date_order=date_order,
        encoding=encoding,
    )
    counts: Counter[str] = Counter()

    def counted(patient: Patient) -> Patient:
        counts["Patients"] += 1
        counts["With a conflict"] += any(
            status.conflict for status in (patient.statuses or patient.variables).values()
        )
        counts["With notes not processed"] += patient.notes_not_processed > 0
        return patient

    # Quotes are patient text, so they go to no disk but the one that the user chose.
    with TemporaryFile(dir=output.parent) if output else io.BytesIO() as scratch:
        layout, patients = each_patient(results, schema, options, scratch)
        patients = map(counted, patients)
        columns, rows = long_table(patients) if long else wide_table(layout, patients)
        if output:
            write_rows(output, columns, rows)
        else:
            add = csv_writer(sys.stdout, columns, "\n")
            for row in rows:
                add(row)
    say(" ".join(f"{what}: {number}." for what, number in counts.items()))
    raise typer.Exit(1 if counts["With notes not processed"] else 0)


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
    say(
        f"\nPatients drawn: {len(drawn.drawn):,} of {len(drawn.population.patients):,}. Give reviewers"
        f" {output / PAGE}, and keep {KEY} and these tables from them."
    )
