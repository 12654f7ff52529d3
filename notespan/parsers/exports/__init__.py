"""Results in the shapes that other systems load."""

from functools import partial

from notespan.parsers.exports import fhir, omop, rows, table, wide
from notespan.parsers.format import Format

FORMATS = {
    "csv": Format(partial(table.write, rows.write_csv_rows), (".csv",)),
    "parquet": Format(partial(table.write, rows.write_parquet_rows), (".parquet",)),
    "relations": Format(table.write_relations, (".relations.csv", ".relations.parquet"), only_for="events"),
    "wide": Format(wide.write, (".wide.csv", ".wide.parquet"), only_for="records"),
    "omop": Format(omop.write, (".omop.csv", ".omop.parquet")),
    "fhir": Format(fhir.write, (".fhir.ndjson",), check=fhir.check_guideline),
}
