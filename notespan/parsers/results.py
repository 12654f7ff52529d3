"""Results as JSONL: one note to a line."""

from collections.abc import Iterator
from os import PathLike
from pathlib import Path

from pydantic import ValidationError

from notespan.errors import InputError, where
from notespan.model import BaseResult, Result

_BOM = "\ufeff".encode()
_EXPECTED = "Give a results file, as `extract` and `convert` write it."


def result_line(result: BaseResult, text: bool = True) -> str:
    """The result's line, with its line end. Without `text`, the note's whole text is left out."""
    # As any: a typed event keeps its declared arguments even inside a plain `Result`.
    return result.model_dump_json(exclude=None if text else {"text"}, serialize_as_any=True) + "\n"


def read_results(path: str | PathLike[str]) -> Iterator[Result]:
    """The results in a JSONL file, one at a time."""
    try:
        with Path(path).open("rb") as file:
            for number, line in enumerate(file, 1):
                if line := line.removeprefix(_BOM).strip():
                    yield _parse(line, where(path, number))
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}.") from None


def _parse(line: bytes, place: str) -> Result:
    try:
        result = Result.model_validate_json(line)
    except ValidationError as error:
        problem = _explain(error)
    else:
        if not (problem := _fault(result)):
            return result
    # Raised out here so that it does not carry the validation error, which holds the line.
    raise InputError(f"{place}: {problem}")


def _explain(error: ValidationError) -> str:
    first = error.errors()[0]
    if first["loc"] == ("version",):
        return "this result is in another version of the format than 1. Upgrade notespan to read it."
    if not first["loc"]:
        return f"not one whole JSON object in UTF-8. Was the file cut short? {_EXPECTED}"
    return f"{'.'.join(map(str, first['loc']))}: {first['msg']}. {_EXPECTED}"


def _fault(result: Result) -> str:
    if result.outcome == "ok" and "events" not in result.model_fields_set:
        return f"this line has no `events`. {_EXPECTED}"
    for index, event in enumerate(result.events):
        spans = [event.trigger, *(label.span for label in event.labels.values() if label.span)]
        for span in spans + [span for found in event.spans.values() for span in found]:
            if (
                span.start < 0
                or span.end - span.start != len(span.text)
                or (result.text is not None and result.text[span.start : span.end] != span.text)
            ):
                return (
                    f"events.{index}: the span at {span.start}-{span.end} differs from the note's text there."
                    " Use the file as it was written, or correct the offsets."
                )
    return ""
