"""`notespan score`."""

import json
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

import typer
from typer.core import TyperCommand

from notespan.cli.patients import DateOrderOption, Encoding, IndexDate, Window
from notespan.errors import InputError, UsageError, warn
from notespan.options import flag

if TYPE_CHECKING:
    from notespan.scoring.sheets import Sheet

_LIST_OPTION = "--labeled_args"
_FOR_PATIENTS = ("by", "report", "index_date", "window", "date_order", "encoding")

Triggers = Annotated[
    Literal["exact", "overlap", "min_dist"],
    typer.Option("--score_trig", help="When a trigger is the same as the gold's."),
]
Spans = Annotated[
    Literal["exact", "overlap", "partial"],
    typer.Option("--score_span", help="When a span argument is the same as the gold's."),
]
Labels = Annotated[
    Literal["exact", "overlap", "label"],
    typer.Option("--score_labeled", help="When a labelled argument is the same as the gold's."),
]


class ScoreCommand(TyperCommand):
    """Lets `--labeled_args A B C` take all the words up to the next option, as the official scorer does."""

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        spread: list[str] = []
        for word in args:
            if spread[-2:-1] == [_LIST_OPTION] and not word.startswith("-"):
                spread.append(_LIST_OPTION)
            spread.append(word)
        return super().parse_args(ctx, spread)


