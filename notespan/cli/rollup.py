"""`notespan rollup`."""

import sys
from pathlib import Path
from typing import Annotated

import typer
from typer import Option

from notespan.parsers.tables import DateOrder


def rollup(
    results: Annotated[
        Path, typer.Argument(metavar="RESULTS", help="Results (JSONL) with patients and dates.")
    ],
    output: Annotated[
        Path | None, Option("--output", "-o", help="A .csv or .parquet file. [default: CSV to stdout]")
    ] = None,
    schema: Annotated[str | None, Option(help="The results' guideline, unless it is built in.")] = None,
    index_date: Annotated[
        str | None,
        Option(
            metavar="DATE|TABLE", help="Use only notes up to this day, or to each patient's day in a table."
        ),
    ] = None,
    window: Annotated[
        int | None, Option(min=0, metavar="DAYS", help="Look back only this far from the index date.")
    ] = None,
    events: Annotated[str | None, Option(metavar="A,B", help="Only these event types.")] = None,
    long: Annotated[bool, Option("--long", help="A row for each patient and event type.")] = False,
    trace_copies: Annotated[bool, Option(help="Date a repeated sentence from its first appearance.")] = True,
    date_order: Annotated[DateOrder | None, Option(help="How to read 01/02/2024.")] = None,
    encoding: Annotated[str, Option(help="Of the table of index dates.")] = "utf-8",
    overwrite: Annotated[bool, Option("--overwrite", help="Replace an existing output.")] = False,
) -> None:
    """One row per patient: the latest status of each event type, and the quote that it rests on."""
    from notespan import patients as engine
    from notespan.errors import UsageError
    from notespan.files import refuse_existing
    from notespan.parsers.exports.rows import write_rows
    from notespan.parsers.spreadsheet import csv_writer
    from notespan.patients.table import patient_table

    if output:
        if output.suffix.lower() not in (".csv", ".parquet"):
            raise UsageError(f"cannot tell the format of {output}. End its name in .csv or .parquet.")
        if output.resolve() in (results.resolve(), Path(index_date or "").resolve()):
            raise UsageError(f"writing {output} would change an input. Choose another output.")
        refuse_existing(output, overwrite)
    patients = engine.rollup(
        results,
        schema,
        index_date=index_date,
        window=window,
        events=[name.strip() for name in events.split(",")] if events else (),
        trace_copies=trace_copies,
        date_order=date_order,
        encoding=encoding,
    )
    columns, rows = patient_table(patients, long)
    if output:
        plain = all(cell.isascii() for row in (columns, *rows) for cell in row if isinstance(cell, str))
        write_rows(output, columns, rows, bom=not plain)
    else:
        add = csv_writer(sys.stdout, columns, "\n")
        for row in rows:
            add(row)
    conflicts = sum(any(status.conflict for status in it.statuses.values()) for it in patients)
    incomplete = sum(it.notes_not_processed > 0 for it in patients)
    print(
        f"Patients: {len(patients)}. With a conflict: {conflicts}. With notes not processed: {incomplete}.",
        file=sys.stderr,
    )
    raise typer.Exit(1 if incomplete else 0)
