"""Quotes that say which occurrence they mean: in "then 20 mg [[daily]]", only the marked words are meant."""

import re
from collections.abc import Collection, Sequence

from notespan.anchoring.anchorer import Anchorer
from notespan.anchoring.matches import Unplaced, is_quotable
from notespan.model import Span
from notespan.text import Bounds

_MARKED = re.compile(r"(.*?)\[\[(?!\[)(.+?)\]\](?!\])(.*)", re.DOTALL)
_WORD_BEFORE, _WORD_AFTER = re.compile(r"\S{1,30}\s{0,30}\Z"), re.compile(r"\s{0,30}\S{1,30}")
_MOST_NEIGHBOURS = 8


def quote_of(span: Span, text: str) -> str:
    """The span's words, marked among as few neighbours as tell them from their other occurrences."""
    words = span.text.strip()
    start = first = span.start + span.text.index(words)
    end = last = first + len(words)
    for step in range(_MOST_NEIGHBOURS):
        found = re.finditer(re.escape(text[first:last]), text)
        if sum(is_quotable(text, *it.span()) for it in found) < 2:
            break
        before, after = _WORD_BEFORE.search(text, max(first - 60, 0), first), _WORD_AFTER.match(text, last)
        if before and (step % 2 == 0 or not after):
            first = before.start()
        elif after:
            last = after.end()
    return words if (first, last) == (start, end) else f"{text[first:start]}[[{words}]]{text[end:last]}"


def place_marked(
    anchorer: Anchorer, quotes: Sequence[str], taken: Collection[Bounds] = ()
) -> list[Span | Unplaced]:
    """As `Anchorer.place`. A quote whose neighbours are misquoted is placed as if it had none."""
    parts = [_parts(quote, anchorer) for quote in quotes]
    stretches = ["".join(it) for it in parts]
    before, _, after = parts[0]
    avoided = [(start - len(before), end + len(after)) for start, end in taken]
    if taken and (before or after):  # A line may end among the neighbours, with spaces around it.
        first, own, last = (r"\s+".join(map(re.escape, it.split())) for it in parts[0])
        wrapped = re.finditer(r"\s*".join(filter(None, [first, f"({own})", last])), anchorer.text)
        avoided += [it.span() for it in wrapped if it.span(1) in taken]
    return [
        _within(found, *it[:2]) if isinstance(found, Span) and (it[0] or it[2]) else found
        for found, it in zip(anchorer.place(stretches, taken=avoided), parts, strict=True)
    ]


def _parts(quote: str, anchorer: Anchorer) -> tuple[str, str, str]:
    """The words that are meant, between their neighbours."""
    if not (marked := _MARKED.fullmatch(quote.strip())) or quote.strip() in anchorer.text:
        return "", quote, ""
    before, words, after = marked.groups()
    (stretch,) = anchorer.place([before + words + after])
    if isinstance(stretch, Span) and isinstance(_within(stretch, before, words), Span):
        return before, words, after
    return "", words, ""


def _within(stretch: Span, before: str, words: str) -> Span | Unplaced:
    """The occurrence of the words in the stretch that is nearest to where the quote has them."""
    inside = Anchorer(stretch.text)
    found: dict[Bounds, Span] = {}
    while (
        isinstance(span := inside.place([words], taken=found)[0], Span)
        and (span.start, span.end) not in found
    ):
        found[span.start, span.end] = span
    if not found:
        return span
    best = min(found.values(), key=lambda it: abs(it.start - len(before)))
    return best.model_copy(update={"start": stretch.start + best.start, "end": stretch.start + best.end})
