"""Reading how much, how long, since when and until when, from the clauses of a passage."""

import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field
from datetime import date
from functools import lru_cache
from typing import Literal, NamedTuple

from notespan.guidelines.codes import any_word, says_any, words_pattern
from notespan.guidelines.variables import Words
from notespan.values.numerals import NUMBER, Number, in_digits, number_of
from notespan.values.times import DURATION, POINT, TIME_UNIT, YEAR, days_in, time_before, time_of, years_in

Slot = Literal["total", "rate", "years", "start", "stop", "break", "number"]
GivenAs = Literal["", "age", "ago"]


class Fact(NamedTuple):
    slot: Slot
    value: Number
    """A total, an amount a day, a number of years, or for a start or a stop, a year or an age."""
    clause: int
    given_as: GivenAs = ""


class HabitPassage(NamedTuple):
    facts: tuple[Fact, ...]
    ongoing: bool
    in_form: bool
    quote: str
    start: int


_FILLERS = frozenset(
    """
    a about achieved active actively again ago all also an and another approx approximately around as at
    autumn average avg back be been before being but completely current currently daily date did does doing
    done down duration during each early est estimated ever every fall first for former formerly from
    further good habit had has have having he heavy her him his history hx i in is it last late later
    lifetime long mid more most my nearly now of off on once one only or out over past patient per prior pt
    regular reported reports roughly s same says she since so some spring states status still summer t than
    that the then there they this time to total until up use used was way went were when which who winter x
    y year years yes you young your
    """.split()  # noqa: SIM905
)
_REASONS = re.compile("after|because|before|by|cold|due|during|following|on|upon|using|when|while|with")
_DENYING = re.compile(r"no[nt]?\b(?! since)|\w*n't")
_PRONOUNS = ("he", "she", "i", "you", "they")
_AGE_WORDS = ("age", "ages", "aged")
_OWN_CLAUSE = frozenset(["with", "presents", "presenting", "w"])
_ATTEMPT = (
    r"(?:tr(?:y|ie)|attempt|plan|want|hop|ready|willing|advis|urg|like|unable|fail|intend|need|encourag)"
)
_PERIODS = {"daily": "day", "qd": "day", "nightly": "day", "weekly": "week", "monthly": "month"}
_OF = r"(?: ?[:=?-] ?| (?:of|is|was) | )"
_GIVEN_AGE = re.compile(
    r"""(?=[\dabd])(?<![\w.])(?:
        (\d{1,3})[- ]?(?:(?:years?|yrs?|y)\.?[- ]old|y\ ?[/.]?\ ?o\b|yo[mf]\b|y\ ?[mf]\b)
      | (?-i:(\d\d)\ ?[MF]\b)(?=\ ?[,(.]|\ (?:w\b|with|h/?o|hx|pmh|p/w|pres|who|here|s/p|smok|former|current))
      | (?:age\ ?[:/]|(?-i:Age))\ ?(?:sex\ ?:\ ?)?(\d{1,3})\b(?!\ ?(?:days?|weeks?|wks?|months?|mos?)\b)
      | (?:dob|d\.o\.b\.?|date\ of\ birth|birth\ ?date):?\ [\w ,/.-]{0,14}?\b((?:19|20)\d\d)\b
    )""",
    re.IGNORECASE | re.VERBOSE,
)
_NOT_TODAY = re.compile(r"\b(?:was|at|since|until|when|from|has an?|his|her|their|t|temp) $", re.IGNORECASE)
_SHORTEST_HABIT = 0.24
"""In years. Days and weeks are those of a prescription or a follow-up."""
_HEAD = 1500
"""A note gives the patient's age within so many characters."""


def year_of_birth(text: str, today: date | None, people: Collection[str]) -> int | None:
    """The note's year less the age, as a reader would reckon. Failing that, from a date of birth."""
    born = None
    for found in _GIVEN_AGE.finditer(text, 0, _HEAD):
        if found[4]:
            born = born or int(found[4])
            continue
        before = text[max(0, found.start() - 12) : found.start()]
        beside = f"{before.rpartition('.')[2]} {' '.join(text[found.end() : found.end() + 20].split()[:1])}"
        if today and not _NOT_TODAY.search(before) and not says_any(beside, people):
            return today.year - int(found[1] or found[2] or found[3])
    return born


