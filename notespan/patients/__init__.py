"""From mentions in notes to one status for each patient."""

from notespan.patients.rolling import Patient, rollup
from notespan.patients.status import NO_NOTES, NOT_DOCUMENTED, NOT_PROCESSED, Status

__all__ = ["NOT_DOCUMENTED", "NOT_PROCESSED", "NO_NOTES", "Patient", "Status", "rollup"]
