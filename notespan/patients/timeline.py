"""Following one subject through a patient's notes, to what stands at the end for each of its kinds."""

from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

from notespan.guidelines.variables import Variable
from notespan.patients.history import Statement
from notespan.patients.mentions import LISTED, State, Subject

UNNAMED = ""
"""The kind of a finding that names none."""
FINDINGS = ("present", "past")
DENIALS = ("denied", "never")


class Verdict(NamedTuple):
    kind: str
    state: State
    label: str
    statement: Statement
    """What it rests on."""
    ended: Statement | None = None
    """The earlier finding, where a statement that does not say `past` itself comes to that."""


class Thread(NamedTuple):
    verdict: Verdict
    statements: list[Statement]
    """Those that speak of its kind."""
    last_present: Statement | None


def threads_of(statements: Sequence[Statement], subject: Subject) -> list[Thread]:
    """The statements are in order of time."""
    rules = subject.rules
    if rules.kinds:
        _fill_in_kinds(statements, rules)
    kinds = {rules.usual or UNNAMED, *(kind for it in statements for kind in it.kinds)}
    threads = (_thread(kind, statements, subject) for kind in sorted(kinds))
    return [thread for thread in threads if thread]


def _by_time(statements: Sequence[Statement]) -> Iterator[list[Statement]]:
    return (list(group) for _, group in groupby(statements, key=lambda it: it.moment))


def _fill_in_kinds(statements: Sequence[Statement], rules: Variable) -> None:
    """A finding that names no kind is of those that its note names, or else of the usual one."""
    found: set[str] = set()
    denied: set[str] = set()
    for group in _by_time(statements):
        for it in group:
            (found if it.mention.state in FINDINGS else denied).update(it.kinds)
        for it in group:
            if it.kinds or it.mention.state not in FINDINGS:
                continue
            beside = {
                kind
                for other in group
                if other.mention.state == it.mention.state
                for kind in other.mention.kinds
            }
            if not beside and rules.usual:
                beside = (
                    found
                    if found and rules.usual in denied - found and not rules.exclusive
                    else {rules.usual}
                )
            it.kinds = frozenset(beside)


def _role(statement: Statement, kind: str, rules: Variable) -> State | None:
    """What the statement says of this kind, if anything."""
    state, kinds, named = statement.mention.state, statement.kinds, statement.mention.kinds
    if kind in kinds or (not kinds and (kind == UNNAMED or state not in FINDINGS)):
        return state
    if state == "past" and (not named or kind == UNNAMED):
        return "ended"
    return "ended" if state == "present" and named and rules.exclusive else None


def _thread(kind: str, statements: Sequence[Statement], subject: Subject) -> Thread | None:
    rules = subject.rules
    roles = {it: role for it in statements if (role := _role(it, kind, rules))}
    own = [it for it, role in roles.items() if role != "ended"]
    if not own:
        return None
    any_sure = any(it.sure for it in own)
    verdict, last_present = None, None
    for group in _by_time(list(roles)):
        if any_sure:
            agreeing = [it for it in group if verdict and it.mention.label == verdict.label]
            group = [it for it in group if not it.doubtful] or agreeing
        present = [it for it in group if roles[it] == "present"]
        open_findings = present or ([verdict.statement] if verdict and verdict.state == "present" else [])
        group = [it for it in group if roles[it] != "ended" or _can_end(it, open_findings, rules)]
        if len(group) > 1:
            group = [it for it in group if not any(_outlasts(other, it, rules) for other in group)] or group
        if group:
            chosen = max(group, key=lambda it: _weight(it, roles[it], rules))
            verdict = _next(
                verdict, Verdict(kind, roles[chosen], chosen.mention.label, chosen), open_findings, subject
            )
            last_present = verdict.statement if verdict.state == "present" else last_present
    return verdict and Thread(verdict, own, last_present)


def _can_end(ending: Statement, findings: Sequence[Statement], rules: Variable) -> bool:
    return bool(findings) and not any(
        ending.mention.ending in it.mention.spared
        or ending.mention.label in rules.outlasts.get(it.mention.label, ())
        for it in findings
    )


def _outlasts(one: Statement, other: Statement, rules: Variable) -> bool:
    """Whether `other` adds nothing to `one`, as being out of work adds nothing to being retired."""
    names_its_end = other.mention.state == "past" and other.mention.kinds
    return other.mention.label in rules.outlasts.get(one.mention.label, ()) and not names_its_end


def _weight(statement: Statement, role: State, rules: Variable) -> tuple[object, ...]:
    """Among the statements of one time. Firm words of an end weigh as much as a plain finding."""
    mention = statement.mention
    if role == "present":
        weight = 3 if mention.emphasis < 0 else 6 + mention.emphasis
    elif role == "ended":
        weight = -1 if mention.state == "present" else 4
    else:
        weight = {"past": 5 + (mention.emphasis > 0), "never": 2, "denied": 1}[role]
    order = -rules.order.index(mention.label) if mention.label in rules.order else -len(rules.order)
    fuller = len(mention.details) if rules.exclusive or not rules.kinds else 0
    return (
        weight,
        order,
        not statement.doubtful,
        not mention.in_form,
        statement.visit.note,
        fuller,
        mention.start,
    )


def _next(before: Verdict | None, new: Verdict, findings: Sequence[Statement], subject: Subject) -> Verdict:
    """What stands once a later note has had its say."""
    if new.state == "ended":
        label = subject.past_label or subject.denial_label or findings[0].mention.label
        return new._replace(state="past", label=label, ended=findings[0])
    if not before:
        return new
    if not before.ended and _outlasts(before.statement, new.statement, subject.rules):
        return before
    emphasis = new.statement.mention.emphasis
    if new.state == "present":
        said = (before.ended or before.statement).mention
        firmly_over = (
            said.state == "past" and said.emphasis > 0
        ) or before.statement.mention.state == "ended"
        is_stale = (emphasis == LISTED and before.state == "past") or (emphasis < 0 and firmly_over)
        return before if is_stale else new
    if new.state in DENIALS and before.state == "present" and emphasis < 0:
        return before
    if new.state in DENIALS and before.state in FINDINGS and subject.past_label:
        return new._replace(state="past", label=subject.past_label, ended=before.ended or before.statement)
    if new.state == "denied" and before.state == "never":
        return new._replace(state="never", label=before.label, ended=before.ended or before.statement)
    return new