@dataclass(slots=True)
class _Scan:
    """What the words so far make of the next number."""

    today: date | None
    facts: list[Fact] = field(default_factory=list)
    clause: int = 0
    verb: Literal["", "start", "stop", "former", "void"] = ""
    link: str = ""
    """The last preposition that tells a start from a stop."""
    previous: str = ""
    anchored: bool = False
    """The clause has named the habit."""
    strange: int = 0
    """Words since then that may be another subject."""
    sentences_since: int = 0
    """Since the last that named the habit or gave a fact."""
    waiting: str = ""
    """A time that came before its verb."""
    denying: bool = False
    """The stop was said as "no ...", which tells when only with "since" or "for"."""
    within: bool = False
    of_age: bool = False
    """The clause has said "age"."""
    explained: bool = False
    """A reason follows the verb, so strange words are no object of it."""

    def add(self, slot: Slot, value: Number, given_as: GivenAs = "") -> None:
        self.facts.append(Fact(slot, value, self.clause, given_as))
        self.sentences_since = 0

    def anchor(self) -> None:
        self.anchored, self.strange, self.sentences_since = True, 0, 0

    @property
    def near(self) -> bool:
        return self.sentences_since <= 1

    @property
    def on_topic(self) -> bool:
        return self.verb != "void" and self.strange <= (2 if self.anchored else 0)

    def slot_of_time(self) -> Slot | None:
        last = self.facts[-1] if self.facts and self.facts[-1].clause == self.clause else None
        if self.verb == "stop":
            return None if self.denying and self.link != "since" else "stop"
        if not (self.on_topic and self.near):
            return None
        if self.link in ("until", "till") or (
            self.link in ("to", "through", "-") and last and last.slot == "start"
        ):
            return "stop"
        if self.verb == "former":
            return "start" if self.link in ("from", "between") else "stop"
        return "start" if self.verb == "start" or self.link in ("since", "from", "between") else None


