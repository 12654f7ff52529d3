"""The details of a statement that can be plainly wrong: dates, frequencies, amounts, sides and test results.

Each is read as tags, so that one comparison serves them all. "1 g" and "1000 mg" both give "mass 1", and
both give "mass", which makes either a rival of "5 mg".
"""

import re
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from notespan.anchoring.words import FILLERS, stem
from notespan.values.numerals import ABOVE, BELOW, in_digits
from notespan.values.times import MONTH, month_number


class Detail(NamedTuple):
    gives: set[str]
    needs: set[str]
    """The evidence agrees if it gives any of these."""
    rivals: set[str]
    """A detail that gives any of these could be the one that was misread."""
    written: str = ""
    owner: str | None = None
    """The word that it is plainly said of: "sodium 131", "left knee"."""


_UNITS = {
    r"kg|kilo(?:gram)?s?": ("mass", 1000),
    r"lbs?|pounds?": ("mass", 453.6),
    r"g|grams?": ("mass", 1),
    r"mg|milligrams?": ("mass", 1e-3),
    r"mcg|[uμµ]g|micrograms?": ("mass", 1e-6),
    r"l|lit(?:re|er)s?": ("volume", 1),
    r"mls?|millilit(?:re|er)s?": ("volume", 1e-3),
    r"cm|centimet(?:re|er)s?": ("length", 10),
    r"mm|millimet(?:re|er)s?": ("length", 1),
    r"mmol|millimoles?": ("moles", 1),
    r"[uμµ]mol|micromoles?": ("moles", 1e-3),
    r"i?u|units?": ("units", 1),
    r"%|per ?cent": ("share", 1),
    r"min(?:ute)?s?": ("time", 1 / 1440),
    r"h|hrs?|hours?": ("time", 1 / 24),
    r"d|days?|nights?|/7": ("time", 1),
    r"wks?|weeks?|/52": ("time", 7),
    r"mos?|mths?|months?|/12": ("time", 30),
    r"y|yrs?|years?": ("time", 360),
}
_N = r"\d+(?:\.\d+)?|(?<![\w.])\.\d+"
_DAY = r"(?:3[01]|[12]\d|0?[1-9])(?:st|nd|rd|th)?\b"
_PERIOD = r"day|night|morning|evening|week|wk|month"
_ADVERB = r"daily|nightly|weekly|monthly"
_DAYS = {"we": 7, "wk": 7, "mon": 30, "h": 1 / 24}
_A_DAY = {"od": 1, "qd": 1, "bd": 2, "bid": 2, "tds": 3, "tid": 3, "qds": 4, "qid": 4}
_SIDES = {"L": "left", "R": "right"}
_ROMAN = {"i": "1", "ii": "2", "iii": "3", "iv": "4", "v": "5"}
_CHOICES = {
    "side": {"left": "left|lt|左", "right": "right|rt|右", "both": r"bilat\w*|both|双"},
    "result": {
        "negative": r"negative|neg|-ve|not detected|(?<=[a-z]\w)-(?![\w>-]| (?:and|or|to) )",
        "positive": r"positive|pos|\+ve|detected|(?<=[a-z]\w)\+(?![\w+])",
    },
    "hour": {"morning": "(?:in the|each|every) morning", "night": "(?:at|each|every) night|at bedtime"},
    "weekday": {it: f"{it}days?" for it in ("mon", "tues", "wednes", "thurs", "fri", "satur", "sun")},
}
_SHORTHAND: dict[str, str | Callable[[re.Match[str]], str]] = {
    # Before the text is in lower case, as only capitals tell these from other words.
    r"(?<![\w/(+])(?<!\d )([LR])(?:[ULM]L|IF|[UL][QE])?(?![\w/+])": lambda it: _SIDES[it[1]],
    r"\bON\b(?! [A-Z]{2})|\b(?i:nocte|qhs)\b": "od at night",
    r"\bOM\b|\b(?i:mane)\b": "od in the morning",
    r"(?i)\b(stage|grade|type|class|level|category|phase|nyha) (i{1,3}|iv|v)(?=[a-c]?\b)": (
        lambda it: f"{it[1]} {_ROMAN[it[2].lower()]}"
    ),
    r"(?i)\b(?:a|one) fortnight\b": "2 weeks",
    r"(?i)\b(in|for|within|after) an? (?=hour|day|week|month|year)": r"\1 1 ",
    r"(?i)\b(?:every other|(?:on )?alt(?:ernate)?) (day|week)s?": r"every 2 \1s",
    r"(?i)(?<=\d)[- ](?:years?|yrs?)[- ]old\b": " ",
    r"(?i)\b(once|twice)\b": lambda it: f"{1 + (it[1].lower() == 'twice')} times",
}


