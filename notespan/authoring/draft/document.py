"""A prose guideline as text: its sections, and where in the file each character stands."""

import logging
import re
from bisect import bisect_right
from collections.abc import Iterable, Iterator, Sequence
from io import BytesIO
from itertools import accumulate, pairwise
from pathlib import Path
from typing import Any, NamedTuple

from notespan.errors import InputError, warn
from notespan.extras import require
from notespan.files import read_text
from notespan.text import CleanText, split

# In Markdown, or else a short line of capitals, which is all that a PDF's text keeps of a heading.
_HEADING_LINE = r"(?:#{1,6} +\S.*|(?=.{4,100}$)[^a-z\n]*(?<![<\w])[A-Z]{4}[^a-z\n]*(?<![.,]))$"
_HEADING = re.compile(rf"^{_HEADING_LINE}(?:\n+{_HEADING_LINE})*", re.MULTILINE)
_FEET = ("/footnotes", "/endnotes")
_MARKS = {"tab": " ", "br": "\n", "cr": "\n", "noBreakHyphen": "-"}
_UNSEEN = ("del", "moveFrom", "Fallback", "pPr")
"""Word's deleted text, its second copy of a text box for older programs, and a paragraph's settings."""


class Section(NamedTuple):
    start: int
    end: int


class ProseGuideline:
    def __init__(self, name: str, unit: str, pieces: Sequence[str]) -> None:
        """`pieces` are the file's pages, paragraphs or lines, whichever `unit` names."""
        self.name = name
        self._unit = unit
        pieces = [_tidy(piece) for piece in pieces]
        self.text = "".join(pieces)
        self._starts = [0, *accumulate(map(len, pieces))]
        self._headings = list(_HEADING.finditer(self.text))

    def place(self, start: int, end: int) -> str:
        """Such as "page 3" or "lines 10-14"."""
        first, last = (bisect_right(self._starts, offset) for offset in (start, end - 1))
        return f"{self._unit} {first}" if first == last else f"{self._unit}s {first}-{last}"

    def heading_over(self, offset: int) -> str | None:
        """The heading whose text is under way at this offset, unless a new one starts there."""
        count = bisect_right(self._headings, offset, key=lambda heading: heading.start())
        last = self._headings[count - 1] if count else None
        return " ".join(last[0].replace("#", " ").split()) if last and last.start() < offset else None

    def sections(self, limit: int) -> list[Section]:
        """As many whole headings' text as fit in `limit` characters. Longer text is cut at paragraphs."""
        sections: list[Section] = []
        for start, end in pairwise([0, *(heading.start() for heading in self._headings), len(self.text)]):
            for piece in self.pieces(Section(start, end), limit):
                if sections and piece.end - sections[-1].start <= limit:
                    piece = Section(sections.pop().start, piece.end)
                sections.append(piece)
        return sections

    def pieces(self, section: Section, limit: int) -> list[Section]:
        text = self.text[section.start : section.end]
        return [
            Section(section.start + start, section.start + end)
            for start, end in split(text, limit)
            if text[start:end].strip()
        ]


def _tidy(text: str) -> str:
    """With plain, single spaces: those of a PDF or a Word file are only layout."""
    return "".join(f"{' '.join(line.split())}\n" for line in CleanText(text).text.split("\n"))


def read_document(path: Path) -> ProseGuideline:
    suffix = path.suffix.lower()
    if suffix in (".md", ".markdown", ".txt"):
        document = ProseGuideline(path.name, "line", CleanText(read_text(path)).text.split("\n"))
    elif suffix == ".pdf":
        document = ProseGuideline(path.name, "page", _pdf_pages(path))
    elif suffix == ".docx":
        document = ProseGuideline(path.name, "paragraph", list(_docx_paragraphs(path)))
    else:
        raise InputError(f"{path}: a guideline in prose is a .pdf, .docx, .md or .txt file. Save it as one.")
    if not document.text.strip():
        raise InputError(f"{path}: there is no text in this file.")
    return document


def _content(path: Path, library: str) -> BytesIO:
    require("draft", f"reading {path.suffix}", library)
    return BytesIO(path.read_bytes())


def _pdf_pages(path: Path) -> list[str]:
    content = _content(path, "pypdf")
    import pypdf

    logging.getLogger("pypdf").setLevel(logging.ERROR)  # it remarks on every flaw that it gets past
    try:
        pages = [page.extract_text() for page in pypdf.PdfReader(content).pages]
    except Exception:  # a damaged file can raise anything
        raise InputError(
            f"{path}: this PDF is damaged, or needs a password. Print it to a new PDF, and use that."
        ) from None
    blank = [str(number) for number, text in enumerate(pages, 1) if not text.strip()]
    if len(blank) == len(pages):
        raise InputError(
            f"{path}: this PDF has no text, so it is probably a scan."
            " Run OCR on it, or use the file that it was printed from."
        )
    if blank:
        warn(f"{path}: these pages have no text, and need OCR if they are scans: {', '.join(blank)}.")
    return pages


def _docx_paragraphs(path: Path) -> Iterator[str]:
    """The body and then the notes at its foot. A table counts as one paragraph, with a line for each row."""
    content = _content(path, "docx")
    import docx
    from docx.oxml import parse_xml

    try:
        word = docx.Document(content)
        feet = [
            parse_xml(it.target_part.blob) for it in word.part.rels.values() if it.reltype.endswith(_FEET)
        ]
        headings = {style.style_id for style in word.styles if str(style.name).startswith("Heading")}
    except Exception:  # a damaged file can raise anything
        raise InputError(
            f"{path}: this is not a Word file, or it needs a password. Save it again as .docx."
        ) from None
    for block in _within([word.element.body, *feet], "p", "tbl"):
        style = block.find("{*}pPr/{*}pStyle")
        is_heading = style is not None and not headings.isdisjoint(style.values())
        yield f"{'# ' * is_heading}{_words(block).strip()}\n"


def _within(elements: Iterable[Any], *names: str) -> Iterator[Any]:
    """The outermost elements of these names, whatever Word has wrapped them in."""
    for element in elements:
        if (name := str(element.tag).rpartition("}")[2]) in names:
            yield element
        elif name not in _UNSEEN:
            yield from _within(element, *names)


def _words(block: Any) -> str:
    """As it reads with every tracked change accepted. python-docx's own `text` skips what was inserted."""
    if block.tag.endswith("}tbl"):
        rows = (_within(row, "tc") for row in _within(block, "tr"))
        return "\n".join(" | ".join(_words(cell).strip() for cell in cells) for cells in rows)
    pieces = []
    for part in _within(block, "t", "p", "tbl", *_MARKS):
        name = part.tag.rpartition("}")[2]
        pieces.append(part.text or "" if name == "t" else _MARKS.get(name) or f"\n{_words(part)}\n")
    return "".join(pieces)
