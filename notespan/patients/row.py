"""A patient's row: what a guideline asks for, what each note gives to it, and the answers."""

import datetime as dt
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field

from notespan.errors import UsageError
from notespan.guidelines import EventGuideline
from notespan.guidelines.variables import SETTINGS, Variable, settled
from notespan.model import Record, Result
from notespan.patients.habits import HabitPassage, year_of_birth
from notespan.patients.history import Period, Visit, current_versions, statements_on
from notespan.patients.mentions import LONGEST_QUOTE, Mention, Subject, placed_events
from notespan.patients.numbers import NumberReader, Reckoning, measurements, tells_of_past
from notespan.patients.status import NO_NOTES, NOT_DOCUMENTED, NOT_PROCESSED, Status, standing, status_of
from notespan.patients.timeline import FINDINGS, Thread, threads_of


@dataclass(frozen=True, slots=True)
class SuggestedCode:
    """A code that a finding which still stands may deserve. A coder must confirm it."""

    system: str
    code: str
    name: str
    quote: str
    note: str
    start: int
    date: dt.date | None


@dataclass(frozen=True, slots=True)
class Patient:
    id: str
    index_date: dt.date | None
    notes: int
    """How many of the patient's notes lie in the window, or have no date."""
    notes_not_processed: int
    """How many of those were not fully taken into account. Any of them might change a status."""
    statuses: dict[str, Status]
    """By event type."""
    variables: dict[str, Status]
    """By the names that the guideline gives them."""
    codes: list[SuggestedCode]
    record: Record = field(default_factory=dict)
    """From records, the leaves that `variables` tell of, in the guideline's shape."""


class RowPlan:
    """The columns of a guideline, and the subjects that they need."""

    def __init__(self, guideline: EventGuideline, wanted: Sequence[str]) -> None:
        self.guideline = guideline
        self.types = _patient_types(guideline, wanted)
        declared = {name: it for name, it in guideline.variables.items() if name not in guideline.events}
        labelled = {name: settled(name, guideline.variables) for name in (*guideline.events, *declared)}
        bases = {name: name if it.gives == "label" else it.source[0].type for name, it in declared.items()}
        self.variables = {
            name: it
            for name, it in declared.items()
            if any(of.type in self.types for of in labelled[bases[name]].source)
        }
        self._rules = {name: labelled[name] for name in (*self.types, *(bases[it] for it in self.variables))}
        self._subjects: dict[str, Subject] = {}
        sharers_last = sorted(self._rules, key=lambda name: not self._rules[name].suggest)
        self._keys = {name: self._subject_key(name, self._rules[name]) for name in sharers_last}
        self._by_type: dict[str, list[str]] = {name: [] for name in guideline.events}
        for key, subject in self._subjects.items():
            for name in {*subject.types, *(ending.type for ending in subject.rules.ended_by)}:
                self._by_type[name].append(key)
        self._measures = {name: it for name, it in self.variables.items() if it.gives == "number"}
        habits = {name: it for name, it in self.variables.items() if it.gives not in ("label", "number")}
        self._readers = {
            base: NumberReader(
                self._rules[base],
                self._subject(base),
                [it for name, it in habits.items() if bases[name] == base],
            )
            for base in {bases[name] for name in habits}
        }
        self._people = [word for it in self._readers.values() for word in it.words.people]
        self.suggests = any(rules.suggest for rules in self._rules.values())

    def _subject_key(self, name: str, rules: Variable) -> str:
        """Columns that would gather the same mentions share them."""
        for key, subject in self._subjects.items():
            same = all(getattr(rules, it) == getattr(subject.rules, it) for it in ("source", *SETTINGS))
            if same and not rules.suggest:
                return key
        self._subjects[name] = Subject(rules, self.guideline)
        return name

    def _subject(self, name: str) -> Subject:
        return self._subjects[self._keys[name]]

    def read(
        self, result: Result, day: dt.date | None, trace_copies: bool
    ) -> tuple[int | None, dict[str, list[Mention]], dict[str, list[HabitPassage]]]:
        """The `born`, `mentions` and `passages` of a `Visit`."""
        events = placed_events(result, self.guideline)
        mentions: dict[str, list[Mention]] = {}
        for it in events:
            for key in self._by_type[it.event.type]:
                mentions.setdefault(key, []).extend(self._subjects[key].mentions(it, trace_copies))
        passages = {base: list(it.passages(result.text, events, day)) for base, it in self._readers.items()}
        for base, reader in self._readers.items():
            if tells_of_past(passages[base]):
                reader.read_denials_as_past(mentions[self._keys[base]])
        for name, variable in self._measures.items():
            passages[name] = list(measurements(variable, self._subject(variable.source[0].type), events))
        born = year_of_birth(result.text, day, self._people) if self._readers and result.text else None
        return born, mentions, passages

    def patient(
        self, patient: str, history: Sequence[Visit], day: dt.date | None, days: int | None
    ) -> Patient:
        if not history:
            statuses, variables = (dict.fromkeys(it, Status(NO_NOTES)) for it in (self.types, self.variables))
            return Patient(patient, day, 0, 0, statuses, variables, [])
        window, so_far = Period.before(day, days), Period.before(day, None)
        known = current_versions(filter(so_far.may_hold, history))
        inside = [it for it in known if window.may_hold(it)]
        unprocessed = sum(not window.processed(it) for it in inside)
        known = [it for it in known if so_far.holds(it)]
        spoken_of = {key for visit in known for key in visit.mentions}
        by_subject = {key: threads_of(statements_on(key, known), self._subjects[key]) for key in spoken_of}
        limits = {tuple(it.types) for it in inside if it.types is not None}
        answers: dict[str, Status] = {}
        chosen: dict[str, Thread | None] = {}
        codes: dict[str, SuggestedCode] = {}
        for name, rules in self._rules.items():
            subject = self._subject(name)
            threads = [
                it for it in by_subject.get(self._keys[name], ()) if rules.only in (None, it.verdict.kind)
            ]
            chosen[name] = thread = standing(threads, rules, window) if threads else None
            if thread:
                answers[name] = status_of(thread, threads, subject, rules, window)
                codes |= {it.code: it for it in _suggestions(threads, rules, window)}
            else:
                answers[name] = _missing(subject, threads, unprocessed, limits, window)
        for name, variable in self.variables.items():
            if variable.gives != "label":
                base = variable.source[0].type
                found = _number(name, variable, chosen[base], known, window)
                answers[name] = found or _missing(self._subject(base), (), unprocessed, limits, window)
        statuses, variables = (
            {name: answers[name] for name in names} for names in (self.types, self.variables)
        )
        return Patient(
            patient, day, len(inside), unprocessed, statuses, variables, [codes[it] for it in sorted(codes)]
        )