def _date(found: re.Match[str]) -> Detail:
    def part(name: str) -> int | None:
        written = found.groupdict().get(name)
        return (written and (month_number(written) or int(written.rstrip("stndrh")) % 100)) or None

    year, month, day = part("year"), part("month"), part("day")
    if not (day or year or re.search(r"\b(?:in|of|since|until|from) \Z", found.string[: found.start()][-7:])):
        return Detail(set(), set(), set())  # "may", "dec"
    gives = {"date", *(f"number {int(it)}" for it in re.findall(r"\d+", found[0]))}
    if "either" in found.groupdict():  # 03/04 may be in March or in April, but is never 04/03.
        orders, own = [(month, day), (day, month)], f"digits {year} {month} {day}"
        needs = {own, *(f"spelled {year} {m} {d}" for m, d in orders)}
        gives.add(own)
    else:
        orders, needs = [(month, day)], {f"date {year} {month} {day}"}
        gives |= {f"spelled {it} {month} {day}" for it in (year, None)}
    gives |= {f"date {y} {m} {d}" for m, n in orders for y in (year, None) for d in (n, None)}
    yearless = {f"yearless {m} {d}" for m, d in orders}
    return Detail(gives if year else gives | yearless, needs | yearless, {"date"})


def _pair(found: re.Match[str]) -> Detail:
    """Such as 130/80, 3+4 or 07/05. It may be a score, a date or, as 3/7 is, a duration."""
    first, second = int(found[1]), int(found[3])
    needs, kinds = {f"pair {first} {second}"}, {"pair"}
    gives = {f"number {first}", f"number {second}", f"bare {first}", f"bare {second}"}
    if found[2] == "/" and 0 < min(first, second) <= 12 and max(first, second) <= 31:
        orders = (f"{first} {second}", f"{second} {first}")
        gives |= {"date", *(f"{tag} {it}" for tag in ("yearless", "date None") for it in orders)}
        needs |= {f"spelled None {it}" for it in orders}
    return Detail(gives | needs | kinds, needs, kinds)


def _clock(found: re.Match[str]) -> Detail:
    tag = f"clock {int(found['hour']) % 12} {found['minute'] or '00'}"
    return Detail({tag, "clock"}, {tag}, {"clock"})


def _frequency(found: re.Match[str]) -> Detail:
    given = found.groupdict()
    period = next((days for start, days in _DAYS.items() if (given.get("period") or "").startswith(start)), 1)
    count = _A_DAY.get(found[0]) or float(given.get("count") or 1)
    tag = f"frequency {count / period / float(given.get('every') or 1):.3g}"
    # "10 a day" says over what time, and not how often.
    needs = {f"per {period}"} if "rate" in given else {tag}
    if "rate" in given and not re.search(r"\d[^,;]{0,20}\Z", found.string[: found.start()][-22:]):
        return Detail({tag, *needs}, set(), set())  # "for a day"
    return Detail({tag, "frequency", f"per {period}", f"number {count:g}"}, needs, {"frequency"})


