"""What words come to: numbers, units, dates and codes, and whether two statements disagree."""
