"""What words come to as a number or a duration. Whatever could be read in two ways is not read."""

import re
from functools import cache
from itertools import pairwise
from typing import Literal, NamedTuple

from notespan.model import Range, Reading
from notespan.values.numerals import ABOUT, TENS, in_digits
from notespan.values.units import (
    UNIT,
    Unit,
    converted,
    folded,
    guideline_unit,
    is_time,
    name_of,
    own_spellings,
    unit_named,
)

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
_START = r"(?:(?<![a-z\d.])|(?<=\b[xq])|(?<=[\dm]x)|(?<=\d[wyh])|(?<=\d(?:lb|ft)))"
_PERIOD = r"(?:day|week|month|year)"
_AXIS = r"(?<=[cm]m) (?:\([a-z -]+\)|(?:in |(?!hg))[a-z]+)(?= (?:x|by) \d)"
"""Its name, as in "2 cm AP x 3 cm (length) x 1 cm"."""
_SPELLINGS = {
    r"(?<=\d)·(?=\d)": ".",
    r"=/([<>])": r"\1=",
    r"-+>|→": " then ",
    _AXIS: "",
    r"(?<![\d,.])(0(?=,\d)|\d+(?=,\d\d?(?!\d))),(\d+)(?![,.]?\d)": r"\1.\2",
    r"(?<=\d) (?=000(?!\d))": "",
    r"(?<=\d) ?(?:\"|''|[”″])": " inches ",
    r"(?<=\d)['’′](?!s)": " ft ",
    r"(?<=\d)['’′]s": "s",
    r"(?<![\d.])(\d+)k(?= (?:units|iu)\b)": r"\g<1>000",
    r"(?<![\d.])([4-9]|1\d|2[02-9]) ?st(?: ?(?=\d)|$)": r"\1 stone ",
    r"(?<![a-z]) ?ppd\b": " packs/day",
    r"(?<![\d.])(\d\d)(?: ?\+ ?([0-6])| ([0-6])/7) ?(?:weeks?|wks?)\b": r"\1 weeks \2\3 days",
    rf" (?:more|additional|further|full|whole|consecutive|straight)(?= {_PERIOD})": "",
    r"(?<= )q ?\d+-\d+ ?(?:h|hrs?|hours)\b": "often",
    r"(?<=[a-z\d]) (?:on day \d+|in \d+ fractions)$": "",
    r"^[a-z]{2}(?: \d+)?-\d+(?: of|:)? (?=[<>]?\d+(?![\d/]))": "",  # A name, such as Ki-67 or CA 19-9.
    r"\banother (?=day|week|month|year)": "1 ",
    r"\bfirst (?=\w+ (?:hour|day|week|month|year)s)": "",
    r"(?<=\d[- ])second\b": "sec",
    r"\b(?:a|one) fortnight\b": "2 weeks",
    r"(?<=[a-z])\.(?= (?:x|by|to) | \d+ (?:oz|in)\b)": "",
}
_RESPELLINGS = [(re.compile(pattern), it) for pattern, it in _SPELLINGS.items()]
_SPELLINGS_IN_DIGITS = {
    r"(?<![\d.])\d ?f(?:oo|ee)?t \d\d?(?:\.\d+)?$": r"\g<0> inches",
    r"(?<![\d.])\d\d? stone \d\d?$": r"\g<0> lb",
    r"(?<![\d.])(\d+) \(\1\)": r"\1",
    rf"(?<=[a-z] )\d(?: times| ?x)(?= daily| weekly|(?: a | per |/){_PERIOD})": "often",
    rf"^(?:for )?an? ({UNIT}) or 2$": r"1 to 2 \1",
    rf"(?:^|(?<=\bfor )|(?<=about ))an? (?={UNIT},? (?:and |to |or )?\d)": "1 ",
    rf"(?<=\b(?:to|or) )an? (?={UNIT})": "1 ",
}
_RESPELLINGS_IN_DIGITS = [(re.compile(pattern), it) for pattern, it in _SPELLINGS_IN_DIGITS.items()]
_LARGE_MIXED = re.compile(r"(?<![\d.])(\d\d+)(?:[- ]|(?=\D))([13]/4\b|1/2\b|[¼½¾])(?!/)")
_PLAIN = re.compile(r"(\d{1,9}(?:\.\d\d?)?) ?([A-Za-z%]{2,}|%|)")
_SHARE_OF_TIME = re.compile(r"(?<![\d/.])(?!24/7)(\d\d?)/(7|52|12)(?![\d/]| ?[a-z]*(?:day|week|month|year))")
_ONE = re.compile(rf"(?:^|\b(?:for|x|{ABOUT}) )(?:an?|(?:the )?past|the last) (?={UNIT})")
_COUNT_OF_COUNT = re.compile(rf"(?<![\d/])\d/\d(?![\d/])(?![- ]?(?:of )?(?:an? )?{UNIT}|-\d| to |$)")
_RANGE = ("-", "--", "to", "or", "through", "~", "up to")
_TOGETHER = ("x", "by", "*", "/", "over", "of", "out of", ":", "+")
_EACH = r"(?:an?|each|every|per|(?:out )?of (?:the|a|each|every))"
_PER_TIME = re.compile(
    r"(?: of [a-z]+)?(?: once)? (?:(?P<adverb>dai|week|month|year|hour)ly"
    rf"|{_EACH} (?P<noun>{_PERIOD}|hour|minute))\b(?! ago)"
)
_WHOLE_DAYS = (("days",), ("weeks",), ("months",))
_PER_SOMETHING = re.compile(
    r" ?/ ?(?!dose)\w| per (?!mouth|os\b|rectum|tube|dose)|[a-z\d%]|\.\d|,\d|-[a-z]\b"
)
_SIGNED = (("°C",), ("°F",), ("degrees",), ("%",), ("mmol", "L"), ("mEq", "L"), ("cmH2O",))
_WIDEST_DOSE_RANGE = 20
"""Past this ratio, "5-325 mg" is two drugs in one tablet."""
_LONGEST = 200

