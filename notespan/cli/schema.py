"""`notespan schema`."""

import json
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from notespan.errors import UsageError

if TYPE_CHECKING:
    from collections.abc import Sequence

    from pydantic import BaseModel

    from notespan.guidelines import Guideline
    from notespan.llm.chat import Message


def schema(
    name: Annotated[
        str | None,
        typer.Argument(help="A built-in guideline, a YAML file, a JSON Schema or an annotation.conf."),
    ] = None,
    as_json: Annotated[
        bool, typer.Option("--json", help="The strict JSON Schema of a model's reply.")
    ] = False,
    python: Annotated[bool, typer.Option("--python", help="The result types, as Python source.")] = False,
    brat: Annotated[bool, typer.Option("--brat", help="An annotation.conf for brat.")] = False,
    prompt: Annotated[bool, typer.Option("--prompt", help="The fixed part of the prompt.")] = False,
    check: Annotated[
        bool, typer.Option("--check", help="What would hurt extraction. Exit 1 on a problem.")
    ] = False,
    gold: Annotated[
        Path | None, typer.Option(help="With --check: also where these labelled notes disagree.")
    ] = None,
    for_editors: Annotated[
        bool, typer.Option("--for-editors", help="The JSON Schema of guideline files. Takes no NAME.")
    ] = False,
) -> None:
    """Print what a guideline compiles to, or check it. The JSON Schema is the default."""
    from notespan.guidelines import BUILT_IN, load_event_guideline, load_guideline
    from notespan.guidelines.brat_conf import annotation_conf
    from notespan.schemas.result_types import python_source
    from notespan.schemas.strict import strict_schema

    if as_json + python + brat + prompt + check + for_editors > 1:
        raise UsageError("choose one of --json, --python, --brat, --prompt, --check and --for-editors.")
    if gold and not check:
        raise UsageError("--gold is for checking. Add --check.")
    if for_editors:
        from notespan.guidelines.format_schema import format_schema_text

        print(format_schema_text(), end="")
        return
    if name is None:
        raise UsageError(f"name a guideline: a file, or one of {', '.join(BUILT_IN)}.")
    if check:
        from notespan.authoring.check import check_guideline

        report = check_guideline(name, gold)
        print(report)
        raise typer.Exit(1 if report.problems else 0)
    guideline = load_guideline(name)
    if python:
        print(python_source(guideline), end="")
    elif brat:
        print(annotation_conf(load_event_guideline(guideline)), end="")
    else:
        for reply_type, messages in _questions(guideline):
            if prompt:
                print("\n\n".join(f"[{message['role']}]\n{message['content']}" for message in messages))
            else:
                print(json.dumps(strict_schema(reply_type), indent=2, ensure_ascii=False))


def _questions(guideline: "Guideline") -> "list[tuple[type[BaseModel], Sequence[Message]]]":
    """A record with too many fields for one reply is asked for in several."""
    from notespan.extractors.events.strategies import OneStep
    from notespan.extractors.records.requests import fixed_messages
    from notespan.guidelines import RecordGuideline
    from notespan.schemas.event_reply import EventReplyFormat
    from notespan.schemas.record_reply import reply_formats
    from notespan.tasks.answers import prompts

    if isinstance(guideline, RecordGuideline):
        if guideline.answers_questions:
            return [(it, prompts.fixed_messages(guideline, name)) for name, it in prompts.REPLY_TYPES.items()]
        return [(form.reply_type, fixed_messages(guideline, form)) for form in reply_formats(guideline)]
    question = OneStep(guideline, EventReplyFormat(guideline), None).question
    return [(question.reply_type, question.fixed)]
