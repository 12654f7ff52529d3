"""The two steps around a chart review: drawing its sample, and scoring our answers against it."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from os import PathLike
from pathlib import Path
from typing import Any, Unpack

from notespan.errors import InputError, UsageError, choices, warn
from notespan.files import write_text, writing
from notespan.guidelines import Schema, guideline_file
from notespan.options import StrPath
from notespan.overlap import being_read, check_output
from notespan.parsers.exports.table import each_result
from notespan.parsers.tables.table import column_key
from notespan.patients import NOT_DOCUMENTED, NOT_PROCESSED
from notespan.patients.cohort import Results, RollupOptions, check_options
from notespan.scoring.events import listed_names
from notespan.validation import KEY, PAGE, TABLES, key_of, saved_charts
from notespan.validation.charts import chart_page, read_charts
from notespan.validation.design import Aim, Sample, draw
from notespan.validation.measures import Column, Scores, agreement
from notespan.validation.population import Population, read_population
from notespan.validation.report import report_html
from notespan.validation.sheet import ReviewAgreement, Validation
from notespan.validation.truth import (
    Reading,
    Truth,
    independent_readings,
    is_number,
    read_truth,
    saved_readings,
    true_answers,
)

SMALLEST_GROUP = 5
"""In reviewed patients. A smaller group says nothing, and its name could point to a person."""


def sample(
    results: Results,
    output: StrPath,
    schema: Schema | None = None,
    *,
    variables: Sequence[str] = (),
    margin: float | None = None,
    sensitivity_margin: float | None = None,
    size: int | None = None,
    expect: float = 0.9,
    seed: int = 0,
    overwrite: bool = False,
    **options: Unpack[RollupOptions],
) -> Sample:
    """Draw patients for a blind chart review, and write its page and its key into the folder `output`."""
    check_options(options)
    if size is not None and (margin, sensitivity_margin) != (None, None):
        raise UsageError("the size follows from the margins. Give either --size or those.")
    for flag, it in (("--margin", margin), ("--sensitivity-margin", sensitivity_margin)):
        if it is not None and not 0.01 <= it < 0.5:
            raise UsageError(f"{flag} is a share from 0.01 to under 0.5. For 10 points either way, give 0.1.")
    if not 0.5 <= expect <= 1:
        raise UsageError("--expect is a share from 0.5 to 1, such as 0.9.")
    folder = Path(output)
    if folder.is_file() or folder.suffix.lower() in (".html", ".json", ".csv"):
        raise UsageError(f"{folder}: a sample is a folder, with a page and a key in it. Name a folder.")
    inputs = _inputs(results, schema, options)
    for name in (KEY, PAGE):
        check_output(folder / name, inputs, overwrite)
    if not isinstance(results, str | PathLike) or not Path(results).is_file():
        results = list(each_result(results))  # They are gone through twice.
    population, days = read_population(results, schema, options, listed_names(variables))
    margin = None if size is not None else margin or 0.1
    aim = Aim(seed=seed, margin=margin, sensitivity_margin=sensitivity_margin, size=size, expect=expect)
    drawn = draw(population, aim)
    for caution in _unprocessed(population, population.questions):
        warn(caution)
    charts = read_charts(results, {patient: days[patient] for patient in drawn.drawn}, options)
    drawn.charts = {chart["id"]: chart["chart"] for chart in charts}
    with writing(folder / KEY) as key, writing(folder / PAGE) as page:
        key.write(drawn.model_dump_json() + "\n")
        page.writelines(chart_page(charts, population.questions, folder.resolve().name))
    return drawn


def score_any(truth: Truth, ours: Results | None, **options: Any) -> Validation | ReviewAgreement:
    """Without a sample or results, the reviewers' files can only be scored against each other."""
    if ours is not None and (key_of(ours) or not saved_charts(ours)):
        return score(truth, ours, **options)
    if any(options.values()):
        raise UsageError("these options need the folder of the sample. Give it after the reviewers' files.")
    return reviewer_agreement([*_sources(truth), *filter(None, [ours])])