# Only what can belong to nothing else: "Week 2 - 10 mg" is no range.
_CUT_WORDS = rf"(?:(?<![-=])[<>≤≥]=? ?|\b(?:(?:not? )?(?:{_MORE}|{_LESS}) than|at least) )?(?:{TENS}[- ])?"
_CUT_DIGITS = r"(?:(?<=[ (=:])[-−]|(?<![\w./-])\d+(?:\.\d+)?[-–])?(?:\d[\d,]*[.,]?|(?<!\w)\.)?"
_CUT_BEFORE = [re.compile(rf"{_CUT_WORDS}{it}\Z", re.IGNORECASE) for it in ("", _CUT_DIGITS)]
_GROUP = re.compile(rf"(?:{_DECIMAL} ?(?:{UNIT}(?:{_AXIS})? ?)?(?:[x×/]|by) ?)+{_DECIMAL}", re.IGNORECASE)
_SMALLER = {
    "ft|foot|feet|['’]": r'inch(?:es)?\b|in\b|["”]',
    "lbs?|pounds?": r"oz\b|ounces?",
    "st|stone": r"lbs?\b|pounds?",
    "years?|yrs?": r"months?|mos?\b",
    "weeks?|wks?|w": r"days?|d\b",
    "hours?|hrs?|h": r"min(?:ute)?s?\b",
}
_PIECES = [
    *(
        rf"\d+ ?(?:{large})(?:,| and)? ?{_DECIMAL} ?(?:{it})(?![a-z/]| {_EACH} )"
        for large, it in _SMALLER.items()
    ),
    rf"\w+ (?:{UNIT} and a half\b|(?:and a half|(?<=\d )[13]/[24]) {UNIT})",
    r"\d\d ?\+ ?[0-6] ?(?:weeks?|wks?)\b",
    rf"between {_DECIMAL}(?: ?{UNIT})? and {_DECIMAL} ?{UNIT}",
    rf"(?P<low>{_DECIMAL})(?: ?(?P<unit>{UNIT}))?(?(unit)(?:-| to )| (?:to|or) )(?P<high>{_DECIMAL})"
    rf" ?(?(unit)(?P=unit)\b|{UNIT})",
]
_IN_PIECES = re.compile(rf"(?<![\w./-])(?:{'|'.join(_PIECES)})", re.IGNORECASE)
"""One value, such as "7 lb 8 oz" or "1 to 2 tablets"."""
# That pattern is slow, so it is tried only beside what could be another piece.
_PIECE_BEFORE = re.compile(r"(?:\d ?[a-z'’]*,?(?: and| to| or)?[ +-]*| and a (?:half )?)\Z", re.IGNORECASE)
_PIECE_AFTER = re.compile(r" ?[a-z'’]*,? ?(?:and |to |or |[+-] ?)?(?:\d|a half)", re.IGNORECASE)
_CHANGE = re.compile(
    r"from|creas|reduc|rais|lower|titrat|taper|wean|chang|switch|adjust|escalat|\b(?:up|down|day|week)\b",
    re.IGNORECASE,
)
_MAY_BE_CUT = re.compile(r"(?:[^a-z ]|[<>≤≥=] |(?:than|least|ty) )\Z", re.IGNORECASE)
_CUT_AFTER = re.compile(
    rf"(?:(?<=\d)(?:[.,]?\d+)*(?: \d/\d\b)?(?:[-–]\d+(?:\.\d+)?)?(?:[- ]?(?!in\b|w/|h/o\b|d/[ct]\b){UNIT})?)?"
    r"(?:(?<=\d) (?-i:[CF])\b|(?<!\d)(?: ?/ ?| per )(?:kg|m[2²]|(?:\d+ ?)?[dm]?l|h|hr|hour|min)\b"
    rf"|(?:(?<=day)|(?<=days)|(?<=weeks)|(?<=months))(?:/| {_EACH} )(?:week|wk|month|year)\b"
    r"| or (?:more|less|longer)\b)?",
    re.IGNORECASE,
)
_FLAG = re.compile(r" ?[HL]")
_BARE = rf"(?:[<>≤≥]=? ?)?{_DECIMAL}(?:(?:,| ?(?:[x×/–-]|by|to) ?){_DECIMAL})*"
_ONLY_BARE = re.compile(rf"{_BARE}\Z", re.IGNORECASE)
_GOES_ON = re.compile(r" ?(?:[x×/–-]|by|to) ?\.?\d| ?\(", re.IGNORECASE)
_IN_LABEL = rf"(?:[(\[](?:in )?({UNIT})[)\]] ?[:=]?|in ({UNIT}) ?[:=])"
_LABEL = re.compile(rf"(?<=[a-z])\b ?({_IN_LABEL})[ \t]*\Z", re.IGNORECASE)
"""A form gives the unit before the number, as in "Size (mm): 23"."""
_LABELLED = re.compile(rf"(?<![a-z]){_IN_LABEL} ?({_BARE})\.?\Z")


