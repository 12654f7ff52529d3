"""From a model's claims to leaves: quotes are placed, and each value is checked against them."""

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache

from notespan.anchoring import Unplaced
from notespan.anchoring.folded_text import fold
from notespan.anchoring.words import content
from notespan.extractors.records.chart import ChartPassage
from notespan.extractors.values import NOT_QUOTED, leaf_with_value
from notespan.guidelines.records import Names, RecordField, RecordGuideline, slots
from notespan.model import Evidence, Leaf, Note, Rejected, Scalar, Source
from notespan.parsers.tables.table import column_key
from notespan.schemas.record_reply import RecordClaims, Slots, ValueClaim
from notespan.text import statements
from notespan.values.polarity import denies
from notespan.values.support import DIFFERS, Cited, difference, other_polarity

PlacedClaims = dict[Names, list["Leaf | PlacedClaims"]]
"""A draft with a leaf for each claim."""

NO_EVIDENCE = "no quote for it is in the notes"

# Any other label is a name, whose words and digits need not be those of the notes.
_PLAIN_LABEL = re.compile("left|right|bilateral|positive|negative", re.IGNORECASE)
_CODE = re.compile(r"[A-Z]+\d+[a-z]?")
# How models write an empty field.
_BLANK = re.compile(
    r"\W*(?:null|n/?a|unknown|(?:not|none) (?:recorded|mentioned|stated|specified|documented|provided|given"
    r"|available|applicable|discussed))?\W*",
    re.IGNORECASE,
)


@lru_cache(maxsize=256)
def denial_pattern(phrases: tuple[str, ...]) -> re.Pattern[str]:
    """Finds any of the phrases in folded text."""
    spaced = (r"\W+".join(map(re.escape, re.findall(r"\w+", fold(phrase)))) for phrase in phrases)
    return re.compile(rf"\b(?:{'|'.join(sorted(spaced, key=len, reverse=True))})\b")


def holds_denial(field: RecordField, text: str) -> bool:
    return bool(field.denials) and denial_pattern(tuple(field.denials)).search(fold(text)) is not None


def is_denial(field: RecordField, text: str) -> bool:
    """Whether the text denies, in the words of the field's denials, and says nothing else."""
    if not field.denials or not (holds_denial(field, text) or denies(fold(text))):
        return False
    return content(text) <= content(" ".join(field.denials))


class EvidencePlacer:
    """Grounds the drafts of one record, and keeps the quotes that it could not place."""

    def __init__(self, note: Note) -> None:
        parts = note.parts or (note,)
        self._sources = {it.id: Source(id=it.id, meta=dict(it.meta), text=it.text) for it in parts}
        self.rejected: dict[Rejected, None] = {}

    def ground(
        self,
        draft: RecordClaims,
        asked: Slots,
        passage: ChartPassage,
        within: Names = (),
        owner: RecordField | None = None,
    ) -> PlacedClaims:
        grounded: PlacedClaims = {}
        for path, given in draft.items():
            field, place = asked[path], (*within, *path)
            denying = owner if owner and path == (owner.key,) else field
            held = grounded[path] = []
            for entry in given:
                if isinstance(entry, ValueClaim):
                    held += self._leaves(entry, field, denying, place, within or place, passage)
                elif any((item := self.ground(entry, slots(field.fields), passage, place, field)).values()):
                    held.append(item)
        return grounded

    def _leaves(
        self,
        claim: ValueClaim,
        field: RecordField,
        denying: RecordField,
        path: Names,
        quoted_as: Names,
        passage: ChartPassage,
    ) -> Iterator[Leaf]:
        placed = self._place([quote for quote in claim.quotes if quote.strip()], quoted_as, passage)
        evidence = list(placed)
        for value in _values(claim.value, field):
            text = str(value)
            if isinstance(value, str) and not field.labels and _is_blank(text, evidence):
                continue
            if not evidence and is_denial(denying, text):
                # Silence is "not recorded". Even marked as unsupported, "none known" would mislead.
                self._reject(text, path, "a denial that the notes do not make")
                continue
            # Already here, so that "2.3 cm" and "23 mm" merge and vote as one value.
            yield leaf_with_value(leaf_of(value, path[-1], field, denying, placed), field, self._sources)

    def _place(self, quotes: list[str], path: Names, passage: ChartPassage) -> dict[Evidence, Cited]:
        placed: dict[Evidence, Cited] = {}
        for quote, found in zip(quotes, passage.place(quotes), strict=True):
            if isinstance(found, Unplaced):
                self._reject(quote, path, found.reason)
            else:
                placed.update(found)
        return placed

    def _reject(self, quote: str, path: Names, reason: str) -> None:
        self.rejected[Rejected(quote=quote, field=".".join(path), reason=reason)] = None


