"""What commands share: their messages, and options that they name by group and find by `given`."""

import sys
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import make_dataclass
from functools import cache
from pathlib import Path
from typing import Annotated, Any

import typer
from typer import Argument, Option
from typer.core import TyperCommand

from notespan.options import FLAGS, Flag, Keywords, flag
from notespan.parsers.notes import ReadOptions

TABLES = "Reading tables"
READING = {
    "id_column": Flag(TABLES, "NAME", "The column of the note's id. The usual names are found."),
    "text_column": Flag(TABLES, "NAME", "The column of the note's text."),
    "line_column": Flag(TABLES, "NAME", "Join a note's rows in this column's order."),
    "patient_column": Flag(TABLES, "NAME", "The column of the patient's id."),
    "date_column": Flag(TABLES, "NAME", "The column of the note's date."),
    "date_order": Flag(TABLES, "", "Whether the day or the month is first in 01/02/2024."),
    "keep_columns": Flag(TABLES, "A,B", "More columns to carry to the output."),
    "encoding": Flag(TABLES, "NAME", "The character encoding of tables and text files. [default: utf-8]"),
}
SHARED = READING | FLAGS

Sources = Annotated[
    list[str],
    Argument(
        metavar="NOTES",
        help="Text files, folders of them, tables (CSV, Excel, JSONL, Parquet), FHIR, or - for stdin.",
    ),
]
SchemaName = Annotated[
    str, Option("--schema", metavar="GUIDELINE", help="A built-in guideline's name, or a guideline file.")
]
FormatName = Annotated[
    str | None, Option("--format", metavar="NAME", help="The output's format. By default, its suffix says.")
]
NoText = Annotated[bool, Option("--no-text", help="Leave each note's whole text out.")]
Overwrite = Annotated[bool, Option("--overwrite", help="Replace an existing output.")]
Limit = Annotated[int | None, Option(min=1, metavar="N", help="Only the first N notes.")]
DryRun = Annotated[bool, Option("--dry-run", help="Say what would be sent where, and stop.")]
ResumableOutput = Annotated[
    Path | None,
    Option("--output", "-o", metavar="OUT", help="The file or folder to write. The same command resumes."),
]


def with_options(*wanted: str) -> type[TyperCommand]:
    """A class of command that also takes these shared options, each named by itself or by its group."""
    names = [name for name, it in SHARED.items() if name in wanted or it.group in wanted]

    class Command(TyperCommand):
        shared = names

        def __init__(self, *arguments: Any, **keywords: Any) -> None:
            super().__init__(*arguments, **keywords)
            self.params += [_parameters()[name] for name in names]

        def invoke(self, ctx: Any) -> Any:
            ctx.obj = {name: ctx.params.pop(name) for name in names}
            return super().invoke(ctx)

        def format_options(self, ctx: Any, formatter: Any) -> None:
            """With a heading for each group. Typer does this only through rich, which is slow to import."""
            sections = defaultdict(list)
            for parameter in self.get_params(ctx):
                if record := parameter.get_help_record(ctx):
                    usual = "Arguments" if parameter.param_type_name == "argument" else "Options"
                    title = SHARED[parameter.name].group if parameter.name in names else usual
                    sections[title].append(record)
            for title, records in sections.items():
                with formatter.section(title):
                    formatter.write_dl(records, col_max=24)

    return Command


def given(context: typer.Context, among: Mapping[str, Flag] = FLAGS) -> dict[str, Any]:
    """The shared options that were given, as Python would take them."""
    values = {name: it for name, it in context.obj.items() if name in among and it is not None}
    return {name: listed(it) if among[name].shown == "A,B" else it for name, it in values.items()}


def listed(names: str) -> list[str]:
    return [name.strip() for name in names.split(",") if name.strip()]


@cache
def _parameters() -> dict[str | None, Any]:
    """Typer makes them, from a dataclass with a field for each."""
    types = ReadOptions.__annotations__ | Keywords.__annotations__
    fields = []
    for name, (_, shown, help, _) in SHARED.items():
        kind = types[name] if types[name] in (bool, int, float) or not shown else str
        flags, metavar = (shown, None) if kind is bool else (flag(name), shown or None)
        option = Option(flags, metavar=metavar, help=help, show_default=False)
        fields.append((name, Annotated[kind | None, option], None))
    holder = typer.Typer(add_completion=False)
    holder.command()(make_dataclass("SharedOptions", fields))
    return {parameter.name: parameter for parameter in typer.main.get_command(holder).params}


def say(message: str) -> None:
    print(message, file=sys.stderr, flush=True)


def counted(number: int, thing: str) -> str:
    return f"{number:,} {thing}{'' if number == 1 else 's'}"
