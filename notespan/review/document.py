"""The HTML document: the files in `page/`, with the notes and an index of them set into it."""

import base64
import hashlib
import json
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Literal

from notespan.model import BaseResult, Concept, Json
from notespan.parsers import corrections

Kind = Literal["events", "records", "charts"]

_PAGE = Path(__file__).parent / "page"


def document(kind: Kind, notes: Iterable[Json], index: Json) -> Iterator[str]:
    """The page, in pieces. Each note has its own element, so the browser parses only those that it shows."""
    style = _joined(kind, ".css")
    script = f'"use strict";\n{_joined(kind, ".js")}\nstart();\n'
    policy = (
        f"default-src 'none'; script-src {_digest(script)}; style-src {_digest(style)};"
        " base-uri 'none'; form-action 'none'; require-trusted-types-for 'script'"
    )
    yield (
        '<!doctype html>\n<html lang="en">\n<meta charset="utf-8">\n'
        f'<meta http-equiv="Content-Security-Policy" content="{policy}">\n'
        '<meta name="viewport" content="width=device-width, initial-scale=1">\n'
        f"<title>notespan review</title>\n<style>{style}</style>\n{_joined(kind, '.html')}"
    )
    for note in notes:
        yield _data("note", note)
    saved_as = {"format": corrections.FORMAT, "version": corrections.VERSION}
    yield _data("index", index | {"corrections": saved_as})
    yield f"<script>{script}</script>\n</html>\n"


def _joined(kind: Kind, suffix: str) -> str:
    """The files that every kind of page shares, then this kind's own. Scripts only define until `start`."""
    paths = [path for folder in (_PAGE, _PAGE / kind) for path in sorted(folder.glob(f"[!.]*{suffix}"))]
    return "\n".join(path.read_text(encoding="utf-8") for path in paths)


def _digest(source: str) -> str:
    return f"'sha256-{base64.b64encode(hashlib.sha256(source.encode()).digest()).decode()}'"


def _data(name: str, value: Json) -> str:
    # With no "<" in it, nothing in a note can end the element or start a comment.
    content = json.dumps(value, separators=(",", ":")).replace("<", "\\u003c")
    return f'<script type="application/json" data-{name}>{content}</script>\n'


class Numbering:
    """Gives equal values one number, so that the index holds each of them once."""

    def __init__(self) -> None:
        self.values: list[Json] = []
        self._numbers: dict[str, int] = {}

    def __call__(self, value: Json) -> int:
        number = self._numbers.setdefault(json.dumps(value), len(self.values))
        if number == len(self.values):
            self.values.append(value)
        return number


class Index:
    def __init__(self) -> None:
        self._rows: list[Json] = []
        self._kinds = Numbering()
        self._errors = Numbering()
        self._concepts: dict[tuple[str | None, str], Concept] = {}

    def add(
        self,
        result: BaseResult,
        facts: Iterable[tuple[str, dict[str, str], float | None]],
        errors: Iterable[Json] = (),
        outcome: str | None = None,
        **counts: int,
    ) -> None:
        """A fact is an event or a record's value: its type, its labels and its confidence."""
        self._rows.append(
            {
                "id": result.id,
                "outcome": outcome or result.outcome,
                "rejected": len(result.rejected),
                "facts": [
                    (self._kinds({"type": name, "labels": labels}), confidence)
                    for name, labels, confidence in facts
                ],
                "errors": [self._errors(error) for error in errors],
                **{name: count for name, count in counts.items() if count},
            }
        )

    def add_concept(self, concept: Concept | None, vocabulary: str | None) -> None:
        """For a reviewer to choose from."""
        if concept and (concept.term or (vocabulary, concept.code) not in self._concepts):
            self._concepts[vocabulary, concept.code] = concept

    def as_json(self) -> Json:
        concepts = [
            {"vocabulary": vocabulary, "concept": concept.model_dump(exclude={"score"})}
            for (vocabulary, _), concept in self._concepts.items()
        ]
        return {
            "rows": self._rows,
            "kinds": self._kinds.values,
            "errors": self._errors.values,
            "concepts": concepts,
        }
