"""The report for a governance board: one HTML page, with no script, no patient's id and no note."""

from collections.abc import Iterable, Iterator, Sequence
from datetime import date
from html import escape
from pathlib import Path

from notespan.validation import sheet
from notespan.validation.estimates import Estimate, half_width
from notespan.validation.measures import AnswerScores
from notespan.validation.sheet import MEASURES, Validation, percent

_POLICY = "default-src 'none'; style-src 'unsafe-inline'"
_TERMS = (
    "Sensitivity is the share of the patients with a finding whom notespan found. Specificity is the share of"
    " those without it whom notespan did not flag. PPV is the share of flagged patients who have it, and NPV"
    " the share of the others who do not. Each is a percentage beside its 95% interval, on a line from 0"
    " to 100. “Flagged” counts all with that answer, and “Reviewed” those of them who were checked. “False”"
    " and “Missed” count the errors in the reviewed charts. A dash means that no reviewed chart bears on"
    " the figure. An interval of more than 50 points is shown without its estimate, which would mislead."
)
_INTERVALS = (
    "PPV and NPV are weighted shares. Sensitivity, specificity and prevalence follow from them and from the"
    " number of patients who were flagged. Each lower bound allows for one more chart, of the greatest"
    " weight, being wrong, and each upper bound for its being right. With equal weights this is the exact"
    " Clopper–Pearson interval. So a stratum in which no error was seen is not taken to have none. The"
    " intervals are not adjusted for their number, and do not allow for mistakes in the true values."
)


def report_html(found: Validation) -> str:
    style = (Path(__file__).parent / "report.css").read_text(encoding="utf-8")
    title = f"Validation of {found.run['Guideline']} against {'chart review' if found.aim else 'true values'}"
    return "\n".join(
        [
            '<!doctype html>\n<html lang="en">\n<meta charset="utf-8">',
            f'<meta http-equiv="Content-Security-Policy" content="{_POLICY}">',
            '<meta name="viewport" content="width=device-width, initial-scale=1">',
            _tag("title", title),
            f"<style>{style}</style>",
            _tag("h1", title),
            *_summary(found),
            *_results(found),
            *_groups(found),
            *_method(found),
            _tag("h2", "The run"),
            "<dl>",
            *(_tag("dt", name) + _tag("dd", fact) for name, fact in found.run.items()),
            "</dl>",
            _tag("footer", f"Written by notespan on {date.today()}. It names no patient and quotes no note."),
            "</html>\n",
        ]
    )


def _summary(found: Validation) -> Iterator[str]:
    by = f" by {found.reviewers} reviewer{'s' * (found.reviewers > 1)}" if found.reviewers else ""
    yield _tag(
        "p.lead",
        f"notespan read the notes of {found.patients:,} patients. Its answers for {found.reviewed:,} of them"
        f" were checked{by}, and the figures below are estimates for all {found.patients:,}.",
    )
    yield from (_tag("p.caution", it[0].upper() + it[1:]) for it in (found.doubt, *found.cautions) if it)


def _results(found: Validation) -> Iterator[str]:
    yield _tag("h2", "Findings")
    yield _plots(_plot_row(_title(*names), it) for *names, it in _answers(found, True))
    yield _tag("p.key", _TERMS)
    if others := [_plot_row(_title(*names), it) for *names, it in _answers(found, False)]:
        yield _folded("The other answers", _plots(others))
    if found.numbers:
        yield _tag("h2", "Numbers")
        yield _table(sheet.NUMBERS, sheet.number_rows(found))
        yield _tag(
            "p.key",
            "These are the charts in which both sides have a number. An error is notespan's number less the"
            " true one. Two numbers are equal if notespan's rounds to the true one. The intervals allow for"
            " one more chart that is out by the whole range of these numbers.",
        )
    yield _tag("h2", "Agreement between reviewers")
    if found.agreement:
        yield _table(sheet.AGREEMENT, sheet.agreement_rows(found.agreement))
        yield _tag(
            "p.key",
            "These are the charts that two people answered apart, before any disagreement was settled. They"
            " are not weighted. Cohen's kappa is 1 for full agreement, and 0 for what chance would give.",
        )
    else:
        yield _tag("p", "It is not known, since no patient has the separate answers of two reviewers.")


def _groups(found: Validation) -> Iterator[str]:
    for column, groups in found.groups.items():
        yield _tag("h2", f"By {column}")
        sizes = (f"{value}: {it.reviewed:,} of {it.patients:,}" for value, it in groups.items())
        yield _tag("p.key", f"Patients reviewed. {'; '.join(sizes)}.")
        rows = []
        for name, answer, _ in _answers(found, True):
            rows.append(f'<tr class="heading"><th colspan="10">{escape(_title(name, answer))}</th></tr>')
            rows += [_plot_row(value, it.answers[name][answer]) for value, it in groups.items()]
        yield _plots(rows)
        numbers = {value: sheet.number_rows(it) for value, it in groups.items()}
        agreed = {value: sheet.agreement_rows(it.agreement) for value, it in groups.items()}
        for title, header, tables in (
            ("Numbers", sheet.NUMBERS, numbers),
            ("Agreement", sheet.AGREEMENT, agreed),
        ):
            if lines := [[f"{row[0]}, {value}", *row[1:]] for value, own in tables.items() for row in own]:
                yield _folded(f"{title} by {column}", _table(header, sorted(lines)))


