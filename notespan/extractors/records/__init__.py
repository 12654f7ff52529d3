"""Records from notes, in steps that each stand alone: draft, ground, merge, cross-check, verify."""
