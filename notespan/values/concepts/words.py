"""The words of a term, spelt so that "Tumours, type II" and "type two tumor" have the same ones.

A change here must raise `terms.VERSION`, since stored vocabularies hold these words.
"""

import re
import unicodedata
from collections.abc import Collection, Iterator
from functools import lru_cache

_MOST_WORDS, _MOST_LETTERS = 64, 600

_POSSESSIVE = re.compile(r"(?<=\w)['’]s\b")
_ACCENT = re.compile("[\u0300-\u036f]")
_GREEK = str.maketrans({"α": " alpha ", "β": " beta ", "γ": " gamma ", "δ": " delta ", "κ": " kappa "})
_SIGNS = str.maketrans({"™": " ", "µ": "mc", "μ": "mc"})
_NUMBER = r"\d{1,3}(?:,\d{3})+(?![\d,])|\d+(?:\.\d+)?(?:(?:st|nd|rd|th)\b)?|(?<![\w.])\.\d+"
_DENIAL = re.compile(r"\b(?:non?|not|without|w/o)[\s\-‐‑–]+(?:(?:an?|any|the)\s+)?(?=[^\W\d])")
"""Becomes one word with what it denies, so that "non-Hodgkin" is not "Hodgkin" and something more."""
_TOKEN = re.compile(rf"{_NUMBER}|[^\W\d_]+|(?<=\w)[+](?!\w)")
_NUMBERS = (
    "one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen"
    " seventeen eighteen nineteen twenty",
    "first second third fourth fifth sixth seventh eighth ninth tenth eleventh twelfth",
    "i ii iii iv v vi vii viii ix x xi xii xiii",
)
_SAME = {word: str(n) for row in _NUMBERS for n, word in enumerate(row.split(), 1)}
_SAME |= dict.fromkeys(("of", "the", "and", "or", "in", "to", "with", "for", "by", "an", "nos"), "")
_SAME |= {"lt": "left", "rt": "right", "+": "positive", "po": "oral", "tab": "tablet", "tabs": "tablet"}
_BRITISH = re.compile(r"[ao](?=e[a-z]{2}|ea\b)|(?<=[a-z]{2}o)u(?=r)")
_PLURALS = {"ies": "y", "oses": "osis", "sses": "ss", "ches": "ch", "xes": "x", "omata": "oma", "ae": "a"}
_PLURAL = re.compile(rf"(?<=...)(?:{'|'.join(_PLURALS)}|(?<![siu])s)$")
_ENDINGS = (
    *("", "a", "e", "i", "y", "ia", "um", "us", "is", "es", "al", "ar", "ic", "ed", "ial", "eal", "ary"),
    *("ous", "ism", "ive", "ion", "ing", "ity", "ical", "tous", "sis", "tic", "sia", "cy", "ce", "t"),
    *("ation", "ally", "ly", "ent"),
)
_OPPOSITES = (
    "left right bilateral unilateral",
    "upper lower",
    "acute chronic",
    "benign malignant",
    "anterior posterior",
    "medial lateral",
    "proximal distal",
    "dominant recessive",
    "positive negative",
    "open closed",
    "high low",
    "increased decreased",
    "systolic diastolic",
    "primary secondary",
    "congenital acquired",
    "male female",
    "mg mcg",
    "tablet capsule",
)
_KINDS = {word: row for row in _OPPOSITES for word in row.split()}
_OPPOSED_STARTS = (
    ("hyper", "hypo"),
    ("tachy", "brady"),
    ("micro", "macro"),
    ("intra", "extra"),
    ("pre", "post"),
    ("", "non", "un", "in", "a", "ab"),
)
_NEUTRAL = ("disease", "disorder", "syndrome", "finding", "type", "unspecified")
_OTHER_SUBJECT = re.compile(
    r"surgery|operation|repair|removal|extraction|transplant(ation)?|biopsy|scan|test(ing)?|screen(ing)?|workup|study"
    r"|vaccin(e|ation)|prophylaxis|prevention|precaution|education|clinic|risk|medication"
    r"|\w+([eo]ctomy|otomy|plasty|scopy|graphy)"
)


def tokens(text: str) -> list[str]:
    """As written, but for case, accents and punctuation."""
    if not (text := text[:_MOST_LETTERS]).isascii():
        text = (
            _ACCENT.sub("", unicodedata.normalize("NFKD", text.translate(_SIGNS)))
            .casefold()
            .translate(_GREEK)
        )
    return _TOKEN.findall(_DENIAL.sub("non", _POSSESSIVE.sub("", text.lower())))[:_MOST_WORDS]


@lru_cache(2**16)
def word_of(token: str) -> str:
    """Empty for a word that only joins others."""
    if token in _SAME:
        return _SAME[token]
    if "." in token:
        whole, _, part = token.rstrip("stndrh0").partition(".")
        return f"{whole or 0}.{part}".rstrip(".")
    if token[0].isdigit():
        return token.rstrip("stndrh").replace(",", "")
    if len(token) < 5:
        return token
    token = _PLURAL.sub(lambda ending: _PLURALS.get(ending[0], ""), token)
    return _BRITISH.sub("", token)


def words_of(written: list[str]) -> list[str]:
    """Each once, in their order."""
    found = dict.fromkeys(map(word_of, written))
    return [word for word in found if word] or written[:1]


def forms(word: str) -> Iterator[str]:
    """What may be the same word with another ending, as "thrombotic" is of "thrombosis"."""
    for ending in _ENDINGS:
        if word.endswith(ending) and len(root := word[: len(word) - len(ending)]) > 3:
            yield from (root + other for other in _ENDINGS if other != ending)


@lru_cache(2**16)
def kind(word: str) -> str | None:
    """Two words of one kind exclude each other: 1 and 2, A and B, left and right."""
    return "number" if word[0].isdigit() else "letter" if len(word) == 1 else _KINDS.get(word)


def opposed(one: str, other: str) -> bool:
    if one == other:
        return False
    if (its := kind(one)) and its == kind(other):
        return True
    return len(one) > 3 and one[-4:] == other[-4:] and other in _opposites(one)


@lru_cache(2**12)
def _opposites(word: str) -> Collection[str]:
    return {
        other + word.removeprefix(start)
        for starts in _OPPOSED_STARTS
        for start in starts
        if word.startswith(start)
        for other in starts
    }


def is_decisive(word: str) -> bool:
    """Whether a term that adds this word to a mention invents a fact: a side, a type or a stage."""
    return word in ("left", "right", "bilateral") or (len(word) == 1 and word.isdigit())


def is_neutral(word: str) -> bool:
    """Whether a term that adds this word to a mention says no more than it."""
    return word in _NEUTRAL


def is_other_subject(word: str) -> bool:
    """Whether a phrase that ends so only concerns what it names: "cataract surgery" is no cataract."""
    return bool(_OTHER_SUBJECT.fullmatch(word))


def is_slip(one: str, other: str) -> bool:
    """Whether words that are one edit apart are likely the same. "Infection" is not "injection"."""
    changed = {letter for pair in zip(one, other, strict=False) if len(set(pair)) > 1 for letter in pair}
    same_letters = len(one) != len(other) or sorted(one) == sorted(other)
    return same_letters or changed <= set("aeiouy") or changed <= set("ckstz")
