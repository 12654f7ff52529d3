"""`notespan.ask`."""

from typing import Unpack

from notespan.api import extract
from notespan.errors import UsageError
from notespan.extractors.options import Options
from notespan.guidelines import Schema
from notespan.model import Note
from notespan.tasks.answers.answer import Answer, load_question_guideline
from notespan.tasks.answers.case import case_meta, numbered, sentences_of
from notespan.tasks.answers.inputs import with_meta


def ask(
    question: str,
    note: str | Note,
    schema: Schema = "patient-answer",
    *,
    clinician_question: str = "",
    answer: str = "",
    **options: Unpack[Options],
) -> Answer:
    """Answer a patient's question from one note. Look at the result's `outcome`, and then at `unanswered`.

    A `clinician_question` is used in place of the model's rewording, and an `answer` is linked to the note.
    """
    guideline = load_question_guideline(schema)
    if not options.get("model"):
        raise UsageError("this needs an LLM. Name one with model=.")
    if not (isinstance(question, str) and isinstance(note, str | Note)):
        raise UsageError("ask takes a question and one note's text. For many notes, use extract_many.")
    meta = case_meta(question, clinician_question, numbered(sentences_of(answer)))
    asked = with_meta(Note("note", note) if isinstance(note, str) else note, meta)
    return Answer.of(extract(asked, guideline, **options))
