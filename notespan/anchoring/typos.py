"""A slip of the keyboard, told from another word that looks alike."""

import re
from collections.abc import Collection
from itertools import pairwise

from rapidfuzz import process
from rapidfuzz.distance import OSA

_DOUBLED = re.compile(r"(.)\1+")
_KEYBOARD_ROWS = ("qwertyuiop", "asdfghjkl", "zxcvbnm")
_EASILY_SWAPPED = [
    set(letters)
    for letters in ("aeiouy", "csz", "ck", "hj", *(pair for row in _KEYBOARD_ROWS for pair in pairwise(row)))
]

# Parts of words, and whole words, that are one slip apart and mean different things.
_CONTRASTS = re.findall(
    r"(\S+)/(\S+)",
    """micro/macro ante/anti ^ile/^ili ^intra/^infra perine/perone ostom/otom itic/otic ase$/ose$ ate$/ite$
    ine$/one$ ane$/ene$ cyst/cyt oma$/ema$ tropi/trophi ^pre/^pro lateral/literal compliant/complaint
    prostat/prostrat marital/martial causal/casual trial/trail dairy/diary widow/window breast/beast
    heart/heat plain/pain lives/lies bleed/bled radical/radial facial/fascial pleural/plural dose/does
    county/country fasting/feasting sweating/swearing hearing/heating scarr/scar""",
)


def is_typo(typed: str, word: str, *, alone: bool) -> bool:
    """Whether `typed` is one slip from `word`. A word that is quoted `alone` has less to vouch for it."""
    if typed[0] != word[0] or abs(len(typed) - len(word)) > 2:  # "afebrile", "efferent"
        return False
    shorter, longer = sorted((typed, word), key=len)
    if len(longer) < (6 if alone else 4 if sorted(typed) == sorted(word) else 5):
        return False
    if typed.replace("sion", "tion") == word.replace("sion", "tion"):
        return True
    if OSA.distance(typed, word) > 1:
        return len(shorter) >= 6 and _DOUBLED.sub(r"\1", typed) == _DOUBLED.sub(r"\1", word)
    if longer.startswith(shorter):  # "smoke" is a part of "smokes", and "smoker" is another word.
        return longer[-1] not in "dry" and not (alone and typed == shorter)
    if len(typed) == len(word) and sorted(typed) != sorted(word) and not _is_likely_swap(typed, word):
        return False
    typed, word = f"^{typed}$", f"^{word}$"
    return not any(
        typed.replace(one, other) == word or typed.replace(other, one) == word for one, other in _CONTRASTS
    )


def corrections(typed: str, vocabulary: Collection[str], *, alone: bool) -> list[str]:
    """The words of `vocabulary` of which `typed` is a typo."""
    near = process.extract(typed, vocabulary, scorer=OSA.distance, score_cutoff=2, limit=None)
    return [word for word, _, _ in near if is_typo(typed, word, alone=alone)]


def _is_likely_swap(typed: str, word: str) -> bool:
    """One letter for another makes most look-alikes ("dysphagia", "dysphasia"), so few such slips pass."""
    swapped = next({one, other} for one, other in zip(typed, word, strict=True) if one != other)
    if len(word) < 7 or (typed[-1] != word[-1] and not swapped <= set("aeiouy")):
        return False
    return any(swapped <= letters for letters in _EASILY_SWAPPED)
