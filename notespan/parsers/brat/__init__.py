"""BRAT standoff files: read, written, and converted to and from results."""

from notespan.parsers.brat.document import Document
from notespan.parsers.brat.from_result import to_document
from notespan.parsers.brat.reader import find_confs, is_brat, read_brat
from notespan.parsers.brat.to_result import ResultMaker
from notespan.parsers.brat.writer import write_brat

__all__ = ["Document", "ResultMaker", "find_confs", "is_brat", "read_brat", "to_document", "write_brat"]
