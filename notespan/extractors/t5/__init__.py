"""A fine-tuned T5, which answers the LLM strategies' questions on this machine."""
