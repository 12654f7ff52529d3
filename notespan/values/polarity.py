"""Which words of an English sentence are affirmed, and which are denied."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from notespan.anchoring.words import FILLERS, Word, stem, words


class Stated(NamedTuple):
    stem: str
    start: int
    denied: bool | None
    """None where the sentence could be read either way."""


# These deny what stands before them, and so does any negation that ends a clause.
_DENIES_BACK = r"ruled[ ]out|excluded|(?<![\w+])-ve|free(?![ ]+(?!of\b|from\b)\w)|nope"
_MARK = re.compile(rf"(?:\b|(?=-))(?:{_DENIES_BACK})\b")
MIGHT_DENY = rf"\b(?:no|not|never|none|nil|without|neg\w*|absen\w+|deni\w+|{_DENIES_BACK})\b"
"""A quick search for the sentences that are worth reading for what they deny."""
_LOOKS_BACK = {"negative", "neg", "absent", "nil"}
_IMPLIED = re.compile(
    r"\b(?:a(?:febrile|pyrexial|symptomatic)|un(?!til|der|i[tofv]|cle|less)[a-z]{4,}|nad|dn(?:acp|a)?r|nbm"
    r"|declin\w+|refus\w+|avoid\w*|stop\w*|quit|resolved|normal|clear|nah)\b"
)
_CLAUSE_END = re.compile(
    r"[;!?。；()]|\.(?!\d)|[ ]-+[ ]|\b(?:but|however|except|although|though|apart|other[ ]than|because|so"
    r"|whereas|which|who|until|unless|due[ ]to|with|since"
    r"|and(?=[ ](?:is|are|was|were|has|have|had|do|does|did|will|can|he|she|i|deni\w+|no|not|never)\b))\b"
)
_ITEM_END = re.compile(r",(?!\d)|，|\n")
_LEADS_ON = {"of", "or", "and", "for", "any"}
_COPULAS = {"is", "was", "are", "were"}
_SUBJECT_VERBS = {"has", "have", "had", "do", "does", "did", "can", "will", "could", "would", "should"}
_REPORTS = {"shows", "showed", "show", "revealed", "reveals", "grew", "found", "demonstrated"}
_VERBS = _COPULAS | _SUBJECT_VERBS | {"reports", "takes", "lives", "started", "on"}
_SPEAKER = r"(?:\[[\w ]+\]|\w+:)?\W*(?:(?:um+|uh+|oh|well|hm+)\W+)*"
_NO = re.compile(
    rf"{_SPEAKER}(?:no|nope|nah|never|none|nil|not|nothing|negative|denies|denied)\b(?! \w+ \w+)"
)
_YES = re.compile(rf"{_SPEAKER}(?:yes|yeah|yep|yup|i do\b(?!n| not))")


def denies(folded: str) -> bool:
    """Whether the text holds a negation."""
    return _MARK.search(folded) is not None or any(word.kind == "negation" for word in words(folded))


def implies_denial(folded: str) -> bool:
    """Whether the text holds a word that can fairly be put as a negation, as "afebrile" can."""
    return _IMPLIED.search(folded) is not None


def is_short_answer(folded: str) -> bool:
    return bool(_NO.match(folded) or _YES.match(folded))


def polarities(sentence: str, following: str = "") -> list[Stated]:
    """The content words of a folded sentence. A question or a heading is answered by the one `following`."""
    stated = list(_clauses(sentence))
    if sentence.endswith(("?", ":")) and _NO.match(following):
        return [word._replace(denied=True) for word in stated]
    if sentence.endswith("?") and not _YES.match(following):
        return [word._replace(denied=None) for word in stated]
    return stated


def _clauses(sentence: str) -> Iterator[Stated]:
    start = 0
    for end, following in [*(found.span() for found in _CLAUSE_END.finditer(sentence)), (len(sentence), 0)]:
        yield from _clause(sentence, start, end)
        start = following


def _clause(sentence: str, start: int, end: int) -> Iterator[Stated]:
    """A negation reaches to the end of its item, and on through a list of short ones."""
    items = _items(sentence, start, end)
    last_choice = max((n for n, item in enumerate(items) if any(it.key == "or" for it in item)), default=-1)
    reaching: bool | None = False
    for number, item in enumerate(items):
        if reaching is not False:
            if any(word.key in _VERBS for word in item) or ":" in sentence[item[0].start : item[-1].end]:
                reaching = False
            elif "\n" in sentence[items[number - 1][-1].end : item[0].start].split(",")[0] or (
                number > last_choice and not _is_list_entry(item)
            ):
                reaching = None
        at = next((n for n, word in enumerate(item) if word.kind == "negation"), None)
        if at is None:
            yield from _stated(item, reaching)
            continue
        before, after, reaching = _scope(sentence, item, at)
        yield from _stated(item[:at], before)
        if item[at].key == "non":
            yield from _stated(item[at + 1 : at + 2], True)
            at += 1
        yield from _stated(item[at + 1 :], after)


def _items(sentence: str, start: int, end: int) -> list[list[Word]]:
    items: list[list[Word]] = []
    cuts = [found.end() for found in _ITEM_END.finditer(sentence, start, end)]
    for first, last in zip([start, *cuts], [*cuts, end], strict=True):
        marks = [found.span() for found in _MARK.finditer(sentence, first, last)]
        item = [
            word._replace(key="absent", kind="negation")
            if any(a <= word.start < b for a, b in marks)
            else word
            for word in words(sentence, first, last)
        ]
        wrapped = items and sentence[first - 1] == "\n" and "," not in sentence[items[-1][-1].end : first]
        if wrapped and (items[-1][-1].key in _LEADS_ON or items[-1][-1].key in ("no", "not", "denies")):
            items[-1] += item
        elif item:
            items.append(item)
    return items


def _is_list_entry(item: list[Word]) -> bool:
    plain = [word for word in item if word.key not in FILLERS]
    if len(plain) <= 1:
        return True
    return len(plain) <= 3 and not any(it.kind == "number" or it.key.endswith(("ed", "ing")) for it in plain)


def _scope(sentence: str, item: list[Word], at: int) -> tuple[bool | None, bool | None, bool | None]:
    """Whether the negation at `at` denies the words before it, those after it, and the next items."""
    negation, previous = item[at], item[at - 1] if at else None
    rest = [word for word in item[at + 1 :] if word.kind != "negation"]
    if negation.key == "non":
        return False, False, False
    if not rest:
        return True, False, False
    if negation.key in _LOOKS_BACK and previous:
        return (None, True, True) if rest[0].key in ("for", "of", "from") else (True, None, False)
    if previous is None:
        return False, True, True
    if previous.key in _COPULAS and negation.key in ("not", "never"):
        return True, True, True
    if previous.key in _SUBJECT_VERBS | _REPORTS or negation.key.startswith("den"):
        return None, True, True
    if negation.key in ("not", "never", "none"):
        return True, True, True
    return None if ":" in sentence[previous.end : negation.start] else False, True, True


def _stated(item: list[Word], denied: bool | None) -> Iterator[Stated]:
    for word in item:
        if word.kind == "plain" and word.key not in FILLERS:
            yield Stated(stem(word.key), word.start, denied)
