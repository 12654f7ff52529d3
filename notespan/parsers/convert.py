"""From one format of labelled notes to another."""

from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from notespan.errors import UsageError
from notespan.files import refuse_existing
from notespan.guidelines import EventGuideline, Guideline
from notespan.model import AnyResult, Outcome
from notespan.parsers.brat import find_confs, is_brat, read_brat, write_brat
from notespan.parsers.corrections import is_corrections
from notespan.parsers.gold import is_results_file, markup_files, read_labelled
from notespan.parsers.outputs import output_format, write_results
from notespan.parsers.record_gold import checked_records
from notespan.parsers.results import read_results


def read_any(source: Path, guideline: Guideline | None = None) -> Iterator[AnyResult]:
    """Events or records, from any source. An events guideline has its events put into its own terms."""
    if isinstance(guideline, EventGuideline):
        return read_labelled(source, guideline)
    if guideline:
        return checked_records(read_any(source), source, guideline)
    if is_results_file(source) and not is_corrections(source):
        return read_results(source)
    return read_labelled(source)


def convert(
    source: Path,
    output: Path,
    format: str | None = None,
    *,
    guideline: Guideline | None = None,
    overwrite: bool = False,
) -> Counter[Outcome]:
    """Returns how many notes have each outcome. From BRAT to BRAT, without a guideline, nothing changes."""
    format = output_format(output, format)
    inner, outer = sorted((source.resolve(), output.resolve()), key=lambda path: -len(path.parts))
    if inner == outer or (format == "brat" and is_brat(source) and inner.is_relative_to(outer)):
        raise UsageError(f"writing {output} would change the input, {source}. Choose an output outside it.")
    refuse_existing(output, overwrite)
    if format == "brat" and guideline is None and is_brat(source) and not markup_files(source):
        return write_brat(read_brat(source), output, confs=find_confs(source))
    return write_results(
        read_any(source, guideline), output, format, guideline=guideline, overwrite=overwrite
    )
