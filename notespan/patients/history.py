"""All that one patient's notes say of them, less what was amended, with copies traced to their source."""

import datetime as dt
import pickle
from collections.abc import Collection, Iterable
from dataclasses import dataclass, field
from typing import IO, NamedTuple
from zlib import crc32

from notespan.model import Record
from notespan.patients.habits import HabitPassage
from notespan.patients.mentions import DOUBTFUL, SURE, Mention

_SKETCH = 32


class Visit(NamedTuple):
    """One note, as far as a patient's row needs it."""

    time: dt.datetime | None
    note: str
    ok: bool
    types: Collection[str] | None
    """The only event types that were looked for, if not all were."""
    identity: str
    """The same for each version of a note."""
    sketch: frozenset[int]
    """See `sketch_of`."""
    reference: str | None
    replaces: list[str]
    """The references of the notes that this one corrects."""
    born: int | None
    """The year, going by the age that the note gives."""
    mentions: dict[str, list[Mention]]
    """By subject."""
    passages: dict[str, list[HabitPassage]]
    """By variable."""
    record: Record | None = None
    """What a record guideline gives in place of those."""

    @property
    def day(self) -> dt.date | None:
        return self.time.date() if self.time else None

    @property
    def year(self) -> int | None:
        return self.time.year if self.time else None

    @property
    def moment(self) -> dt.datetime:
        """An undated note comes first, so that every dated one outranks it."""
        return self.time or dt.datetime.min


class Period(NamedTuple):
    """Both days are inside it."""

    first: dt.date = dt.date.min
    last: dt.date = dt.date.max

    @classmethod
    def before(cls, day: dt.date | None, days: int | None) -> "Period":
        """The window of an index date."""
        first = dt.date.fromordinal(max(1, day.toordinal() - days)) if day and days is not None else None
        return cls(first or dt.date.min, day or dt.date.max)

    def holds(self, visit: Visit) -> bool:
        return self.first <= visit.time.date() <= self.last if visit.time else self == Period()

    def may_hold(self, visit: Visit) -> bool:
        return visit.time is None or self.holds(visit)

    def processed(self, visit: Visit) -> bool:
        """A note that cannot be placed in time has not been taken into account."""
        return visit.ok and self.holds(visit)


@dataclass(slots=True, eq=False)
class Statement:
    """A mention, with its copies."""

    mention: Mention
    visit: Visit
    last: Visit
    kinds: frozenset[str]
    """The mention's, or those that its note and the earlier ones give it."""
    moment: dt.datetime = field(init=False)
    """The note's, unless a form says that it was answered on an earlier day."""

    def __post_init__(self) -> None:
        now = self.visit.moment
        self.moment = max((it for it in self.mention.answered if it <= now), default=now)
        if self.moment.date() == now.date():
            self.moment = now

    @property
    def doubtful(self) -> bool:
        """Firm words bear out a model that was unsure."""
        return self.mention.confidence < DOUBTFUL and self.mention.emphasis <= 0

    @property
    def sure(self) -> bool:
        """However well it was read, a problem list or a form's old answer may be out of date."""
        mention = self.mention
        return mention.confidence >= SURE and mention.emphasis >= 0 and self.moment == self.visit.moment


def current_versions(visits: Iterable[Visit]) -> list[Visit]:
    """In order of time. Of two versions of a note, the later stands, or else the one that was given later."""
    ordered = sorted(visits, key=lambda visit: (visit.moment, len(visit.note), visit.note))
    replaced = {it for visit in ordered for it in visit.replaces if it != visit.reference}
    versions: dict[str, list[Visit]] = {}
    for visit in ordered:
        earlier = versions.get(visit.identity, ())
        versions[visit.identity] = [*(it for it in earlier if not _is_revision(visit, it)), visit]
    kept = {id(it) for latest in versions.values() for it in latest}
    return [it for it in ordered if id(it) in kept and it.reference not in replaced]


def sketch_of(text: str | None) -> frozenset[int]:
    """A sample of a note's words, the same for the same words."""
    return frozenset(sorted(map(crc32, set((text or "").encode(errors="replace").split())))[:_SKETCH])


def _is_revision(one: Visit, other: Visit) -> bool:
    """Under one id, quite other words are an addendum or a further part. Short notes cannot show that."""
    if max(len(one.sketch), len(other.sketch)) < _SKETCH or not (one.sketch and other.sketch):
        return True
    sample = sorted(one.sketch | other.sketch)[:_SKETCH]
    return len(one.sketch.intersection(other.sketch, sample)) >= _SKETCH / 3


def statements_on(subject: str, visits: Iterable[Visit]) -> list[Statement]:
    statements = []
    sources: dict[tuple[object, ...], Statement] = {}
    for visit in visits:
        for mention in visit.mentions.get(subject, ()):
            keys = [(run, mention.label, mention.kinds, mention.ending) for run in mention.runs]
            source = next(
                (sources[it] for it in keys if it in sources and sources[it].visit is not visit), None
            )
            if source:
                source.last = visit
            else:
                statements.append(source := Statement(mention, visit, visit, mention.kinds))
            sources.update(dict.fromkeys(keys, source))
    return sorted(statements, key=lambda it: it.moment)


class Histories:
    """In a file, since a patient's notes may lie anywhere in the results. Each points to the one before."""

    def __init__(self, file: IO[bytes]) -> None:
        self._file = file
        self.latest: dict[str, int] = {}
        """By patient, where their last note is in the file."""

    def add(self, patient: str, visit: Visit) -> None:
        before, self.latest[patient] = self.latest.get(patient), self._file.tell()
        self._file.write(pickle.dumps((before, visit)))

    def of(self, patient: str) -> list[Visit]:
        """In the order given. Call only once all are added."""
        visits, place = [], self.latest.get(patient)
        while place is not None:
            self._file.seek(place)
            place, visit = pickle.load(self._file)
            visits.append(visit)
        return visits[::-1]
