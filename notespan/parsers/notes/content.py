"""What a note holds, wherever it came from: RTF and HTML become text, and what is no text at all fails."""

import base64
import re
from contextlib import suppress
from dataclasses import replace
from html import unescape

from notespan.model import Note

_TAGS = (
    "a|abbr|article|b|big|blockquote|body|br|caption|center|code|col|colgroup|dd|del|div|dl|dt|em|font|footer"
    "|form|h[1-6]|head|header|hr|html|i|img|input|ins|label|li|link|mark|meta|nobr|ol|p|pre|s|script|section"
    "|small|span|strike|strong|style|sub|sup|table|tbody|td|tfoot|th|thead|title|tr|tt|u|ul|[ovw]:\\w+"
)
_TAG = rf"/?(?:{_TAGS})(?:\s*/?|\s[^<>=]{{1,200}}=[^<>]*)>"
_STARTS_AS_HTML = re.compile(rf"[\s\ufeff]*<(?:[!?]|{_TAG})", re.IGNORECASE)
_HTML = re.compile(rf"<(?:/(?:{_TAGS})|br\s*/?|p|li|html)>", re.IGNORECASE)
_NO_TAG = re.compile(rf"<(?!!--|!doctype|!\[|\?xml|{_TAG})", re.IGNORECASE)
"""As in "<5 drinks" and "<NAME>", which a parser would drop with whatever follows."""
_ROOT = re.compile(r"[\s\ufeff]*(<\?xml[^>]*>\s*)?(?:<[!?][^>]*>\s*)*+<([^\W\d][\w:.-]*)(\s[^<>]*|/)?>")
_ENCODED = re.compile(
    r"[\s\ufeff]*+(?:data:[\w/;=+.-]+,|\\x)?((?:[\w+/-]{60,}+\s++)*+[\w+/-]*+={0,2})\s*+", re.ASCII
)
_VISIBLE = re.compile(r"[^\s\0\ufeff\u200b-\u200d\u2060\u00ad]")

_XML = "this note is XML, not text. Export the text that is inside it."
_BASE64 = "this note is encoded, as base64 or hex. Decode it when you export it."
_BINARY = "this note is a PDF or another file that is not text. Export it as text, RTF or HTML."
_BROKEN = "this note's {} is damaged or cut short. Export it again."


class _NotText(Exception):
    """With the reason."""


def is_blank(text: str) -> bool:
    return not _VISIBLE.search(text)


def as_plain_text(note: Note, place: str | None = None, *, html: bool = False) -> Note:
    """Plain text stays exactly as it is. `html` says that the note's source calls it HTML."""
    try:
        text = _plain(note.text, html)
    except _NotText as error:
        return replace(note, text="", problem=f"{place}: {error}" if place else str(error))
    return note if text is note.text else replace(note, text=text)


def _plain(text: str, html: bool) -> str:
    if text in ("#NAME?", "#VALUE!", "#REF!"):  # A note that starts with - or = does not survive Excel.
        raise _NotText(f"a spreadsheet took this note for a formula, and left {text}. Export it again.")
    if text.startswith(("%PDF-", "PK\3\4")):
        raise _NotText(_BINARY)
    if "{" in text and (start := text.find("{\\rtf")) >= 0:
        return text[:start].lstrip("\ufeff") + _rtf_text(text[start:])
    if "&lt;" in text and "<" not in text:  # An export may have escaped all of a note's markup.
        with suppress(ValueError):
            text = markup if _HTML.search(markup := unescape(text)) else text
    if "<" in text:
        if _is_xml(text):
            raise _NotText(_XML)
        html = html or bool(_HTML.search(text))
    if html:
        return _html_text(text)
    if (found := _ENCODED.fullmatch(text)) and _is_encoded(found[1]):
        raise _NotText(_BASE64)
    return text


def _is_xml(text: str) -> bool:
    if not (root := _ROOT.match(text)) or re.fullmatch(_TAGS, root[2], re.IGNORECASE):
        return False
    return bool(root[1]) or "xmlns" in (root[3] or "") or text.rstrip().endswith(f"</{root[2]}>")


def _is_encoded(word: str) -> bool:
    """A short word, such as "Tobacco/Alcohol", counts only if it decodes to text."""
    if len(word) >= 60:
        return any(map(str.isdigit, word))
    with suppress(ValueError):
        decoded = base64.b64decode(word, validate=True).decode("ascii")
        return len(decoded) > 5 and "".join(decoded.split()).isprintable()
    return False


def _rtf_text(rtf: str) -> str:
    from striprtf.striprtf import rtf_to_text

    bare = re.sub(r"\\[\\{}]", "", rtf)
    if bare.count("{") > bare.count("}"):
        raise _NotText(_BROKEN.format("RTF"))
    # Without outer braces, an addendum after the first document is dropped. Links keep only their words.
    whole = "{" + rtf.rstrip("\0").replace("{\\rtf", "\\par{\\rtf").replace('HYPERLINK "', '"') + "}"
    with suppress(ValueError, LookupError, TypeError):
        halves: str = rtf_to_text(whole)  # type: ignore[no-untyped-call]
        return halves.encode("utf-16", "surrogatepass").decode("utf-16", "replace").strip()
    raise _NotText(_BROKEN.format("RTF"))


def _html_text(html: str) -> str:
    from inscriptis.css_profiles import CSS_PROFILES
    from inscriptis.html_engine import Inscriptis
    from inscriptis.model.config import ParserConfig
    from lxml.etree import LxmlError
    from lxml.html import HTMLParser, document_fromstring

    if not re.search("<html|<!doctype", html[:1000], re.IGNORECASE):
        html = _NO_TAG.sub("&lt;", html)
        if not _STARTS_AS_HTML.match(html) or not re.search(
            r"<(?:br|p|div|li|tr|pre)\b", html, re.IGNORECASE
        ):
            html = re.sub(r"(?:<br\s*/?>)?\r?\n", "<br>", html, flags=re.IGNORECASE)  # Text with a few tags.
    # A parser may drop what follows the end of the document, which can be an addendum.
    html = re.sub(r"</(?:body|html)\s*>|\0", "", html.lstrip("\ufeff"), flags=re.IGNORECASE)
    parser = HTMLParser(encoding="utf-8", huge_tree=True)
    with suppress(LxmlError, RecursionError, ValueError):
        tree = document_fromstring(html.encode() or b"<p>", parser)
        for field in tree.iter("input"):  # What a form says is in attributes, which are no text.
            if field.checkable:
                field.tail = f" [{'x' if field.checked else ' '}] {field.tail or ''}"
            elif field.type == "text":
                field.tail = f" {field.value or ''} {field.tail or ''}"
        if not parser.error_log.filter_from_fatals():
            text: str = Inscriptis(tree, ParserConfig(css=CSS_PROFILES["strict"])).get_text()
            return "\n".join(line.strip() for line in text.strip().split("\n"))
    raise _NotText(_BROKEN.format("HTML"))