def _amount(found: re.Match[str]) -> Detail:
    unit = found["unit"] or found["later"]
    is_negative = found["minus"] and not (unit and not found.start())  # That is a bullet.
    value = float(found["number"]) * (-1 if is_negative else 1)
    number = f"{value:.15g}"
    if found["name"]:  # The 2 of "SpO2" is no amount, but "L4" is not "L5".
        name = f"name {found['name']}"
        return Detail({name, "amount", f"number {number}", f"bare {number}"}, {f"number {number}"}, {name})
    if not unit:
        gives = {"bare", "amount", f"bare {number}", f"number {number}"}
        needs = {f"number {number}", f"converted {number}"}
        return Detail(gives, needs, set() if found["ordinal"] else {"amount"})
    kind, size = next(it for pattern, it in _UNITS.items() if re.fullmatch(pattern, unit))
    sizes = {f"{kind} {value * size:.4g}"}
    if size == 7 and value in (4, 8, 12, 26, 52):
        sizes.add(f"time {round(value * 7 / 30) * 30}")
    gives = {kind, "amount", f"number {number}", *sizes}
    # A field such as size_mm holds 23 for "2.3 cm".
    gives |= {f"converted {value * size / other:g}" for its, other in _UNITS.values() if its == kind}
    if unit in ("/7", "/12"):  # 3/7 may be a date, too, or a count out of 7.
        gives |= {f"yearless {unit[1:]} {number}", f"number {unit[1:]}"}
        sizes.add(f"spelled None {unit[1:]} {number}")
    rivals = {f"number {number}"}
    # What is left of a course is worked out, so it rivals no other length.
    if not re.search(r"\b(?:more|further|another|remaining) ", found.string[: found.end()][-20:]):
        rivals |= {kind} if kind == "time" else {kind, "bare"}
    return Detail(gives, {f"bare {number}", *sizes}, rivals)


def _spoken(found: re.Match[str]) -> Detail:
    """What "one twenty" or "nineteen ninety" may come to."""
    return Detail({f"{tag} {found[1]}{found[2]}" for tag in ("number", "bare")}, set(), set())


def _bound(found: re.Match[str]) -> Detail:
    above, below = ({f"{it} {found['number']}"} for it in ("above", "below"))
    return Detail(above, above, below) if found["above"] else Detail(below, below, above)


def _choice(kind: str, name: str) -> Callable[[re.Match[str]], Detail]:
    def read(found: re.Match[str]) -> Detail:
        is_vague = found[0] == "both" and not re.match(r" [a-z]+s\b", found.string[found.end() :])
        gives = {kind, name, *(("left", "right", "number 2") if name == "both" else ())}
        gives |= {"frequency 1", "per 1"} if kind == "hour" else set()
        return Detail(gives, {name}, set() if is_vague else {kind})

    return read


_EVERY = r"(?:\d+ ?(?:-|to) ?)?(?P<every>[1-9]\d*)"
_YEAR = r"(?P<year>\d{4})\b"
_READERS: list[tuple[str, Callable[[re.Match[str]], Detail]]] = [
    (r"\b(?=(\d\d?) (\d\d)\b)", _spoken),
    (rf"\b{_YEAR}[-/](?P<month>\d\d?)[-/](?P<day>\d\d?)(?!\d)", _date),
    (r"\b(?P<day>\d\d?)(?P<either>[-/.])(?P<month>\d\d?)(?P=either)(?P<year>\d{4}|\d\d)\b", _date),
    (rf"\b(?P<day>{_DAY})[ -](?:of )?(?P<month>{MONTH})(?:,?[ -]{_YEAR})?", _date),
    (rf"\b(?P<month>{MONTH})(?: (?P<day>{_DAY}))?(?:,? {_YEAR})?", _date),
    (r"\b(?P<hour>\d\d?)(?=:\d\d\b|(?:\.\d\d)? ?[ap]m\b)(?:[:.](?P<minute>\d\d))?(?: ?[ap]m\b)?", _clock),
    (rf"\b(?:{'|'.join(_A_DAY)})\b", _frequency),
    (rf"\b(?P<count>\d) ?(?:times?|x) ?(?:an? |per |each |/)?(?P<period>{_PERIOD}|{_ADVERB})\b", _frequency),
    (rf"\b(?:every |q){_EVERY} ?(?P<period>h|hrs?|hours|days|weeks|months)\b", _frequency),
    (rf"\b{_EVERY}[- ]?(?P<period>hrly|hourly|weekly|monthly)\b(?<!\d\d weekly)", _frequency),
    *(
        (rf"(?:(?<![a-z])|(?![a-z]))(?:{pattern})(?:(?![a-z])|(?<![a-z]))", _choice(kind, name))
        for kind, names in _CHOICES.items()
        for name, pattern in names.items()
    ),
    (rf"\b(?:every |each )?(?P<period>{_ADVERB}|(?<=every |.each )(?:{_PERIOD}))\b", _frequency),
    (rf"(?P<rate>\ba |\bper |/)(?P<period>{_PERIOD})\b", _frequency),
    (rf"(?<![a-z-])(?:(?P<above>above|{ABOVE})|below|{BELOW})(?= ?(?P<number>{_N}))", _bound),
    (r"(?<![\d.])(\d+)(?!/(?:7|12|52)\b)([/+]|(?: out)? of )(\d+)(?!\.?\d)", _pair),
    (
        rf"(?:(?P<name>\b(?!x)[a-z]+)|(?P<minus>(?<![^ (=:])(?<!\d )-|minus ))?"
        rf"(?P<number>{_N})(?P<ordinal>st|nd|rd|th)?"
        rf"(?:(?= ?(?:-|to|or) ?(?:{_N})[- ]?(?P<later>{'|'.join(_UNITS)})(?!\w))"
        rf"|[- ]?(?:more |further )?(?P<unit>{'|'.join(_UNITS)})(?!\w))?",
        _amount,
    ),
]
_WORD_BEFORE = re.compile(r"([a-z][a-z\d]*)(?::| is| was| are| were| of)? ?\Z")
_WORD_AFTER = re.compile(r"(?: sided)? ([a-z]+)")


