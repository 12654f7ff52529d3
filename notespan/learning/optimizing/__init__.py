"""Making a guideline better by measurement."""

from notespan.learning.optimizing.optimization import Optimized, Plan, optimize

__all__ = ["Optimized", "Plan", "optimize"]
