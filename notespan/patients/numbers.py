"""A number for the patient, from the facts in all their notes. One that is stated outranks one computed."""

import datetime as dt
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from notespan.guidelines.variables import ANY, Variable, Words
from notespan.patients.habits import Fact, HabitPassage, HabitReader, Slot
from notespan.patients.history import Visit
from notespan.patients.mentions import LONGEST_QUOTE, Mention, Placed, Subject
from notespan.patients.passages import PassageFinder
from notespan.patients.timeline import Thread
from notespan.values.numerals import Number, read_number
from notespan.values.times import read_time
from notespan.values.units import read_measure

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
                number = read_measure(span.text, variable.unit) if variable.unit else read_number(span.text)
                if number:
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
        floor = seen.visit.time.year - 1 if seen and seen.visit.time and seen.mention.emphasis >= 0 else 0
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
        """From the latest passage that has all it takes, or else from the latest of each fact."""
        passages: dict[int, list[Told]] = {}
        for it in self._told:
            if it.fact.slot in ("rate", "years", "start", "stop", "break") and it.fact.value.typical:
                passages.setdefault(id(it.passage), []).append(it)
        for told in reversed(passages.values()):
            if answer := self._sum(_periods(told)):
                return answer
        slots: tuple[Slot, ...] = ("rate", "years", "start")
        return self._sum([{slot: found[-1] for slot in slots if (found := self._all(slot))}])

    def _sum(self, periods: list[Period]) -> Figure | None:
        terms: dict[tuple[object, ...], tuple[float, float]] = {}
        sources: list[Told] = []
        for at, period in enumerate(periods):
            if rate := period.get("rate"):
                years, used = self._years(periods, at)
                if years is not None and 0 < years <= 100:
                    # The same period told twice counts once.
                    start = period.get("start")
                    terms[rate.fact.value, years, start and start.fact.value] = (
                        rate.fact.value.typical or 0,
                        years,
                    )
                    sources += [rate, *used]
        if not terms:
            return None
        how = " + ".join(f"{rate:.3g} a day for {years:.3g} years" for rate, years in terms.values())
        return Figure(
            round(sum(rate * years for rate, years in terms.values()), 2), f"computed: {how}", sources
        )

    def _years(self, periods: list[Period], at: int) -> tuple[float | None, list[Told]]:
        facts = periods[at]
        if years := facts.get("years"):
            return years.fact.value.typical, [years]
        if not (start := facts.get("start") or (periods[at - 1].get("stop") if at else None)):
            return None, []
        later = periods[at + 1] if at + 1 < len(periods) else {}
        if stop := facts.get("stop") or later.get("start"):
            end, less = self._year(stop), None
        else:
            stop, less = self._stop(), later.get("years") or facts.get("break")
            latest = max(start, facts["rate"], key=lambda it: it.visit.moment)
            going_on = latest.passage.ongoing or self._thread.verdict.state == "present"
            seen = latest.visit if later else self._last_seen_unchanged(facts["rate"], latest.visit)
            end = self._year(stop) if stop else seen.time.year if going_on and seen.time else None
        begin = self._year(start)
        if start.fact.given_as == "age" and stop and stop.fact.given_as == "age":
            begin, end = start.fact.value.typical, stop.fact.value.typical
        if end is None or begin is None:
            return None, []
        return end - begin - ((less and less.fact.value.typical) or 0), [
            it for it in (start, stop, less) if it
        ]

    def _last_seen_unchanged(self, rate: Told, since: Visit) -> Visit:
        """The latest note in which the habit goes on, if none since tells of a stop or another amount."""
        after = [it for it in self._thread.statements if it.visit.moment > since.moment]
        changed = any(it.mention.state != "present" for it in after) or any(
            it.fact.slot in ("stop", "break") or (it.fact.slot == "rate" and it.fact.value != rate.fact.value)
            for it in self._told
            if it.visit.moment > since.moment
        )
        # A problem list repeats a habit whether or not it goes on.
        firm = [it.visit for it in after if it.mention.emphasis >= 0]
        return since if changed else max(firm, key=lambda it: it.moment, default=since)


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
