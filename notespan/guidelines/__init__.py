"""Guidelines: what to extract, in the user's own terms."""

from notespan.guidelines.events import Argument, EventGuideline, EventType
from notespan.guidelines.loading import BUILT_IN, load_guideline

Guideline = EventGuideline

__all__ = ["BUILT_IN", "Argument", "EventGuideline", "EventType", "Guideline", "load_guideline"]
