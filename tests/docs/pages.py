"""The manual's pages, parsed."""

import re
import shlex
from pathlib import Path
from typing import NamedTuple

from markdown_it import MarkdownIt

ROOT = Path(__file__).parents[2]


class Block(NamedTuple):
    place: str
    language: str
    text: str
    output: str
    """What it prints: the block that starts on the line after it ends, if there is one."""

    def commands(self):
        """Each as a list of words."""
        lines = self.text.replace("\\\n", "").replace("&&", "\n").splitlines()
        return [words for line in lines if (words := shlex.split(line, comments=True))]


class Page:
    def __init__(self, path):
        self.path, self.name = path, path.stem
        self.text = path.read_text(encoding="utf-8")
        self._tokens = MarkdownIt("commonmark").enable("table").parse(self.text)
        inline = [child for token in self._tokens for child in token.children or ()]
        self.code = [it.content for it in inline if it.type == "code_inline"]
        self.links = [link for it in inline if (link := it.attrs.get("href") or it.attrs.get("src"))]

    def blocks(self, *languages):
        fences = {it.map[0]: it for it in self._tokens if it.type == "fence"}
        outputs = {it.map[1]: fences[it.map[1]].content for it in fences.values() if it.map[1] in fences}
        blocks = [
            Block(f"{self.path.name}:{line + 1}", it.info or "sh", it.content, outputs.get(it.map[1], ""))
            for line, it in fences.items()
            if line not in outputs
        ]
        return [it for it in blocks if not languages or it.language in languages]

    def anchors(self):
        """As GitHub makes them."""
        titles = [
            self._tokens[n + 1].content for n, it in enumerate(self._tokens) if it.type == "heading_open"
        ]
        return {re.sub(r"[^\w -]", "", title).lower().replace(" ", "-") for title in titles}

    def rows(self, heading):
        """The cells of the table under a heading, without backticks."""
        section = self.text.split(f"# {heading}\n")[1].split("\n#")[0]
        lines = [line for line in section.splitlines() if line.startswith("|")][2:]
        return [[cell.strip().strip("`") for cell in line.split("|")[1:-1]] for line in lines]


PAGES = {page.name: page for page in map(Page, [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))])}


def blocks(language):
    return [block for page in PAGES.values() for block in page.blocks(language)]
