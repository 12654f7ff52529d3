"""Measuring the patients' rows on a hospital's own patients: a sample, a blind chart review and a report.

This file only tells which inputs are a validation's, since every `score` asks that.
"""

from collections.abc import Mapping
from os import PathLike
from pathlib import Path

from notespan.guidelines import EventGuideline, Schema, load_guideline
from notespan.model import RecordResult
from notespan.parsers.corrections import saved_kind
from notespan.parsers.record_gold import is_jsonl
from notespan.parsers.results import read_results

KEY = "key.json"
PAGE = "charts.html"
TABLES = (".csv", ".tsv", ".xlsx", ".parquet")


def is_validation(gold: object, predicted: object, schema: Schema | None) -> bool:
    """The gold of events is never a table, so a table beside events holds true values by patient."""
    if isinstance(gold, list):
        return bool(gold) and all(isinstance(it, Mapping | str | PathLike) for it in gold)
    if key_of(predicted) or saved_charts(gold):
        return True
    if predicted is None or not isinstance(gold, Path) or gold.suffix.lower() not in TABLES:
        return False
    if schema:
        return isinstance(load_guideline(schema), EventGuideline)
    if isinstance(predicted, Path) and is_jsonl(predicted):
        return not isinstance(next(read_results(predicted), None), RecordResult)
    if isinstance(predicted, Path):
        return predicted.is_file() and b"index_date,notes,notes_not_processed" in _start_of(predicted)
    return not (isinstance(predicted, list) and predicted and isinstance(predicted[0], RecordResult))


def key_of(path: object) -> Path | None:
    """The key of a sample, given its folder or the key itself."""
    if not isinstance(path, str | PathLike):
        return None
    key = Path(path, KEY) if Path(path).is_dir() else Path(path)
    if key.suffix.lower() != ".json" or not key.is_file():
        return None
    return key if b'"notespan-sample"' in _start_of(key) else None


def _start_of(path: Path) -> bytes:
    with path.open("rb") as file:
        return file.read(100)


def saved_charts(path: object) -> list[Path]:
    """The files that a chart review saved: this one, or those in this folder."""
    if not isinstance(path, Path):
        return []
    files = sorted(path.glob("[!.]*.json")) if path.is_dir() else [path]
    return [it for it in files if saved_kind(it) == "charts"]
