"""Results as JSONL: one note to a line."""

from collections.abc import Iterator
from os import PathLike
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from notespan.errors import InputError, where
from notespan.model import (
    AnyResult,
    BaseResult,
    Data,
    FieldPath,
    Mention,
    RecordResult,
    Result,
    Span,
    leaves,
    mention_keys,
)
from notespan.overlap import reading_from
from notespan.parsers.tables.source import opened

_BOM = "\ufeff".encode()
_EXPECTED = "Give a results file, as `extract` and `convert` write it."
_TEXTS: Any = {"text": True, "notes": {"__all__": {"text"}}}


def result_line(result: BaseResult, text: bool = True) -> str:
    """The result's line, with its line end. Without `text`, the note's whole text is left out."""
    # As any: a typed event keeps its declared arguments even inside a plain `Result`.
    return result.model_dump_json(exclude=None if text else _TEXTS, serialize_as_any=True) + "\n"


def read_event_results(path: str | PathLike[str]) -> Iterator[Result]:
    """`read_results`, for work that only events can serve."""
    for result in read_results(path):
        if isinstance(result, RecordResult):
            raise InputError(
                f"{path}: these results are records, and this needs those of an events guideline."
            )
        yield result


def read_results(path: str | PathLike[str]) -> Iterator[AnyResult]:
    """The results in a JSONL file, gzipped or not, one at a time."""
    return reading_from([path], _results(Path(path)))


def _results(path: Path) -> Iterator[AnyResult]:
    if path.suffix.lower() in (".csv", ".tsv", ".xlsx", ".parquet"):
        raise InputError(f"{path} is a table. This needs the results themselves, which are a .jsonl file.")
    with opened(path) as file:
        for number, line in enumerate(file, 1):
            if line := line.removeprefix(_BOM).strip():
                yield parse_result(line, where(path, number))


def parse_result(line: bytes | str, place: str = "result") -> AnyResult:
    """The result on one line. `place` starts the message of an error."""
    try:
        result = _validate(line if isinstance(line, bytes) else line.encode())
    except ValidationError as error:
        problem = _explain(error)
    else:
        if not (problem := _fault(result)):
            return result
    # Raised out here so that it does not carry the validation error, which holds the line.
    raise InputError(f"{place}: {problem}")


def _validate(line: bytes) -> AnyResult:
    if b'"record"' in line and _Kind.model_validate_json(line).record is not None:
        return RecordResult.model_validate_json(line)
    return Result.model_validate_json(line)


class _Kind(Data):
    record: Any = None


def _explain(error: ValidationError) -> str:
    first = error.errors()[0]
    if first["loc"] == ("version",):
        return "this result is in another version of the format than 1. Upgrade notespan to read it."
    if not first["loc"]:
        return (
            "not one whole JSON object, on one line and in UTF-8. Was the file cut short, reformatted, or"
            f" saved by PowerShell's `>`? {_EXPECTED}"
        )
    return f"{'.'.join(map(str, first['loc']))}: {first['msg']}. {_EXPECTED}"


def _fault(result: AnyResult) -> str:
    if isinstance(result, Result) and result.outcome == "ok" and "events" not in result.model_fields_set:
        return f"this line has no `events` and no `record`. {_EXPECTED}"
    here = None
    for path, span, text in _spans(result):
        if isinstance(span, Mention) and isinstance(result, Result):
            here = here or set(mention_keys(result.events))
            if span.key not in here:
                return (
                    f"{'.'.join(map(str, path))}: it points to an event at {span.start}-{span.end} that is"
                    " not among the `events`. Give it that event's type and trigger, or remove it."
                )
        if (
            span.start < 0
            or span.end - span.start != len(span.text)
            or (text is not None and text[span.start : span.end] != span.text)
        ):
            return (
                f"{'.'.join(map(str, path))}: the span at {span.start}-{span.end} differs from the note's"
                " text there. Use the file as it was written, or correct the offsets."
            )
    return ""


def _spans(result: AnyResult) -> Iterator[tuple[FieldPath, Span, str | None]]:
    """Each span, with its place in the result and the text that it is a slice of."""
    if isinstance(result, RecordResult):
        texts = {name: source.text for name, source in result.sources.items()}
        for path, leaf in leaves(result.record, ("record",)):
            for stated in (leaf, *leaf.conflicts):
                yield from ((path, span, texts.get(span.note, "")) for span in stated.evidence)
        return
    for index, event in enumerate(result.events):
        spans = [event.trigger, *(label.span for label in event.labels.values() if label.span)]
        for span in spans + [span for found in event.spans.values() for span in found]:
            yield ("events", index), span, result.text
    for index, relation in enumerate(result.relations):
        yield ("relations", index, "source"), relation.source, result.text
        yield ("relations", index, "target"), relation.target, result.text