def score(
    truth: Truth,
    ours: Results,
    schema: Schema | None = None,
    *,
    by: Sequence[str] = (),
    report: StrPath | None = None,
    overwrite: bool = False,
    **options: Unpack[RollupOptions],
) -> Validation:
    """Our answers against true values by patient. `ours` is the folder of a sample, or else results."""
    check_options(options)
    sources = _sources(truth)
    key = key_of(ours)
    if report:
        if Path(report).suffix.lower() not in (".html", ".htm") or Path(report).is_dir():
            raise UsageError(f"{report}: the report is one HTML file. Give it a name that ends in .html.")
        files = [file for it in sources if isinstance(it, Path) for file in saved_charts(it) or [it]]
        others = [key, key.with_name(PAGE)] if key else _inputs(ours, schema, options)
        check_output(Path(report), [*files, *others], overwrite)
    if key and (schema or options.keys() - {"encoding"}):
        raise UsageError("a sample has its own guideline, index dates and window. Leave those options out.")
    if not key and any(map(saved_charts, sources)):
        raise UsageError(
            "a chart review is scored against the folder that `notespan sample` wrote, which has its weights."
            " Give that in place of the results."
        )
    if not key and isinstance(ours, Path) and ours.suffix.lower() in TABLES:
        raise UsageError(
            f"{ours} is a table. Give the results that it was rolled up from, with the same --index-date and"
            " --window."
        )
    drawn = Sample.load(key) if key else None
    population = drawn.population if drawn else read_population(ours, schema, options, None)[0]
    readings = read_truth(sources, population.questions, options.get("encoding", "utf-8"))
    found = validate(population, readings, drawn, listed_names(by))
    for caution in found.cautions:
        warn(caution)
    if report:
        write_text(Path(report), report_html(found))
    return found


def reviewer_agreement(paths: Sequence[object]) -> ReviewAgreement:
    """From the files that reviewers of charts saved before they saw each other's."""
    readings = [it for path in paths for file in saved_charts(path) for it in saved_readings(file)]
    if len({(it.patient, it.chart) for it in readings}) > len({it.patient for it in readings}):
        raise InputError("these files are from pages with different notes. Give those of one sample.")
    numbers = {name for it in readings for name, own in it.answers.items() if any(map(is_number, own))}
    if not (found := agreement(independent_readings(readings).values(), numbers)):
        raise InputError(
            "no patient was finished by two reviewers apart. Give the files that each saved before opening"
            " the other's."
        )
    return ReviewAgreement(found)


def validate(
    population: Population, readings: list[Reading], drawn: Sample | None, by: Sequence[str] = ()
) -> Validation:
    position = {patient: at for at, patient in enumerate(population.patients)}
    eligible = set(drawn.drawn) if drawn else position.keys()
    strangers = {it.patient for it in readings} - eligible
    readings = [it for it in readings if it.patient in eligible]
    _check(readings, population, drawn, strangers)
    truth = {position[patient]: answers for patient, answers in true_answers(readings).items()}
    if not truth:
        raise InputError("no patient is finished yet. Finish each in the page, and save again.")
    columns = {
        name: Column(question, population.answers[name], true, drawn.stratum_of if drawn else None)
        for name, question in population.questions.items()
        if (true := {at: answers[name] for at, answers in truth.items() if name in answers})
    }
    alone = {position[patient]: own for patient, own in independent_readings(readings).items()}
    numbers = [name for name in columns if not population.questions[name].labels]

    def scores(members: Collection[int]) -> Scores:
        agreed = agreement((own for at, own in alone.items() if at in members), numbers)
        return Scores(
            len(members),
            sum(at in members for at in truth),
            {name: column.answers(members) for name, column in columns.items()},
            {name: errors for name in numbers if (errors := columns[name].errors(members))},
            {name: agreed[name] for name in columns if name in agreed},
        )

    found = Validation(**vars(scores(range(len(position)))), run=population.run)
    found.findings = {name: population.questions[name].findings for name in columns}
    found.reviewers = len({name for it in readings for name in it.reviewers})
    for column in by:
        found.groups[column] = {value: scores(it) for value, it in _groups(population, column, truth).items()}
    if drawn:
        reviewed = Counter(drawn.stratum_of[at] for at in truth)
        found.strata = [(it.name, it.patients, it.drawn, reviewed[n]) for n, it in enumerate(drawn.strata)]
        found.aim, found.complete = drawn.aim, len(truth) == len(drawn.drawn)
    found.cautions = list(_cautions(population, truth, columns, drawn, len(strangers)))
    return found


