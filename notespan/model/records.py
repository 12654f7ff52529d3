"""The result of a record guideline: a tree of leaves, each with its evidence."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, Annotated, Any, Generic, TypeAlias, cast

from pydantic import Field
from typing_extensions import TypeAliasType, TypeVar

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
