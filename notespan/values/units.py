"""Units as notes write them, their UCUM codes, and conversion between them.

Only the spellings listed here are units in a note. To pint, "at" is an atmosphere and "units" are micronits.
A guideline may name any other unit of pint's, which is then known in its notes too.
"""

import re
from functools import cache
from typing import Any, NamedTuple


class _Atom(NamedTuple):
    ucum: str
    pint: str
    """Empty if it converts to nothing else."""
    spellings: str


def _metric(symbol: str, pint: str, word: str, prefixes: str, others: dict[str, str]) -> dict[str, _Atom]:
    names = {"k": "kilo", "": "", "d": "deci", "c": "centi", "m": "milli", "u": "micro", "n": "nano"}
    names |= {"p": "pico", "f": "femto"}
    atoms = {}
    for prefix in ("", *prefixes):
        spellings = [prefix + symbol.lower(), f"{names[prefix]}{word}s?", others.get(prefix)]
        atoms[prefix + symbol] = _Atom(
            prefix + symbol, names[prefix] + pint, "|".join(filter(None, spellings))
        )
    return atoms


_FORMS = {"tablet": "tab(?:let)?s?|pills?", "capsule": "cap(?:sule)?s?", "puff": "puffs?", "spray": "sprays?"}
_ATOMS = {
    **_metric("g", "gram", "gram(?:me)?", "kmunp", {"": "gms?", "k": "kgs|kilos?", "m": "mgs", "u": "mcgs?"}),
    **_metric("L", "liter", "lit(?:er|re)", "dmuf", {"m": "mls|ccs?|cm3", "u": "mcl|mm3|cu ?mm"}),
    **_metric("m", "meter", "met(?:er|re)", "kcmu", {"c": "cms", "m": "mms", "u": "microns?"}),
    **_metric("mol", "mole", "mole?", "munp", {}),
    "Gy": _Atom("Gy", "gray", "gy"),
    "cGy": _Atom("cGy", "centigray", "cgy"),
    "fl oz": _Atom("[foz_us]", "fluid_ounce", r"fl\.? ?oz|fluid ounces?"),
    "tsp": _Atom("[tsp_m]", "dosing_teaspoon", "tsps?|teaspoon(?:ful)?s?"),
    "tbsp": _Atom("[tbs_m]", "dosing_tablespoon", "tbsps?|tablespoon(?:ful)?s?"),
    "cups": _Atom("[cup_us]", "cup", "cups?"),
    "quarts": _Atom("[qt_us]", "quart", "quarts?"),
    "gallons": _Atom("[gal_us]", "gallon", "gallons?"),
    "lb": _Atom("[lb_av]", "pound", "lbs?|pounds?"),
    "oz": _Atom("[oz_av]", "ounce", "oz|ounces?"),
    "stone": _Atom("[stone_av]", "stone", "stone"),
    "ft": _Atom("[ft_i]", "foot", "ft|foot|feet"),
    "in": _Atom("[in_i]", "inch", r"inch(?:es)?|in(?! (?!x |tall|long|in )[a-z\d])"),
    "yards": _Atom("[yd_i]", "yard", "yds?|yards?"),
    "miles": _Atom("[mi_i]", "mile", "miles?"),
    "m2": _Atom("m2", "meter ** 2", "m2|sq ?m"),
    "cm2": _Atom("cm2", "centimeter ** 2", "cm2|sq ?cm"),
    "mm2": _Atom("mm2", "millimeter ** 2", "mm2|sq ?mm"),
    "1.73m2": _Atom("{1.73_m2}", "", r"1\.73 ?m2"),
    "seconds": _Atom("s", "second", "sec(?:ond)?s?"),
    "ms": _Atom("ms", "millisecond", "ms|msec|milliseconds?"),
    "min": _Atom("min", "minute", "min(?:ute)?s?"),
    "hours": _Atom("h", "hour", "h|hrs?|hours?"),
    "days": _Atom("d", "day", "d|days?"),
    "weeks": _Atom("wk", "week", "w|wks?|weeks?"),
    "months": _Atom("mo", "month", "mos?|mths?|months?"),
    "years": _Atom("a", "year", "y/o|yo|y|yrs?|years?"),
    "decades": _Atom("10.a", "decayear", "decades?"),
    "°C": _Atom("Cel", "degC", "(?:°|deg(?:rees?)?) ?c(?:elsius|entigrade)?|celsius"),
    "°F": _Atom("[degF]", "degF", "(?:°|deg(?:rees?)?) ?f(?:ahrenheit)?|fahrenheit"),
    "degrees": _Atom("deg", "", "°|deg(?:rees?)?"),
    "mmHg": _Atom("mm[Hg]", "mmHg", "mm ?hg|mm/hg"),
    "cmH2O": _Atom("cm[H2O]", "cmH2O", "cm ?h2o"),
    "kPa": _Atom("kPa", "kPa", "kpa"),
    "kcal": _Atom("kcal", "kilocalorie", "kcals?"),
    "%": _Atom("%", "", "%|per ?cent"),
    "mEq": _Atom("meq", "", "meq|milliequivalents?"),
    "mOsm": _Atom("mosm", "", "mosm(?:ol)?"),
    "units": _Atom("U", "activity_unit", "u|units?"),
    "IU": _Atom("[IU]", "activity_unit", r"iu|i\.u|international units?"),
    "mIU": _Atom("m[IU]", "milliactivity_unit", "miu|mu(?=/)"),
    "uIU": _Atom("u[IU]", "microactivity_unit", "uiu|uu"),
    "": _Atom("", "thing", "cells?|copies|beats|breaths"),
    "10^3": _Atom("10*3", "kilothing", r"(?:[x*] ?)?10[\^*e]3|(?:k|thou)(?=/)"),
    "10^6": _Atom("10*6", "megathing", r"(?:[x*] ?)?10[\^*e]6"),
    "10^9": _Atom("10*9", "gigathing", r"(?:[x*] ?)?10[\^*e]9|x ?109(?=/)"),
    "10^12": _Atom("10*12", "terathing", r"(?:[x*] ?)?10[\^*e]12"),
    "HPF": _Atom("[HPF]", "", "hpfs?|high power fields?"),
    "drops": _Atom("[drp]", "", "drops?|gtts?"),
    "packs": _Atom("{pack}", "", "packs?(?! years?)"),
    "pack-years": _Atom("{pack_years}", "", "(?:pack|pk) (?:years?|yrs?)"),
    **{f"{form}s": _Atom(f"{{{form}}}", "", spellings) for form, spellings in _FORMS.items()},
}
_TIMES = {"ms", "seconds", "min", "hours", "days", "weeks", "months", "years", "decades"}
# Those that begin with another unit come first, as "mm hg" does with "mm".
_LONG_FIRST = sorted(_ATOMS, key=lambda name: not name.endswith(("Hg", "H2O", "m2", " oz")))
_ATOM = rf"(?:{'|'.join(_ATOMS[name].spellings for name in _LONG_FIRST)})(?![a-wyz]|x[a-z])"
_PER = r"(?: ?/ ?| per )"
UNIT = rf"(?:{_ATOM}(?:{_PER}{_ATOM})*|(?:{_PER}{_ATOM})+|bpm\b)"
"""A pattern for a unit in text that has been through `folded`."""
_ALONE = {"bpm": "/min", "mm/hg": "mmhg", "y/o": "yo", "s": "sec", "c": "°c", "f": "°f"}
_FOLDS = str.maketrans({"µ": "u", "μ": "u", "²": "2", "³": "3", "º": "°", "℃": "°c", "℉": "°f"})

