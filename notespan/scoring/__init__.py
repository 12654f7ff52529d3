"""Scores of predictions against gold, and how far they can be trusted."""

from notespan.scoring.counts import Counts
from notespan.scoring.differences import Difference
from notespan.scoring.events import agreement, compare, score
from notespan.scoring.report import Agreement, Comparison, Report

__all__ = ["Agreement", "Comparison", "Counts", "Difference", "Report", "agreement", "compare", "score"]
