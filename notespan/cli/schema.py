"""`notespan schema`."""

import json
from typing import Annotated

import typer

from notespan.errors import UsageError


def schema(
    name: Annotated[str, typer.Argument(help="A built-in guideline, a YAML file or an annotation.conf.")],
    as_json: Annotated[
        bool, typer.Option("--json", help="The strict JSON Schema of a model's reply.")
    ] = False,
    python: Annotated[bool, typer.Option("--python", help="The result types, as Python source.")] = False,
    brat: Annotated[bool, typer.Option("--brat", help="An annotation.conf for brat.")] = False,
    prompt: Annotated[bool, typer.Option("--prompt", help="The fixed part of the prompt.")] = False,
) -> None:
    """Print what a guideline compiles to. The JSON Schema is the default."""
    from notespan.extractors.llm.event_strategies import OneStep
    from notespan.guidelines import load_guideline
    from notespan.guidelines.brat_conf import annotation_conf
    from notespan.schemas.event_reply import EventReplyFormat
    from notespan.schemas.python_source import python_source
    from notespan.schemas.strict import strict_schema

    if as_json + python + brat + prompt > 1:
        raise UsageError("choose one of --json, --python, --brat and --prompt.")
    guideline = load_guideline(name)
    if python:
        print(python_source(guideline), end="")
    elif brat:
        print(annotation_conf(guideline), end="")
    elif prompt:
        messages = OneStep(guideline, EventReplyFormat(guideline), None).question.fixed
        print("\n\n".join(f"[{message['role']}]\n{message['content']}" for message in messages))
    else:
        print(json.dumps(strict_schema(EventReplyFormat(guideline).reply_type), indent=2, ensure_ascii=False))