class _Term(NamedTuple):
    number: float
    unit: Unit | None
    start: int
    end: int
    plus: bool = False


class _Unread(Exception):
    """Says why."""


_SEVERAL = "it gives several numbers"


def whole_amount(text: str, start: int, end: int, unit: str | None, pick: Pick | None) -> tuple[int, int]:
    """The bounds with what they cut off: "0.1" may stand in "<0.1", and "5 mg" in "2.5 mg/kg"."""
    if pick:  # It chooses among all that go together, however few of them a model copied.
        groups = _GROUP.finditer(text, max(0, start - 60), end + 60)
        if group := next((it for it in groups if it.start() < end and start < it.end()), None):
            start, end = min(start, group.start()), max(end, group.end())
    near = max(0, start - 24), end + 24
    may_be_piece = _PIECE_AFTER.match(text, end) or _PIECE_BEFORE.search(text, max(0, start - 14), start)
    for whole in _IN_PIECES.finditer(text, *near) if may_be_piece else ():
        if whole.start() < end and start < whole.end() and not _is_change(whole):
            start, end = min(start, whole.start()), max(end, whole.end())
    is_cut = _MAY_BE_CUT.search(text, max(0, start - 6), start)
    before = is_cut and _CUT_BEFORE[text[start : start + 1].isdigit()].search(text, max(0, start - 40), start)
    after = _CUT_AFTER.match(text, end, end + 40)
    if after and (unit or not _FLAG.fullmatch(after[0])):  # The L of "Hb 9.2 L" is for low.
        end = after.end()
    start = before.start() if before else start
    if unit and _ONLY_BARE.match(text, start, end) and not _GOES_ON.match(text, end):
        label = _LABEL.search(text, max(0, start - 40), start)
        start = label.start(1) if label else start
    return start, end


