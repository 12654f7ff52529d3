"""Adding one section's reply to the draft. Whatever the model wrote, the draft stays a valid guideline.

A definition gets in only if its quote is in the section. A name gets in with a definition, or else if the
section holds the name itself. All that does not get in is listed.
"""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Callable

from notespan.anchoring import Anchorer, Unplaced
from notespan.authoring.draft.document import ProseGuideline, Section
from notespan.authoring.draft.outline import Draft, DraftEntry, Sourced, SourcePassage, Unused, name_key
from notespan.authoring.draft.questions import (
    ArgumentItem,
    EventsReply,
    FieldItem,
    Item,
    RecordReply,
    RelationItem,
)
from notespan.guidelines.names import argument_name
from notespan.model import Span
from notespan.text import printable_line, statements, whole_words

_LONGEST_NAME = 80
_AROUND_QUOTE = 200


def _type_name(name: str) -> str:
    name = "_".join(re.findall(r"[^\W_]+", name))
    # Headings are often in capitals. A short word in capitals is more likely an abbreviation.
    return name.capitalize() if name.isupper() and len(name) > 5 else name[:1].upper() + name[1:]


def _argument_name(name: str) -> str:
    words = "".join(letter if f"_{letter}".isidentifier() else " " for letter in name)
    return argument_name(words) if words.strip("_ ") else ""


def _label_name(name: str) -> str:
    return re.sub(r"[\s{}|#=:/,_]+", "_", name.replace("<=", "≤").replace(">=", "≥")).strip("_")


def _field_name(name: str) -> str:
    return "_".join(re.findall(r"[^\W_]+", name)).lower()


