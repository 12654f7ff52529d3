"""What every LLM extractor shares: examples, reading in parts, votes, reflection and checks."""