def _is_change(found: re.Match[str]) -> bool:
    """As in "raise 20 to 40 mg", which is no range."""
    if not found["low"]:
        return False
    before = found.string[max(0, found.start() - 40) : found.start()]
    return float(found["low"]) >= float(found["high"]) or bool(_CHANGE.search(before))


def read_amount(words: str, unit: str | None, pick: Pick | None = None, *, implied: bool = False) -> Reading:
    """In the unit, or else in the words' own. With `implied`, a bare number is in that unit already."""
    wanted = guideline_unit(unit) if unit else None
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
    if last and (per := _PER_TIME.match(after)):
        period = unit_named((per["noun"] or per["adverb"]).replace("dai", "day"))
        if wanted and len(wanted) == len(last) + 1 and wanted[-1:] == period:
            last += period
        elif wanted and last in _WHOLE_DAYS and period != ("days",):  # "one day a week"
            raise _Unread("it says how often, and not how long")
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
        if pick not in ("first", "second"):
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
    if not wanted:
        words = re.sub(r"(?<=\d) ?[HM]$", "", words)  # High, or male, more often than hours or metres.
    text = " ".join(folded(words).split())
    if wanted:
        text = _LABELLED.sub(r"\3 \1\2", text)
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
        text = re.sub(r"(?<=\d) ?o?([cf])\b", r"°\1", text)
    elif wanted in (("kg",), ("lb",)):
        text = re.sub(r"(?<=\d) ?#$", " lb", text)
    if _COUNT_OF_COUNT.search(text) or (pick and re.search(r"\d/\d$", text)):  # "3/4 nodes" is no fraction
        text = re.sub(r"(?<=\d)/(?=\d(?![\d.]))", " / ", text)
    text = in_digits(text)
    for pattern, spelling in _RESPELLINGS_IN_DIGITS:
        text = pattern.sub(spelling, text)
    return text if re.search(r"\d", text) else _ONE.sub("1 ", text, 1)


@cache
def _term_pattern(*spellings: str) -> re.Pattern[str]:
    own = "|".join(map(re.escape, spellings)) or "(?!)"
    return re.compile(rf"{_START}({_DECIMAL})(\+)?(?:[- ]?(?:((?:{own})s?\b)|({UNIT})))?")


def _terms(text: str, wanted: Unit | None) -> list[_Term]:
    """Less the times beside a dose, the doses beside a time, and the 2 L of "94% on 2 L"."""
    terms = [
        _Term(
            float(it[1]), wanted if it[3] else unit_named(it[4]) if it[4] else None, *it.span(), bool(it[2])
        )
        for it in _term_pattern(*own_spellings(wanted)).finditer(text)
    ]
    if wanted and len(terms) == 2 and terms[0].unit and not is_time(wanted):
        is_apart = not terms[1].unit or converted(1, terms[1].unit, wanted) is None
        if is_apart and text[terms[0].end : terms[1].start] in (" on ", " at "):
            return terms[:1]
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
