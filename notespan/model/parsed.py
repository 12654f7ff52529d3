"""The result when the schema is a Pydantic class. Defining it is slow, so only records import it."""

from typing import TYPE_CHECKING, Any, Generic, TypeVar, cast

from pydantic import BaseModel, ValidationError

from notespan.errors import NotespanError
from notespan.model.base import Range, Scalar
from notespan.model.records import FieldPath, Leaf, Node, Record, RecordResult, plain

ModelT = TypeVar("ModelT", bound=BaseModel)


class ParsedResult(RecordResult[dict[str, Any]], Generic[ModelT]):
    if not TYPE_CHECKING:  # callers know their own fields, which no checker can follow through a record
        record: Record
    _model: type[ModelT]

    @classmethod
    def of(cls, result: RecordResult, model: type[ModelT]) -> "ParsedResult[ModelT]":
        made = cls.model_construct(**dict(result))
        made._model = model
        made.record = _without_refused(result.record, model)
        return made

    @property
    def parsed(self) -> ModelT:
        """The values as an instance of that class, whatever their support. A range counts as unsaid.

        Raises if the note failed, or if the class does not take what the note says or leaves unsaid.
        """
        if self.outcome not in ("ok", "partial"):
            raise NotespanError(f"{self.id!r} has no values, since it is {self.outcome}: {self.reason}.")
        values = self.values
        while True:
            try:
                return self._model.model_validate(values, strict=False)
            except ValidationError as error:
                first = error.errors()[0]
            if not _leave_unsaid(values, first["loc"]):
                place = ".".join(map(str, first["loc"]))
                raise NotespanError(
                    f"{self.id!r} does not fit {self._model.__name__} at {place!r} ({first['type']}). Let"
                    " that field be None, or read `values`."
                )


def _without_refused(record: Record, model: type[BaseModel]) -> Record:
    """A class has rules that its JSON Schema cannot tell, such as the bounds of a date, or a validator."""
    try:
        model.model_validate(plain(record), strict=False)
    except ValidationError as error:
        for it in error.errors():
            why = f"{model.__name__} does not take it ({it['type']})"
            record = cast(Record, _nulled(record, it["loc"], why))
    except Exception:  # A validator's own fault is for `parsed` to raise. It must not cost the result.
        return record
    return record


def _nulled(node: Node, path: FieldPath, why: str) -> Node:
    if isinstance(node, dict) and path and path[0] in node:
        return {name: _nulled(it, path[1:], why) if name == path[0] else it for name, it in node.items()}
    if isinstance(node, list) and path:
        return [_nulled(it, path[1:], why) if at == path[0] else it for at, it in enumerate(node)]
    if isinstance(node, Leaf) and isinstance(node.value, Scalar):
        gone = {"value": None, "unit": None, "concept": None}
        return node.model_copy(
            update={**gone, "words": node.words or node.text, "support": "none", "doubt": why}
        )
    return node


def _leave_unsaid(holder: Any, path: FieldPath) -> bool:
    """Whether a None or a range on the path was dropped, for its default, or an empty group became None."""
    try:
        child = holder[path[0]]
    except (LookupError, TypeError):
        return False
    if child is None or isinstance(child, Range):
        del holder[path[0]]
    elif not _leave_unsaid(child, path[1:]):
        if not isinstance(child, dict) or any(it not in (None, []) for it in child.values()):
            return False
        holder[path[0]] = None
    return True