Unit = tuple[str, ...]
"""What is counted, and then each thing that it is counted per: ("mg", "kg", "days")."""


def folded(text: str) -> str:
    """In lower case, since notes are often all in capitals: MG is no megagram."""
    text = re.sub(r"(?<![A-Za-z])([mµμun])M\b", r"\1mol/L", text)
    text = re.sub("10([³⁶⁹])", lambda it: f"10^{'³⁶⁹'.index(it[1]) * 3 + 3}", text)
    return re.sub(r"(?<=m)(?:\^|\*\*)(?=[23])", "", text.translate(_FOLDS).lower())


@cache
def unit_named(name: str) -> Unit | None:
    spelled = re.sub(r"(?<=[a-z])-(?=[a-z])", " ", folded(name).strip())
    spelled = _ALONE.get(spelled, spelled)
    parts = re.split(f"{_PER}|^per ", spelled)
    end = "/" if len(parts) > 1 else ""  # Some spellings hold only before a slash.
    atoms = [
        next(
            (name for name, it in _ATOMS.items() if re.fullmatch(f"(?:{it.spellings}){end}", part + end)),
            None,
        )
        for part in parts
    ]
    if len(parts) > 1 and not parts[0]:
        atoms[0] = ""
    return None if None in atoms else tuple(it or "" for it in atoms)


