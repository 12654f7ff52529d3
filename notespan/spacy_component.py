"""A spaCy pipeline component: `nlp.add_pipe("notespan", config={"schema": "sdoh"})`."""

from collections import deque
from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import Any

from spacy.language import Language
from spacy.tokens import Doc, Span

from notespan.model import AnyResult, Note, Result, leaves, mentions
from notespan.model import Span as Characters
from notespan.parsers.notes.content import as_plain_text
from notespan.parsers.results import parse_result, result_line
from notespan.runs.engine import with_kept_engine
from notespan.tasks import task_for


@Language.factory("notespan", default_config={"schema": "sdoh", "options": {}})
def make_component(nlp: Language, name: str, schema: str, options: dict[str, Any]) -> "Component":
    return Component(name, schema, options)


class Component:
    """Sets `doc._.NAME` to the result, and `doc.spans[NAME]` to its triggers or its evidence.

    That group's `attrs["relations"]` has each relation as (source's index, type, target's index).
    """

    def __init__(self, name: str, schema: str, options: dict[str, Any]) -> None:
        self._name = name
        self._key = f"notespan:{name}"
        self._task = task_for(schema)
        self._options = self._task.options(options)
        Doc.set_extension(name, getter=self._result, force=True)

    def __call__(self, doc: Doc) -> Doc:
        (doc,) = self.pipe([doc])
        return doc

    def pipe(self, docs: Iterable[Doc], **_: object) -> Iterator[Doc]:
        waiting: deque[Doc] = deque()

        def notes() -> Iterator[Note]:
            for position, doc in enumerate(docs):
                waiting.append(doc)
                note = Note(str(position), doc.text)
                # Markup stays, since spans must count the Doc's own characters.
                yield replace(note, problem=as_plain_text(note).problem)

        for result in with_kept_engine(notes(), self._task, self._options):
            doc = waiting.popleft()
            # As JSON, so that the Doc can be saved, and sent between processes.
            doc.user_data[self._key] = result_line(result)
            doc.spans[self._name] = list(_spans(doc, result))
            if isinstance(result, Result) and result.relations:
                doc.spans[self._name].attrs["relations"] = _relations(doc, result)
            yield doc

    def _result(self, doc: Doc) -> AnyResult | None:
        line = doc.user_data.get(self._key)
        return self._task.typed(parse_result(line)) if line else None


def _relations(doc: Doc, result: Result) -> list[tuple[int, str, int]]:
    shown = (it for it in mentions(result.events) if doc.char_span(it.start, it.end, alignment_mode="expand"))
    at = {mention.key: index for index, mention in enumerate(shown)}
    kept = (it for it in result.relations if it.source.key in at and it.target.key in at)
    return [(at[it.source.key], it.type, at[it.target.key]) for it in kept]


def _spans(doc: Doc, result: AnyResult) -> Iterator[Span]:
    found: Iterable[tuple[str, Characters]]
    if isinstance(result, Result):
        found = [(event.type, event.trigger) for event in result.events]
    else:
        found = [
            (".".join(step for step in path if isinstance(step, str)), span)
            for path, leaf in leaves(result.record)
            for span in leaf.evidence
        ]
    for label, it in found:
        if span := doc.char_span(it.start, it.end, label, alignment_mode="expand"):
            yield span
