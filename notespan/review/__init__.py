"""The review page: results beside their notes, in one HTML file that makes no request."""

import html
import warnings
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, Unpack

from notespan.errors import InputError, NotespanWarning, UsageError, warn
from notespan.files import writing
from notespan.guidelines import Guideline, guideline_file, load_event_guideline, load_guideline
from notespan.guidelines.loader import built_in
from notespan.model import AnyResult, Json, Outcome, RecordResult, Result, leaves
from notespan.overlap import check_output
from notespan.parsers.brat import is_brat
from notespan.parsers.gold import exported_from, markup_files, read_labelled
from notespan.parsers.tools import is_export
from notespan.review.document import document
from notespan.review.events import Gold, event_data
from notespan.review.records import record_data
from notespan.scoring.events import ScoreOptions, score
from notespan.tasks.outputs import read_any


def write_page(
    source: Path,
    output: Path,
    gold: Path | None = None,
    *,
    overwrite: bool = False,
    **options: Unpack[ScoreOptions],
) -> Counter[Outcome]:
    """Returns how many notes have each outcome. The options are those of `score`."""
    if output.suffix.lower() not in (".html", ".htm") or output.is_dir():
        raise UsageError(f"{output}: the page is one HTML file. Give it a name that ends in .html.")
    check_output(output, [source, gold, guideline_file(options.get("schema"))], overwrite)
    named = load_guideline(schema) if (schema := options.get("schema")) else None
    results = _read(source, named)
    guideline = named or built_in(results[0].guideline)
    compared = _compare(gold, source, results, named, guideline, options) if gold else None
    if guideline is None and isinstance(results[0], Result):
        warn(f"the page offers only the labels that occur in {source}. For all of them, pass --schema.")
    with writing(output) as file:
        file.writelines(_page(results, guideline, compared, {"title": source.name, "stem": source.stem}))
    return Counter(result.outcome for result in results)


def notebook_html(result: AnyResult) -> str:
    """A frame that shares neither styles nor rights with the notebook. A cell cannot keep edits."""
    page = "".join(_page([result], built_in(result.guideline), None, {"embedded": True}))
    return (
        f'<iframe sandbox="allow-scripts" title="notespan result" srcdoc="{html.escape(page)}"'
        f' style="width:100%;height:{_frame_height(result)}px;border:0;resize:vertical"></iframe>'
    )


def _page(results: Sequence[Any], guideline: Any, gold: Gold | None, settings: Json) -> Iterator[str]:
    """The results are all of one kind, which is the guideline's."""
    records = isinstance(results[0], RecordResult)
    notes, index = record_data(results, guideline) if records else event_data(results, guideline, gold)
    index["hasCodes"] = bool(index["concepts"] or (guideline and guideline.vocabularies))
    return document("records" if records else "events", notes, index | settings)


def _read(source: Path, guideline: Guideline | None) -> list[AnyResult]:
    results = list(read_any(source, guideline))
    if not results:
        raise InputError(f"{source}: there are no results here to review.")
    records = {isinstance(result, RecordResult) for result in results}
    if len(records) > 1:
        raise InputError(f"{source} holds both events and records. Review each kind from its own file.")
    name, count = Counter(result.id for result in results).most_common(1)[0]
    if count > 1:
        raise InputError(f"{source}: two notes have the id {name!r}. Keep one of them.")
    return results


def _compare(
    path: Path,
    source: Path,
    results: Sequence[AnyResult],
    named: Guideline | None,
    guideline: Guideline | None,
    options: ScoreOptions,
) -> Gold:
    events = [result for result in results if isinstance(result, Result)]
    if not events:
        raise UsageError("--gold compares events, and these results are records. Use `notespan score`.")
    # As `score` reads them: markup in the guideline's terms, what has a mapping mapped, other BRAT as it is.
    as_it_is = is_brat(path) and not is_export(path)
    as_it_is = as_it_is and not (named and exported_from(path, load_event_guideline(named)))
    terms = guideline if markup_files(path) else None if as_it_is else named
    notes = list(read_labelled(path, load_event_guideline(terms) if terms else None))
    stored = is_brat(source) and not markup_files(source)  # BRAT can hold more than its results do
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always", NotespanWarning)
        report = score(notes if markup_files(path) else path, source if stored else events, **options)
    for warning in caught:
        warnings.warn(warning.message, stacklevel=3)
    cautions = [str(it.message) for it in caught if it.category is NotespanWarning]
    return Gold({note.id: note for note in notes if note.outcome == "ok"}, report, cautions)


def _frame_height(result: AnyResult) -> int:
    """In pixels. A sandboxed frame cannot size itself, so this is a guess; what does not fit scrolls."""
    if isinstance(result, RecordResult):
        texts = [source.text or "" for source in result.sources.values()]
        beside = 70 * sum(1 for _ in leaves(result.record))
    else:
        texts = [result.text or ""]
        beside = sum(58 + 25 * (len(event.labels) + len(event.spans)) for event in result.events)
        beside += 36 * len(result.relations)
    lines = sum(len(line) // 55 + 1 for text in texts for line in text.split("\n"))
    notices = 70 * (result.outcome != "ok") + 60 * len(result.rejected)
    return min(620, 90 + max(32 * lines + notices, beside, 70))
