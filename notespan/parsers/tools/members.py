"""The files of an export, whether it is one file, a folder, or a zip with zips inside."""

import io
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from functools import partial
from pathlib import Path, PurePosixPath
from typing import IO, Any, NamedTuple

from notespan.errors import InputError, NotespanError
from notespan.files import walk
from notespan.parsers.tables.source import opened

_ALWAYS_READ = 50_000_000
_MOST_GROWTH = 400
ZIP = b"PK\3\4"
_DEEPEST = 2
"""A project's zip holds one for each document and annotator."""


class Member(NamedTuple):
    name: str
    """Its path within the export."""
    place: str
    open: Callable[[], Any]

    @property
    def stem(self) -> str:
        return PurePosixPath(self.name).stem

    def read(self, size: int = -1) -> bytes:
        with blaming(self.place, "a whole file"), self.open() as file:
            return bytes(file.read(size))


@contextmanager
def blaming(place: str, expected: str) -> Iterator[None]:
    """Whatever a file's shape makes a library or a reader raise, less its words, which may quote a note."""
    try:
        yield
    except InputError as error:
        raise InputError(str(error) if str(error).startswith(place) else f"{place}: {error}") from None
    except (NotespanError, Warning):
        raise
    except Exception as error:
        error.args, error.__cause__, error.__context__ = (), None, None
        raise InputError(
            f"{place}: this is not {expected}. Export it again, and leave it as it is."
        ) from None


def _limit(size: int) -> int:
    return max(_ALWAYS_READ, _MOST_GROWTH * size)


def _too_large(place: str) -> InputError:
    return InputError(
        f"{place}: this unpacks to over the limit of {_MOST_GROWTH} times its size, as no export does."
    )


def check_growth(content: bytes, place: str) -> None:
    """Of a zlib stream, without holding what it unpacks to."""
    stream, left = zlib.decompressobj(), _limit(len(content))
    for start in range(0, len(content), 2**14):
        left -= len(stream.decompress(content[start : start + 2**14]))
        if left < _limit(len(content)) - _limit(start):
            raise _too_large(place)


@contextmanager
def members_of(path: Path) -> Iterator[dict[str, Member]]:
    """By name. Zips give way to what they hold."""
    files = sorted(walk(path)) if path.is_dir() else [path]
    root = path if path.is_dir() else path.parent
    found: dict[str, Member] = {}
    left = 0

    def add(member: Member, depth: int) -> None:
        nonlocal left
        if not (member.name.lower().endswith(".zip") or not depth) or member.read(4) != ZIP:
            found[member.name] = member
            return
        with blaming(member.place, "a whole zip"):
            file: IO[bytes] = io.BytesIO(member.read()) if depth else stack.enter_context(member.open())
            archive = zipfile.ZipFile(file)
        # zipfile reads no more of a member than its stated size.
        if (left := left - sum(it.file_size for it in archive.infolist())) < 0 or depth == _DEEPEST:
            raise _too_large(member.place)
        for entry in archive.infolist():
            if not entry.is_dir() and not any(
                it.startswith((".", "__MACOSX")) for it in entry.filename.split("/")
            ):
                inner = f"{member.name}/{entry.filename}", f"{member.place}/{entry.filename}"
                add(Member(*inner, partial(archive.open, entry)), depth + 1)

    with ExitStack() as stack:
        left = _limit(sum(file.stat().st_size for file in files))
        for file in files:
            add(Member(file.relative_to(root).as_posix(), str(file), partial(opened, file)), 0)
        if (types := root / "TypeSystem.xml").is_file():
            found[types.name] = Member(types.name, str(types), partial(opened, types))
        yield found