def _patient_types(guideline: EventGuideline, wanted: Sequence[str]) -> list[str]:
    guideline.check_types(wanted)
    others = [name for name, it in guideline.events.items() if "other_person" in it.marks]
    if named := [name for name in wanted if name in others]:
        raise UsageError(
            f"--events: in {guideline.name}, {named[0]} is never about the patient. Leave it out."
        )
    return [name for name in wanted or guideline.events if name not in others]


_NOT_DOCUMENTED, _NOT_PROCESSED = Status(NOT_DOCUMENTED), Status(NOT_PROCESSED)


def _missing(
    subject: Subject,
    threads: Sequence[Thread],
    unprocessed: int,
    limits: Collection[Collection[str]],
    window: Period,
) -> Status:
    """`limits` are the types of each note in which only some were looked for."""
    incomplete = unprocessed or any(name not in types for types in limits for name in subject.types)
    status = _NOT_PROCESSED if incomplete else _NOT_DOCUMENTED
    copies = [
        it.last.day
        for thread in threads
        for it in thread.statements
        if it.last.day and window.holds(it.last) and it.last is not it.visit
    ]
    return Status(status.status, last_seen=max(copies)) if copies else status


def _suggestions(threads: Sequence[Thread], rules: Variable, window: Period) -> Iterator[SuggestedCode]:
    """For each kind that is present, the first rule that fits a statement of the time that it rests on."""
    found = []
    for verdict, statements, _ in threads if rules.suggest else ():
        if verdict.state == "present" and window.holds(visit := verdict.statement.visit):
            beside = [
                it
                for it in statements
                if it.visit.moment == visit.moment and it.mention.label == verdict.label
            ]
            fitting = [
                (number, it)
                for it in beside
                for number in it.mention.suggestions
                if rules.suggest[number].kind in (None, verdict.kind)
                and (not it.doubtful or it is verdict.statement)
            ]
            found += sorted(fitting, key=lambda pair: pair[0])[:1]
    for number, it in sorted(found, key=lambda pair: pair[0])[: 1 if rules.exclusive else None]:
        code, mention = rules.suggest[number].code, it.mention
        yield SuggestedCode(
            code.system, code.code, code.name, mention.quote, it.visit.note, mention.start, it.visit.day
        )


def _number(
    name: str, variable: Variable, thread: Thread | None, visits: Sequence[Visit], window: Period
) -> Status | None:
    """It carries the note and the date of the latest of its sources."""
    if not thread or thread.verdict.state not in FINDINGS:
        return None
    if variable.gives == "number":
        reckoning = Reckoning(name, list(filter(window.holds, visits)), thread)
    else:  # A habit's history stays true, however long ago it was written.
        reckoning = Reckoning(variable.source[0].type, visits, thread)
    if not (answer := reckoning.answer(variable.gives)):
        return None
    sources = sorted(answer.sources, key=lambda it: (it.visit.moment, it.passage.start))
    quote = " … ".join(dict.fromkeys(it.passage.quote for it in sources))[: 2 * LONGEST_QUOTE]
    _, passage, visit = sources[-1]
    return Status(
        f"{answer.number:.10g}",
        answer.how,
        quote,
        visit.note,
        passage.start,
        visit.day,
        visit.day,
        number=answer.number,
    )