class HabitReader:
    def __init__(self, words: Words, names: Collection[str]) -> None:
        self._words = words
        unit, daily, total = map(words_pattern, (words.units, words.daily, words.total))
        name = words_pattern(names)
        per = r"(?:[- ]?/ ?|[- ](?:per|an?|each|every|in an?) | q ?)"
        period = rf"(?:{per}(?:(?:\d+|other) )?(?=[dwm]){TIME_UNIT}| (?:{'|'.join(_PERIODS)})\b)"
        stop, start = words_pattern(words.stops), words_pattern(words.starts)
        # In a form on one line, the "years" after a number may be the name of the next field.
        no_unit = rf"(?![- ]?(?:{TIME_UNIT}|{unit}|{daily}|mm\b|/)(?![a-z/ ]{{0,16}}:))"
        of_what = rf"(?: ?\([^()]{{1,20}}\))?(?: of \w+| {name})?"
        is_ = " ?[:=?] ?"
        tokens = {
            "total_field": rf"{total}(?: \w+)?(?:{is_}| (?:of|is|was) | (?=[\d.]+\)?$)){NUMBER}{no_unit}",
            "total": rf"{NUMBER}[- ]?(?:(?:ttl|total|cumulative|lifetime) )?{total}(?! ?: ?\d)",
            "rate_field": rf"(?:{unit}(?: {name})?{period}|{daily}){is_}{NUMBER}{no_unit}",
            "daily": rf"{NUMBER}[- ]?(?:(?:{unit} )?{daily}|{unit}(?= (?:for|x) ?{DURATION}))",
            "rate": rf"(?:{NUMBER}[- ]?(?:(?!{TIME_UNIT})[a-z]+ )??)?{unit}{of_what}{period}",
            "changed_rate": rf"(?<=down to |back to ){NUMBER}[- ]?{unit}",
            "bare_rate": rf"{NUMBER}{period}",
            "ago_field": rf"\b(?:years|yrs) since \w+(?: \w+)?{_OF}{NUMBER}",
            "years_field": rf"\b(?:years|yrs)(?: (?:of|did|have|you|{name}|used?))*{is_}{NUMBER}",
            "span": rf"(?<![\d/-]){YEAR} ?(?:-|to|and) ?(?:{YEAR}|present|now)(?![/-]\d)",
            "age": rf"{NUMBER}[- ]?(?:{TIME_UNIT}\.?[- ](?:old|of age)|y ?[/.]?o\b)",
            "point": POINT,
            "since": rf"{DURATION}(?= \w+ free\b| since (?:he|she|his|her|i|my|the last|last|{stop}))",
            "duration": DURATION,
            "count": rf"(?:{NUMBER})(?!'?s\b|[a-z%/])(?: and \d\d\b)?",
            "attempt": rf"\b{_ATTEMPT}\w* (?:\w+ )?(?:to |on )?{stop}|{stop} attempts?",
            "stop": stop,
            "start": start,
            "former": words_pattern(words.former),
            "name": f"{name}|{unit}",
            "word": r"[a-z]+|-",
        }
        # No token starts with a space, and half of the places that would be tried are spaces.
        self._tokens = re.compile(f"(?! )(?:{'|'.join(f'(?P<{key}>{it})' for key, it in tokens.items())})")
        self._period = re.compile(period)
        self._after_years = re.compile(
            rf"(?: (?:long|history|hx|h/o|of))*,? (?:{name}|{NUMBER}[- ]?(?:{daily}|{unit}))"
        )
        self._scanned = lru_cache(maxsize=2048)(self._scan)

    def facts(self, clauses: Sequence[tuple[str, bool]], today: date | None) -> list[Fact]:
        """Each clause comes with whether it ends its sentence."""
        scan = _Scan(today)
        for scan.clause, (text, ends_sentence) in enumerate(clauses):
            tokens = self._scanned(text)
            # "Quit smoking, 2010" goes on; "quit smoking, moved here in 2010" does not.
            if not (
                scan.verb == "stop" and tokens and tokens[0][0] in ("point", "word") and not scan.explained
            ):
                scan.verb = ""
            scan.link, scan.previous, scan.anchored, scan.strange, scan.explained = "", "", False, 0, False
            scan.of_age = scan.within = False
            for kind, words, named_next in tokens:
                self._take(scan, kind, words, named_next)
            if ends_sentence or scan.anchored or scan.strange:
                scan.waiting = ""
            if ends_sentence or (scan.facts and scan.facts[-1].clause == scan.clause):
                scan.verb = ""
            scan.sentences_since += ends_sentence
        return scan.facts

    def _scan(self, clause: str) -> list[tuple[str, str, bool]]:
        text = in_digits(clause)
        return [
            (
                it.lastgroup or "",
                it[0],
                it.lastgroup == "duration" and bool(self._after_years.match(text, it.end())),
            )
            for it in self._tokens.finditer(text)
        ]

    def _take(self, scan: _Scan, kind: str, words: str, named_next: bool) -> None:
        if kind == "word":
            _take_word(scan, words)
        elif kind in ("start", "stop", "attempt", "former"):
            _take_verb(scan, kind, words)
            if scan.waiting and scan.verb in ("start", "stop") and not scan.strange:
                waiting, scan.waiting = scan.waiting, ""
                self._take(scan, "point", waiting, False)
        elif kind == "name":
            scan.anchor()
        elif kind in ("total", "total_field", "rate", "rate_field", "daily", "changed_rate", "bare_rate"):
            self._take_amount(scan, kind, words)
        elif kind == "since":
            scan.waiting = "" if scan.strange else f"{words} ago"
        elif kind == "point" and not (scan.slot_of_time() or scan.anchored or scan.strange):
            scan.waiting = words
        else:
            for slot, value, given_as in _times(scan, kind, words, named_next):
                scan.add(slot, value, given_as)
                scan.verb, scan.link = "", ""
        scan.previous = words

    def _take_amount(self, scan: _Scan, kind: str, words: str) -> None:
        if kind == "bare_rate" and not (scan.on_topic and scan.near):
            return
        numbers = re.findall(
            NUMBER, words if kind.endswith("field") else self._period.sub("", words).partition("(")[0]
        )
        # "A pack a day" is one, but "packs a day" and "a steroid pack daily" are not.
        if not numbers and (re.match(r"\w+s\b", words) or (scan.previous != "a" and not scan.on_topic)):
            return
        amount = number_of(numbers[-kind.endswith("field")] if numbers else "")
        if kind.startswith("total"):
            if amount.high:
                scan.add("total", amount)
        elif (size := self._size(words)) and amount.high:
            scan.add("rate", amount.times(size / self._days(words)))
        scan.anchor()
        if scan.verb == "former":
            scan.verb = ""

    def _size(self, words: str) -> float | None:
        sizes = {**self._words.units, **self._words.daily}
        if not (found := any_word(*sizes).search(words)):
            return self._words.unnamed_unit
        return next(size for word, size in sizes.items() if any_word(word).fullmatch(found[0]))

    def _days(self, words: str) -> float:
        if not (found := self._period.search(words)):
            return 1
        *before, unit = re.findall(r"\d+|[a-z]+", found[0])
        times = int(before[-1]) if before and before[-1].isdigit() else 1 + ("other" in before)
        unit = _PERIODS.get(unit) or unit.removeprefix("q")
        return max(times, 1) * days_in(unit)


