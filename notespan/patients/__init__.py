"""From mentions in notes to one row for each patient."""

from notespan.patients.cohort import rollup
from notespan.patients.row import Patient, SuggestedCode
from notespan.patients.status import NO_NOTES, NOT_DOCUMENTED, NOT_PROCESSED, Status

__all__ = ["NOT_DOCUMENTED", "NOT_PROCESSED", "NO_NOTES", "Patient", "Status", "SuggestedCode", "rollup"]
