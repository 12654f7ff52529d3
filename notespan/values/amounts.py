"""What words come to as a number or a duration. Whatever could be read in two ways is not read."""

import re
from itertools import pairwise
from typing import Literal, NamedTuple

from notespan.model import Range, Reading
from notespan.values.numerals import ABOUT, TENS, in_digits
from notespan.values.units import UNIT, Unit, converted, folded, is_time, name_of, unit_named

Pick = Literal["greatest", "least", "first", "second", "third"]

_DECIMAL = r"(?:\d+(?:\.\d+)?|\.\d+)"
_MORE = r"more|greater|longer|larger|higher|older|bigger"
_LESS = r"less|fewer|shorter|smaller|lower|younger"
_OR_EQUAL = r"(?: than)? or equal(?: to)?"
# Before the number. The first that fits decides, so each negation stands before what it negates.
_BOUNDS = {
    ">=": rf"(?:>|(?:{_MORE})) ?(?:/?=|or ?=|{_OR_EQUAL})|=>|[≥≧⩾]|at least|min(?:imum)?(?: of)?"
    rf"|(?:not?) (?:{_LESS}) than|equal(?: to)? or (?:{_MORE})(?: than)?",
    "<=": rf"(?:<|(?:{_LESS})) ?(?:/?=|or ?=|{_OR_EQUAL})|=<|[≤≦⩽]|at most|max(?:imum)?(?: of)?|up ?to|within"
    rf"|(?:not?) (?:{_MORE}) than|equal(?: to)? or (?:{_LESS})(?: than)?|not (?:to )?exceed(?:ing)?",
    ">": rf">|(?:{_MORE}) than|over|above|exceed(?:s|ing)|in excess of|upwards of",
    "<": rf"<|(?:{_LESS}) than|under|below",
}
_BOUND = "|".join(f"({it})" for it in _BOUNDS.values())
_BOUND_BEFORE = re.compile(
    rf"(?:(?<![a-z])|(?![a-z]))(?:{_BOUND})(?: (?:the )?(?:age(?: of)?|last|past|previous))?"
    rf"(?: ?(?:{ABOUT}))? ?\Z"
)
_BOUND_AFTER = re.compile(
    rf"(?: old| of age)?(?: (?:or|and) (?:({_MORE}|above|over|up)|({_LESS}|below|under))\b|( ?\+| plus\b))"
)
_UNSURE = re.compile(
    r"[<>≤≥±=]\W*[a-z]|[<>≤≥±]|\b(?:not?|than|least|few|several|couple|many|half|dozens?|hundreds|thousands"
    r"|millions?|(?:in|de)creased?|reduced?|ul?n|lln|times|fold|or so|something|odd|point(?= $)|titrated?"
    r"|double|squared|cubed|kg|kilo(?:gram)?|of (?:water|mercury)|and an? (?:night|bit))\b"
)
_TERM = re.compile(
    rf"(?:(?<![a-z\d.])|(?<=\bx)|(?<=\bq)|(?<=\dx)|(?<=mx)|(?<=\d[wyh]))({_DECIMAL})(\+)?(?:[- ]?({UNIT}))?"
)
_SPELLINGS = {
    r"(?<=\d)·(?=\d)": ".",
    r"=/([<>])": r"\1=",
    r"-+>|→": " then ",
    # The names of axes, as in "2 cm AP x 3 cm (length) x 1 cm".
    r"(?<=[cm]m) (?:\([a-z -]+\)|(?:in |(?!hg))[a-z]+)(?= (?:x|by) \d)": "",
    r"(?<![\d,.])(0(?=,\d)|\d+(?=,\d\d?(?!\d))),(\d+)(?![,.]?\d)": r"\1.\2",
    r"(?<=\d) (?=000(?!\d))": "",
    r"(?<=\d) ?(?:\"|''|[”″])": " inches ",
    r"(?<=\d)['’′](?!s)": " ft ",
    r"(?<=\d[- ])second\b": "sec",
    r"\b(?:a|one) fortnight\b": "2 weeks",
    r"(?<=[a-z])\.(?= (?:x|by|to) | \d+ (?:oz|in)\b)": "",
}
_RESPELLINGS = [(re.compile(pattern), it) for pattern, it in _SPELLINGS.items()]
_FEET_AND_BARE_INCHES = re.compile(r"(?<![\d.])\d ?f(?:oo|ee)?t \d\d?(?:\.\d+)?$")
_LARGE_MIXED = re.compile(r"(?<![\d.])(\d\d+)(?:[- ]|(?=\D))([13]/4\b|1/2\b|[¼½¾])(?!/)")
_PLAIN = re.compile(r"(\d{1,9}(?:\.\d\d?)?) ?([A-Za-z%]{2,}|%|)")
_SHARE_OF_TIME = re.compile(r"(?<![\d/.])(?!24/7)(\d\d?)/(7|52|12)(?![\d/]| ?[a-z]*(?:day|week|month|year))")
_ONE = re.compile(rf"(?:^|\b(?:for|x|{ABOUT}) )(?:an?|(?:the )?past|the last) (?={UNIT})")
_COUNT_OF_COUNT = re.compile(rf"(?<![\d/])\d/\d(?![\d/])(?![- ]?(?:of )?(?:an? )?{UNIT}|-\d| to |$)")
_RANGE = ("-", "--", "to", "or", "through", "~", "up to")
_TOGETHER = ("x", "by", "*", "/", "over", "of", "out of", ":", "+")
_PER_DAY = re.compile(r"(?: of [a-z]+)? (?:(?:once )?daily|(?:a|each|every|per) day)\b")
_PER_SOMETHING = re.compile(
    r" ?/ ?(?!dose)\w| per (?!mouth|os\b|rectum|tube|dose)|[a-z\d%]|\.\d|,\d|-[a-z]\b"
)
_SIGNED = (("°C",), ("°F",), ("degrees",), ("%",), ("mmol", "L"), ("mEq", "L"), ("cmH2O",))
_WIDEST_DOSE_RANGE = 20
"""Past this ratio, "5-325 mg" is two drugs in one tablet."""
_LONGEST = 200

