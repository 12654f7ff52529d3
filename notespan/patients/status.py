"""Choosing the statement that stands, and noticing those that contradict it."""

import datetime as dt
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from notespan.patients.history import Statement, Visit

NOT_DOCUMENTED = "not documented"
NOT_PROCESSED = "not processed"
NO_NOTES = "no notes"


@dataclass(frozen=True, slots=True)
class Status:
    """What is known of one patient for one event type."""

    status: str
    """A label of the guideline, or "not documented", "not processed" or "no notes"."""
    details: str | None = None
    """The event's other labels."""
    quote: str | None = None
    note: str | None = None
    start: int | None = None
    """Of the trigger, in that note."""
    date: dt.date | None = None
    """When these words first appeared."""
    last_seen: dt.date | None = None
    """When they were last copied forward."""
    conflict: bool = False
    conflict_reason: str | None = None


class Window(NamedTuple):
    """Both days are inside it."""

    first: dt.date = dt.date.min
    last: dt.date = dt.date.max

    def holds(self, visit: Visit) -> bool:
        return self.first <= visit.time.date() <= self.last if visit.time else self == Window()

    def may_hold(self, visit: Visit) -> bool:
        return visit.time is None or self.holds(visit)

    def processed(self, visit: Visit) -> bool:
        """A note that cannot be placed in time has not been taken into account."""
        return visit.ok and self.holds(visit)


def latest_status(
    type_name: str, statements: Iterable[Statement], visits: Sequence[Visit], window: Window
) -> Status:
    """`visits` are the patient's notes that may lie in the window."""
    # What came before the window cannot give the status, but can still contradict it.
    so_far = Window(last=window.last)
    known = [it for it in statements if so_far.holds(it.visits[0])]
    if not (inside := [it for it in known if window.holds(it.visits[0])]):
        complete = all(window.processed(it) and (it.types is None or type_name in it.types) for it in visits)
        copies = [_day(visit) for it in known for visit in it.visits if window.holds(visit)]
        return Status(NOT_DOCUMENTED if complete else NOT_PROCESSED, last_seen=max(copies, default=None))
    chosen = max(inside, key=_standing)
    first = chosen.visits[0]
    reason = next(_conflicts(chosen, known, window), None)
    return Status(
        status=chosen.claim.status,
        details=chosen.claim.details or None,
        quote=chosen.quote,
        note=first.note,
        start=chosen.start,
        date=first.time and _day(first),
        last_seen=first.time and _day(_last(chosen, window)),
        conflict=reason is not None,
        conflict_reason=reason,
    )


def _standing(statement: Statement) -> tuple[object, ...]:
    """The later stands. At one time a finding outranks a past one, that a "never", and that a denial."""
    marks, first = statement.claim.marks, statement.visits[0]
    strength = (not marks, "negated" not in marks, "never" in marks)
    return first.time or dt.datetime.min, strength, first.note, len(statement.claim.details), statement.start


def _day(visit: Visit) -> dt.date:
    return visit.time.date() if visit.time else dt.date.min


def _last(statement: Statement, window: Window) -> Visit:
    visits = (visit for visit in statement.visits if _day(visit) <= window.last)
    return max(visits, key=lambda visit: (_day(visit), visit.note))


def _conflicts(chosen: Statement, known: Sequence[Statement], window: Window) -> Iterator[str]:
    known = sorted(known, key=_standing)
    earliest_findings = {it.claim.topic: it for it in reversed(known) if "negated" not in it.claim.marks}
    for denial in reversed(known):
        if "never" in denial.claim.marks and (finding := earliest_findings.get(denial.claim.topic)):
            seen, last = finding.visits[0], _last(denial, window)
            if window.holds(last) and (_day(seen) <= _day(last) or last.time is None):
                yield f"{_said(finding, seen)}, but {_said(denial, last)}"
    first = chosen.visits[0]
    for other in reversed(known):
        last = _last(other, window)
        if _disagree(chosen, other, last.note == first.note) and (
            last.time is None or _day(last) >= _day(first)
        ):
            copied = ", copied forward" if last.note != other.visits[0].note else ""
            yield f"{_said(chosen, first)}, but {_said(other, last)}{copied}"


def _disagree(one: Statement, other: Statement, same_note: bool) -> bool:
    """A note may tell of both the past and the present. Two notes that do so of one day disagree."""
    ours, theirs = one.claim, other.claim
    if ours.topic != theirs.topic or ours.status == theirs.status:
        return False
    if "negated" in ours.marks | theirs.marks:
        return not (ours.marks and theirs.marks)  # A denial agrees with a past finding, and with a "never".
    return not same_note


def _said(statement: Statement, visit: Visit) -> str:
    return f"{statement.claim.status} in note {visit.note} ({_day(visit) if visit.time else 'undated'})"
