"""Records from notes, in steps that each stand alone: draft, ground, merge, vote, cross-check, verify."""