# Only what can belong to nothing else: "from 20 to 40 mg" may be a change, and "Week 2 - 10 mg" no range.
_CUT_WORDS = rf"(?:(?<![-=])[<>≤≥]=? ?|\b(?:(?:not? )?(?:{_MORE}|{_LESS}) than|at least) )?(?:{TENS}[- ])?"
_CUT_DIGITS = r"(?:(?<=[ (=:])[-−]|(?<![\w./-])\d+(?:\.\d+)?[-–])?(?:\d[\d,]*[.,]?|(?<!\w)\.)?"
_CUT_BEFORE = [re.compile(rf"{_CUT_WORDS}{it}\Z", re.IGNORECASE) for it in ("", _CUT_DIGITS)]
_GROUP = re.compile(rf"(?:{_DECIMAL} ?(?:{UNIT} ?)?(?:[x×/]|by) ?)+{_DECIMAL}", re.IGNORECASE)
_MAY_BE_CUT = re.compile(r"(?:[^a-z ]|[<>≤≥=] |(?:than|least|ty) )\Z", re.IGNORECASE)
_CUT_AFTER = re.compile(
    rf"(?:(?<=\d)(?:[.,]?\d+)*(?: \d/\d\b)?(?:[-–]\d+(?:\.\d+)?)?(?:[- ]?(?!in\b){UNIT})?)?"
    r"(?:(?<!\d)(?:/| per )(?:kg|m[2²]|(?:\d+ ?)?[dm]?l)\b)?",
    re.IGNORECASE,
)


class _Term(NamedTuple):
    number: float
    unit: Unit | None
    start: int
    end: int
    plus: bool = False


class _Unread(Exception):
    """Says why."""


_SEVERAL = "it gives several numbers"


def whole_amount(text: str, start: int, end: int, pick: Pick | None) -> tuple[int, int]:
    """The bounds with what they cut off: "0.1" may stand in "<0.1", and "5 mg" in "2.5 mg/kg"."""
    if pick:  # It chooses among all that go together, however few of them a model copied.
        groups = _GROUP.finditer(text, max(0, start - 60), end + 60)
        if group := next((it for it in groups if it.start() < end and start < it.end()), None):
            start, end = min(start, group.start()), max(end, group.end())
    is_cut = _MAY_BE_CUT.search(text, max(0, start - 6), start)
    before = is_cut and _CUT_BEFORE[text[start : start + 1].isdigit()].search(text, max(0, start - 40), start)
    after = _CUT_AFTER.match(text, end, end + 40)
    return before.start() if before else start, after.end() if after else end


