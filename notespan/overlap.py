"""The one check that no output lands on anything that is read, by whatever path or link."""

import os
from collections.abc import Generator, Iterable, Iterator
from functools import cache
from os import PathLike
from pathlib import Path
from typing import Any, TypeVar
from weakref import WeakKeyDictionary

from notespan.errors import UsageError
from notespan.files import occupied, refuse_existing, walk

T = TypeVar("T")
Paths = Iterable[str | PathLike[str] | None]

_GOLD = (".ann", ".a1", ".a2", ".markup", ".json")
_readers: WeakKeyDictionary[Any, list[Path]] = WeakKeyDictionary()


def check_output(output: Path, inputs: Paths, overwrite: bool) -> None:
    """Stop before an output would change an input or, without leave, replace anything else."""
    refuse_overlap(output, inputs)
    refuse_existing(output, overwrite)


def refuse_overlap(output: Path, inputs: Paths, *, ours: bool = False, closed: Paths = ()) -> None:
    """An output is no input and holds none. It may be added to an input folder if it would not be read there.

    `ours` says that the same command wrote what is there. Nothing may be added to the `closed` inputs.
    """
    identity = cache(_identity)
    written = _places(output)
    at = {identity(place) for place in written}
    above = {identity(folder) for place in written for folder in place.parents}
    for sources, is_open in ((inputs, True), (closed, False)):
        for source in (Path(it) for it in sources if it and os.path.exists(it)):  # noqa: PTH110
            # A new output replaces nothing, so it costs no walk through the notes.
            read = _places(source) if output.exists() else _own_places(source)
            holds = any(identity(it) in at for place in read for it in (place, *place.parents))
            is_inside = not above.isdisjoint(map(identity, read))
            if holds or (is_inside and not (is_open and _may_join(output, source, ours))):
                raise UsageError(
                    f"writing {output} would change the input {source}. Choose an output outside it."
                )


def _may_join(output: Path, folder: Path, ours: bool) -> bool:
    """A file that no reader takes from a folder, or a new folder that has no gold around it to be part of."""
    if output.suffix and not output.is_dir():
        return output.suffix.lower() in (".jsonl", ".csv") and output.name != "outcomes.csv"
    own = {output.resolve(), output.resolve().with_suffix(".run")}
    labelled = (it for it in walk(folder) if it.suffix.lower() in _GOLD)
    return (ours or not occupied(output)) and all(own.intersection(it.resolve().parents) for it in labelled)


def _identity(path: Path) -> object:
    """The same for two spellings of a name, where the file system ignores case."""
    try:
        found = path.lstat()
    except OSError:
        return path
    return (found.st_dev, found.st_ino) if found.st_ino else path


def _own_places(path: Path) -> list[Path]:
    """Where it leads, and where the link itself stands if it is one."""
    real = Path(os.path.realpath(path))
    return [real, path.parent.resolve() / path.name] if path.is_symlink() else [real]


def _places(path: Path) -> list[Path]:
    """With wherever the links in and below a folder lead, since readers and writers follow them."""
    places = _own_places(path)
    folders, seen = [places[0]], {places[0]}
    while folders:
        try:
            with os.scandir(folders.pop()) as entries:
                inner = [
                    it for it in entries if not it.name.startswith(".") and (it.is_symlink() or it.is_dir())
                ]
        except OSError:
            continue
        for entry in inner:
            if (real := Path(os.path.realpath(entry))) not in seen:
                seen.add(real)
                folders.append(real)
                places += [real] if entry.is_symlink() else []
    return places


def reading_from(paths: Paths, items: Iterator[T]) -> Generator[T]:
    """The same items. Until the last has been taken, `being_read` has the paths."""
    reader = items if isinstance(items, Generator) else (item for item in items)
    _readers[reader] = [Path(path).absolute() for path in paths if path]
    return reader


def being_read() -> list[Path]:
    """What results that come as an iterator may be made from, which nothing else could tell."""
    return [path for reader, paths in list(_readers.items()) if reader.gi_frame for path in paths]
