"""Quotes to offsets."""

from notespan.anchoring.matches import Unplaced
from notespan.anchoring.placing import Anchorer, anchor

__all__ = ["Anchorer", "Unplaced", "anchor"]
