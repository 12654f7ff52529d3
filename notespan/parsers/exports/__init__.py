"""Results in the shapes that other systems load."""

from notespan.parsers.exports import fhir, omop, table
from notespan.parsers.format import Format

FORMATS = {
    "csv": Format(table.write_csv, (".csv",)),
    "parquet": Format(table.write_parquet, (".parquet",)),
    "omop": Format(omop.write, (".omop.csv", ".omop.parquet"), only_for="events"),
    "fhir": Format(fhir.write, (".fhir.ndjson",), only_for="events", check=fhir.check_guideline),
}
