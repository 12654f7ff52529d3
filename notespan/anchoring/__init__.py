"""Quotes to offsets."""

from notespan.anchoring.anchorer import Anchorer, anchor
from notespan.anchoring.matches import Unplaced

__all__ = ["Anchorer", "Unplaced", "anchor"]
