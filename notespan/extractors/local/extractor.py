"""Extraction with a trained model, and finding the model that serves a guideline."""

import os
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cached_property, lru_cache, partial
from pathlib import Path
from typing import Any

from notespan.errors import UsageError, warn
from notespan.extractors.forms import as_answered
from notespan.extractors.local.decoder import Decoder
from notespan.extractors.local.filter import SentenceFilter
from notespan.extractors.local.folder import CARD, FILTER, GUIDELINE, Folder, ModelFolder
from notespan.extractors.local.language import language_checked
from notespan.extractors.local.runtime import OnnxNetwork
from notespan.extractors.local.screens import load_screen
from notespan.guidelines import EventGuideline
from notespan.guidelines.mappings import is_flattened, map_result
from notespan.model import Note, Result, note_of

SHIPPED = Path(__file__).parent / "weights"
"""A folder for each built-in model, named after its guideline."""

_MOST_THREADS = 8


class LocalExtractor:
    """Safe to share between threads. A note's result does not depend on the notes that come with it."""

    def __init__(self, guideline: EventGuideline, folder: ModelFolder) -> None:
        self.guideline = guideline
        self.fingerprint = folder.card.fingerprint
        self._folder = folder
        self._mapped = needs_mapping(folder, guideline)
        self.filter = SentenceFilter(folder.load(FILTER, partial(load_screen, vocabulary=folder.vocabulary)))

    @classmethod
    def for_guideline(cls, guideline: EventGuideline, weights: Path | None = None) -> "LocalExtractor":
        """The model in `weights`, or else a built-in one whose guideline is, or maps to, this one. Cached."""
        path = Path(weights or _shipped_for(guideline))
        # The card is written last, so a model that was trained again in the same folder is not missed.
        written = (path / CARD).stat().st_mtime_ns if (path / CARD).is_file() else None
        return _cached(_ByContent(guideline), path.absolute(), written)

    def check_types(self, type_names: Sequence[str]) -> None:
        if not self._mapped:
            check_learnt(self._folder, self.guideline, type_names)

    def extract(self, notes: Sequence[Note]) -> list[Result]:
        """Each note's result, in order."""
        decoder = self._decoder
        threads = min(len(notes), os.cpu_count() or 1, _MOST_THREADS)
        if threads < 2:
            return [self._extract(note, decoder) for note in notes]
        with ThreadPoolExecutor(threads) as pool:
            return list(pool.map(lambda note: self._extract(note, decoder), notes))

    @cached_property
    def _decoder(self) -> Decoder:
        folder = self._folder
        return Decoder(folder.guideline, folder.vocabulary, OnnxNetwork(folder), folder.card)

    def _extract(self, note: Note, decoder: Decoder) -> Result:
        # A model reads a note as it was taught to, and one of version 1 met no restored line breaks.
        clean = as_answered(note.text, relined=self._folder.card.version > 1)
        result = decoder.result(note, clean, self.filter.passages(clean.text))
        result = language_checked(result, self._folder.card.languages)
        own = self.guideline.fingerprint == decoder.guideline.fingerprint
        return result if own else as_asked(result, self.guideline, self._mapped)


def sentence_filter(guideline: EventGuideline, weights: Path | None = None) -> SentenceFilter:
    """The filter of the model that `LocalExtractor.for_guideline` finds. The network is not loaded."""
    return LocalExtractor.for_guideline(guideline, weights).filter


class _ByContent:
    """A guideline as a cache key."""

    def __init__(self, guideline: EventGuideline) -> None:
        self.guideline = guideline

    def __hash__(self) -> int:
        return hash(self.guideline.fingerprint)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, _ByContent) and self.guideline.fingerprint == other.guideline.fingerprint


@lru_cache(maxsize=4)
def _cached(key: _ByContent, path: Path, _written: int | None) -> LocalExtractor:
    return LocalExtractor(key.guideline, ModelFolder(path))


