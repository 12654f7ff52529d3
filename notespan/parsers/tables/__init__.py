"""Tables as users keep them (CSV, TSV, Excel, JSONL, JSON, Parquet), streamed, with every value as text."""

from notespan.parsers.tables.dates import AmbiguousDate, DateOrder, parse_date
from notespan.parsers.tables.reader import is_table, read_rows
from notespan.parsers.tables.source import STDIN
from notespan.parsers.tables.table import Table, TableRow

__all__ = ["STDIN", "AmbiguousDate", "DateOrder", "Table", "TableRow", "is_table", "parse_date", "read_rows"]
