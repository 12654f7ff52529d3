"""BRAT standoff files: read, written, and converted to and from results."""

from notespan.parsers.brat.document import Document
from notespan.parsers.brat.folder import find_confs, is_brat, read_brat, write_brat
from notespan.parsers.brat.maker import ResultMaker
from notespan.parsers.brat.results import to_document

__all__ = ["Document", "ResultMaker", "find_confs", "is_brat", "read_brat", "to_document", "write_brat"]