def _shipped_for(guideline: EventGuideline) -> Path:
    shipped = {path.parent.name: path.parent for path in SHIPPED.glob(f"*/{CARD}")}
    for name in (guideline.name, *guideline.mappings):
        if name in shipped:
            return shipped[name]
    raise UsageError(
        f"no built-in model serves the guideline {guideline.name!r}. There are two ways forward:\n"
        "  use an LLM:     add --model NAME (and --base-url URL for a server of your own)\n"
        "  train a model:  notespan train --schema GUIDELINE GOLD -o DIR, then add --weights DIR"
    )


def needs_mapping(folder: Folder[Any], guideline: EventGuideline) -> bool:
    """Whether the model serves the guideline only through a mapping. Raises if it cannot serve it at all."""
    mapped = folder.guideline.name in guideline.mappings.keys() - {guideline.name}
    if not mapped and _lacks_only_links(folder.guideline, guideline):
        warn(f"{folder.path} has learnt no relations or nested events. Train it again to find them.")
    elif not mapped and not _can_give(folder.guideline, guideline):
        raise UsageError(
            f"{folder.path} was trained for other types, arguments or labels than {guideline.name!r} has."
            f" Use --schema {folder.path / GUIDELINE}, add a mapping from"
            f" {folder.guideline.name!r} to your guideline, or train a model for it."
        )
    return mapped


def check_learnt(folder: Folder[Any], guideline: EventGuideline, type_names: Sequence[str]) -> None:
    """Asked for a type that a later edition added, a model would find nothing."""
    if later := [name for name in type_names if guideline.events[name].since > folder.guideline.edition]:
        raise UsageError(
            f"--events: {folder.path} was trained before the guideline had {later[0]}. Leave that type out,"
            " or train the model again."
        )


def as_asked(result: Result, wanted: EventGuideline, mapped: bool) -> Result:
    """A result in a model's own guideline, in the terms of one that the model serves."""
    if mapped:
        return map_result(result, wanted)
    if is_flattened(result, wanted):
        from notespan.parsers.brat import ResultMaker

        return ResultMaker(wanted, teaching=True).respell(result)
    events = [
        wanted.event(it.type, it.trigger, it.labels, it.spans, it.confidence)
        for it in result.events
        if it.type in wanted.events
    ]
    asked = wanted.result(
        note_of(result),
        events,
        [it for it in result.relations if it.type in wanted.relations],
        outcome=result.outcome,
        reason=result.reason,
        rejected=result.rejected,
    )
    asked.edition = min(wanted.edition, result.edition)
    return asked


def _lacks_only_links(trained: EventGuideline, wanted: EventGuideline) -> bool:
    """Whether, as BRAT has them, the model knows each wanted type and label, and none of the links."""
    if trained.has_links or not wanted.has_links or trained.edition < wanted.edition:
        return False
    from notespan.guidelines.brat_conf import guideline_conf

    theirs, ours = guideline_conf(trained), guideline_conf(wanted)
    return {*ours.entities, *ours.events} <= {*theirs.entities, *theirs.events} and all(
        name in theirs.attributes and it.values.keys() == theirs.attributes[name].values.keys()
        for name, it in ours.attributes.items()
    )


def _can_give(trained: EventGuideline, wanted: EventGuideline) -> bool:
    """Whether each wanted type, argument and relation was trained, with the same labels. Wording may differ.

    What a later edition than the model's added is not asked of it.
    """

    def outline(guideline: EventGuideline) -> set[object]:
        types = {name: it for name, it in guideline.events.items() if it.since <= trained.edition}
        relations = {(name,) for name, it in guideline.relations.items() if it.since <= trained.edition}
        return (
            relations
            | {
                (
                    type_name,
                    name,
                    frozenset(argument.labels),
                    argument.default,
                    argument.cue,
                    bool(argument.events),
                )
                for type_name, it in types.items()
                for name, argument in it.arguments.items()
                if argument.since <= trained.edition
            }
            | types.keys()
        )

    return set() < outline(wanted) <= outline(trained)
