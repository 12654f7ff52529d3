"""The shape in which a model gives a record: each value behind the quotes that support it."""

from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any, Literal, NamedTuple, cast

from notespan.errors import warn
from notespan.guidelines.records import Names, RecordField, RecordGuideline, entries, slots
from notespan.model import Json, Leaf, Node, Scalar, leaves
from notespan.schemas.strict import exceeded_limits, reply_model, strict_schema

Slots = Mapping[Names, RecordField]
Quote = Callable[[Sequence[Leaf]], list[str]]
"""The quotes to show for some leaves of an example."""

_TYPES: dict[str, Any] = {
    "text": str,
    "narrative": str,
    "number": int | float,
    "integer": int,
    "boolean": bool,
}


class ValueClaim(NamedTuple):
    """A value as the model gave it."""

    value: Scalar
    quotes: Sequence[str]


RecordClaims = dict[Names, list["ValueClaim | RecordClaims"]]
"""Each slot's entries. An item of a list of groups is a draft of that group's slots."""


def reply_formats(guideline: RecordGuideline) -> list["RecordReplyFormat"]:
    """One format, or several that share the fields out if one would be past a provider's limits."""
    asked = [(path, field) for path, field in guideline.slots.items() if field.is_asked]

    def within_limits(share: list[tuple[Names, RecordField]]) -> list[RecordReplyFormat]:
        form = RecordReplyFormat(dict(share))
        exceeded = exceeded_limits(strict_schema(form.reply_type))
        if exceeded and len(share) == 1:
            message = f"Azure may refuse the field {'.'.join(share[0][0])}, whose reply has {exceeded[0]}."
            warn(f"{message} Flatten it, or split it.")
        if len(share) == 1 or not exceeded:
            return [form]
        return within_limits(share[: len(share) // 2]) + within_limits(share[len(share) // 2 :])

    return within_limits(asked) if asked else []


class RecordReplyFormat:
    """Groups are flattened and a list's item is quoted once, which keeps replies short and shallow."""

    def __init__(self, asked: Slots, depth: int = 0) -> None:
        self._depth = depth
        repeated = Counter(path[-1] for path in asked)
        self.keys = {path[-1] if repeated[path[-1]] == 1 else ".".join(path): path for path in asked}
        self.slots = asked
        self.items = {
            path: RecordReplyFormat(slots(field.fields), depth + 1)
            for path, field in asked.items()
            if field.fields
        }
        # A list of quotes two lists deep would be a level too many.
        self._quotes_key = "quotes" if depth < 2 else "quote"
        while self._quotes_key in self.keys:
            self._quotes_key += "_"
        members = {key: self._annotation(path) for key, path in self.keys.items()}
        quotes = {self._quotes_key: list[str] if depth < 2 else str} if depth else {}
        self.reply_type = reply_model(quotes | members)

    def _annotation(self, path: Names) -> Any:
        field = self.slots[path]
        entry: Any
        if path in self.items:
            entry = self.items[path].reply_type
        else:
            entry = str if field.is_computed else _TYPES[field.type]
            entry = cast(Any, Literal)[tuple(field.choices)] if field.labels else entry
            entry = entry if self._depth else reply_model({"quotes": list[str], "value": entry})
        return list[entry] if field.is_list else entry | None

    def read(self, content: Json) -> RecordClaims:
        shared = content.get(self._quotes_key, [])
        shared = [shared] if isinstance(shared, str) else shared
        draft: RecordClaims = {}
        for key, path in self.keys.items():
            given = content.get(key)
            given = given if isinstance(given, list) else [] if given is None else [given]
            if path in self.items:
                draft[path] = [self.items[path].read(item) for item in given]
            else:
                draft[path] = [ValueClaim(it, shared) if self._depth else ValueClaim(**it) for it in given]
        return draft

    def write(self, record: Node, quote: Quote) -> Json:
        """The reply that would give this record."""
        content: Json = {}
        if self._depth:
            quotes = quote([leaf for _, leaf in leaves(record)])
            content[self._quotes_key] = quotes if self._depth < 2 else next(iter(quotes), "")
        for key, path in self.keys.items():
            written = list(self._written(path, entries(record, path), quote))
            content[key] = written if self.slots[path].is_list else next(iter(written), None)
        return content

    def _written(self, path: Names, held: list[Node], quote: Quote) -> Iterator[Any]:
        for entry in held:
            if not isinstance(entry, Leaf):
                yield self.items[path].write(entry, quote)
                continue
            value = entry.stated
            if (field := self.slots[path]).is_computed and not entry.words:
                # Gold may hold only the value, and a model that is shown it would learn to convert.
                found = ((it, field.find(entry.text, it)) for it in quote([entry]))
                value = next((text[slice(*field.whole(text, *at))] for text, at in found if at), entry.text)
            yield value if self._depth else {"quotes": quote([entry]), "value": value}