@cache
def guideline_unit(name: str) -> Unit | None:
    """One that is not listed is a single part, under its own name."""
    if listed := unit_named(re.sub("^1 ?/", "/", name)):
        return listed
    try:
        _registry().Unit(_in_pint(name))
    except Exception:  # pint's parser also lets assertions and tokenize's errors through
        return None
    return (name,)


def own_spellings(unit: Unit | None) -> list[str]:
    """Of a guideline's unit that is not listed, as in folded text."""
    if not unit or unit[0] in _ATOMS:
        return []
    known = _registry().Unit(_in_pint(unit[0]))
    return [folded(it) for it in (unit[0], f"{known:C}", f"{known:~C}") if it]


def _in_pint(atom: str) -> str:
    return _ATOMS[atom].pint if atom in _ATOMS else atom.replace(" per ", "/")


def name_of(unit: Unit) -> str:
    return "/".join([unit[0], *(it.removesuffix("s") for it in unit[1:])])


def ucum(name: str) -> str | None:
    """The code of a unit, for FHIR."""
    unit = unit_named(name)
    return "/".join(_ATOMS[it].ucum for it in unit) or None if unit else None


def is_time(unit: Unit | None) -> bool:
    return unit is not None and len(unit) == 1 and unit[0] in _TIMES


def converted(number: float, given: Unit, wanted: Unit) -> float | None:
    """None if they measure different things. Parts are compared in turn, so mg/kg is no percentage."""
    if given == wanted:
        return number
    if wanted[0] not in _ATOMS and all(parts := list(map(_in_pint, given))):
        if _registry().Unit(_in_pint(wanted[0])).dimensionless:  # mg/kg is no number of decibels
            return None
        given = ("/".join(f"({it})" for it in parts),)
    if len(given) != len(wanted):
        return None
    for place, pair in enumerate(zip(given, wanted, strict=True)):
        if not (line := _line(*pair)):
            return None
        number = number / line[0] if place else number * line[0] + line[1]
    return number


@cache
def _line(given: str, wanted: str) -> tuple[float, float] | None:
    """The factor and the offset. pint is asked once for each pair, since each call of it is slow."""
    if given == wanted:
        return 1, 0
    source, target = _in_pint(given), _in_pint(wanted)
    if not (source and target and _registry().Unit(source).is_compatible_with(target)):
        return None
    zero, one = (_registry().Quantity(it, source).m_as(target) for it in (0, 1))
    return one - zero, zero


@cache
def _registry() -> Any:
    import pint  # It takes half a second.

    registry: Any = pint.UnitRegistry()
    registry.define("activity_unit = [potency]")
    registry.define("thing = [things]")
    registry.define("dosing_teaspoon = 5 milliliter")
    registry.define("dosing_tablespoon = 15 milliliter")
    return registry