def read_amount(words: str, unit: str | None, pick: Pick | None = None, *, implied: bool = False) -> Reading:
    """In the unit, or else in the words' own. With `implied`, a bare number is in that unit already."""
    wanted = unit_named(unit) if unit else None
    try:
        if (plain := _PLAIN.fullmatch(words)) and (given := unit_named(plain[2])) and plain[2] != "in":
            return Reading(_tidy(_in_unit(float(plain[1]), given, wanted)), unit or name_of(given))
        value, given = _read(words, wanted, pick, wanted if implied else None)
    except _Unread as why:
        return Reading(None, doubt=str(why))
    return Reading(value, unit or (given and name_of(given)) or None)


def _read(
    words: str, wanted: Unit | None, pick: Pick | None, implied: Unit | None
) -> tuple[float | Range, Unit | None]:
    if len(words) > _LONGEST:
        raise _Unread("it is too long to be one value")
    text = _respelled(words, wanted, pick)
    if not (terms := _terms(text, wanted)):
        raise _Unread("it gives no number")
    before, after = text[: terms[0].start], text[terms[-1].end :]
    if _PER_SOMETHING.match(after) or re.search(r"\w\.$|[a-z]\.\d", before + text[terms[0].start]):
        raise _Unread("its number or its unit is not clear")
    gaps = [text[one.end : other.start].strip() for one, other in pairwise(terms)]
    last = terms[-1].unit or implied
    if last and wanted and len(wanted) == len(last) + 1 and _PER_DAY.match(after):
        last = (*last, "days")
    if re.search(r"(?:^|[ (=:])-$|\bminus $|^negative $", before):
        if before == "-" and last and last not in _SIGNED and not implied:
            raise _Unread("its dash may be a minus or a bullet")
        terms[0] = terms[0]._replace(number=-terms[0].number)
    above = terms[0]
    if gaps in (["/"], ["per"]) and above.unit and last and above.unit != last and terms[1].number:
        terms, gaps, last = [above._replace(number=above.number / terms[1].number)], [], (*above.unit, *last)
    unit = wanted or last
    numbers = [_in_unit(it.number, it.unit or last, unit) for it in terms[:-1]]
    numbers.append(_in_unit(terms[-1].number, last, unit))
    comparator, before = _comparator(before, after, terms[-1], is_time(unit))
    if _UNSURE.search(before) or _UNSURE.search(after):
        raise _Unread("the words around its number change what it means")
    if gaps and (joined := _range(terms, numbers, gaps, before, comparator)):
        if not pick:
            return joined, unit
        gaps, comparator = ["x"], None
    elif gaps == ["-"]:
        gaps = ["/"]
    value = _one_of(terms, numbers, gaps, pick, unit)
    if not comparator:
        return value, unit
    end = "low" if comparator[0] == ">" else "high"
    return Range.model_validate({end: value, "exclusive": "=" not in comparator}), unit


def _respelled(words: str, wanted: Unit | None, pick: Pick | None) -> str:
    text = " ".join(folded(words).split())
    for pattern, spelling in _RESPELLINGS:
        text = pattern.sub(spelling, text)
    if re.search(r"(?<![\d.])[1-9]\d{0,2}\.000(?!\d)", text):
        raise _Unread("its point may mark thousands")
    text = re.sub(rf"({_DECIMAL}) ?million\b", lambda it: f"{float(it[1]) * 1e6:.0f}", text)
    text = _LARGE_MIXED.sub(lambda it: f"{it[1]}{in_digits(it[2]).lstrip('0')}", text)
    if is_time(wanted):
        units = {"7": "days", "52": "weeks", "12": "months"}
        text = _SHARE_OF_TIME.sub(lambda it: f"{it[1]} {units[it[2]]}", text)
    elif wanted in (("°C",), ("°F",)):
        text = re.sub(r"(?<=\d) ?([cf])\b", r"°\1", text)
    if _COUNT_OF_COUNT.search(text) or (pick and re.search(r"\d/\d$", text)):  # "3/4 nodes" is no fraction
        text = re.sub(r"(?<=\d)/(?=\d(?![\d.]))", " / ", text)
    text = _FEET_AND_BARE_INCHES.sub(r"\g<0> inches", in_digits(text))
    return text if re.search(r"\d", text) else _ONE.sub("1 ", text, 1)


