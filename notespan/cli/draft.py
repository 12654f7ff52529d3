"""`notespan draft`."""

from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

import typer
from typer import Argument, Option

from notespan.cli.extract import resumably
from notespan.cli.options import ENDPOINT, taking
from notespan.errors import InputError, UsageError

if TYPE_CHECKING:
    from notespan.authoring.draft.outline import Draft

CHUNK_SIZE = 4000
_MOST_SHOWN = 10


@taking(options=ENDPOINT)
def draft(
    guideline: Annotated[Path, Argument(metavar="GUIDELINE", help="A .pdf, .docx, .md or .txt file.")],
    output: Annotated[Path, Option("--output", "-o", metavar="OUT.yaml", help="The file to write.")],
    kind: Annotated[
        Literal["events", "record"] | None, Option(help="What it yields. By default, the model decides.")
    ] = None,
    conf: Annotated[
        Path | None,
        Option(metavar="FILE", help="An annotation.conf that fixes the names. Only definitions are drafted."),
    ] = None,
    chunk_size: Annotated[int, Option(min=200, metavar="N", help="Characters per request.")] = CHUNK_SIZE,
    overwrite: Annotated[bool, Option("--overwrite", help="Replace the output.")] = False,
    *,
    options: dict[str, Any],
) -> None:
    """Have an LLM turn a guideline in prose into YAML. The whole guideline is sent to the --model."""
    from notespan.authoring.draft import draft_guideline
    from notespan.authoring.draft.document import read_document
    from notespan.authoring.draft.outline import draft_yaml
    from notespan.cli.views import say
    from notespan.files import refuse_existing, writing
    from notespan.guidelines.brat_conf import read_conf_guideline
    from notespan.llm.session import REPLIES, Postponed, open_chat
    from notespan.runs.folder import run_folder
    from notespan.runs.job import checked_options

    if conf and kind == "record":
        raise UsageError("an annotation.conf defines events, not a record. Leave out --conf or --kind.")
    if output.suffix.lower() not in (".yaml", ".yml") or output.is_dir():
        raise UsageError(f"{output}: a draft is a YAML file. Give -o a name that ends in .yaml.")
    refuse_existing(output, overwrite)
    document, kept = read_document(guideline), run_folder(output)
    names = read_conf_guideline(conf) if conf else None
    try:
        with resumably(output), open_chat(checked_options(options), kept) as chat:
            work = draft_guideline(
                document,
                chat,
                chunk_size=chunk_size,
                kind=kind,
                conf=names,
                max_tokens=options.get("max_tokens"),
                on_section=lambda number, total: say(f"Reading section {number} of {total}."),
            )
            drafted = chat.run(work)
        if not drafted.root.parts:
            _show_gaps(drafted)
            raise InputError(
                f"{guideline}: no {'event type' if drafted.kind == 'events' else 'field'} came out of it, so"
                " nothing was written. Check that it defines some, or try another --kind or --model."
            )
        with writing(output) as file:
            file.write(draft_yaml(drafted, output.stem, options["model"]))
        if not drafted.unread:
            (kept / REPLIES).unlink()
    except Postponed:
        say(f"The token budget is spent. The replies are kept in {kept}, and the same command continues.")
        raise typer.Exit(1) from None
    finally:
        with suppress(OSError):
            kept.rmdir()  # only if it is empty
    _show_gaps(drafted)
    _show_summary(drafted, output)
    raise typer.Exit(1 if drafted.unread else 0)


def _show_gaps(drafted: "Draft") -> None:
    from notespan.cli.views import say

    for title, items in (("Not placed", drafted.unused), ("Missing from the draft", drafted.unread)):
        if items:
            say(f"{title} ({len(items)}):")
        for item in items[:_MOST_SHOWN]:
            say(f"  {item.place}: {item.what}: {item.why}.")
        if len(items) > _MOST_SHOWN:
            say(f"  and {len(items) - _MOST_SHOWN} more.")


def _show_summary(drafted: "Draft", output: Path) -> None:
    from notespan.cli.views import counted, say

    holders = [drafted.root, *(entry for _, entry in drafted.root.walk())]
    things = {"events": "event type", "arguments": "argument", "fields": "field", "labels": "label"}
    counts = {word: sum(len(it.parts) for it in holders if it.holds == key) for key, word in things.items()}
    counts["rule"] = len(drafted.rules)
    say(f"Wrote {output}: {', '.join(counted(count, word) for word, count in counts.items() if count)}.")
    if drafted.undefined:
        say(f"{counted(len(drafted.undefined), 'name')} got no definition.")
    if drafted.unread:
        say("To try the missing sections again, add --overwrite. For a cut-off reply, raise --max-tokens.")
    say(f"Read it against the guideline, then run: notespan schema {output} --check")
