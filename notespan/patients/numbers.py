"""A number for the patient, from the facts in all their notes. One that is stated outranks one computed."""

import datetime as dt
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from notespan.guidelines.variables import ANY, Variable, Words
from notespan.model import ValueSpan
from notespan.patients.habits import Fact, HabitPassage, HabitReader, Slot
from notespan.patients.history import Visit
from notespan.patients.mentions import LONGEST_QUOTE, Mention, Placed, Subject
from notespan.patients.passages import PassageFinder
from notespan.patients.timeline import Thread
from notespan.values.amounts import read_amount
from notespan.values.numerals import Number
from notespan.values.times import read_time

_SAME_OCCASION = 3
"""Years that lie this close are taken for one stop, remembered differently."""


class Told(NamedTuple):
    """A fact, with its source."""

    fact: Fact
    passage: HabitPassage
    visit: Visit


Period = dict[Slot, Told]
"""A time in which the amount stayed the same."""


class Figure(NamedTuple):
    number: float
    how: str
    sources: list[Told]


class Spell(NamedTuple):
    """So much a day, for so many years."""

    rate: Told
    years: float
    end: float | None
    """The year in which it ended, or up to which it is counted."""
    going_on: Visit | None
    """The note up to which it is counted, if it had not ended by then."""
    sources: list[Told]


class NumberReader:
    """Of the numbers that come from one variable of labels."""

    def __init__(self, base: Variable, subject: Subject, numbers: Sequence[Variable]) -> None:
        self._only, self._subject, self.words = base.only, subject, base.words or Words()
        names = [word for kind, words in base.kinds.items() if base.only in (kind, None) for word in words]
        self._habit = HabitReader(self.words, [*names, *base.kinds.get(ANY, ())])
        self._finder = PassageFinder(self.words, names)
        self._time_arguments: dict[Slot, str] = {
            "stop" if it.gives == "end_year" else "start": it.argument
            for it in numbers
            if it.argument and it.gives.endswith("year")
        }

    def passages(
        self, text: str | None, events: Sequence[Placed], today: dt.date | None
    ) -> Iterator[HabitPassage]:
        own = [it for it in events if self._is_own(it)]
        if all(it.state == "never" for it in own):
            return
        slots: set[Slot] = set()
        if text:
            taken = set(own)
            others = [it for it in events if it not in taken]
            for clauses in self._finder.passages(text, own, others):
                if facts := self._habit.facts([(it.text, it.ends_sentence) for it in clauses], today):
                    held = [it.event for it in clauses if it.event]
                    first = min([facts[0].clause, *(n for n, it in enumerate(clauses) if it.event)][:2])
                    start, last = clauses[first].start, clauses[facts[-1].clause]
                    end = last.start + len(last.text)
                    quote = text[start : end + text.startswith(".", end)][-LONGEST_QUOTE:].strip(
                        "\ufeff \r\n"
                    )
                    ongoing = all(it.state == "present" for it in held or own)
                    slots.update(fact.slot for fact in facts)
                    yield HabitPassage(tuple(facts), ongoing, any(it.in_form for it in held), quote, start)
        for it in own:
            facts = [] if text else self._habit.facts([(it.says, True)], today)
            facts += self._from_spans(it, slots.union(fact.slot for fact in facts), today)
            if facts:
                yield HabitPassage(
                    tuple(facts), it.state == "present", it.in_form, it.quote, it.event.trigger.start
                )

    def read_denials_as_past(self, mentions: list[Mention]) -> None:
        for it in list(mentions):
            own = not self._only or self._only in (it.kinds or [self._subject.rules.usual])
            if own and it.state == "denied" and (label := self._subject.past_label):
                kinds = frozenset([self._only]) if self._only else it.kinds
                mentions.append(it._replace(state="past", label=label, kinds=kinds))

    def _is_own(self, it: Placed) -> bool:
        if not self._subject.takes(it):
            return False
        kinds = self._subject.kinds(it)
        return not self._only or self._only in (kinds or [self._subject.rules.usual])

    def _from_spans(self, it: Placed, known: set[Slot], today: dt.date | None) -> Iterator[Fact]:
        """What the words gave no verb for, but the model placed."""
        for slot, argument in self._time_arguments.items():
            if slot not in known and (slot == "start" or it.state == "past"):
                for span in it.event.spans.get(argument, ()):
                    if (time := read_time(span.text, today)) and time.year <= (today or dt.date.max).year:
                        yield Fact(
                            slot,
                            Number(time.year, time.year),
                            0,
                            "" if str(time.year) in span.text else "ago",
                        )


def tells_of_past(passages: Sequence[HabitPassage]) -> bool:
    """Whoever has a total, or stopped at some time, once had the habit, though the note now denies it."""
    slots = [{fact.slot for fact in it.facts} for it in passages]
    return any("total" in it or ("stop" in it and "break" not in it) for it in slots)


