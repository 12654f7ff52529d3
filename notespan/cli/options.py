"""Options that several commands take. A command asks for groups of them, and gets a dict of values."""

import inspect
from collections import defaultdict
from collections.abc import Callable
from functools import wraps
from pathlib import Path
from typing import Annotated, Any

from typer import Option
from typer.core import TyperCommand

from notespan.options import (
    CONCURRENCY,
    CONTEXT,
    TIMEOUT,
    VOTING_TEMPERATURE,
    InstructorMode,
    LabelsBy,
    Selection,
    Strategy,
    flag,
)
from notespan.parsers.tables import DateOrder

Group = dict[str, Any]
_LISTS = ("events", "keep_columns", "stages")


def _group(title: str, **options: tuple[Any, str, str]) -> Group:
    """Each option is its type, what stands for its value (for a switch, its flags), and its help."""
    return {
        name: Annotated[
            kind | None,
            Option(
                shown if kind is bool else flag(name),
                metavar=None if kind is bool else shown or None,
                help=help,
                show_default=False,
                rich_help_panel=title,
            ),
        ]
        for name, (kind, shown, help) in options.items()
    }


READING = _group(
    "Reading tables",
    id_column=(str, "NAME", "The note's id. The usual names are found."),
    text_column=(str, "NAME", "The note's text."),
    line_column=(str, "NAME", "Join a note's rows in this column's order."),
    patient_column=(str, "NAME", "The patient's id."),
    date_column=(str, "NAME", "The note's date."),
    date_order=(DateOrder, "", "How to read 01/02/2024."),
    keep_columns=(str, "A,B", "More columns to carry to the output."),
    encoding=(str, "NAME", "Of text files too. [default: utf-8]"),
)
CHOOSING = _group(
    "What to extract with",
    events=(str, "A,B", "Only these event types."),
    weights=(Path, "DIR", "A local model made by `notespan train`."),
)
MODEL = _group(
    "The LLM",
    model=(str, "NAME", "Send the input to this model (on Azure, this deployment)."),
    base_url=(str, "URL", "An OpenAI-compatible endpoint. [default: OpenAI]"),
    api_version=(str, "DATE", "Use Azure's dated API, not v1."),
    entra=(bool, "--entra", "Sign in to Azure with Microsoft Entra."),
    temperature=(float, "X", f"[default: 0, or {VOTING_TEMPERATURE} for votes, if the model allows it]"),
    max_tokens=(int, "N", "Per reply. [default: by the input's length]"),
    reasoning_effort=(str, "LEVEL", "Such as none, low or high."),
    cache_marks=(
        bool,
        "--cache-marks/--no-cache-marks",
        "Mark the guideline for caching. [default: by model]",
    ),
    instructor=(InstructorMode, "", "For an endpoint without strict output."),
)
PACE = _group(
    "The LLM",
    concurrency=(int, "N", f"The most requests at once. [default: {CONCURRENCY}]"),
    timeout=(float, "SECONDS", f"The wait for a reply. [default: {TIMEOUT}]"),
    token_budget=(int, "N", "Stop after this many tokens, in and out."),
)
ENDPOINT = MODEL | PACE
RELIABILITY = _group(
    "More reliable, for more requests",
    votes=(int, "R", "Ask R times, and keep what at least half of the samples found."),
    verify=(
        bool,
        "--verify/--no-verify",
        "Have the model check each finding against its evidence. [default: by guideline]",
    ),
    reflect=(
        bool,
        "--reflect/--no-reflect",
        "Have the model correct its own answer first. [default: with --verify]",
    ),
)
PROMPTING = (
    _group(
        "Prompting",
        examples=(Path, "GOLD", "Choose examples from these labelled notes."),
        select=(Selection, "", "How to choose them. [default: similar]"),
        shots=(int, "N", "How many to choose. [default: 3, or the guideline's own]"),
        embedding=(str, "NAME|DIR", "Compare notes by this sentence-embedding model, not by TF-IDF."),
    )
    | _group(
        "Prompting for events",
        strategy=(Strategy, "", "[default: one-step]"),
        hints=(
            bool,
            "--hints/--no-hints",
            "Point out words that are triggers in the examples. [default: on]",
        ),
        chunk_size=(int, "N", "Characters per request. [default: 12000]"),
        focus=(bool, "--focus", "Send only the sentences likely to matter."),
    )
    | _group(
        "Prompting for records",
        second_pass=(bool, "--second-pass", "Read the notes again for what the draft missed."),
        context=(int, "TOKENS", f"The model's window. Longer input is read in parts. [default: {CONTEXT}]"),
        labels_by=(LabelsBy, "", "What decides label fields. The classifier is fitted on --examples."),
    )
    | _group(
        "Prompting for questions", stages=(str, "A,B", "Only these of question, evidence, answer and links.")
    )
    | RELIABILITY
)


def taking(**groups: Group) -> Callable[[Callable[..., None]], Callable[..., None]]:
    """`@taking(options=ENDPOINT)` adds those options, and passes the ones that were given as `options`."""

    def decorate(command: Callable[..., None]) -> Callable[..., None]:
        @wraps(command)
        def gather(**given: Any) -> None:
            for parameter, group in groups.items():
                values = {name: given.pop(name) for name in group}
                given[parameter] = {name: _plain(name, it) for name, it in values.items() if it is not None}
            command(**given)

        own = [it for it in inspect.signature(command).parameters.values() if it.name not in groups]
        added = [
            inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, default=None, annotation=annotation)
            for group in groups.values()
            for name, annotation in group.items()
        ]
        vars(gather)["__signature__"] = inspect.Signature(own + added)
        gather.__annotations__ = {it.name: it.annotation for it in own + added}
        return gather

    return decorate


def _plain(name: str, value: Any) -> Any:
    if name in _LISTS:
        return [item.strip() for item in value.split(",") if item.strip()]
    return str(value) if isinstance(value, Path) else value


class Grouped(TyperCommand):
    """Help with a heading for each group. Typer does this only through rich, which is slow to import."""

    def format_options(self, ctx: Any, formatter: Any) -> None:
        sections = defaultdict(list)
        for parameter in self.get_params(ctx):
            if record := parameter.get_help_record(ctx):
                usual = "Arguments" if parameter.param_type_name == "argument" else "Options"
                sections[getattr(parameter, "rich_help_panel", None) or usual].append(record)
        for title, records in sections.items():
            with formatter.section(title):
                formatter.write_dl(records, col_max=24)
