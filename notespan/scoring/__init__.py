"""Scores of predictions against gold, and how far they can be trusted."""

from notespan.scoring.counts import Counts
from notespan.scoring.events import agreement, compare, score
from notespan.scoring.report import Agreement, Comparison, Report
from notespan.scoring.tally import Difference

__all__ = ["Agreement", "Comparison", "Counts", "Difference", "Report", "agreement", "compare", "score"]
