"""A letter in Markdown, with its sources at the end."""

import re
from collections.abc import Iterator

from notespan.parsers.letter.layout import Block, Letter, Row, Words
from notespan.text import one_line

_SPECIAL = re.compile(r"[\\`*_\[\]<>&|~#!$]|^[-+=]|(?<=\d)[.)](?= )|:(?=//)|(?<=www)\.")


def markdown(letter: Letter) -> str:
    return "\n\n".join(_paragraphs(letter)) + "\n\n"


def _escaped(text: str) -> str:
    return _SPECIAL.sub(r"\\\g<0>", text)


def _paragraphs(letter: Letter) -> Iterator[str]:
    yield f"# {_escaped(one_line(f'{letter.title}: {letter.id}'))}"
    yield from (f"> **{_escaped(one_line(notice))}**" for notice in letter.notices)
    if letter.heading:
        yield "\n".join(f"- {_escaped(it.title)}: {_line(row)}" for it in letter.heading for row in it.rows)
    for title, blocks in letter.sections:
        if title:
            yield f"## {_escaped(title)}"
        for block in blocks:
            yield f"{'###' if title else '##'} {_escaped(block.title)}"
            yield _body(block)
            if block.caution:
                yield f"*{_escaped(one_line(block.caution))}*"
    yield from (f"*{_escaped(blank)}*" for blank in letter.blanks)
    yield "## Sources"
    yield letter.key
    yield "\n".join(f"{number}. {_escaped(source)}" for number, source in enumerate(letter.sources, 1))


def _body(block: Block) -> str:
    if not block.rows:
        return f"*{block.blank}*"
    if not block.columns:
        return "\n".join(f"- {_line(row)}" for row in block.rows)
    rows = ([*map(_cell, row.cells), _notes(row)] for row in block.rows)
    head = [*map(_escaped, block.columns), "Sources"]
    return "\n".join(f"| {' | '.join(cells)} |" for cells in (head, ["---"] * len(head), *rows))


def _line(row: Row) -> str:
    return f"{_cell(row.cells[0])} {_notes(row)}".strip()


def _cell(cell: list[Words]) -> str:
    return "".join(_escaped(text) if style == "plain" else f"**{_escaped(text)}**" for text, style in cell)


def _notes(row: Row) -> str:
    warnings = [f"**{word}: {_escaped(text)}**" for word, text in row.warnings]
    cited = [f"\\[{', '.join(map(str, row.sources))}\\]"] if row.sources else []
    return " ".join([*warnings, *cited])
