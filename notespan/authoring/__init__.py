"""Work on a guideline: drafting it from prose, checking it, and optimising it on labelled notes."""
