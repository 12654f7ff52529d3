"""Which words of an English sentence are plainly affirmed, and which are plainly denied."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from notespan.anchoring.words import FILLERS, Word, stem, words


class Stated(NamedTuple):
    stem: str
    start: int
    denied: bool | None
    """None where the sentence could be read either way."""


_EXCLUDED = r"ruled[ ]out|excluded|(?<![\w+])-ve"
MIGHT_DENY = rf"\b(?:no|not|never|none|nil|without|neg\w*|absen\w+|deni\w+|free|{_EXCLUDED})\b"
"""A quick search for the sentences that are worth reading for what they deny."""
_DENIES_BACK = re.compile(
    rf"""(?:\b|(?=-))(?:{_EXCLUDED}|neg(?:ative)?|absent)\b(?![ ]for\b)
    | \bnot[ ](?:seen|heard|felt|found|present|detected|identified)\b
    | (?:\b(?:no|none|nil|never|denied|denies|free)|(?<=:)[ ]?0|(?<=[a-z]\w)-)
      (?=[ ]*(?:[,;)\n]|\.(?!\d)|\Z))""",
    re.VERBOSE,
)
_LEFT_OPEN = re.compile(r"(?:not|n't)(?: \w+){0,2} (?:ruled? out|excluded?)\b")
_UNSURE = re.compile(
    r"\?|\b(?:a(?:febrile|pyrexial|symptomatic)|un(?!til|der|i[tofv]|cle)[a-z]{4,}|nad|dn(?:acp|a)?r|nbm|off|zero"
    r"|(?:declin|refus|avoid|stop|ceas|discontinu|cancel|withh|await|inabil|difficult|lack|fail(?=ed)|miss|omit|concern|worr|suspec|possib|screen|test|cultur|swab)\w*"
    r"|held|hold|quit|ex|former\w*|resolved|settled|normal|clear|poor\w*|little|pending|query|if|whether|risk|0(?!\.\d))\b"
)
"""Words that can stand for a negation, as "afebrile" and "stopped" can, or that leave the matter open."""
_CLAUSE_END = re.compile(
    r"[;!。；()]|\.(?!\d)|[ ]-+[ ]|\b(?:but|however|except|although|though|apart|other[ ]than|because|so"
    r"|whereas|which|who|until|unless|due[ ]to|with(?=[ ]no\b)|since"
    r"|and(?=[ ](?:is|are|was|were|has|have|had|do|does|did|will|can|he|she|i|deni\w+|no|not|never)\b))\b"
)
_ITEM_END = re.compile(r",(?!\d)|，|\n|\b(?:yes|positive)\b|\w\+")
_LEADS_ON = re.compile(
    r"(?:\b(?:no|not|denies|of|or|and|for|any|recent|previous|prior|known|acute|significant|obvious)|[^\n]{50})"
    r" ?\n\Z"
)
"""The end of a line that was only wrapped."""
_REACH_END = re.compile(
    r":|\b(?:in|on|at|to|for|from|after|before|during|when|while|with|and|further|other|new|more)\b"
)
_NUMBER_SIGN = re.compile(r"no:? ?[a-z]{0,3}\d{3}")  # "Hosp no AB1234"
_IF_NOT = re.compile(r"\bif (?:no|not)\b")
_ORDER = re.compile(r"\b(?:(?:(?<!i )do|must|should) not|not to)\b")
"""It denies only its verb: "do not lift the arm" denies no arm."""
_VERBS = {"is", "was", "are", "were", "has", "have", "had", "does", "reports", "takes", "lives"}
_SPEAKER = r"(?:\[[\w ]+\]|\w+:)?\W*(?:(?:um+|uh+|oh|well|hm+)\W+)*"
_NO = re.compile(
    rf"{_SPEAKER}(?:no|nope|nah|never|none|nil|not|nothing|negative|denies|denied)\b(?! \w+ \w+)"
)
_YES = re.compile(rf"{_SPEAKER}(?:yes|yeah|yep|yup|i do\b(?!n| not))")


def denies(folded: str) -> bool:
    """Whether the text holds a negation."""
    return _DENIES_BACK.search(folded) is not None or any(word.kind == "negation" for word in words(folded))


def is_short_answer(folded: str) -> bool:
    return bool(_NO.match(folded) or _YES.match(folded))


def polarities(sentence: str, following: str = "") -> list[Stated]:
    """The content words of a folded sentence. A question or a heading is answered by the one `following`."""
    is_question = sentence.endswith("?")
    stated = list(_clauses(sentence.removesuffix("?")))
    if (is_question or sentence.endswith(":")) and _NO.match(following):
        return [word._replace(denied=True) for word in stated]
    if is_question and not _YES.match(following):
        return [word._replace(denied=None) for word in stated]
    return stated


def _clauses(sentence: str) -> Iterator[Stated]:
    start = 0
    for end, following in [*(found.span() for found in _CLAUSE_END.finditer(sentence)), (len(sentence), 0)]:
        stated = _clause(sentence, start, end)
        # "Do not restart until Monday" is as well put as "restart on Monday".
        is_conditional = sentence.startswith(("until", "unless"), end) or _IF_NOT.search(sentence, start, end)
        yield from (it._replace(denied=None) for it in stated) if is_conditional else stated
        start = following


def _clause(sentence: str, start: int, end: int) -> Iterator[Stated]:
    """A negation surely reaches on only through single words, or a list that has an "or"."""
    cuts = [
        found.end()
        for found in _ITEM_END.finditer(sentence, start, end)
        if not _LEADS_ON.search(sentence, max(0, found.end() - 52), found.end())
    ]
    last_choice = sentence.rfind(" or ", start, end)
    reaching: bool | None = False
    for first, last in zip([start, *cuts], [*cuts, end], strict=True):
        item = words(sentence, first, last)
        negation = next((word for word in item if _negates(sentence, word)), None)
        unsure = _UNSURE.search(sentence, first, last) is not None
        if _LEFT_OPEN.search(sentence, first, last):
            yield from _stated(item, False)
        elif back := _DENIES_BACK.search(sentence, first, last):
            # The subject stands after any earlier heading: "CT: abscess excluded".
            subject = sentence.rfind(":", first, max(first, back.start() - 2))
            yield from _denied_between(
                item, subject, 0 if negation and negation.end < back.start() else back.start()
            )
        elif negation:
            yield from _denied_between(item, negation.end, _reach(sentence, item, negation))
            reaching = True if negation.key != "non" else None
        else:
            if any(word.key in _VERBS for word in item):
                reaching = False
            elif reaching and (sentence[first - 1] == "\n" or (first > last_choice and len(item) > 1)):
                reaching = None
            yield from _stated(item, None if unsure and not reaching else reaching)


def _negates(sentence: str, word: Word) -> bool:
    if word.key in ("free", "ve"):
        return sentence.startswith(("free of", "free from"), word.start) or sentence[: word.end].endswith(
            "-ve"
        )
    return word.kind == "negation" and not _NUMBER_SIGN.match(sentence, word.start)


def _reach(sentence: str, item: list[Word], negation: Word) -> int:
    """Where what is denied ends: "no pain in the calf" denies no calf, and "no further falls" no fall."""
    after = [word for word in item if word.start >= negation.end and word.key not in FILLERS]
    is_order = _ORDER.search(sentence, max(0, negation.start - 7), negation.end + 4)
    if not after or is_order or negation.key == "non":
        return after[0].end if after else 0
    found = _REACH_END.search(sentence, after[0].start, item[-1].end)
    return found.start() if found else item[-1].end


def _denied_between(item: list[Word], start: int, end: int) -> Iterator[Stated]:
    return (it._replace(denied=True) if start <= it.start < end else it for it in _stated(item, None))


def _stated(item: list[Word], denied: bool | None) -> Iterator[Stated]:
    for word in item:
        if word.kind == "plain" and word.key not in FILLERS:
            yield Stated(stem(word.key), word.start, denied)
