"""The PedSHAC paper's formats, in the few tokens that a fine-tuned model needs.

    Events? Note: Quit smoking in 2015. No alcohol.
        Tobacco: smoking | status: Quit = past | history: in 2015 AND Alcohol: alcohol | status: No = none

    Tobacco triggers? Note: ...                                     smoking
    status of Tobacco "smoking"? Options: none | past Note: ...     Quit = past
    Details of Tobacco "smoking"? Note: ...                         history: in 2015

A quote follows a space, so that it has the same tokens as in the note, and comes before its label, so that
the label is chosen with its evidence in view. Models are trained on these very words: to change them is to
change the version of the model format.
"""

import re
import sys
from collections.abc import Callable, Iterable, Sequence
from functools import cache

from notespan.extractors.events.strategies import Topic
from notespan.guidelines import EventGuideline
from notespan.model import Event
from notespan.schemas.event_reply import EventClaim, QuotedArgument

PUNCTUATION = '&#0123456789;|:=?"'
"""What a vocabulary must have. Any other character can be written in these."""

_NOTHING = "not mentioned"
_AND, _BAR, _IS = " AND ", " | ", " = "
_UNUSUAL = re.compile(r"&(?=#)|[^ A-Za-z0-9&]")
_RESERVED = re.compile(rf"[|=]|\bA(?=ND\b)|^(?={_NOTHING}$).")
_ESCAPE = re.compile(r"&#([0-9]{1,7});")


class T5Format:
    def __init__(self, guideline: EventGuideline, spells: Callable[[str], bool]) -> None:
        """`spells` tells whether a text comes through the tokenizer unchanged."""
        self._types = guideline.events
        # "<" is never shown, or a note that has "</s>" would seem to end there.
        self._shown = cache(lambda it: it if it not in "<&" and spells(f"a{it}a") else _escape(it))

    def prompts(self, topic: Topic) -> list[str]:
        """One, except that a trigger has a question for each labelled argument, and one for all the rest."""
        lines = (self._spell(line) for line in topic.text.splitlines() if line.strip())
        note = f"Note: {_BAR.join(lines)}"
        if topic.type is None:
            return [f"Events? {note}"]
        if topic.trigger is None:
            return [f"{self._field(topic.type)} triggers? {note}"]
        place = " in ".join(f'"{self._spell(words)}"' for words in (topic.trigger, *topic.context))
        event = f"{self._field(topic.type)} {place}"
        return [
            f"{self._field(name)} of {event}? Options: {self._options(topic.type, name)} {note}"
            if name
            else f"Details of {event}? {note}"
            for name in self._asked(topic.type)
        ]

    def write(self, topic: Topic, events: Sequence[Event]) -> list[str]:
        """A perfect model's answer to each prompt, given the events that the topic is about."""
        if topic.type is None:
            return [_AND.join(map(self._write_event, events)) or _NOTHING]
        if topic.trigger is None:
            return [_BAR.join(self._field(event.trigger.text) for event in events) or _NOTHING]
        (event,) = events
        return [
            (self._write_label(event, name) if name else _BAR.join(self._write_spans(event))) or _NOTHING
            for name in self._asked(topic.type)
        ]

    def read(self, topic: Topic, answers: Sequence[str], *, cut_off: bool = False) -> list[EventClaim | None]:
        """None stands for an event that cannot be read, such as the last of an answer that was cut off."""
        if topic.type is not None and topic.trigger is not None:
            return [None if cut_off else self._read_arguments(topic.type, topic.trigger, answers)]
        claims: list[EventClaim | None]
        if topic.type is None:
            claims = [self._read_event(item) for item in _items(answers[0], _AND)]
        else:
            claims = [
                EventClaim(topic.type, _plain(it), ()) if it else None for it in _items(answers[0], _BAR)
            ]
        return [*claims[:-1], None] if cut_off else claims

    def _asked(self, type_name: str) -> list[str | None]:
        """The labelled arguments, then None for the span arguments if there are any."""
        arguments = self._types[type_name].arguments
        labelled: list[str | None] = [name for name, argument in arguments.items() if argument.labels]
        return labelled if len(labelled) == len(arguments) else [*labelled, None]

    def _options(self, type_name: str, name: str) -> str:
        argument = self._types[type_name].arguments[name]
        labels = [self._field(label) for label in argument.labels if label != argument.default]
        return _BAR.join(labels if argument.required else [*labels, _NOTHING])

    def _write_event(self, event: Event) -> str:
        labels = {name: self._write_label(event, name) for name in event.labels}
        fields = [f"{self._field(name)}: {written}" for name, written in labels.items() if written]
        trigger = f"{self._field(event.type)}: {self._field(event.trigger.text)}"
        return _BAR.join([trigger, *fields, *self._write_spans(event)])

    def _write_label(self, event: Event, name: str) -> str | None:
        argument, label = self._types[event.type].arguments[name], event.labels.get(name)
        if label is None or label.label == argument.default:
            return None
        cue = [(label.span or event.trigger).text] if argument.cue else []
        return _IS.join(map(self._field, [*cue, label.label]))

    def _write_spans(self, event: Event) -> list[str]:
        spans = sorted((span.start, name, span.text) for name, found in event.spans.items() for span in found)
        return [f"{self._field(name)}: {self._field(text)}" for _, name, text in spans]

    def _read_event(self, written: str) -> EventClaim | None:
        (type_name, trigger), *fields = map(_named, written.split(_BAR))
        return self._claim(type_name, _plain(trigger), fields) if type_name in self._types else None

    def _read_arguments(self, type_name: str, trigger: str, answers: Sequence[str]) -> EventClaim | None:
        fields = [
            (name, item) if name else _named(item)
            for name, answer in zip(self._asked(type_name), answers, strict=True)
            for item in _items(answer, _BAR)
        ]
        return self._claim(type_name, trigger, fields)

    def _claim(self, type_name: str, trigger: str, fields: Iterable[tuple[str, str]]) -> EventClaim | None:
        arguments = self._types[type_name].arguments
        quoted, labels = [], dict[str, str]()
        for name, value in fields:
            if name not in arguments or not value:
                return None
            if not arguments[name].labels:
                quoted.append(QuotedArgument(name, None, _plain(value)))
                continue
            cue, _, label = map(_plain, value.rpartition(_IS))
            if label not in arguments[name].labels or labels.setdefault(name, label) != label:
                return None
            quoted.append(QuotedArgument(name, label, cue or None))
        complete = all(name in labels for name, argument in arguments.items() if argument.required)
        return EventClaim(type_name, trigger, tuple(quoted)) if trigger and complete else None

    def _spell(self, text: str) -> str:
        """On one line, and in characters that the vocabulary has."""
        return _UNUSUAL.sub(lambda found: self._shown(found[0]), " ".join(text.split()))

    def _field(self, text: str) -> str:
        """Spelt so that nothing in it is taken for a part of the format."""
        return _RESERVED.sub(lambda found: _escape(found[0]), self._spell(text))


def _items(answer: str, separator: str) -> list[str]:
    return [] if answer == _NOTHING else answer.split(separator)


def _named(field: str) -> tuple[str, str]:
    name, _, value = field.partition(": ")
    return _plain(name), value


def _escape(character: str) -> str:
    return f"&#{ord(character)};"


def _plain(text: str) -> str:
    def character(found: re.Match[str]) -> str:
        code = int(found[1])
        return found[0] if code > sys.maxunicode or 0xD800 <= code <= 0xDFFF else chr(code)

    return _ESCAPE.sub(character, text)
