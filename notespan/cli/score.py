"""`notespan score`."""

import json
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal, cast

import typer
from typer.core import TyperCommand

from notespan.errors import UsageError
from notespan.files import refuse_existing

if TYPE_CHECKING:
    from notespan.guidelines import RecordGuideline
    from notespan.scoring.events import ScoreOptions

_LIST_OPTION = "--labeled_args"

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
            help="A BRAT folder or a results file (JSONL). For records, also a CSV or a folder of JSON."
            " For answers, also ArchEHR-QA's key or XML."
            " By itself, a filled rating sheet or a folder of them."
        ),
    ],
    predicted: Annotated[Path | None, typer.Argument(help="In any of the forms that GOLD takes.")] = None,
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
    intervals: Annotated[
        bool, typer.Option("--intervals", help="Add 95% bootstrap intervals of F1.")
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
    require_ok: Annotated[
        bool, typer.Option("--require-ok", help="Exit 1 if a gold note's prediction is missing or not ok.")
    ] = False,
    as_json: Annotated[bool, typer.Option("--json", help="Print JSON in place of the tables.")] = False,
    overwrite: Annotated[bool, typer.Option("--overwrite", help="Replace existing outputs.")] = False,
) -> None:
    """Score predictions against gold. Takes the arguments of the official n2c2 scorer."""
    if predicted is None or gold.suffix.lower() == ".xlsx":
        from notespan.cli.score_view import as_text
        from notespan.scoring.ratings import score_ratings

        if gold.suffix.lower() in (".jsonl", ".ann"):
            raise UsageError("give both GOLD and PREDICTED. Only a rating sheet is scored by itself.")
        _only(context, {"schema"}, "rating sheets")
        found = score_ratings(*filter(None, (gold, predicted)))
        print(json.dumps(found, indent=2) if as_json else as_text(found))
        return
    if guideline := _record_guideline(schema, gold, predicted):
        from notespan.cli.score_view import as_text, record_findings

        _only(context, {"schema", "compare", "intervals", "bertscore", "require_ok"}, "records")
        found, complete = record_findings(
            gold, predicted, guideline, other=compare, intervals=intervals, bertscore=bertscore
        )
        print(json.dumps(found, indent=2) if as_json else as_text(found))
        raise typer.Exit(int(require_ok and not complete))
    if bertscore:
        raise UsageError(
            "--bertscore is for text. Name note-section, visit-note or patient-answer with --schema."
        )
    if include_detailed and not output:
        raise UsageError("--include_detailed writes beside OUT.csv. Name that file after GOLD and PREDICTED.")
    if agreement and compare:
        raise UsageError(
            "--agreement is between two annotators, and --compare between two systems. Choose one."
        )
    detailed = output.with_stem(f"{output.stem}_detailed") if output and include_detailed else None
    _check_outputs(
        [path for path in (output, detailed, errors) if path], [gold, predicted, compare], overwrite
    )

    from notespan import scoring
    from notespan.cli.score_view import Findings
    from notespan.scoring.tally import write_differences

    criteria = {"score_trig": score_trig, "score_span": score_span, "score_labeled": score_labeled}
    options = cast(
        "ScoreOptions", criteria | {"labeled_args": labeled_args, "events": events, "schema": schema}
    )
    if compare:
        comparison = scoring.compare(gold, predicted, compare, **options)
        findings = Findings(comparison.first, comparison=comparison)
    elif agreement:
        agreed = scoring.agreement(gold, predicted, **options)
        findings = Findings(agreed.report, kappa=agreed.kappa)
    else:
        findings = Findings(scoring.score(gold, predicted, **options))
    if intervals:
        findings.intervals = findings.report.intervals()

    if output:
        findings.report.write_csv(output)
    if detailed:
        findings.report.write_detailed_csv(detailed)
    if errors:
        write_differences(findings.report.errors, errors)
    print(json.dumps(findings.as_dict(), indent=2) if as_json else findings.as_text())
    reports = [findings.report, *([findings.comparison.second] if findings.comparison else [])]
    raise typer.Exit(int(require_ok and not all(report.complete for report in reports)))


def _record_guideline(schema: str | None, gold: Path, predicted: Path) -> "RecordGuideline | None":
    """The one that --schema names, or else the built-in one that the predictions do."""
    from notespan.guidelines import BUILT_IN, RecordGuideline, load_guideline
    from notespan.model import RecordResult
    from notespan.parsers.record_gold import is_jsonl
    from notespan.parsers.results import read_results

    if (
        not schema
        and is_jsonl(predicted)
        and isinstance(first := next(read_results(predicted), None), RecordResult)
    ):
        if first.guideline not in BUILT_IN:
            raise UsageError(f"{predicted} holds records. Name their guideline with --schema.")
        schema = first.guideline
    if not schema and predicted.suffix.lower() == ".csv":
        raise UsageError(f"{predicted} is a table. Name its guideline with --schema, such as note-section.")
    if not schema and gold.suffix.lower() in (".xml", ".json") and predicted.suffix.lower() == ".json":
        raise UsageError(f"name the guideline of {predicted} with --schema, such as patient-answer.")
    guideline = load_guideline(schema) if schema else None
    return guideline if isinstance(guideline, RecordGuideline) else None


def _only(context: typer.Context, options: set[str], what: str) -> None:
    for parameter in context.command.params:
        source = context.get_parameter_source(parameter.name or "")
        if (
            parameter.name not in {"gold", "predicted", "as_json", *options}
            and source
            and source.name != "DEFAULT"
        ):
            given = "OUT.csv" if parameter.name == "output" else parameter.opts[0]
            raise UsageError(f"{given} is not for {what}. Leave it out.")


def _check_outputs(outputs: list[Path], inputs: list[Path | None], overwrite: bool) -> None:
    taken = {path.resolve() for path in inputs if path}
    for path in outputs:
        if path.resolve() in taken or path.is_dir():
            raise UsageError(f"{path} is a folder, an input or another output. Name a new CSV file.")
        taken.add(path.resolve())
        refuse_existing(path, overwrite)
