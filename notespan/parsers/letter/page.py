"""Letters as a page to read and to print. It runs no script, and loads nothing."""

from collections.abc import Iterable, Iterator
from html import escape
from importlib.resources import files

from notespan.parsers.letter.layout import Block, Letter, Row, Words

_OPENING = """<!doctype html>
<html lang="en"><meta charset="utf-8"><meta name="viewport" content="width=device-width">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<title>Letter</title>
<style>{}</style>
<label class="choice"><input type="checkbox"> Print the sources too</label>
"""


def page(letters: Iterable[Letter], alone: bool) -> Iterator[str]:
    yield _OPENING.format(files(__package__).joinpath("letter.css").read_text("utf-8"))
    for number, letter in enumerate(letters):
        # Among several, a letter counts its own pages. A browser knows only the total of them all.
        name = f"letter{number}"
        count = 'counter(page) " of " counter(pages)' if alone else f"counter({name})"
        footer = f'counter-increment: {name}; @bottom-right {{ content: "Page " {count} }}'
        yield f'<style>@page {name} {{ {footer} }}</style>\n<article style="page: {name}">'
        yield from _Article(letter).parts()
        yield "</article>\n"


def _tag(name: str, content: str, style: str = "") -> str:
    """`content` is HTML."""
    return f'<{name} class="{style}">{content}</{name}>' if style else f"<{name}>{content}</{name}>"


class _Article:
    def __init__(self, letter: Letter) -> None:
        self._letter = letter
        self._sources = [escape(source) for source in letter.sources]

    def parts(self) -> Iterator[str]:
        letter = self._letter
        # A table's head is the one thing that browsers repeat on each printed page.
        running = _tag("span", escape(letter.about)) + _tag("b", escape(letter.stamp))
        yield f'<table class="sheet" role="presentation"><thead><tr><td>{_tag("div", running, "running")}'
        yield "</thead><tbody><tr><td>\n"
        yield _tag("h1", f"{escape(letter.title)} {_tag('small', escape(letter.id))}")
        yield from (_tag("p", escape(notice), "notice") for notice in letter.notices)
        yield _tag("div", "".join(map(self._block, letter.heading)), "heading") if letter.heading else ""
        for title, blocks in letter.sections:
            if title:
                yield _tag("h2", escape(title))
            yield from (self._block(block) + "\n" for block in blocks)
        yield _tag("p", escape(" ".join([*letter.blanks, letter.key])), "key")
        listed = _tag("ol", "".join(_tag("li", source) for source in self._sources))
        yield _tag("div", _tag("h2", "Sources") + listed, "sources") + "</table>\n"

    def _block(self, block: Block) -> str:
        if not block.rows:
            body = _tag("div", block.blank, "blank")
        elif block.columns:
            head = _tag("thead", _tag("tr", "".join(_tag("th", escape(it)) for it in block.columns)))
            body = _tag("table", head + "".join(map(self._table_row, block.rows)))
        else:
            is_list = len(block.rows) > 1 and not block.is_prose
            # In prose, a doubted sentence has a line of its own, so it is plain which one is meant.
            lines = " ".join(
                _tag("li" if is_list else "div" if row.warnings else "span", self._line(row))
                for row in block.rows
            )
            body = _tag("ul", lines) if is_list else lines
        caution = _tag("div", escape(block.caution), "caution") if block.caution else ""
        style = "field" + " boxed" * block.is_boxed + " wide" * bool(block.columns)
        return _tag("section", _tag("h3", escape(block.title)) + _tag("div", body + caution), style)

    def _line(self, row: Row) -> str:
        return _cell(row.cells[0]) + self._cited(row) + _warnings(row)

    def _table_row(self, row: Row) -> str:
        first, *others = map(_cell, row.cells)
        cells = _tag("tr", "".join(_tag("td", it) for it in (first + self._cited(row), *others)))
        below = f'<tr><td colspan="{len(row.cells)}">{_warnings(row)}</td></tr>' if row.warnings else ""
        return _tag("tbody", cells + below)

    def _cited(self, row: Row) -> str:
        if not row.sources:
            return ""
        quotes = "".join(_tag("div", self._sources[number - 1]) for number in row.sources)
        numbers = _tag("summary", ",".join(map(str, row.sources)))
        return _tag("details", numbers + _tag("div", quotes + _tag("i", escape(row.support)), "quotes"))


def _cell(cell: list[Words]) -> str:
    return "".join(
        escape(text) if style == "plain" else _tag("b", escape(text), style) for text, style in cell
    )


def _warnings(row: Row) -> str:
    return "".join(_tag("div", f"{_tag('b', word)} {escape(text)}", "doubt") for word, text in row.warnings)
