"""Labelled records as examples for a model."""

from collections.abc import Iterable, Sequence

from notespan.anchoring.statements import content, statements
from notespan.errors import InputError
from notespan.extractors.llm.asking import exchange
from notespan.extractors.llm.chat import Message
from notespan.extractors.llm.retrieval import Example
from notespan.extractors.options import StrPath
from notespan.extractors.records.passages import Chart
from notespan.guidelines import RecordGuideline
from notespan.model import Leaf, Note, Record, RecordResult, note_of
from notespan.parsers.record_gold import read_record_gold
from notespan.schemas.record_reply import RecordReplyFormat
from notespan.text import CleanText

_MOST_QUOTES = 2


def as_example(result: RecordResult) -> Example[Record]:
    note = note_of(result)
    text = Chart(note).whole.text if note.parts else CleanText(note.text).text.strip()
    return Example(Note(result.id, text), text, result.record)


def read_examples(path: StrPath, guideline: RecordGuideline) -> list[Example[Record]]:
    labelled: Iterable[RecordResult] = (it for it in read_record_gold(path, guideline) if it.outcome == "ok")
    if not (examples := [example for example in map(as_example, labelled) if example.text]):
        raise InputError(
            f"{path}: there are no labelled records here, with their text, to take examples from."
        )
    return examples


def show(example: Example[Record], form: RecordReplyFormat) -> tuple[Message, Message]:
    """Quotes are found for gold that has no evidence, since a model shown none would give none."""
    text = example.text
    sentences = [text[start:end] for start, end in statements(text)]
    stems = [content(sentence) for sentence in sentences]

    def quote(leaves: Sequence[Leaf]) -> list[str]:
        if cited := [CleanText(evidence.text).text for leaf in leaves for evidence in leaf.evidence]:
            return list(dict.fromkeys(cited))
        stated = " ".join(leaf.text for leaf in leaves)
        return [stated] if stated in text else _closest(content(stated), sentences, stems)

    return exchange(text, form.write(example.answer, quote))


def _closest(wanted: set[str], sentences: list[str], stems: list[set[str]]) -> list[str]:
    """The few sentences that hold most of the wanted words. A question keeps its answer."""
    chosen: list[int] = []
    for _ in range(_MOST_QUOTES):
        best = max(range(len(stems)), key=lambda n: (len(wanted & stems[n]), -n))
        if chosen and len(wanted & stems[best]) < 2:
            break
        chosen.append(best)
        wanted = wanted - stems[best]
    answers = [n + 1 for n in chosen if sentences[n].endswith("?") and n + 1 < len(sentences)]
    return [sentences[n] for n in sorted({*chosen, *answers})]