def score(
    context: typer.Context,
    gold: Annotated[
        Path,
        typer.Argument(
            help="A BRAT folder, an annotation tool's export or a results file (JSONL)."
            " For records, also a CSV or a folder of JSON."
            " For answers, also ArchEHR-QA's key or XML."
            " For patients, a chart review's saved file, a folder of those, or a table of true values."
            " By itself, a filled rating sheet, a review page's ratings, or a folder of them."
        ),
    ],
    predicted: Annotated[
        Path | None,
        typer.Argument(
            help="In any of the forms that GOLD takes. For patients, the sample's folder, or results."
        ),
    ] = None,
    output: Annotated[
        Path | None, typer.Argument(metavar="[OUT.csv]", help="Write the official n2c2 scorer's CSV here.")
    ] = None,
    score_trig: Triggers = "overlap",
    score_span: Spans = "exact",
    score_labeled: Labels = "label",
    labeled_args: Annotated[
        list[str] | None,
        typer.Option(
            _LIST_OPTION, metavar="NAME...", help="The labelled arguments. By default, the files say."
        ),
    ] = None,
    include_detailed: Annotated[
        bool, typer.Option("--include_detailed", help="Also write OUT_detailed.csv, with each note's rows.")
    ] = False,
    events: Annotated[str | None, typer.Option(metavar="A,B", help="Score only these event types.")] = None,
    schema: Annotated[
        str | None, typer.Option(help="The gold's guideline. JSONL results of another are mapped into it.")
    ] = None,
    intervals: Annotated[bool, typer.Option("--intervals", help="Add 95% bootstrap intervals.")] = False,
    confusion: Annotated[
        bool, typer.Option("--confusion", help="Add tables of which label was given for which.")
    ] = False,
    compare: Annotated[
        Path | None,
        typer.Option(metavar="OTHER", help="Test the difference from another system's predictions."),
    ] = None,
    agreement: Annotated[
        bool,
        typer.Option("--agreement", help="The two sides are annotators: use the notes that both labelled."),
    ] = False,
    errors: Annotated[
        Path | None,
        typer.Option(metavar="FILE.csv", help="List each error here. It holds words of the notes."),
    ] = None,
    bertscore: Annotated[
        str | None,
        typer.Option(
            metavar="MODEL", help="Add BERTScore by this model, such as roberta-large (downloaded once)."
        ),
    ] = None,
    by: Annotated[
        str | None, typer.Option(metavar="A,B", help="For patients, also score by these kept columns.")
    ] = None,
    report: Annotated[
        Path | None, typer.Option(metavar="FILE.html", help="For patients, write a one-page report here.")
    ] = None,
    index_date: IndexDate = None,
    window: Window = None,
    date_order: DateOrderOption = None,
    encoding: Encoding = "utf-8",
    require_ok: Annotated[
        bool, typer.Option("--require-ok", help="Exit 1 if a gold note's prediction is missing or not ok.")
    ] = False,
    as_json: Annotated[bool, typer.Option("--json", help="Print JSON in place of the tables.")] = False,
    overwrite: Annotated[bool, typer.Option("--overwrite", help="Replace existing outputs.")] = False,
) -> None:
    """Score predictions against gold. Takes the arguments of the official n2c2 scorer."""
    from notespan.guidelines import guideline_file
    from notespan.overlap import refuse_overlap
    from notespan.parsers.corrections import saved_kind
    from notespan.parsers.tools import is_export
    from notespan.scoring.sheets import RecordSheet, event_sheet, refuse_other
    from notespan.tasks import task_to_score
    from notespan.validation import is_validation

    parsed = {"output": output, "errors": errors, "compare": compare}
    asked: dict[str, Any] = {
        name: parsed.get(name, value)
        for name, value in context.params.items()
        if name not in ("gold", "predicted", "schema", "as_json")
        and (source := context.get_parameter_source(name))
        and source.name != "DEFAULT"
    }
    for path in filter(None, (output, errors)):
        refuse_overlap(path, [guideline_file(schema)])
    sheet: Sheet
    two_raters = (agreement or not schema) and saved_kind(gold) == saved_kind(predicted) == "records"
    two_raters = two_raters and not errors
    two_sheets = gold.suffix.lower() == ".xlsx" or (agreement and gold.suffix.lower() == ".csv")
    if two_sheets and schema and predicted:
        from notespan.tasks.ratings import is_rating_sheet

        two_sheets = is_rating_sheet(gold)
    if is_validation(gold, predicted, schema):
        sheet = _patient_sheet(gold, predicted, schema, asked)
    elif option := next((it for it in _FOR_PATIENTS if it in asked), None):
        raise UsageError(
            f"{flag(option)} is for a chart review, or a table of true values with a patient column."
        )
    elif predicted is None and is_export(gold):
        if not agreement:
            raise UsageError("give both GOLD and PREDICTED, or --agreement for the export's two annotators.")
        asked.pop("require_ok", None)
        sheet = event_sheet(gold, None, schema=schema, **asked)
    elif predicted is None or two_raters or two_sheets:
        from notespan.tasks.ratings import score_ratings

        if gold.suffix.lower() in (".jsonl", ".ann") or saved_kind(gold) == "events":
            raise UsageError("give both GOLD and PREDICTED. Only a rating sheet is scored by itself.")
        refuse_other(asked, {"agreement"}, "rating sheets")
        scores = score_ratings(*filter(None, (gold, predicted)))
        sheet = RecordSheet(scores | (_kappa(gold, predicted, schema) if two_raters and agreement else {}))
    else:
        asked.pop("require_ok", None)
        task = task_to_score(gold, predicted, schema)
        sheet = task.score_sheet(gold, predicted, asked) if task else event_sheet(gold, predicted, **asked)
    print(json.dumps(sheet.as_dict(), indent=2) if as_json else sheet.as_text())
    raise typer.Exit(int(require_ok and not sheet.complete))


def _kappa(first: Path, second: Path | None, schema: str | None) -> dict[str, Any]:
    """Of the values that two reviewers left. Their ratings count even where they corrected nothing."""
    from notespan.tasks import task_to_score

    try:
        task = task_to_score(first, second, schema)
        return {"kappa": task.score(first, second, agreement=True).kappa} if task else {}
    except (InputError, UsageError) as error:
        warn(f"there is no kappa: {error}")
        return {}


def _patient_sheet(gold: Path, ours: Path | None, schema: str | None, asked: dict[str, Any]) -> "Sheet":
    from notespan.scoring.sheets import refuse_other
    from notespan.validation.study import score_any

    for always in ("require_ok", "intervals", "agreement"):
        asked.pop(always, None)
    refuse_other(asked, {*_FOR_PATIENTS, "overwrite"}, "patients")
    return score_any(gold, ours, schema=schema, **asked)
