"""A record as a letter, in Markdown or HTML, marked as a draft."""

import html
import re
from collections.abc import Callable, Iterable, Iterator
from typing import Literal, NamedTuple

from notespan.files import writing
from notespan.guidelines import RecordGuideline
from notespan.guidelines.records import QUESTION, REWORDED, Fields, RecordField, title
from notespan.model import Evidence, Leaf, Node, RecordResult, leaves
from notespan.parsers.brat.folder import FileNames
from notespan.parsers.format import Output
from notespan.text import one_line

DRAFT = "DRAFT. Written by a model from the notes. A clinician must check it before it is used."
NOT_RECORDED = "Not recorded"

_KEY = (
    "Verified: the words cited were found in the notes, and a second reading by the model agreed."
    " Quoted: they were found, and agree in numbers, dates, sides and negations; that is not proof."
    " Unsupported: they were not found, or they disagree. Input: copied from the hospital's records."
)
_MARKDOWN_SPECIAL = re.compile(r"[\\`*_\[\]<>&|~#!$]|^[-+=]|(?<=\d)[.)](?= )|:(?=//)|(?<=www)\.")
_PAGE = """<!doctype html>
<html lang="en"><meta charset="utf-8"><meta name="viewport" content="width=device-width">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<title>Draft</title>
<style>
body { font: 16px/1.5 system-ui, sans-serif; max-width: 50rem; margin: 2rem auto; padding: 0 1rem }
article + article { break-before: page; margin-top: 4rem }
h2 { border-bottom: 1px solid #bbb; font-size: 1.2rem } h3 { font-size: 1rem; margin: 1rem 0 .2rem }
p { margin: .2rem 0 } .item { display: list-item; margin-left: 1.4rem } .under { margin-left: 1.4rem }
.warning { border: 2px solid #a11; padding: .5rem; font-weight: 600; margin: .6rem 0 }
.source, small, .empty { color: #555; font-size: .85rem } .doubt { color: #a11; font-weight: 600 }
</style>
"""


class Line(NamedTuple):
    kind: Literal["title", "section", "field", "warning", "empty", "item", "under", "source"]
    text: str
    leaf: Leaf | None = None


def mark(leaf: Leaf) -> str:
    """The leaf's support, in the words that go with it wherever it is shown."""
    if leaf.doubt == REWORDED:
        return "reworded"
    support: str = "UNSUPPORTED" if leaf.support == "none" else leaf.support
    if leaf.confidence is not None:
        support += f" {leaf.confidence:.2f}"
    return f"{support}: {leaf.doubt}" if leaf.doubt else support


def _lines(result: RecordResult, guideline: RecordGuideline | None) -> Iterator[Line]:
    yield Line("title", f"{(guideline and guideline.title) or 'Record'}: {result.id}")
    yield Line("warning", DRAFT)
    if result.outcome != "ok":
        yield Line("warning", f"INCOMPLETE ({result.outcome}): {result.reason}. Facts may be missing.")
    if guideline and guideline.answers_questions and QUESTION in result.meta:
        yield Line("section", "The patient's words")
        yield Line("item", result.meta[QUESTION])
    empty = NOT_RECORDED if result.outcome == "ok" else "Not found in what could be read"
    yield from _group_lines(result.record, guideline.fields if guideline else {}, empty, "")


def _group_lines(group: dict[str, Node], fields: Fields, empty: str, within: str) -> Iterator[Line]:
    for name, node in group.items():
        field = fields.get(name, RecordField())
        heading = title(name, field)
        if heading != within or len(group) > 1:
            yield Line("field" if within else "section", heading)
        if field.caution:
            yield Line("warning", field.caution)
        if isinstance(node, dict):
            yield from _group_lines(node, field.fields, empty, heading)
        elif not node:
            yield Line("empty", "Not in the input" if field.column else empty)
        else:
            for entry in node if isinstance(node, list) else [node]:
                yield from _entry_lines(entry, field)


def _entry_lines(entry: Node, field: RecordField) -> Iterator[Line]:
    for number, (path, leaf) in enumerate(leaves(entry)):
        name = next((step for step in reversed(path) if isinstance(step, str)), None)
        label = f"{title(name, field.fields.get(name))}: " if name and name != field.key else ""
        yield Line("under" if number else "item", label + leaf.text, leaf)
        yield from (Line("under", f"CONFLICT, also stated: {other.text}", other) for other in leaf.conflicts)


def _letter(result: RecordResult, output: Output) -> Iterator[tuple[Line, str]]:
    """Each line with its mark, which cites the sources that are listed at the end."""
    numbers: dict[Evidence, int] = {}
    for line in _lines(result, output.record_guideline(result.guideline)):
        cited = [numbers.setdefault(it, len(numbers) + 1) for it in line.leaf.evidence] if line.leaf else []
        sources = f"; source {', '.join(map(str, cited))}" if cited else ""
        yield line._replace(text=one_line(line.text)), f"[{mark(line.leaf)}{sources}]" if line.leaf else ""
    yield Line("section", "Sources"), ""
    yield Line("source", _KEY), ""
    for evidence, number in numbers.items():
        where = f"{evidence.note}, {evidence.start}-{evidence.end}"
        yield Line("source", one_line(f'{number}. "{evidence.text}" ({where})')), ""


def _is_doubted(line: Line) -> bool:
    leaf = line.leaf
    return leaf is not None and leaf.doubt != REWORDED and (leaf.support == "none" or leaf.doubt is not None)


def markdown(result: RecordResult, output: Output) -> str:
    forms = {
        "title": "# {}\n", "section": "\n## {}\n", "field": "\n### {}\n", "warning": "\n> **{}**\n",
        "empty": "\n*{}*\n", "item": "- {}", "under": "  - {}", "source": "\n{}",
    }  # fmt: skip
    written = []
    for line, marked in _letter(result, output):
        text = _MARKDOWN_SPECIAL.sub(r"\\\g<0>", line.text)
        emphasis = "**" if _is_doubted(line) else "*"
        written.append(forms[line.kind].format(f"{text} {emphasis}{marked}{emphasis}" if marked else text))
    return re.sub(r"\n{3,}", "\n\n", "\n".join(written)) + "\n\n"


def html_article(result: RecordResult, output: Output) -> str:
    tags = {"title": "h1", "section": "h2", "field": "h3"}
    written = []
    for line, marked in _letter(result, output):
        tag = tags.get(line.kind, "p")
        quotes = html.escape(" … ".join(it.text for it in line.leaf.evidence)) if line.leaf else ""
        style = ' class="doubt"' if _is_doubted(line) else ""
        small = marked and f' <small{style} title="{quotes}">{html.escape(marked)}</small>'
        written.append(f'<{tag} class="{line.kind}">{html.escape(line.text)}{small}</{tag}>')
    return "\n".join(["<article>", *written, "</article>\n"])


def write_markdown(results: Iterable[RecordResult], output: Output) -> None:
    _write(results, output, (".md", ".markdown"), "", markdown)


def write_html(results: Iterable[RecordResult], output: Output) -> None:
    _write(results, output, (".html", ".htm"), _PAGE, html_article)


def _write(
    results: Iterable[RecordResult],
    output: Output,
    suffixes: tuple[str, ...],
    opening: str,
    render: Callable[[RecordResult, Output], str],
) -> None:
    if output.path.suffix.lower() in suffixes:
        with writing(output.path) as file:
            file.write(opening)
            file.writelines(render(result, output) for result in results)
        return
    names = FileNames()
    for result in results:
        with writing(output.path / f"{names.claim(result.id)}{suffixes[0]}") as file:
            file.write(opening + render(result, output))
