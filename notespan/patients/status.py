"""Choosing the verdict that a column shows, and noticing the statements that contradict it."""

import datetime as dt
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from notespan.guidelines.variables import Variable
from notespan.parsers.exports.wide import NOT_DOCUMENTED as NOT_DOCUMENTED
from notespan.parsers.exports.wide import NOT_PROCESSED as NOT_PROCESSED
from notespan.patients.history import Period, Statement, Visit
from notespan.patients.mentions import Subject
from notespan.patients.timeline import DENIALS, FINDINGS, Thread, Verdict

NO_NOTES = "no notes"


@dataclass(frozen=True, slots=True)
class Status:
    """What is known of one patient for one event type or variable."""

    status: str
    """A label or a number as text, or else "not documented", "not processed" or "no notes"."""
    details: str | None = None
    """The event's other labels, or how the answer was reached."""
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
    number: float | None = None
    """Only a variable that is a number has one."""


def standing(threads: Sequence[Thread], rules: Variable, window: Period) -> Thread | None:
    """What came before the window cannot give the status, but can still shape it."""
    inside = [it for it in threads if window.holds(it.verdict.statement.visit)]
    if any(it.verdict.state == "present" for it in threads):
        inside = [it for it in inside if it.verdict.state in FINDINGS]

    def rank(thread: Thread) -> tuple[object, ...]:
        verdict = thread.verdict
        visit, mention = verdict.statement.visit, verdict.statement.mention
        whole = not _partial(verdict, rules)
        return (
            whole,
            not verdict.statement.doubtful,
            verdict.state == "present",
            verdict.state == "past",
            visit.moment,
            visit.note,
            mention.start,
        )

    return max(inside, key=rank, default=None)


def _partial(verdict: Verdict, rules: Variable) -> bool:
    """Whether it denies only a part of what the column is about."""
    kinds = verdict.statement.kinds
    return verdict.state in DENIALS and bool(kinds) and not rules.only and rules.usual not in kinds


def status_of(
    chosen: Thread, threads: Sequence[Thread], subject: Subject, rules: Variable, window: Period
) -> Status:
    verdict = chosen.verdict
    statement, ended = verdict.statement, verdict.ended
    if ended and ended.mention.label == verdict.label and window.holds(ended.visit):
        statement, ended = ended, None  # "Quit in 2010" shows more than the denial that followed it.
    label = (_partial(verdict, rules) and subject.denial_label) or verdict.label
    details = statement.mention.details.split("; ") if statement.mention.details else []
    if verdict.state == "present" and rules.kinds:
        name = rules.by[0] if rules.by else "kind"
        kinds = [it.verdict.kind for it in threads if it.verdict.state == "present" and it.verdict.kind]
        details += [f"{name}={kind}" for kind in kinds if not any(it.endswith(f"={kind}") for it in details)]
    if ended:
        details.append(f"earlier={_said(ended, ended.visit)}")
    reason = next(_conflicts(verdict.statement, chosen.statements, window), None)
    return Status(
        status=rules.rename.get(label, label),
        details="; ".join(details) or None,
        quote=statement.mention.quote,
        note=statement.visit.note,
        start=statement.mention.start,
        date=statement.visit.day,
        last_seen=statement.last.day,
        conflict=reason is not None,
        conflict_reason=reason,
    )


def _conflicts(chosen: Statement, known: Sequence[Statement], window: Period) -> Iterator[str]:
    if finding := next((it for it in known if it.mention.state in FINDINGS), None):
        for denial in reversed(known):
            later = finding.visit.moment.date() <= denial.last.moment.date() or denial.last.time is None
            if denial.mention.state == "never" and window.holds(denial.last) and later:
                yield f"{_said(finding, finding.visit)}, but {_said(denial, denial.last)}"
    first = chosen.visit
    for other in reversed(known):
        last = other.last
        if _disagree(chosen, other, last is first) and (
            last.time is None or last.time.date() >= first.moment.date()
        ):
            copied = ", copied forward" if last is not other.visit else ""
            unsure = ", where the model was unsure" if other.doubtful else ""
            yield f"{_said(chosen, first)}, but {_said(other, last)}{copied}{unsure}"


def _disagree(one: Statement, other: Statement, same_note: bool) -> bool:
    """A note may tell of both the past and the present. Two notes that do so of one day disagree."""
    states = {one.mention.state, other.mention.state}
    if one.mention.label == other.mention.label or "ended" in states:
        return False
    if states.intersection(DENIALS):
        return "present" in states  # A denial agrees with a past finding, and with a "never".
    return not same_note


def _said(statement: Statement, visit: Visit) -> str:
    return f"{statement.mention.label} in note {visit.note} ({visit.day or 'undated'})"
