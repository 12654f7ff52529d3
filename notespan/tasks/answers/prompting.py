"""A stage's requests: its fixed part, the labelled cases chosen for it, and the room that is left."""

from dataclasses import replace

from pydantic import BaseModel

from notespan.errors import InputError, UsageError
from notespan.extractors.llm.asking import Answer, ask
from notespan.extractors.llm.chat import Chat, Message, Request, user
from notespan.extractors.llm.retrieval import Example, ExamplePool, chosen_embedder, named_examples
from notespan.extractors.options import CONTEXT, Options
from notespan.extractors.records.drafting import CHARACTERS_PER_TOKEN, fitting, size
from notespan.guidelines import RecordGuideline
from notespan.model import Note, RecordResult
from notespan.schemas.strict import strict_schema
from notespan.tasks.answers import wording
from notespan.tasks.answers.case import Case
from notespan.tasks.answers.gold import labelled_cases

_LONGEST_REPLY = 2_000
_FOR_THE_QUESTION = 1_500
_SHORTEST_PART = 600


def example_pool(guideline: RecordGuideline, options: Options) -> ExamplePool[RecordResult] | None:
    """Cases are alike if their questions are."""
    named, shots = named_examples(guideline, options), options.get("shots", guideline.shots)
    if "examples" not in options:
        return None
    gold = (it for it in labelled_cases(options["examples"], guideline) if it.outcome == "ok")
    cases = ((Case.of(result), result) for result in gold)
    examples = [
        Example(_source(case), case.question, it) for case, it in cases if case.question and case.lines
    ]
    if not examples:
        raise InputError(
            f"{options['examples']}: there are no labelled questions here, with their notes, to take examples"
            " from."
        )
    select = options.get("select", "similar")
    return ExamplePool(examples, select, shots, chosen_embedder(options), named) if shots or named else None


def _source(case: Case) -> Note:
    return Note(case.id, case.whole.text)


class Prompter:
    def __init__(
        self, guideline: RecordGuideline, stage: str, pool: ExamplePool[RecordResult] | None, options: Options
    ) -> None:
        self._stage = stage
        self._pool = pool
        self._fixed = wording.fixed_messages(guideline, stage)
        context = options.get("context", CONTEXT)
        self._longest_reply = min(context // 5, _LONGEST_REPLY)
        self._room = (context - 2 * self._longest_reply) * CHARACTERS_PER_TOKEN - size(self._fixed)
        self.room_for_note = self._room - _FOR_THE_QUESTION
        """In characters."""
        if self.room_for_note < _SHORTEST_PART:
            raise UsageError(
                f"--context {context} leaves no room for notes. Use a model with a longer context."
            )

    async def ask(
        self, chat: Chat, case: Case, message: str, reply_type: type[BaseModel], tokens: int
    ) -> Answer:
        retrieved = self._retrieved(case, self._room - len(message))
        request = Request(
            strict_schema(reply_type),
            self._fixed,
            retrieved,
            (user(message),),
            min(tokens, self._longest_reply),
        )
        answer = await ask(chat, request, reply_type)
        if answer.reply.status == "too_long" and retrieved:
            return await ask(chat, replace(request, retrieved=()), reply_type)
        return answer

    def _retrieved(self, case: Case, room: int) -> tuple[Message, ...]:
        chosen = self._pool.choose(_source(case), case.question, self._kind, (0, 1, 2)) if self._pool else []
        return fitting([wording.shown(example.answer, self._stage) for example in chosen], room)

    def _kind(self, result: RecordResult) -> int | None:
        labelled = wording.labels(result, self._stage)
        return None if labelled is None else min(len(labelled), 2)