def _terms(text: str, wanted: Unit | None) -> list[_Term]:
    """Less the times beside a dose, or the doses beside a time."""
    terms = [
        _Term(float(it[1]), unit_named(it[3]) if it[3] else None, it.start(), it.end(), bool(it[2]))
        for it in _TERM.finditer(text)
    ]
    if wanted and len(terms) > 1:
        fitting = [it for it in terms if not it.unit or is_time(it.unit) == is_time(wanted)]
        return fitting if len(fitting) == 1 and fitting[0].unit else terms
    return terms


def _in_unit(number: float, given: Unit | None, wanted: Unit | None) -> float:
    if not wanted:
        return number
    if not given:
        raise _Unread("it gives no unit that is known")
    if (result := converted(number, given, wanted)) is None:
        raise _Unread(f"{name_of(given) or 'a count'} cannot be converted to {name_of(wanted)}")
    return result


def _comparator(before: str, after: str, last: _Term, of_time: bool) -> tuple[str | None, str]:
    """With the words that stand before it."""
    if found := _BOUND_BEFORE.search(before):
        if of_time and found[0].startswith("over") and not re.search("for |age|old", before + after):
            if found[0].strip() == "over":
                raise _Unread('"over" may mean "more than" or "during"')
            return None, before
        return list(_BOUNDS)[(found.lastindex or 1) - 1], before[: found.start()]
    found = _BOUND_AFTER.match(after)
    if (last.plus or (found and found[3])) and not last.unit:
        raise _Unread("its plus sign may be a grade")
    return "<=" if found and found[2] else ">=" if found or last.plus else None, before


def _range(
    terms: list[_Term], numbers: list[float], gaps: list[str], before: str, comparator: str | None
) -> Range | None:
    if len(gaps) != 1 or numbers[0] >= numbers[1]:
        return None
    if comparator:
        upper = _BOUND_BEFORE.search(gaps[0])
        joins = (
            comparator == ">=" and upper and upper[2] and gaps[0][: upper.start()] in ("and ", "to ", "but ")
        )
    else:
        joins = gaps[0] in _RANGE or (gaps[0] == "and" and before.endswith("between "))
    low, high = terms[0].number, terms[1].number
    is_combination = (
        gaps == ["-"] and terms[1].unit in (("mg",), ("ug",)) and 0 < low * _WIDEST_DOSE_RANGE < high
    )
    return Range(low=_tidy(numbers[0]), high=_tidy(numbers[1])) if joins and not is_combination else None


def _one_of(
    terms: list[_Term], numbers: list[float], gaps: list[str], pick: Pick | None, unit: Unit | None
) -> float:
    units = [it.unit for it in terms]
    if len(set(units)) == len(units) > 1 and None not in units:
        if gaps == ["("] and abs(numbers[0] - numbers[1]) <= 0.02 * numbers[0]:  # "70 kg (154 lb)"
            return _tidy(numbers[units[1] == unit])
        sizes = [_in_unit(1, it.unit, unit) for it in terms]
        if set(gaps) <= {"", ",", "and"} and all(
            map(float.__lt__, map(float, numbers[1:]), map(float, sizes))
        ):
            return _tidy(sum(numbers))  # "5 ft 10 in"
    sizes_in_a_range = ["to"] if pick in ("greatest", "least") and "x" in gaps else []
    if not set(gaps) <= {*_TOGETHER, *sizes_in_a_range} or (gaps and not pick):
        raise _Unread(_SEVERAL)
    if pick in (None, "greatest", "least"):
        return _tidy(min(numbers) if pick == "least" else max(numbers))
    if (place := ("first", "second", "third").index(pick or "first")) >= len(numbers):
        raise _Unread(f"it gives no {pick} number")
    return _tidy(numbers[place])


def _tidy(number: float) -> float:
    """Without the noise of binary arithmetic, and whole where it can be."""
    number = float(f"{round(number, 12):.10g}") if number % 1 else number
    return int(number) if number % 1 == 0 else number
