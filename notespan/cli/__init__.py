"""The commands. They only parse and print, and import the engine late so that `--help` is quick."""

import gc
import io
import sys
import warnings
from collections.abc import Sequence

import typer

from notespan.cli.batch import batch
from notespan.cli.extract import ask, extract
from notespan.cli.guidelines import draft, optimize, schema
from notespan.cli.interrupts import interruptible
from notespan.cli.options import TABLES, with_options
from notespan.cli.patients import rollup, sample
from notespan.cli.results import convert, review
from notespan.cli.score import ScoreCommand, score
from notespan.cli.train import train
from notespan.errors import NotespanError, NotespanWarning
from notespan.options import CHOICE, EXAMPLES, MODEL, PACE, PROMPTING, QUESTIONS, RELIABILITY

app = typer.Typer(
    help="Typed extraction from clinical notes, with every fact tied to the characters that state it.",
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,  # its tracebacks can show local variables, which hold notes
    context_settings={"help_option_names": ["-h", "--help"]},
)

app.command(cls=with_options(TABLES, CHOICE, MODEL, PACE, *PROMPTING))(extract)
app.command(cls=with_options(TABLES, MODEL, PACE, EXAMPLES, "context", QUESTIONS, RELIABILITY))(ask)
app.command()(schema)
app.command()(convert)
app.command()(review)
app.command()(rollup)
app.command()(sample)
app.command(cls=ScoreCommand)(score)
app.command()(train)
app.command(cls=with_options(MODEL, PACE))(draft)
app.command(cls=with_options(CHOICE, MODEL, PACE, *PROMPTING))(optimize)
app.add_typer(batch, name="batch")


def main(arguments: Sequence[str] | None = None) -> None:
    gc.set_threshold(50_000)  # At the usual 700, collections take a tenth of a command's start.
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", newline="\n")  # Windows would choose both for a pipe
    with warnings.catch_warnings():
        warnings.simplefilter("default", NotespanWarning)
        warnings.showwarning = lambda message, *_, **__: print(f"warning: {message}", file=sys.stderr)
        try:
            with interruptible():
                app(arguments, prog_name="notespan")
        except KeyboardInterrupt:
            sys.exit(130)
        except NotespanError as error:
            print(f"error: {error}", file=sys.stderr)
            sys.exit(2)
        except OSError as error:
            print(f"error: {error.filename or 'cannot go on'}: {error.strerror}.", file=sys.stderr)
            sys.exit(2)


def extract_main() -> None:
    sys.argv.insert(1, "extract")  # on Windows, typer expands *.txt only in arguments that it reads itself
    main()
