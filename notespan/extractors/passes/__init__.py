"""What every LLM extractor shares: examples, reading in parts, votes and reflection."""
