"""Engines that outlive a call, so that a loop or a Spark worker loads its model and connects only once."""

import os
from collections.abc import Iterable, Iterator
from functools import lru_cache
from pathlib import Path
from typing import Any, cast

from notespan.errors import EndpointError
from notespan.extractors.options import Options
from notespan.guidelines import Guideline
from notespan.model import AnyResult, Note
from notespan.runs.engine import Engine, make_engine
from notespan.runs.job import PATH_OPTIONS
from notespan.runs.stream import stream


def with_kept_engine(notes: Iterable[Note], guideline: Guideline, options: Options) -> Iterator[AnyResult]:
    """No reply is kept from one call to the next."""
    settings = tuple(
        (name, tuple(it) if isinstance(it, list) else it) for name, it in sorted(options.items())
    )
    paths = [Path(str(it)) for name, it in settings if name in PATH_OPTIONS]
    versions = tuple(path.stat().st_mtime_ns for path in paths if path.exists())
    try:
        yield from stream(notes, _engine(guideline, settings, versions, os.getpid()))
    except EndpointError:
        _engine.cache_clear()  # the next call may have a better key, or a server that is up
        raise


@lru_cache(maxsize=8)
def _engine(guideline: Guideline, settings: tuple[tuple[str, Any], ...], *_identity: object) -> Engine:
    engine = make_engine(guideline, cast(Options, dict(settings)))
    engine.start(None)
    return engine
