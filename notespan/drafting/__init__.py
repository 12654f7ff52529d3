"""From a guideline in prose to one in YAML, with the passage that each definition came from."""

from notespan.drafting.document import Document, read_document
from notespan.drafting.outline import Draft
from notespan.drafting.reading import draft_guideline
from notespan.drafting.writing import draft_yaml

__all__ = ["Document", "Draft", "draft_guideline", "draft_yaml", "read_document"]
