"""Results in the shapes that other systems load."""

from functools import partial

from notespan.parsers.exports import fhir, omop, rows, table
from notespan.parsers.format import Format

FORMATS = {
    "csv": Format(partial(table.write, rows.write_csv_rows), (".csv",)),
    "parquet": Format(partial(table.write, rows.write_parquet_rows), (".parquet",)),
    "omop": Format(omop.write, (".omop.csv", ".omop.parquet"), only_for="events"),
    "fhir": Format(fhir.write, (".fhir.ndjson",), only_for="events", check=fhir.check_guideline),
}
