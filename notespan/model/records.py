"""The result of a record guideline: a tree of leaves, each with its evidence."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, Annotated, Any, Generic, TypeAlias, cast

from pydantic import BaseModel, Field, ValidationError
from typing_extensions import TypeAliasType, TypeVar

from notespan.errors import NotespanError
from notespan.model.base import BaseResult, Concept, Range, Scalar, Span, Support, Value, omit_when_empty


class Evidence(Span):
    """A span of one of the notes that a record was made from."""

    note: str


ScalarT = TypeVar("ScalarT", bound=Scalar | Range | None, default=Scalar | Range | None, covariant=True)


class Leaf(Value, Generic[ScalarT]):
    """One value of a record, or one sentence of a narrative."""

    value: ScalarT
    """None if the notes speak of the field, in `words` that cannot be read or that break its limits."""
    unit: str | None = omit_when_empty(default=None)
    words: str | None = omit_when_empty(default=None)
    """What the value was computed from, or what stood in the place of a null."""
    evidence: list[Evidence] = Field(default_factory=list)
    support: Support
    doubt: str | None = omit_when_empty(default=None)
    """Why the support is `none`, or what a vote, a reflection or verification had against the value."""
    confidence: float | None = omit_when_empty(default=None)
    concept: Concept | None = omit_when_empty(default=None)
    """What the value stands for, where its field names a vocabulary and an entry of it fits."""
    conflicts: "list[Leaf]" = omit_when_empty(default_factory=list)
    """What the notes also say of this field, and that disagrees with this value."""

    @property
    def text(self) -> str:
        """The value in words."""
        if isinstance(self.value, bool):
            return ("no", "yes")[self.value]
        if self.value is None:
            return self.words or ""
        return f"{self.value} {self.unit}" if self.unit else str(self.value)

    @property
    def stated(self) -> Scalar:
        """The value as a model or a person wrote it, before any was computed."""
        return self.words or (self.value if isinstance(self.value, Scalar) else self.text)

    def doubted(self, why: str) -> "Leaf":
        return self.model_copy(update={"doubt": f"{self.doubt}; {why}" if self.doubt else why})


if TYPE_CHECKING:
    Node: TypeAlias = "Leaf | list[Node] | dict[str, Node] | None"
else:
    _Node = Leaf | list["Node"] | dict[str, "Node"] | None
    Node = TypeAliasType("Node", Annotated[_Node, Field(union_mode="left_to_right")])
Record = dict[str, Node]
FieldPath = tuple[str | int, ...]


def leaves(node: Node, path: FieldPath = ()) -> Iterator[tuple[FieldPath, Leaf]]:
    """Each leaf at or below a node, behind the names and list positions that lead to it."""
    if isinstance(node, Leaf):
        yield path, node
    elif node:
        for key, child in node.items() if isinstance(node, dict) else enumerate(node):
            yield from leaves(child, (*path, key))


def plain(node: Node) -> Any:
    """The node with each leaf's value in the leaf's place."""
    if isinstance(node, dict):
        return {name: plain(child) for name, child in node.items()}
    if isinstance(node, list):
        return [plain(child) for child in node]
    return node and node.value


class Source(Value):
    """One note of a stay."""

    id: str
    meta: dict[str, str] = omit_when_empty(default_factory=dict)
    """Its `time` and `type`, where the input gave them."""
    text: str | None = omit_when_empty(default=None, repr=False)


RecordT = TypeVar("RecordT", default=Record)


class RecordResult(BaseResult, Generic[RecordT]):
    """The result of a record guideline. A note that failed has an empty record."""

    record: RecordT
    notes: list[Source] = omit_when_empty(default_factory=list, repr=False)
    """The notes of a stay. A record of one note has that note's `text` instead."""

    @property
    def sources(self) -> dict[str, Source]:
        """The notes that the evidence points into, by id."""
        return {source.id: source for source in self.notes or [Source(id=self.id, text=self.text)]}

    @property
    def values(self) -> dict[str, Any]:
        """The record without its evidence."""
        return {name: plain(node) for name, node in cast(Record, self.record).items()}


ModelT = TypeVar("ModelT", bound=BaseModel)


class ParsedResult(RecordResult[dict[str, Any]], Generic[ModelT]):
    """The result when the schema is a Pydantic class."""

    if not TYPE_CHECKING:  # callers know their own fields, which no checker can follow through a record
        record: Record
    _model: type[ModelT]

    @classmethod
    def of(cls, result: RecordResult, model: type[ModelT]) -> "ParsedResult[ModelT]":
        made = cls.model_construct(**dict(result))
        made._model = model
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
                return self._model.model_validate(values)
            except ValidationError as error:
                first = error.errors()[0]
            if not _leave_unsaid(values, first["loc"]):
                place = ".".join(map(str, first["loc"]))
                raise NotespanError(
                    f"{self.id!r} does not fit {self._model.__name__} at {place!r} ({first['type']}). Let"
                    " that field be None, or read `values`."
                )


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
