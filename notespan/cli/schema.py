"""`notespan schema`."""

import json
from typing import TYPE_CHECKING, Annotated

import typer

from notespan.errors import UsageError

if TYPE_CHECKING:
    from collections.abc import Sequence

    from pydantic import BaseModel

    from notespan.extractors.llm.chat import Message
    from notespan.guidelines import Guideline


def schema(
    name: Annotated[
        str, typer.Argument(help="A built-in guideline, a YAML file, a JSON Schema or an annotation.conf.")
    ],
    as_json: Annotated[
        bool, typer.Option("--json", help="The strict JSON Schema of a model's reply.")
    ] = False,
    python: Annotated[bool, typer.Option("--python", help="The result types, as Python source.")] = False,
    brat: Annotated[bool, typer.Option("--brat", help="An annotation.conf for brat.")] = False,
    prompt: Annotated[bool, typer.Option("--prompt", help="The fixed part of the prompt.")] = False,
) -> None:
    """Print what a guideline compiles to. The JSON Schema is the default."""
    from notespan.guidelines import load_event_guideline, load_guideline
    from notespan.guidelines.brat_conf import annotation_conf
    from notespan.schemas.python_source import python_source
    from notespan.schemas.strict import strict_schema

    if as_json + python + brat + prompt > 1:
        raise UsageError("choose one of --json, --python, --brat and --prompt.")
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
    from notespan.extractors.llm.event_strategies import OneStep
    from notespan.extractors.records.drafting import fixed_messages
    from notespan.guidelines import RecordGuideline
    from notespan.schemas.event_reply import EventReplyFormat
    from notespan.schemas.record_reply import reply_formats

    if isinstance(guideline, RecordGuideline):
        return [(form.reply_type, fixed_messages(guideline, form)) for form in reply_formats(guideline)]
    question = OneStep(guideline, EventReplyFormat(guideline), None).question
    return [(question.reply_type, question.fixed)]
