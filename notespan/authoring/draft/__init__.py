"""From a guideline in prose to one in YAML, by having a model read it section by section.

The sections go in order, each with the names so far, so that a table on a later page finds its event type.
"""

from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from pydantic import BaseModel

from notespan.authoring.draft import questions
from notespan.authoring.draft.document import ProseGuideline, Section, read_document
from notespan.authoring.draft.merger import Merger
from notespan.authoring.draft.outline import Draft, Unused, draft_yaml
from notespan.authoring.draft.questions import Kind, Overview
from notespan.errors import NotespanError, UsageError
from notespan.files import run_folder, write_text
from notespan.guidelines.brat_conf import read_conf_guideline
from notespan.llm.chat import Message, ParsedReply, Request, ask, finished_part, user
from notespan.llm.session import REPLIES, RecordingChat, Session, open_chat
from notespan.options import Options
from notespan.overlap import check_output
from notespan.schemas.strict import strict_schema
from notespan.text import printable_line

_OPENING = 2000
_SHORTEST_SECTION = 400
_OVERVIEW_TOKENS = 200
_SPARE_TOKENS = 500


def draft_file(
    source: Path,
    output: Path,
    options: Options,
    *,
    chunk_size: int,
    kind: Kind | None,
    conf: Path | None,
    overwrite: bool,
    on_section: Callable[[int, int], None],
) -> Draft:
    """Writes nothing if nothing came of it. Replies are kept beside the output until all is read."""
    if conf and kind == "record":
        raise UsageError("an annotation.conf defines events, not a record. Leave out --conf or --kind.")
    if output.suffix.lower() not in (".yaml", ".yml") or output.is_dir():
        raise UsageError(f"{output}: a draft is a YAML file. Give -o a name that ends in .yaml.")
    check_output(output, [source, conf], overwrite)
    document, kept = read_document(source), run_folder(output)
    names = read_conf_guideline(conf) if conf else None

    async def read_all(reader: _SectionReader) -> Draft:
        """Without a `kind` or a `conf`, the model decides between events and a record."""
        draft = await reader.begin("events" if names else kind, min(chunk_size, _OPENING))
        if names:
            draft.fix_names(names)
        sections = document.sections(chunk_size)
        for number, section in enumerate(sections, 1):
            on_section(number, len(sections))
            await reader.read(section, draft)
        return draft

    try:
        with open_chat(options, kept) as chat:
            draft = chat.run(read_all(_SectionReader(document, chat, options.max_tokens)))
        if draft.root.parts:
            write_text(output, draft_yaml(draft, output.stem, options.model))
            if not draft.unread:
                (kept / REPLIES).unlink()
        return draft
    finally:
        with suppress(OSError):
            kept.rmdir()  # only if it is empty


class _SectionReader:
    def __init__(self, document: ProseGuideline, chat: Session, max_tokens: int | None) -> None:
        self._document = document
        self._chat = chat
        self._max_tokens = max_tokens

    async def begin(self, kind: Kind | None, length: int) -> Draft:
        opening = self._document.text.strip()[:length]
        answer = await self._ask((questions.OVERVIEW,), opening, Overview, _OVERVIEW_TOKENS)
        if not (kind := kind or answer.content.get("kind")):
            raise NotespanError(
                f"the model did not say what kind of guideline this is ({answer.reply.reason})."
                " Pass --kind events or --kind record."
            )
        return Draft(kind, self._document.name, printable_line(answer.content.get("subject", "")))

    async def read(self, section: Section, draft: Draft) -> None:
        document, reply_type = self._document, questions.REPLY_TYPES[draft.kind]
        text = document.text[section.start : section.end]
        known = draft.listing()
        question = questions.section_question(text, document.heading_over(section.start), known, draft.closed)
        # A dense table of labels takes about as many tokens to define as it has characters.
        room = len(text) + _SPARE_TOKENS
        reply = (await self._ask(questions.fixed_messages(draft.kind), question, reply_type, room)).reply
        if reply.status == "too_long" and len(text) > _SHORTEST_SECTION:
            for piece in document.pieces(section, len(text) * 2 // 3):
                await self.read(piece, draft)
            return
        if reply.status in ("ok", "cut_off") and (
            part := finished_part(reply.text, reply_type, whole_items=False)
        ):
            Merger(draft, document, section).merge(part)
        if reply.status != "ok":
            what = "read only in part" if reply.status == "cut_off" else "not read"
            draft.unread.append(Unused(document.place(*section), what, reply.reason or reply.status))

    async def _ask(
        self, fixed: tuple[Message, ...], question: str, reply_type: type[BaseModel], room: int
    ) -> ParsedReply:
        # The user's limit is part of the request, so that raising it gets past a kept, cut-off reply.
        request = Request(strict_schema(reply_type), fixed, (), (user(question),), self._max_tokens or room)
        chat = RecordingChat(self._chat)
        answer = await ask(chat, request, reply_type)
        if answer.reply.status not in ("ok", "cut_off", "too_long"):
            for asked, _ in chat.exchanges:  # or the next try would only replay them
                self._chat.memory.forget(asked)
        return answer