def _take_word(scan: _Scan, word: str) -> None:
    scan.within |= word in ("in", "within")
    scan.of_age |= word in _AGE_WORDS
    if word in ("since", "from", "between", "until", "till", "to", "through", "-", "after"):
        scan.link = word
    if _REASONS.fullmatch(word) and scan.verb == "stop":
        scan.explained = True
    elif word in _OWN_CLAUSE:
        scan.anchored, scan.strange = False, 1
    elif not (word in _FILLERS or word == scan.link or word.endswith("ly") or word in _AGE_WORDS):
        scan.strange += 1
        if scan.verb and not scan.explained:  # "stopped metformin"
            scan.verb = "" if scan.anchored or scan.verb == "former" else "void"


def _take_verb(scan: _Scan, kind: str, words: str) -> None:
    # "The pain started", "aspirin was stopped".
    has_own_subject = scan.strange and not scan.anchored and scan.previous not in _PRONOUNS
    has_own_subject = has_own_subject and (kind == "start" or words.endswith("ed"))
    if kind == "attempt" or has_own_subject:
        scan.verb = "void"
    elif kind != "former":
        scan.verb = "start" if kind == "start" else "stop"
        scan.link, scan.strange, scan.explained = "", 0, False
        scan.anchored, scan.denying = False, bool(_DENYING.match(words))
    elif not scan.verb:
        scan.verb = "former"


def _times(scan: _Scan, kind: str, words: str, named_next: bool) -> Iterator[tuple[Slot, Number, GivenAs]]:
    if kind == "years_field":
        yield "years", number_of(re.findall(NUMBER, words)[-1]), ""
    elif kind == "ago_field":
        yield from _stop_before(scan, number_of(re.findall(NUMBER, words)[-1]))
    elif kind == "span":
        if scan.on_topic and scan.verb != "stop":
            slots: tuple[Slot, Slot] = ("start", "stop")
            yield from (
                (slot, number_of(it), "") for slot, it in zip(slots, re.findall(YEAR, words), strict=False)
            )
    elif kind == "duration" and scan.previous != "age":
        if not (scan.within and {scan.previous, words.split()[0]} & {"last", "past"}):  # a screener's period
            yield from _duration(scan, years_in(words), named_next)
    elif kind == "point":
        time, slot = time_of(words, scan.today), scan.slot_of_time()
        if time and slot and (not scan.today or time.year <= scan.today.year):
            yield slot, Number(time.year, time.year), "" if re.search(YEAR, words) else "ago"
    else:
        yield from _count(scan, kind, words)


def _duration(scan: _Scan, years: Number, named_next: bool) -> Iterator[tuple[Slot, Number, GivenAs]]:
    after_rate = bool(scan.facts) and scan.facts[-1].clause == scan.clause and scan.facts[-1].slot == "rate"
    if scan.verb == "stop" and not (scan.link == "after" or after_rate or named_next):
        yield "break", years, ""
        yield from _stop_before(scan, years)
    elif (named_next or (scan.on_topic and scan.near)) and years.high >= _SHORTEST_HABIT:
        yield "years", years, ""


def _stop_before(scan: _Scan, years: Number) -> Iterator[tuple[Slot, Number, GivenAs]]:
    if scan.today and (time := time_before(scan.today, years)):
        yield "stop", Number(time.year, time.year), "ago"


def _count(scan: _Scan, kind: str, words: str) -> Iterator[tuple[Slot, Number, GivenAs]]:
    """A number with no unit is an age, or the years in "and 2 a day for 10"."""
    number, slot = number_of(words), scan.slot_of_time()
    if scan.previous in ("for", "x") and any(it.slot == "years" for it in scan.facts) and scan.on_topic:
        yield "years", number, ""
    elif not 5 <= number.low <= number.high <= 105:
        return
    elif number.high - number.low > 4:
        if scan.on_topic and (scan.of_age or scan.link in ("from", "between")):
            yield "start", Number(number.low, number.low), "age"
            yield "stop", Number(number.high, number.high), "age"
    elif slot and (
        scan.of_age or scan.previous in (scan.link, "at", "was") or (kind == "age" and scan.verb != "former")
    ):
        yield slot, number, "age"
