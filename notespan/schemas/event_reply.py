"""What a model writes for an events guideline.

    {"events": [{"keyword": "smoking", "is": {"type": "Tobacco", "status_quote": "Quit", "status": "past"},
                 "details": [{"quote": "in 2015", "is": "history"}]}]}

Each quote comes before what is decided from it, the trigger before its type too: given a type first, a
model fills it with whatever words are at hand. For the same reason a keyword may turn out to be "something
else". An empty list would not do for "not mentioned", since models write one for a denial. Whatever is
optional is a detail: it costs no tokens when absent, and cannot be given without a quote. Models copy a
"keyword" more faithfully than a "trigger", which they take for a cause.
"""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import lru_cache, reduce
from operator import or_
from typing import Annotated, Any, Literal, NamedTuple

from pydantic import BaseModel, ConfigDict, Field, create_model

from notespan.guidelines import Argument, EventGuideline
from notespan.model import Data, Event
from notespan.schemas.strict import exceeded_limits, strict_schema

Json = dict[str, Any]
NOT_MENTIONED = "not mentioned"
NO_EVENT = "something else"


class QuotedArgument(NamedTuple):
    """One argument as the model gave it."""

    argument: str
    label: str | None
    quote: str | None


@dataclass(frozen=True)
class EventClaim:
    """An event as the model gave it, before its quotes are looked for in the note."""

    type: str
    trigger: str = field(repr=False)
    arguments: tuple[QuotedArgument, ...] = field(repr=False)


class Triggers(Data):
    """The first of the two steps."""

    keywords: list[str]


class EventReplyFormat:
    def __init__(self, guideline: EventGuideline, type_names: Iterable[str] | None = None) -> None:
        wanted = set(type_names or guideline.events)
        self.types = {name: kind for name, kind in guideline.events.items() if name in wanted}
        self.spelled_out = True
        self.reply_type = self._reply_type()
        if exceeded_limits(strict_schema(self.reply_type)):
            # Too many kinds of label to spell each out: all become details, and are checked on placing.
            self.spelled_out = False
            self.reply_type = self._reply_type()

    def _reply_type(self) -> type[BaseModel]:
        alike = defaultdict(list)
        for name in self.types:
            alike[tuple(self._label_fields(name).items())].append(name)
        kinds = [_object({"type": _one_of(names), **dict(fields)}) for fields, names in alike.items()]
        kinds.append(_object({"type": _one_of([NO_EVENT])}))
        kind: Any = Annotated[reduce(or_, kinds), Field(discriminator="key_0")]
        # Details stand beside the type, since inside it they would be a level too deep for Azure.
        event = {"keyword": str, "is": kind, **self._details_field(self.types)}
        return _object({"events": _list_of(event) | _one_of([NOT_MENTIONED])})

    def arguments_type(self, type_name: str) -> type[BaseModel]:
        """The second of the two steps."""
        return _object(self._label_fields(type_name) | self._details_field([type_name]))

    def has_own_key(self, argument: Argument) -> bool:
        return argument.required and self.spelled_out

    def _label_fields(self, type_name: str) -> Json:
        fields: Json = {}
        for name, argument in self.types[type_name].arguments.items():
            if self.has_own_key(argument):
                if argument.cue:
                    fields[f"{name}_quote"] = str
                fields[name] = _one_of(argument.labels)
        return fields

    def _details_field(self, type_names: Iterable[str]) -> Json:
        tags = dict.fromkeys(tag for name in type_names for tag in self._detail_tags(name))
        return {"details": _list_of({"quote": str, "is": _one_of(tags)})} if tags else {}

    def _detail_tags(self, type_name: str) -> list[str]:
        tags = []
        for name, argument in self.types[type_name].arguments.items():
            if not argument.labels:
                tags.append(name)
            elif not self.has_own_key(argument):
                tags += [f"{name}={label}" for label in argument.labels if label != argument.default]
        return tags

    def write(self, events: Iterable[Event], dismissed: Iterable[str] = ()) -> Json:
        """The reply that a perfect model would give, with any words that it considered and dismissed."""
        found = [
            (event.trigger.text.strip(), {"type": event.type, **self.write_arguments(event)})
            for event in sorted(events, key=lambda event: event.trigger.start)
            if event.type in self.types
        ]
        has_details = any(map(self._detail_tags, self.types))
        written = []
        for keyword, kind in (*found, *((word, {"type": NO_EVENT}) for word in dismissed)):
            details = {"details": kind.pop("details", [])} if has_details else {}
            written.append({"keyword": keyword, "is": kind, **details})
        return {"events": written or NOT_MENTIONED}

    def write_arguments(self, event: Event) -> Json:
        written: Json = {}
        details = [(span, name) for name, spans in event.spans.items() for span in spans]
        for name, label in event.labels.items():
            argument, span = self.types[event.type].arguments[name], label.span or event.trigger
            if self.has_own_key(argument):
                if argument.cue:
                    written[f"{name}_quote"] = span.text.strip()
                written[name] = label.label
            elif label.label != argument.default:
                details.append((span, f"{name}={label.label}"))
        if self._detail_tags(event.type):
            details.sort(key=lambda detail: detail[0].start)
            written["details"] = [{"quote": span.text.strip(), "is": tag} for span, tag in details]
        return written

    def read(self, reply: Json) -> list[EventClaim]:
        """The claims of a validated reply."""
        events = reply.get("events", NOT_MENTIONED)
        return [
            self.read_arguments(event["is"]["type"], event["keyword"], event | event["is"])
            for event in ([] if events == NOT_MENTIONED else events)
            if event["is"]["type"] != NO_EVENT
        ]

    def read_arguments(self, type_name: str, trigger: str, given: Json) -> EventClaim:
        quoted = [
            QuotedArgument(name, given[name], given.get(f"{name}_quote"))
            for name, argument in self.types[type_name].arguments.items()
            if self.has_own_key(argument) and name in given
        ]
        for detail in given.get("details", ()):
            name, _, label = detail["is"].partition("=")
            quoted.append(QuotedArgument(name, label or None, detail["quote"]))
        return EventClaim(type_name, trigger, tuple(dict.fromkeys(quoted)))


@lru_cache(maxsize=256)
def keywords_type(type_names: tuple[str, ...]) -> type[BaseModel]:
    """One keyword for each of these types. A type that stands twice is numbered."""
    keys = [f"{name} {n + 1}" if type_names.count(name) > 1 else name for n, name in enumerate(type_names)]
    return _object(dict.fromkeys(keys, str))


class _Aliased(Data):
    model_config = ConfigDict(serialize_by_alias=True)


def _object(fields: Json) -> type[BaseModel]:
    """Keys are aliases, since a guideline's names need not be fit for Python."""
    aliased: Json = {f"key_{n}": (kind, Field(alias=key)) for n, (key, kind) in enumerate(fields.items())}
    return create_model("Reply", __base__=_Aliased, **aliased)


def _list_of(fields: Json) -> Any:
    return list[_object(fields)]  # type: ignore[misc]


def _one_of(values: Iterable[str]) -> Any:
    return Literal[tuple(values)]
