"""What in a guideline would hurt extraction, and where it disagrees with gold."""

from notespan.checking.findings import Finding
from notespan.checking.report import Report, check_guideline

__all__ = ["Finding", "Report", "check_guideline"]