class Merger:
    def __init__(self, draft: Draft, document: ProseGuideline, section: Section) -> None:
        self._draft = draft
        self._document = document
        self._section = section
        text = document.text[section.start : section.end]
        self._anchorer = Anchorer(text)
        self._stops = [0, *(end for _, end in statements(text)), len(text)]

    def merge(self, reply: EventsReply | RecordReply) -> None:
        if isinstance(reply, EventsReply):
            for item in reply.event_types:
                self._entry(self._draft.root, "events", item, _type_name)
            for argument in reply.arguments:
                self._add_argument(argument)
            for relation in reply.relations:
                self._add_relation(relation)
        else:
            for field in reply.fields:
                self._add_field(field)
        for rule in reply.rules:
            self._define(self._draft.rules, "a rule", rule.rule, self._passage(rule.quote))
        for quote in reply.unsupported:
            passage = self._passage(quote)
            place, text = passage if isinstance(passage, SourcePassage) else (None, quote)
            self._leave_out("an instruction", "the format has no place for it", text, place)

    def _add_argument(self, item: ArgumentItem) -> None:
        if not item.of:
            self._leave_out(item.name, "it belongs to no event type", item.definition)
        for type_name in item.of:
            owner = self._entry(self._draft.root, "events", _bare(type_name), _type_name)
            if owner is None:
                self._leave_out(f"{type_name}.{item.name}", "its event type is left out", item.definition)
            elif name_key(item.name) == "trigger" and not item.labels and not owner.find(item.name):
                # Guidelines list the trigger among the arguments. For us it is part of the type's definition.
                self._define(owner.definitions, owner.name, item.definition, self._passage(item.quote))
            elif argument := self._entry(owner, "arguments", item, _argument_name):
                self._add_labels(argument, item, f"{owner.name}.")

    def _add_relation(self, item: RelationItem) -> None:
        draft = self._draft
        ends: dict[str, list[str]] = {}
        for key, names in () if draft.closed else (("from", item.source), ("to", item.target)):
            found = (self._entry(draft.root, "events", _bare(name), _type_name) for name in names)
            ends[key] = [it.name for it in found if it]
        if not all(ends.values()):
            self._leave_out(item.name, "one of its ends is no event type", item.definition)
        elif relation := self._entry(draft.relations, "relations", item, _type_name):
            for key, names in ends.items():
                relation.settings[key] = list(dict.fromkeys([*relation.settings.get(key, ()), *names]))

    def _add_labels(self, argument: DraftEntry, item: ArgumentItem, within: str) -> None:
        for given in item.labels:
            label = self._entry(argument, "labels", given, _label_name, within)
            if label and given.mark and not self._draft.closed:
                label.settings.setdefault("marks", given.mark)
        if not argument.parts or self._draft.closed:
            return
        settings = argument.settings
        if default := item.default and argument.find(_label_name(printable_line(item.default))):
            settings.pop("required", None)
            settings.setdefault("default", default.name)
        elif item.required and "default" not in settings:
            settings["required"] = True
        if item.on_trigger:
            settings["cue"] = False

    def _add_field(self, item: FieldItem) -> None:
        group = self._group(item.inside)
        if group is None:
            self._leave_out(item.name, f"there is no group {item.inside} to hold it", item.definition)
            return
        if not (field := self._entry(group, "fields", item, _field_name)):
            return
        group.settings.pop("type", None)
        if item.many:
            field.settings["list"] = True
        for label in item.labels:
            if field.holds == "fields":
                self._leave_out(f"{field.name}.{label.name}", "a group has no labels", label.definition)
            else:
                self._entry(field, "labels", label, str)
        if field.parts:
            field.settings.pop("type", None)
        elif item.type not in ("text", "group"):
            field.settings.setdefault("type", item.type)

    def _group(self, name: str | None) -> DraftEntry | None:
        """Of several with this name, the last. A heading that nothing has defined becomes a group."""
        root = self._draft.root
        if not name or not name.strip():
            return root
        named = [
            entry
            for _, holder in [((), root), *root.walk()]
            if holder.holds == "fields" and (entry := holder.find(_field_name(name.rpartition(".")[2])))
        ]
        group = named[-1] if named else self._entry(root, "fields", _bare(name), _field_name)
        return group if group and group.holds != "labels" else None

    def _entry(
        self, parent: DraftEntry, holds: str, item: Item, spell: Callable[[str], str], within: str = ""
    ) -> DraftEntry | None:
        """The part of `parent` that the item is about, with the item's definition added."""
        name = spell(printable_line(item.name)[:_LONGEST_NAME].strip())
        path = f"{within}{parent.name}.{name or item.name}".lstrip(".")
        entry = parent.find(item.name) or parent.find(name)
        passage = self._passage(item.quote, item.name)
        if entry is None:
            if self._draft.closed:
                self._leave_out(path, "the annotation.conf has no such name", item.definition)
                return None
            if not name or (isinstance(passage, Unplaced) and not self._mentions(item.name)):
                self._leave_out(path, "neither its name nor its quote is in the text", item.definition)
                return None
            entry = parent.add(holds, name)
        self._define(entry.definitions, f"the definition of {path}", item.definition, passage)
        return entry

    def _define(
        self, known: list[Sourced], what: str, wording: str, passage: SourcePassage | Unplaced
    ) -> None:
        wording = printable_line(wording)
        if not wording or any(wording.casefold() in it.wording.casefold() for it in known):
            return
        if isinstance(passage, SourcePassage):
            known.append(Sourced(wording, passage))
        else:
            self._leave_out(
                what, f"its quote was refused ({passage.reason.replace('note', 'text')})", wording
            )

    def _mentions(self, name: str) -> bool:
        words = re.sub(r"(?<=[a-z])(?=[A-Z])|_", " ", name)
        return any(isinstance(self._anchorer.place([it])[0], Span) for it in (name, words))

    def _passage(self, quote: str, name: str = "") -> SourcePassage | Unplaced:
        """The sentences that hold the quote. Of several places, the one nearest to the name."""
        span = self._anchorer.place([quote, name])[0]
        if isinstance(span, Unplaced):
            return span
        start = max(self._stops[bisect_right(self._stops, span.start) - 1], span.start - _AROUND_QUOTE)
        end = min(self._stops[bisect_left(self._stops, span.end)], span.end + _AROUND_QUOTE)
        start, end = whole_words(self._anchorer.text, start, end)
        offset, words = self._section.start + start, self._anchorer.text[start:end]
        first, last = len(words) - len(words.lstrip()), len(words.rstrip())
        return SourcePassage(self._document.place(offset + first, offset + last), printable_line(words))

    def _leave_out(self, what: str, why: str, wording: str, place: str | None = None) -> None:
        unused = Unused(
            place or self._document.place(*self._section), *map(printable_line, (what, why, wording))
        )
        if not any(unused[1:] == earlier[1:] for earlier in self._draft.unused):
            self._draft.unused.append(unused)


def _bare(name: str) -> Item:
    return Item(name=name, quote="", definition="")
