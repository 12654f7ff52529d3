"""The commands. They only parse and print, and import the engine late so that `--help` is quick."""

import io
import sys
import warnings
from collections.abc import Sequence

import typer

from notespan.cli.ask import ask
from notespan.cli.batch import batch
from notespan.cli.convert import convert
from notespan.cli.draft import draft
from notespan.cli.extract import extract
from notespan.cli.optimize import optimize
from notespan.cli.options import Grouped
from notespan.cli.review import review
from notespan.cli.rollup import rollup
from notespan.cli.schema import schema
from notespan.cli.score import ScoreCommand, score
from notespan.cli.train import train
from notespan.errors import NotespanError, NotespanWarning

app = typer.Typer(
    help="Typed extraction from clinical notes, with every fact tied to the characters that state it.",
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,  # its tracebacks can show local variables, which hold notes
    context_settings={"help_option_names": ["-h", "--help"]},
)

app.command(cls=Grouped)(extract)
app.command(cls=Grouped)(ask)
app.command()(schema)
app.command()(convert)
app.command()(review)
app.command()(rollup)
app.command(cls=ScoreCommand)(score)
app.command()(train)
app.command(cls=Grouped)(draft)
app.command(cls=Grouped)(optimize)
app.add_typer(batch, name="batch")


def main(arguments: Sequence[str] | None = None) -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", newline="\n")  # Windows would choose both for a pipe
    with warnings.catch_warnings():
        warnings.simplefilter("default", NotespanWarning)
        warnings.showwarning = lambda message, *_, **__: print(f"warning: {message}", file=sys.stderr)
        try:
            app(arguments, prog_name="notespan")
        except NotespanError as error:
            print(f"error: {error}", file=sys.stderr)
            sys.exit(2)
        except OSError as error:
            print(f"error: {error.filename or 'cannot go on'}: {error.strerror}.", file=sys.stderr)
            sys.exit(2)


def extract_main() -> None:
    sys.argv.insert(1, "extract")  # on Windows, typer expands *.txt only in arguments that it reads itself
    main()
