"""The definitions that a search may rewrite."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass

from notespan.errors import UsageError, choices
from notespan.guidelines import Argument, Guideline
from notespan.guidelines.base import Defined
from notespan.guidelines.editor import Place, definitions, revised
from notespan.guidelines.parts import parts

_MOST_NAMED = 3


@dataclass(frozen=True)
class Target:
    about: str
    """What the definition is of, in words for the critic."""
    places: tuple[Place, ...]
    """Several where event types share an argument. It stays shared, so prompts still explain it once."""

    @property
    def name(self) -> str:
        first = self.places[0]
        return _name((first[0], _owners(self.places, "/"), *first[2:]))

    @property
    def known_as(self) -> set[str]:
        """Its name and those of the parts that hold it, with or without what leads up to them."""
        return {
            _name(place[start:end])
            for place in self.places
            for start in range(0, len(place), 2)
            for end in range(start + 2, len(place) + 1, 2)
        }

    def definition(self, guideline: Guideline) -> str:
        return definitions(guideline)[self.places[0]].strip()


def _owners(places: Sequence[Place], separator: str) -> str:
    names = [place[1] for place in places]
    return separator.join(names if len(names) <= _MOST_NAMED else [*names[: _MOST_NAMED - 1], "other"])


def _name(place: Place) -> str:
    steps = zip(place[::2], place[1::2], strict=True)
    return "".join(f"{'=' if holder == 'labels' else '.'}{name}" for holder, name in steps)[1:]


def redefined(
    guideline: Guideline, changes: Mapping[Target, str], example_ids: Sequence[str] | None = None
) -> Guideline:
    by_place = {place: text for target, text in changes.items() for place in target.places}
    return revised(guideline, by_place, example_ids)


def find_targets(guideline: Guideline, only: Collection[str] = ()) -> list[Target]:
    found = list(_targets(guideline))
    known = sorted({name for target in found for name in target.known_as}, key=lambda name: (len(name), name))
    for name in only:
        if name not in known:
            raise UsageError(f"--only: {choices('name', name, known)}")
    return [target for target in found if not only or not target.known_as.isdisjoint(only)]


def _targets(guideline: Guideline) -> Iterator[Target]:
    shared: dict[object, tuple[Defined, list[Place]]] = {}
    for place, part in parts(guideline, groups=True):
        if place[-2] != "labels":
            key = (place[-1], part.model_dump_json()) if isinstance(part, Argument) else place
            shared.setdefault(key, (part, []))[1].append(place)
    for part, places in sorted(shared.values(), key=lambda it: isinstance(it[0], Argument)):
        *_, holder, name = places[0]
        about = {
            "events": f"the event type {name}",
            "relations": f"the relation {name}",
            "arguments": f"the {name} of {_owners(places, ' or ')} events",
            "fields": f"the field {_name(places[0])}",
        }[holder]
        labels = getattr(part, "labels", ())
        yield Target(f"{about} (one of: {', '.join(labels)})" if labels else about, tuple(places))
        for label in labels:
            yield Target(f'the label "{label}" for {about}', tuple((*it, "labels", label) for it in places))
