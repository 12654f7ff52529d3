"""A BRAT `annotation.conf` as a guideline, and a guideline as an `annotation.conf`."""

import warnings
from collections import defaultdict
from pathlib import Path

from pydantic import ValidationError

from notespan.errors import GuidelineError, NotespanWarning
from notespan.guidelines.conf_file import Conf, Role, read_conf
from notespan.guidelines.events import Argument, EventGuideline, EventType, LabelDefinition
from notespan.guidelines.spelling import BINARY_LABEL, brat_names, camel_case, spell_argument
from notespan.model import ArgumentSpelling


def annotation_conf(guideline: EventGuideline) -> str:
    """The text of the `annotation.conf` under which brat opens this guideline's results."""
    return guideline_conf(guideline).annotation_text()


def guideline_conf(guideline: EventGuideline) -> Conf:
    conf = Conf()
    for type_name, event_type in guideline.events.items():
        if event_type.entity and all(argument.brat.on for argument in event_type.arguments.values()):
            conf.entities[type_name] = None
        else:
            conf.events[type_name] = {}
        for name, argument in event_type.arguments.items():
            names = brat_names(name, argument.brat)
            if not argument.brat.on:
                conf.entities[names.type] = None
                count = "*" if not argument.labels else "" if argument.required else "?"
                conf.add_role(type_name, names.role, names.type, count)
            if argument.labels:
                owner = type_name if argument.brat.on else names.type
                conf.add_attribute(names.attribute, owner, () if argument.brat.binary else argument.labels)
    return conf


def read_conf_guideline(path: Path) -> EventGuideline:
    """Its events, and as entities the types that are no event's argument. Warns once of all that is left."""
    translation = _Translation(read_conf(path))
    try:
        events = translation.event_types()
    except ValidationError as error:
        name = error.errors()[0]["msg"].removeprefix("Value error, ").partition(". ")[0]
        raise GuidelineError(f"{path}: {name}. Use only letters, digits, - and _ in names.") from None
    if not events:
        raise GuidelineError(
            f"{path}: it defines nothing to extract. Add types under [entities] or [events]."
        )
    if left_out := "; ".join(f"{kind} ({', '.join(names)})" for kind, names in translation.left_out.items()):
        warnings.warn(f"{path}: these will not be extracted: {left_out}.", NotespanWarning, stacklevel=2)
    return EventGuideline(name=path.stem, events=events)


class _Translation:
    def __init__(self, conf: Conf) -> None:
        self._conf = conf
        self._argument_types: set[str] = set()
        self._attributes: dict[str, list[str]] = defaultdict(list)
        for name, attribute in sorted(conf.attributes.items(), key=lambda item: not item[1].values):
            for owner in conf.expand(attribute.owners):
                self._attributes[owner].append(name)
        self.left_out: dict[str, dict[str, None]] = defaultdict(dict)
        """The names of what cannot be extracted, by kind."""
        for name in conf.relations:
            self.left_out["relations"][name] = None

    def event_types(self) -> dict[str, EventType]:
        types = {name: self._event_type(name, roles) for name, roles in self._conf.events.items()}
        for name in self._conf.entities:
            if name not in self._argument_types and name not in types:
                types[name] = self._event_type(name, {})
        used = {a for owner in (*types, *self._argument_types) for a in self._attributes[owner]}
        for name in self._conf.attributes:
            if name not in used:
                self.left_out["attributes of other things"][name] = None
        return types

    def _event_type(self, type_name: str, roles: dict[str, Role]) -> EventType:
        entity = type_name not in self._conf.events
        arguments: dict[str, Argument] = {}
        choices = {name: self._conf.expand(role.types) for name, role in roles.items()}
        all_choices = [span_type for span_types in choices.values() for span_type in span_types]
        for name, role in roles.items():
            for span_type in choices[name]:
                if span_type in self._conf.events:
                    self.left_out["events as arguments"][name] = None
                    continue
                self._argument_types.add(span_type)
                only = len(choices[name]) == 1
                # A type that fills several roles cannot give its name to any of them.
                by_role = name if only else f"{name}_{span_type}"
                wish = by_role if all_choices.count(span_type) > 1 else ""
                self._add_role(arguments, wish, ArgumentSpelling(type=span_type, role=name), role, only)
        for attribute in self._attributes[type_name]:
            self._add(arguments, "", ArgumentSpelling(on="trigger" if entity else "event"), attribute)
        return EventType(arguments=arguments, entity=entity)

    def _add_role(
        self, arguments: dict[str, Argument], wish: str, spelling: ArgumentSpelling, role: Role, only: bool
    ) -> None:
        attributes = self._attributes[spelling.type or ""]
        labelled = bool(attributes and self._conf.attributes[attributes[0]].values)
        if labelled and role.repeats:
            self.left_out["a second labelled span in one event"][spelling.type or ""] = None
        first = attributes[0] if labelled else None
        self._add(arguments, wish, spelling, first, required=labelled and role.required and only)
        for attribute in attributes[labelled:]:
            self._add(arguments, f"{wish or spelling.type}_{attribute}", spelling, attribute)

    def _add(
        self,
        arguments: dict[str, Argument],
        wish: str,
        spelling: ArgumentSpelling,
        attribute: str | None,
        required: bool = False,
    ) -> None:
        labels = list(self._conf.attributes[attribute].values) if attribute else []
        binary = bool(attribute and not labels)
        full = spelling.model_copy(update={"attribute": attribute, "binary": binary or None})
        name, brat = spell_argument(full, arguments, wish)
        unsaid = brat.role and camel_case(brat.role).lower() not in camel_case(name).lower()
        arguments[name] = Argument(
            definition=f"Its role is {brat.role}." if unsaid else "",
            labels=dict.fromkeys([BINARY_LABEL] if binary else labels, LabelDefinition()),
            required=required,
            cue=not spelling.on,
            brat=brat,
        )
