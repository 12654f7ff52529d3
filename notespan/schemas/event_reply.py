"""What a model writes for an events guideline.

    {"events":[{"trigger":"smoking","type":"Tobacco","status_cue":"Quit","status":"past",
                "details":[{"quote":"in 2015","is":"history"}]}]}

Each quote comes before its label, so the label is chosen with its evidence in view. Whatever is optional
is a detail: it costs no tokens when absent, and cannot be given without a quote.
"""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple, Union

from pydantic import BaseModel, create_model

from notespan.guidelines import Argument, EventGuideline
from notespan.model import Data, Event
from notespan.schemas.strict import exceeded_limits, strict_schema

Json = dict[str, Any]


class Quoted(NamedTuple):
    """One argument as the model gave it."""

    argument: str
    label: str | None
    quote: str | None


@dataclass(frozen=True)
class Claim:
    """An event as the model gave it, before its quotes are looked for in the note."""

    type: str
    trigger: str = field(repr=False)
    arguments: tuple[Quoted, ...] = field(repr=False)


class Triggers(Data):
    """The first of the two steps."""

    triggers: list[str]


class EventReplyFormat:
    def __init__(self, guideline: EventGuideline, type_names: Iterable[str] | None = None) -> None:
        wanted = set(type_names or guideline.events)
        self.types = {name: kind for name, kind in guideline.events.items() if name in wanted}
        self._loose = False
        self.reply_type = self._reply_type()
        if exceeded_limits(strict_schema(self.reply_type)):
            # Too many kinds of event to spell each out: one shape serves all, and is checked on placing.
            self._loose = True
            self.reply_type = self._reply_type()
        self.arguments_types = {
            name: create_model("Arguments", __base__=Data, **self._argument_fields([name]))
            for name in self.types
        }

    def has_own_key(self, argument: Argument) -> bool:
        return argument.required and not self._loose

    def _reply_type(self) -> type[BaseModel]:
        by_shape = defaultdict(list)
        for name in self.types:
            shape = None if self._loose else (repr(self._label_fields(name)), *self._detail_tags(name))
            by_shape[shape].append(name)
        branches = tuple(
            create_model(
                "Event", __base__=Data, trigger=str, type=_one_of(names), **self._argument_fields(names)
            )
            for names in by_shape.values()
        )
        return create_model("Events", __base__=Data, events=list[Union[branches]])  # type: ignore[valid-type]  # noqa: UP007

    def _argument_fields(self, type_names: Sequence[str]) -> Json:
        fields = self._label_fields(type_names[0])
        if tags := dict.fromkeys(tag for name in type_names for tag in self._detail_tags(name)):
            detail = create_model("Detail", __base__=Data, quote=str, **{"is": _one_of(tags)})
            fields["details"] = list[detail]  # type: ignore[valid-type]
        return fields

    def _label_fields(self, type_name: str) -> Json:
        fields: Json = {}
        for name, argument in self.types[type_name].arguments.items():
            if self.has_own_key(argument):
                if argument.cue:
                    fields[f"{name}_cue"] = str
                fields[name] = _one_of(argument.labels)
        return fields

    def _detail_tags(self, type_name: str) -> list[str]:
        tags = []
        for name, argument in self.types[type_name].arguments.items():
            if not argument.labels:
                tags.append(name)
            elif not self.has_own_key(argument):
                tags += [_tag(name, label) for label in argument.labels if label != argument.default]
        return tags

    def write(self, events: Iterable[Event]) -> Json:
        """The reply that a perfect model would give."""
        return {
            "events": [
                {"trigger": event.trigger.text, "type": event.type, **self.write_arguments(event)}
                for event in events
                if event.type in self.types
            ]
        }

    def write_arguments(self, event: Event) -> Json:
        written: Json = {}
        details = [(span, name) for name, spans in event.spans.items() for span in spans]
        for name, argument in self.types[event.type].arguments.items():
            if not (label := event.labels.get(name)):
                continue
            if self.has_own_key(argument):
                if argument.cue:
                    written[f"{name}_cue"] = (label.span or event.trigger).text
                written[name] = label.label
            elif label.label != argument.default:
                details.append((label.span or event.trigger, _tag(name, label.label)))
        if self._loose or self._detail_tags(event.type):
            details.sort(key=lambda detail: detail[0].start)
            written["details"] = [{"quote": span.text, "is": tag} for span, tag in details]
        return written

    def read(self, event: Json) -> Claim:
        """One validated event of a reply."""
        quoted = [
            Quoted(name, event[name], event.get(f"{name}_cue"))
            for name, argument in self.types[event["type"]].arguments.items()
            if self.has_own_key(argument) and name in event
        ]
        for detail in event.get("details", ()):
            name, _, label = detail["is"].partition("=")
            quoted.append(Quoted(name, label or None, detail["quote"]))
        return Claim(event["type"], event["trigger"], tuple(dict.fromkeys(quoted)))


def _tag(argument: str, label: str) -> str:
    return f"{argument}={label}"


def _one_of(values: Iterable[str]) -> Any:
    return Literal[tuple(values)]
