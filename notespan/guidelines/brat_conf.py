"""BRAT's `annotation.conf` and `visual.conf`: their syntax, and the way to and from a guideline."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from itertools import chain, cycle
from pathlib import Path

from pydantic import ValidationError

from notespan.errors import GuidelineError, warn, where
from notespan.files import read_text
from notespan.guidelines.base import Mistake
from notespan.guidelines.events import Argument, EventGuideline, EventType, LabelDefinition, RelationType
from notespan.guidelines.limits import Size, check_classes
from notespan.guidelines.names import BINARY_LABEL, RESERVED, brat_names, camel_case, spell_argument
from notespan.model import ArgumentSpelling, RelationSpelling

_SECTIONS = {"entities": "entities", "spans": "entities"} | {
    s: s for s in ("relations", "events", "attributes")
}
_NAME = re.compile(r"<[\w-]+>|[\w-]+")
_HEADING = re.compile(r"\[\s*(\w+)\s*\]")
_MACRO = re.compile(r"(<[\w-]+>)\s*=\s*(.*)")
_DEFINITION = re.compile(r"(?P<heading>!?)(?P<name><[\w-]+>|[\w-]+)(?:\s*\|\s*[^\s|]+)*(?:\s+(?P<roles>.*))?")
_ROLE = re.compile(r"(?P<name><[\w-]+>|[\w-]+)(?P<count>[?*+]|\{\d+(?:-\d+)?\})?\s*:\s*(?P<types>\S.*)")
_BUILT_IN_TYPES = ("<ENTITY>", "<EVENT>", "<RELATION>", "<ANY>", "<NONE>", "<EMPTY>")
_PERMISSIONS = ("<OVERLAP>", "ENTITY-NESTING")
_COLOURS = ("#ffd8a8", "#b2f2bb", "#a5d8ff", "#fcc2d7", "#d0bfff", "#ffec99", "#99e9f2", "#ffc9c9", "#d8f5a2")

Names = dict[str, None]
"""A set that keeps its order."""


@dataclass
class Role:
    types: Names = field(default_factory=dict)
    count: str = ""
    """As written after the role: nothing, `?`, `*`, `+`, `{2}` or `{1-3}`."""

    @property
    def required(self) -> bool:
        return not re.match(r"[?*]|\{0", self.count)

    @property
    def repeats(self) -> bool:
        return self.count not in ("", "?", "{1}", "{0-1}", "{1-1}")


@dataclass
class AttributeType:
    owners: Names = field(default_factory=dict)
    values: Names = field(default_factory=dict)
    """Empty for a binary attribute."""


@dataclass
class RelationEnds:
    spelling: RelationSpelling
    symmetric: bool
    source: Names = field(default_factory=dict)
    target: Names = field(default_factory=dict)

    def __str__(self) -> str:
        ends = zip(self.spelling.roles, (self.source, self.target), strict=True)
        kind = "symmetric-transitive" if self.spelling.equivalence else "symmetric"
        return (
            ", ".join(f"{role}:{'|'.join(it)}" for role, it in ends) + f", <REL-TYPE>:{kind}" * self.symmetric
        )


@dataclass
class Conf:
    entities: Names = field(default_factory=dict)
    relations: dict[str, RelationEnds] = field(default_factory=dict)
    events: dict[str, dict[str, Role]] = field(default_factory=dict)
    attributes: dict[str, AttributeType] = field(default_factory=dict)
    headings: Names = field(default_factory=dict)
    """Types that only group others, and cannot be annotated."""

    def add_role(self, event_type: str, name: str, span_type: str, count: str) -> None:
        role = self.events[event_type].setdefault(name, Role(count=count))
        if role.types:
            role.count = "*"
        role.types[span_type] = None

    def add_relation(
        self,
        name: str,
        source: Iterable[str],
        target: Iterable[str],
        spelling: RelationSpelling,
        symmetric: bool = False,
    ) -> None:
        """A relation that stands on several lines joins the types of them all."""
        relation = self.relations.setdefault(name, RelationEnds(spelling, symmetric))
        if spelling.roles[::-1] == relation.spelling.roles:
            source, target = target, source
        relation.source |= dict.fromkeys(source)
        relation.target |= dict.fromkeys(target)

    def add_attribute(self, name: str, owner: str, values: Iterable[str]) -> None:
        attribute = self.attributes.setdefault(name, AttributeType())
        attribute.owners[owner] = None
        attribute.values |= dict.fromkeys(values)

    def expand(self, types: Iterable[str]) -> list[str]:
        """The types themselves, in place of `<ENTITY>`, `<EVENT>` and `<ANY>`."""
        groups: dict[str, Iterable[str]] = dict.fromkeys(_BUILT_IN_TYPES, ())
        groups |= {
            "<ENTITY>": self.entities,
            "<EVENT>": self.events,
            "<ANY>": chain(self.entities, self.events),
        }
        named = (name for name in types if name not in self.headings)
        return list(dict.fromkeys(member for name in named for member in groups.get(name, [name])))

    def annotation_text(self) -> str:
        events = {
            name: ", ".join(f"{key}{role.count}:{'|'.join(role.types)}" for key, role in roles.items())
            for name, roles in self.events.items()
        }
        attributes = {
            name: f"Arg:{'|'.join(kind.owners)}" + (f", Value:{'|'.join(kind.values)}" if kind.values else "")
            for name, kind in self.attributes.items()
        }
        return _sections(
            entities={name: "" for name in self.entities if name not in self.events},
            relations={"<OVERLAP>": "Arg1:<ANY>, Arg2:<ANY>, <OVL-TYPE>:<ANY>"}
            | {name: str(ends) for name, ends in self.relations.items()},
            events=events,
            attributes=attributes,
        )

    def visual_text(self) -> str:
        """Each event type gets a colour, and a span shows its label."""
        coloured = zip(self.events or self.entities, cycle(_COLOURS))
        glyphs = {
            name: "glyph:" + "|".join(f"[{value}]" for value in kind.values or [name])
            for name, kind in self.attributes.items()
        }
        defaults = {
            "SPAN_DEFAULT": "fgColor:black, bgColor:#e9ecef, borderColor:darken",
            "ARC_DEFAULT": "color:black, arrowHead:triangle-5",
        }
        return _sections(
            labels={}, drawing=defaults | {name: f"bgColor:{rgb}" for name, rgb in coloured} | glyphs
        )


def _sections(**sections: dict[str, str]) -> str:
    return "\n".join(
        f"[{section}]\n" + "".join(f"{name}\t{rest}".rstrip() + "\n" for name, rest in lines.items())
        for section, lines in sections.items()
    )


def read_conf(path: Path) -> Conf:
    reader = _ConfReader()
    for number, line in enumerate(read_text(path).removeprefix("\ufeff").splitlines(), 1):
        try:
            reader.add(line)
        except ValueError as problem:
            raise GuidelineError(f"{where(path, number)}: {problem}") from None
    return reader.conf


class _ConfReader:
    def __init__(self) -> None:
        self.conf = Conf()
        self._size = Size()
        self._section = ""
        self._macros: dict[str, str] = {}
        self._parents: list[tuple[int, dict[str, Role]]] = []

    def add(self, line: str) -> None:
        content = line.strip()
        if not content.strip("-") or content.startswith("#"):
            return
        if heading := _HEADING.fullmatch(content):
            if heading[1].lower() not in _SECTIONS:
                raise ValueError("an annotation.conf has [entities], [relations], [events] and [attributes].")
            self._section, self._macros, self._parents = _SECTIONS[heading[1].lower()], {}, []
        elif not self._section:
            raise ValueError("this line is in no section. Put [entities] or [events] above it.")
        elif macro := _MACRO.fullmatch(content):
            self._macros[macro[1]] = self._substitute(macro[2])
        elif definition := _DEFINITION.fullmatch(self._substitute(content)):
            roles = self._roles(definition["roles"] or "", depth=len(line) - len(line.lstrip()))
            if definition["heading"]:
                self.conf.headings[definition["name"]] = None
            else:
                self._define(definition["name"], roles, definition["roles"] or "")
        else:
            raise ValueError("a type's name may hold only letters, digits, - and _. Rename it.")

    def _substitute(self, text: str) -> str:
        def expansion(name: re.Match[str]) -> str:
            self._size.add(1, len(words := self._macros.get(name[0], name[0])))
            return words

        whole = re.sub(r"<[\w-]+>", expansion, text)
        self._size.add(1 + whole.count("|") + whole.count(","))
        return whole

    def _roles(self, written: str, depth: int) -> dict[str, Role]:
        while self._parents and self._parents[-1][0] >= depth:
            self._parents.pop()
        roles: dict[str, Role] = {}
        for item in filter(None, map(str.strip, written.split(","))):
            if item == "<INHERIT>":
                if not self._parents:
                    raise ValueError(
                        "<INHERIT> needs a parent. Indent this line below the type it inherits from."
                    )
                self._size.add(sum(len(role.types) + 1 for role in self._parents[-1][1].values()))
                roles |= self._parents[-1][1]
            elif not (role := _ROLE.fullmatch(item)) or re.search(r"\s\S+:", role["types"]):
                raise ValueError(
                    "write each argument as Role:Type|Type, with commas between, and one type a line."
                )
            elif not role["name"].startswith("<"):
                types = dict.fromkeys(filter(None, map(str.strip, role["types"].split("|"))))
                if unknown := [name for name in types if name[0] == "<" and name not in _BUILT_IN_TYPES]:
                    raise ValueError(f"{unknown[0]} is not defined. Define it above, in the same section.")
                roles[role["name"]] = Role(types, role["count"] or "")
        self._parents.append((depth, roles))
        return roles

    def _define(self, name: str, roles: dict[str, Role], written: str) -> None:
        if name.startswith("<") and self._section != "relations":
            raise ValueError(f"{name} is no type's name. If it is a relation, put [relations] above it.")
        if self._section == "entities":
            self.conf.entities[name] = None
        elif self._section == "events":
            for role, kind in roles.items():
                if not all(map(_NAME.fullmatch, kind.types)):
                    raise ValueError(f"after {role}: write its types with | between them, and nothing else.")
            self.conf.events.setdefault(name, {}).update(roles)
        elif self._section == "relations":
            if name not in _PERMISSIONS:
                self._define_relation(name, roles, written)
        elif "Arg" not in roles:
            raise ValueError(f"say which types have this attribute, as in: {name} Arg:Type, Value:a|b")
        else:
            values = roles.get("Value", Role()).types
            if any(re.search(r"[\s{}#=:]", value) for value in values):
                raise ValueError("an attribute's values cannot hold spaces or any of { } # = : Rename them.")
            self._size.add(len(roles["Arg"].types) * len(values))
            for owner in roles["Arg"].types:
                self.conf.add_attribute(name, owner, values)

    def _define_relation(self, name: str, roles: dict[str, Role], written: str) -> None:
        if len(roles) != 2:
            raise ValueError(f"a relation has two ends, as in: {name} Arg1:Type, Arg2:Type")
        first, second = sorted(roles) if "Arg1" in roles else roles
        kind = "".join(re.findall(r"<REL-TYPE>\s*:([^,]*)", written))
        symmetric = "symmetric" in re.findall(r"\w+", kind)
        equivalence = symmetric and "transitive" in kind
        spelling = RelationSpelling(roles=(first, second), equivalence=equivalence or None)
        self.conf.add_relation(name, roles[first].types, roles[second].types, spelling, symmetric)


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
            for held in argument.events:
                conf.add_role(type_name, names.role, held, "*")
            if not argument.brat.on and not argument.events:
                conf.entities[names.type] = None
                count = "*" if not argument.labels else "" if argument.required else "?"
                conf.add_role(type_name, names.role, names.type, count)
            if argument.labels:
                owner = type_name if argument.brat.on else names.type
                conf.add_attribute(names.attribute, owner, () if argument.brat.binary else argument.labels)
    for name, relation in guideline.relations.items():
        conf.add_relation(name, relation.source, relation.target, relation.brat, relation.symmetric)
    return conf


def read_conf_guideline(path: Path) -> EventGuideline:
    """Warns once of all that a guideline has no place for."""
    try:
        translation = _Translation(read_conf(path))
        events, relations = translation.event_types(), translation.relation_types()
    except Mistake as mistake:
        raise GuidelineError(f"{path}: {mistake}") from None
    except ValidationError as error:
        name = error.errors()[0]["msg"].removeprefix("Value error, ").partition(". ")[0]
        raise GuidelineError(f"{path}: {name}. Use only letters, digits, - and _ in names.") from None
    if not events:
        raise GuidelineError(
            f"{path}: it defines nothing to extract. Add types under [entities] or [events]."
        )
    if left_out := "; ".join(f"{kind} ({', '.join(names)})" for kind, names in translation.left_out.items()):
        warn(f"{path}: these will not be extracted: {left_out}.")
    return EventGuideline(name=path.stem, events=events, relations=relations)


def flat_guideline(path: Path) -> EventGuideline:
    """Without its relations and nested events, which is how a run that was stored by 0.1.0 knows a conf."""
    conf = read_conf(path)
    conf.relations.clear()
    return EventGuideline(name=path.stem, events=_Translation(conf, nest=False).event_types())


class _Translation:
    """An entity type that fills a role is a span or a label of the event, unless it must stand alone.

    It must if a relation can end on it. Where events nest, all do, so that every role is of one kind.
    """

    def __init__(self, conf: Conf, nest: bool = True) -> None:
        self._conf, self._size = conf, Size()
        self._argument_types: set[str] = set()
        self._attributes: dict[str, list[str]] = defaultdict(list)
        for name, attribute in sorted(conf.attributes.items(), key=lambda item: not item[1].values):
            for owner in conf.expand(attribute.owners):
                self._size.add(1)
                self._attributes[owner].append(name)
        self.left_out: dict[str, dict[str, None]] = defaultdict(dict)
        """The names of what cannot be extracted, by kind."""
        self._measure()
        self._declared = set(conf.expand(["<ANY>"]))
        fillers = (conf.expand(role.types) for roles in conf.events.values() for role in roles.values())
        self._nested = nest and any(name in conf.events for names in fillers for name in names)
        ends = (name for it in conf.relations.values() for name in conf.expand(it.source | it.target))
        self._standalone = self._declared if self._nested else self._declared.intersection(ends)

    def _measure(self) -> None:
        """`<ANY>` in a role stands for every type, each with all the values of its attributes."""
        for relation in self._conf.relations.values():
            self._size.add(len(self._conf.expand(relation.source)) + len(self._conf.expand(relation.target)))
        for type_name in self._conf.expand(["<ANY>"]):
            roles = self._conf.events.get(type_name, {}).values()
            for owner in chain([type_name], (it for role in roles for it in self._conf.expand(role.types))):
                self._size.add(1, len(owner))
                for name in self._attributes[owner]:
                    values = self._conf.attributes[name].values
                    self._size.add(1 + len(values), len(name) + sum(map(len, values)))

    def event_types(self) -> dict[str, EventType]:
        types = {name: self._event_type(name, roles) for name, roles in self._conf.events.items()}
        for name in self._conf.entities:
            if name not in self._argument_types and name not in types:
                types[name] = self._event_type(name, {})
        check_classes(len(types), "event types", "events")
        used = {a for owner in (*types, *self._argument_types) for a in self._attributes[owner]}
        for name in self._conf.attributes:
            if name not in used:
                self.left_out["attributes of other things"][name] = None
        return types

    def relation_types(self) -> dict[str, RelationType]:
        types = {}
        for name, it in self._conf.relations.items():
            source, target = (
                [end for end in self._conf.expand(ends) if end in self._declared]
                for ends in (it.source, it.target)
            )
            if source and target:
                fields = {"from": source, "to": target, "symmetric": it.symmetric, "brat": it.spelling}
                types[name] = RelationType.model_validate(fields)
            else:
                self.left_out["relations of types that it does not declare"][name] = None
        return types

    def _event_type(self, type_name: str, roles: dict[str, Role]) -> EventType:
        entity = type_name not in self._conf.events
        arguments: dict[str, Argument] = {}
        choices = {name: self._conf.expand(role.types) for name, role in roles.items()}
        uses = Counter(span_type for span_types in choices.values() for span_type in span_types)
        for name, role in roles.items():
            held = [it for it in choices[name] if it in self._standalone]
            if held and self._nested:
                by_type = len(held) == 1 and name.lower() in RESERVED
                self._add_holder(arguments, held[0] if by_type else name, name, held)
                continue
            for span_type in choices[name]:
                only = len(choices[name]) == 1
                # A type that fills several roles cannot give its name to any of them.
                by_role = name if only else f"{name}_{span_type}"
                wish = by_role if uses[span_type] > 1 else ""
                spelling = ArgumentSpelling(type=span_type, role=name)
                if span_type in held:
                    self._add_holder(
                        arguments, spell_argument(spelling, arguments, wish)[0], name, [span_type]
                    )
                elif span_type not in self._conf.events:
                    self._argument_types.add(span_type)
                    self._add_role(arguments, wish, spelling, role, only)
        for attribute in self._attributes[type_name]:
            self._add(arguments, "", ArgumentSpelling(on="trigger" if entity else "event"), attribute)
        return EventType(arguments=arguments, entity=entity)

    def _add_holder(self, arguments: dict[str, Argument], wish: str, role: str, held: list[str]) -> None:
        name, brat = spell_argument(ArgumentSpelling(role=role), arguments, wish)
        arguments[name] = Argument(definition=_role_unsaid(name, brat), events=held, brat=brat)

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
        arguments[name] = Argument(
            definition=_role_unsaid(name, brat),
            labels=dict.fromkeys([BINARY_LABEL] if binary else labels, LabelDefinition()),
            required=required,
            cue=not spelling.on,
            brat=brat,
        )


def _role_unsaid(name: str, brat: ArgumentSpelling) -> str:
    unsaid = brat.role and camel_case(brat.role).lower() not in camel_case(name).lower()
    return f"Its role is {brat.role}." if unsaid else ""