def _check(
    readings: list[Reading], population: Population, drawn: Sample | None, strangers: set[str]
) -> None:
    if strangers and not readings:
        where, known = ("sample", drawn.drawn) if drawn else ("results", population.patients)
        raise InputError(
            f"no patient with true values (such as {min(strangers)!r}) is in the {where} (such as"
            f" {known[0]!r}). Ids must match exactly, as text."
        )
    for it in readings:
        if drawn and it.chart not in (None, drawn.charts.get(it.patient)):
            raise InputError(
                f"the patient {it.patient!r} was reviewed with other notes or another window than this"
                " sample's. Give the folder whose page the reviewers used."
            )
        for name, question in population.questions.items():
            fits = question.labels.__contains__ if question.labels else is_number
            if it.finished and not all(
                own == NOT_DOCUMENTED or fits(own) for own in it.answers.get(name, ())
            ):
                raise InputError(
                    f"the patient {it.patient!r} has an answer that {name} does not allow. Give the file as"
                    " this sample's page saved it."
                )


def _groups(population: Population, column: str, reviewed: Collection[int]) -> dict[str, set[int]]:
    names = {column_key(name): name for name in population.kept}
    if column_key(column) not in names:
        raise UsageError(
            f"--by: {choices('kept column', column, population.kept)} `extract` keeps those that"
            " --keep-columns names."
        )
    values = population.kept[names[column_key(column)]]
    sizes = Counter(values[at] for at in reviewed)
    groups = defaultdict(set)
    for at, value in enumerate(values):
        groups[(value or "(empty)") if sizes[value] >= SMALLEST_GROUP else "(small groups)"].add(at)
    return dict(sorted(groups.items(), key=lambda it: (it[0].startswith("("), it[0])))


def _cautions(
    population: Population,
    truth: Mapping[int, Mapping[str, Counter[str]]],
    columns: Mapping[str, Column],
    drawn: Sample | None,
    strangers: int,
) -> Iterator[str]:
    """What a reader of the figures must know. None names a patient."""
    if drawn and (left := len(drawn.drawn) - len(truth)):
        yield (
            f"not all who were drawn have been reviewed ({left} of {len(drawn.drawn)} have not). The"
            " figures hold only if those were not passed over for what is in their notes."
        )
    if thin := {name: it.unrepresented for name, it in columns.items() if it.unrepresented}:
        yield (
            f"for {', '.join(thin)}, no chart was reviewed in some strata, which hold up to"
            f" {max(thin.values()):,} of the patients. The intervals are widened for them."
        )
    if disputed := sum(len(it) > 1 for answers in truth.values() for it in answers.values()):
        yield (
            f"reviewers still disagree on some answers ({disputed}). Until those are settled, each side"
            " counts in part."
        )
    yield from _unprocessed(population, columns)
    if strangers:
        where = "were not drawn" if drawn else "have no note in the results or their window"
        yield f"patients with true values who {where} are left out ({strangers:,})."
    if population.without_notes:
        yield f"patients with no note in the window are not in the population ({population.without_notes:,})."


def _unprocessed(population: Population, names: Collection[str]) -> Iterator[str]:
    counts = {name: population.answers[name].count(NOT_PROCESSED) for name in names}
    if failed := [f"{name} ({count:,})" for name, count in counts.items() if count]:
        yield (
            f"some patients' answer is “{NOT_PROCESSED}”, and whatever is true of them counts as missed:"
            f" {', '.join(failed)}. Their notes failed, or the model does not look for it."
        )


def _sources(truth: Truth) -> list[Any]:
    given: list[Any] = [truth] if isinstance(truth, str | PathLike) else list(truth)
    return [Path(it) if isinstance(it, str | PathLike) else it for it in given]


def _inputs(results: Results, schema: Schema | None, options: RollupOptions) -> list[StrPath | None]:
    paths = (it for it in (results, options.get("index_date")) if isinstance(it, str | PathLike))
    return [*paths, guideline_file(schema), *being_read()]
