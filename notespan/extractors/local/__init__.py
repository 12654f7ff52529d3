"""The local model: a small span encoder that needs no key and no network."""

from notespan.extractors.local.extractor import LocalExtractor, sentence_filter
from notespan.extractors.local.filter import SentenceFilter

__all__ = ["LocalExtractor", "SentenceFilter", "sentence_filter"]