def details(text: str) -> list[Detail]:
    for pattern, replacement in _SHORTHAND.items():
        text = re.sub(pattern, replacement, text)
    return list(_details(in_digits(text)))


def _details(text: str) -> Iterator[Detail]:
    """Each reader blanks out what it has read, so "twice a day" leaves no number behind."""
    found: list[tuple[int, int, Detail]] = []
    unread = text
    for pattern, read in _READERS:
        if matches := [(*it.span(), read(it)) for it in re.finditer(pattern, unread)]:
            found += matches
            unread = re.sub(pattern, lambda it: "\0" * len(it[0]), unread)
    owner, last = None, 0
    for start, end, detail in sorted(found, key=lambda it: it[:2]):
        if "side" in detail.gives:
            yield detail._replace(written=text[start:end], owner=_named(_WORD_AFTER.match(unread, end)))
            continue
        # A frequency belongs where the dose before it does.
        if not ("frequency" in detail.gives and text[last:start].isspace()):
            owner = _named(_WORD_BEFORE.search(unread, max(0, start - 30), start))
        last = end
        if "bare 1" in detail.gives and not owner and end < len(text):  # "one of", "no one"
            detail = detail._replace(rivals=set())
        yield detail._replace(written=text[start:end], owner=owner)


def _named(word: re.Match[str] | None) -> str | None:
    return stem(word[1]) if word and word[1] not in FILLERS and not word[1].endswith(("ed", "ing")) else None


def misread(
    ours: Sequence[Detail], quoted: Sequence[Detail], nearby: Sequence[Detail]
) -> tuple[str, str] | None:
    """One of our details and the quoted one that it contradicts, as written. `nearby` ones can only agree.

    A detail that the evidence merely lacks contradicts nothing: there must be a rival that we leave unused.
    """
    used = {tag for detail in ours for tag in detail.needs}
    sides = {tag for it in quoted for tag in it.gives}
    for detail in ours:
        if "both" in detail.needs and {"left", "right"} <= sides:
            continue
        agreeing = [it for it in (*quoted, *nearby) if it.gives & detail.needs]
        rivals = [it for it in quoted if it.gives & detail.rivals and not it.gives & detail.needs]
        own = [it for it in rivals if detail.owner and it.owner == detail.owner]
        if own and all(it.owner not in (None, detail.owner) for it in agreeing):
            return detail.written, own[0].written
        if not agreeing and (unused := [it for it in rivals if not it.gives & used]):
            return detail.written, max(unused, key=lambda it: len(it.gives & detail.gives)).written
    return None
