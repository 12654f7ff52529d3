"""Typed extraction from clinical notes, with every fact tied to the characters that state it."""
