"""Running an extractor over a corpus."""