def leaf_of(
    value: Scalar, name: str, field: RecordField, denying: RecordField, placed: dict[Evidence, Cited]
) -> Leaf:
    """`denying` holds the denials that apply: the field itself, or the list that it is the key of."""
    doubt = _doubt(value, name, field, denying, list(placed.values())) if placed else NO_EVIDENCE
    return Leaf(value=value, evidence=list(placed), support="none" if doubt else "quoted", doubt=doubt)


def from_columns(note: Note, guideline: RecordGuideline) -> dict[Names, list[Leaf]]:
    """The fields that the input fills."""
    cells = {column_key(name): cell.strip() for name, cell in note.meta.items()}
    filled: dict[Names, list[Leaf]] = {}
    for path, field in guideline.slots.items():
        if cell := next(filter(None, (cells.get(column_key(name)) for name in field.column)), None):
            filled[path] = [Leaf(value=cell, support="input")]
    return filled


def _values(value: Scalar, field: RecordField) -> list[Scalar]:
    """A narrative is checked sentence by sentence, even if the model put several in one item."""
    if not isinstance(value, str) or field.labels:
        return [value]
    if field.type == "narrative":
        return [value[start:end] for start, end in statements(value)]
    return [value.strip()]


def _is_blank(value: str, evidence: list[Evidence]) -> bool:
    """Unless the notes themselves say "unknown"."""
    said = value.strip(" .").casefold()
    return bool(_BLANK.fullmatch(value)) and not (said and any(said in it.text.casefold() for it in evidence))


def _other_code(label: str, field: RecordField, cited: Sequence[Cited]) -> str | None:
    """Among labels such as N0 and N1, evidence that has only another one contradicts this."""
    codes = [it for it in field.labels if _CODE.fullmatch(it)]
    quoted = " ".join(it.text for it in cited)
    found = [it for it in codes if re.search(rf"(?<![A-WYZ]){it}(?!\d)", quoted)]
    if label not in codes or not found or any(label.startswith(it) or it.startswith(label) for it in found):
        return None
    return DIFFERS.format(label, found[0])


def _doubt(
    value: Scalar, name: str, field: RecordField, denying: RecordField, cited: Sequence[Cited]
) -> str | None:
    if field.topic:
        return None
    if field.is_computed:
        return None if any(field.find(str(value), it.text) for it in cited) else NOT_QUOTED
    if isinstance(value, bool):
        return other_polarity(("" if value else "no ") + name.replace("_", " "), cited)
    text = str(value)
    if field.labels and not _PLAIN_LABEL.fullmatch(text):
        return _other_code(text, field, cited)
    if is_denial(denying, text):
        made = any(holds_denial(denying, it.context) or denies(fold(it.context)) for it in cited)
        return None if made else "its evidence denies nothing"
    if all(is_denial(denying, it.text) for it in cited):
        return "its evidence is a denial"
    # An item's key only names it: "HER2" is right for "HER2: negative", whose result has a field of its own.
    return None if denying is not field and not denying.denials else difference(text, cited)