def measurements(variable: Variable, subject: Subject, events: Sequence[Placed]) -> Iterator[HabitPassage]:
    """For a variable that `gives: number`."""
    for it in events:
        if it.state == "present" and subject.takes(it):
            for span in it.event.spans.get(variable.argument or "", ()):
                words = span.words if isinstance(span, ValueSpan) and span.words else span.text
                if number := Number.of(read_amount(words, variable.unit).value):
                    yield HabitPassage((Fact("number", number, 0),), True, it.in_form, it.quote, span.start)


class Reckoning:
    """The facts of one habit of one patient."""

    def __init__(self, key: str, visits: Sequence[Visit], thread: Thread) -> None:
        self._thread = thread
        self._told = [
            Told(fact, passage, visit)
            for visit in visits
            for passage in sorted(visit.passages.get(key, ()), key=lambda it: not it.in_form)
            for fact in passage.facts
        ]
        """The most trusted last: the latest note, and in it prose after a form's fields."""
        self._born = next((visit.born for visit in reversed(visits) if visit.born), None)

    def answer(self, gives: str) -> Figure | None:
        if gives == "number":
            return self._stated("number")
        if gives == "total":
            return self._stated("total") or self._computed()
        told = self._stop() if gives == "end_year" else self._start()
        if not told or (year := self._year(told)) is None:
            return None
        how = {
            "": "stated",
            "ago": "counted back from the note's date",
            "age": f"from an age, if born in {self._born}",
        }
        return Figure(int(year), how[told.fact.given_as], [told])

    def _all(self, slot: Slot) -> list[Told]:
        return [it for it in self._told if it.fact.slot == slot and self._year(it) is not None]

    def _year(self, told: Told) -> float | None:
        """Or for a fact that is no time, its value."""
        value = told.fact.value.typical
        if value is None or told.fact.given_as != "age":
            return value
        born = told.visit.born or self._born
        return born + value if born and born + value <= (told.visit.day or dt.date.max).year else None

    def _stated(self, slot: Slot) -> Figure | None:
        if not (found := self._all(slot)):
            return None
        told = found[-1]
        if slot == "total" and told.fact.value.high == float("inf"):  # "over 20" agrees with an earlier 45.
            exact = [
                it
                for it in found
                if told.fact.value.low <= it.fact.value.low <= it.fact.value.high < float("inf")
            ]
            told = exact[-1] if exact else told
        value = told.fact.value
        return Figure(
            value.typical or 0, "stated" if value.low == value.high else f"stated as {value}", [told]
        )

    def _start(self) -> Told | None:
        return min(self._all("start"), key=lambda it: self._year(it) or 0, default=None)

    def _stop(self) -> Told | None:
        """The last one, if the habit is over and no note has seen it going on since."""
        if self._thread.verdict.state != "past":
            return None
        seen = self._thread.last_present
        floor = seen.visit.year - 1 if seen and seen.visit.year and seen.mention.emphasis >= 0 else 0
        starts = [year for it in self._all("start") if (year := self._year(it))]
        stops = [
            it
            for it in self._all("stop")
            if not it.passage.ongoing or not seen or it.visit.moment > seen.visit.moment
        ]
        stops = [it for it in stops if (self._year(it) or 0) >= max([floor, *starts])]
        if not stops:
            return None
        last = max((it for it in stops if it.visit is stops[-1].visit), key=lambda it: self._year(it) or 0)
        # "Quit 5 years ago" is repeated for years after it was true.
        last = next(
            it
            for it in stops
            if it is last or (it.passage.quote, it.fact.clause) == (last.passage.quote, last.fact.clause)
        )
        near = [it for it in stops if abs((self._year(it) or 0) - (self._year(last) or 0)) <= _SAME_OCCASION]
        return next((it for it in reversed(near) if not it.fact.given_as), last)

    def _computed(self) -> Figure | None:
        """A later passage adds to an earlier one if it begins where that left off, and else replaces it."""
        passages: dict[int, list[Told]] = {}
        for it in self._told:
            if it.fact.slot in ("rate", "years", "start", "stop", "break") and it.fact.value.typical:
                passages.setdefault(id(it.passage), []).append(it)
        spells: list[Spell] = []
        for told in passages.values():
            if new := self._spells(_periods(told)):
                begin, end = new[0].end and new[0].end - new[0].years, spells[-1].end if spells else None
                spells = [*self._run_on(spells, begin), *new] if begin and end and begin >= end else new
        slots: tuple[Slot, ...] = ("rate", "years", "start")
        spells = spells or self._spells([{slot: found[-1] for slot in slots if (found := self._all(slot))}])
        if not spells:
            return None
        spells = self._run_on(spells, dt.MAXYEAR)
        terms = [(self._amount(it.rate), it.years) for it in spells]
        how = " + ".join(f"{rate:.3g} a day for {years:.3g} years" for rate, years in terms)
        sources = [told for it in spells for told in (it.rate, *it.sources)]
        return Figure(round(sum(rate * years for rate, years in terms), 2), f"computed: {how}", sources)

    def _spells(self, periods: list[Period]) -> list[Spell]:
        spells: dict[tuple[object, ...], Spell] = {}
        for at, period in enumerate(periods):
            if "rate" in period and (it := self._spell(periods, at)) and 0 < it.years <= 100:
                # The same period told twice counts once.
                start = period.get("start")
                spells[it.rate.fact.value, it.years, start and start.fact.value] = it
        return list(spells.values())

    def _spell(self, periods: list[Period], at: int) -> Spell | None:
        facts = periods[at]
        later = periods[at + 1] if at + 1 < len(periods) else {}
        rate, stop = facts["rate"], facts.get("stop") or later.get("start")
        if years := facts.get("years"):
            going_on = years.visit if years.passage.ongoing and not (stop or later) else None
            end = self._year(stop) if stop else going_on and going_on.year
            return Spell(rate, years.fact.value.typical or 0, end, going_on, [years])
        if not (start := facts.get("start") or (periods[at - 1].get("stop") if at else None)):
            return None
        latest = max(start, rate, key=lambda it: it.visit.moment)
        less = None if stop else later.get("years") or facts.get("break")
        if not stop and (last := self._stop()):
            stop = None if latest.passage.ongoing and last.visit.moment > latest.visit.moment else last
        is_open = not stop and (latest.passage.ongoing or self._thread.verdict.state == "present")
        going_on = latest.visit if is_open else None
        begin, end = self._year(start), self._year(stop) if stop else going_on and going_on.year
        if stop and start.fact.given_as == stop.fact.given_as == "age":
            length = (stop.fact.value.typical or 0) - (start.fact.value.typical or 0)
        elif begin is None or end is None:
            return None
        else:
            length = end - begin
        length -= (less and less.fact.value.typical) or 0
        return Spell(rate, length, end, going_on, [it for it in (start, stop, less) if it])

    def _run_on(self, spells: list[Spell], limit: float) -> list[Spell]:
        """The last spell lasts while notes see it going on. Between two amounts, the smaller one counts."""
        since, rate, end = spells[-1].going_on, spells[-1].rate, spells[-1].end
        if not (since and end):
            return spells
        spells = list(spells)
        rates = {id(it.visit): it for it in self._all("rate") if it.visit is not since}
        for year, told in self._sightings(since):
            before, rate = rate, rates.get(id(told.visit), rate) if year < limit else rate
            if (years := min(year, limit) - end) > 0:
                end += years
                new = Spell(min(before, rate, key=self._amount), years, end, None, [told])
                if self._amount(spells[-1].rate) == self._amount(new.rate):
                    last = spells.pop()
                    new = Spell(last.rate, last.years + years, end, None, [*last.sources, told])
                spells.append(new)
        return spells

    @staticmethod
    def _amount(rate: Told) -> float:
        return rate.fact.value.typical or 0

    def _sightings(self, since: Visit) -> Iterator[tuple[float, Told]]:
        """The years in which the habit is known to have gone on without a break, and what shows it."""
        after = [it for it in self._thread.statements if it.visit.moment >= since.moment and not it.doubtful]
        over = next((it.visit for it in after if it.mention.state != "present"), None)
        for it in after:
            mention, visit = it.mention, it.visit
            if over and visit.moment >= over.moment:
                break
            # A problem list repeats a habit whether or not it goes on.
            if visit.year and mention.emphasis >= 0:
                passage = HabitPassage((), True, mention.in_form, mention.quote, mention.start)
                yield visit.year, Told(Fact("years", Number(0, 0), 0), passage, visit)
        seen = self._thread.last_present
        if over and seen and seen.visit.moment < over.moment and (stop := self._stop()):
            yield self._year(stop) or 0, stop


def _periods(told: Sequence[Told]) -> list[Period]:
    """Facts go with the amount in their own clause, or else with the nearest one that lacks them."""
    groups: list[Period] = []
    clause = None
    for it in told:
        same = groups[-1].get(it.fact.slot) if groups else None
        if it.fact.clause != clause or (same and same.fact.value != it.fact.value):
            groups.append({})
        clause = it.fact.clause
        groups[-1][it.fact.slot] = it
    periods: list[Period] = []
    for facts in groups:
        last = periods[-1] if periods else None
        if "break" in facts:
            facts.pop("stop", None)
        if last is None or any(
            slot in last and last[slot].fact.value != it.fact.value for slot, it in facts.items()
        ):
            if last and "rate" in last and "rate" not in facts and "start" in facts and "stop" in last:
                facts["rate"] = last["rate"]  # Taken up again, with no word of a change.
            periods.append(facts)
        elif (
            "rate" in facts
            and "years" in facts
            and "rate" in last
            and "years" not in last
            and "start" in last
        ):
            periods.append(facts)
        else:
            last.update(facts)
    return periods
