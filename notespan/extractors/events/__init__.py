"""Events from a note by way of an LLM."""