def _method(found: Validation) -> Iterator[str]:
    yield _tag("h2", "Method")
    if not (aim := found.aim):
        yield _tag(
            "p",
            "The true values came from a table. notespan did not choose its patients, and cannot tell whether"
            " it was filled in blind. For each variable, the patients in the table are weighted to stand for"
            " all who got the same answer from notespan. That is sound if they were chosen at random, or at"
            " random within those answers. It is not if they were chosen for what is true of them.",
        )
    else:
        margins = {"PPV and NPV": aim.margin, "sensitivity": aim.sensitivity_margin}
        wanted = " and ".join(f"±{100 * it:g} points for {name}" for name, it in margins.items() if it)
        size = f"planned for margins of {wanted}, at a PPV and sensitivity of {aim.expect:.0%}"
        yield _tag(
            "p",
            "Each patient with a note in the window was put in the first stratum below that fits notespan's"
            f" answers, and a random sample was drawn from each with the seed {aim.seed}. Its size was"
            f" {'fixed beforehand' if aim.size else size}. The page for reviewers shows the patients in a"
            " shuffled order, and holds neither notespan's answers nor the strata. A reviewed chart's"
            " weight is the number of patients that it stands for.",
        )
        rows = (
            [
                name,
                *(f"{n:,}" for n in counts),
                f"{counts[0] / counts[2]:,.1f}" if counts[2] else sheet.UNKNOWN,
            ]
            for name, *counts in found.strata
        )
        yield _table(sheet.STRATA, rows)
    yield _tag("p", _INTERVALS)


def _answers(found: Validation, findings: bool) -> list[tuple[str, str, AnswerScores]]:
    return [
        (name, answer, it)
        for name, answers in found.answers.items()
        for answer, it in answers.items()
        if (answer in found.findings[name]) == findings
    ]


def _title(name: str, answer: str) -> str:
    return f"{name}: {answer}"


def _plots(rows: Iterable[str]) -> str:
    heads = [
        *(_tag("th", it) for it in ("", *sheet.COUNTS)),
        *(_tag("th.plot", it) for it in MEASURES.values()),
    ]
    head = "".join([*heads, _tag("th", "Prevalence")])
    return (
        f'<div class="wide"><table class="plots"><thead><tr>{head}</tr></thead>{"".join(rows)}</table></div>'
    )


def _plot_row(title: str, scores: AnswerScores) -> str:
    counts = "".join(_tag("td", it) for it in sheet.count_cells(scores))
    plots = "".join(f'<td class="plot">{_plot(getattr(scores, it))}</td>' for it in MEASURES)
    return f"<tr>{_tag('th', title)}{counts}{plots}<td>{_figure(scores.prevalence)}</td></tr>"


def _figure(estimate: Estimate | None) -> str:
    value, _, interval = percent(estimate).partition(" ")
    return f"{value} {_tag('small', interval)}"


def _plot(estimate: Estimate | None) -> str:
    if not estimate:
        return sheet.UNKNOWN
    value, low, high = (f"{it or 0:.1%}" for it in estimate)
    ticks = "".join(f'<line class="axis" x1="{x}%" x2="{x}%" y1="10%" y2="90%"/>' for x in (0, 50, 100))
    label, dot = _figure(estimate), f'<circle cx="{value}" cy="50%" r="3.5"/>'
    if half_width(estimate) > sheet.TOO_WIDE:
        label, dot = label.partition(" ")[2], ""
    return (
        f'{label}<div><svg aria-hidden="true">{ticks}'
        '<line class="axis" x2="100%" y1="50%" y2="50%"/>'
        f'<line class="interval" x1="{low}" x2="{high}" y1="50%" y2="50%"/>'
        f"{dot}</svg></div>"
    )


def _table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    head = "".join(_tag("th", it) for it in header)
    body = "".join(
        f"<tr>{_tag('th', row[0])}{''.join(_tag('td', it) for it in row[1:])}</tr>" for row in rows
    )
    return f'<div class="wide"><table><thead><tr>{head}</tr></thead>{body}</table></div>'


def _folded(title: str, content: str) -> str:
    return f"<details>{_tag('summary', title)}{content}</details>"


def _tag(selector: str, text: str) -> str:
    name, _, style = selector.partition(".")
    return f"""<{name}{f' class="{style}"' if style else ""}>{escape(text)}</{name}>"""
