"""A record as a letter, in Markdown or HTML."""

from collections.abc import Callable, Iterable, Iterator
from itertools import chain, islice

from notespan.files import writing
from notespan.model import RecordResult
from notespan.parsers.brat.folder import FileNames
from notespan.parsers.format import Output
from notespan.parsers.letter.layout import DRAFT, Letter, mark
from notespan.parsers.letter.markdown import markdown
from notespan.parsers.letter.page import page

__all__ = ["DRAFT", "mark", "write_html", "write_markdown"]


def write_markdown(results: Iterable[RecordResult], output: Output) -> None:
    _write(results, output, (".md", ".markdown"), lambda letters, _: map(markdown, letters))


def write_html(results: Iterable[RecordResult], output: Output) -> None:
    _write(results, output, (".html", ".htm"), page)


def _write(
    results: Iterable[RecordResult],
    output: Output,
    suffixes: tuple[str, ...],
    render: Callable[[Iterable[Letter], bool], Iterator[str]],
) -> None:
    """`render` is told whether its file holds only one letter."""
    letters = (Letter(result, output.record_guideline(result.guideline)) for result in results)
    if output.path.suffix.lower() in suffixes:
        with writing(output.path) as file:
            first = list(islice(letters, 2))
            file.writelines(render(chain(first, letters), len(first) < 2))
        return
    names = FileNames()
    for letter in letters:
        with writing(output.path / f"{names.claim(letter.id)}{suffixes[0]}") as file:
            file.writelines(render([letter], True))
