"""The manual's Python passes mypy, so that what a reader copies into a typed project does too."""

import ast
import inspect
import re
import subprocess
import sys
import textwrap
from importlib.util import find_spec

import pytest

from tests.docs.pages import ROOT, blocks

TYPED = """
from typing import assert_type

import pydantic

import notespan


class Pathology(pydantic.BaseModel):
    nodes: int | None


assert_type(notespan.extract("", Pathology).parsed, Pathology)
assert_type(next(notespan.extract_many([""], Pathology)).parsed.nodes, int | None)
assert_type(notespan.score("gold/", [notespan.extract("", "sdoh")]).overall.f1, float)
"""


def as_module(code):
    """A notebook may await at its top level, and a module may not."""
    compiled = compile(code, "", "exec", ast.PyCF_ALLOW_TOP_LEVEL_AWAIT)
    awaits = compiled.co_flags & inspect.CO_COROUTINE
    return f"async def cell() -> None:\n{textwrap.indent(code, '    ')}" if awaits else code


def test_every_example_passes_mypy(tmp_path):
    pytest.importorskip("mypy")
    examples = {re.sub(r"\W", "_", block.place): block.text for block in blocks("python")}
    assert len(examples) > 5
    for name, code in (examples | {"typed": TYPED}).items():
        if "pyspark" not in code or find_spec("pyspark"):
            (tmp_path / f"{name}.py").write_text(as_module(code), encoding="utf-8")
    command = [sys.executable, "-m", "mypy", "--follow-imports=silent", *map(str, tmp_path.glob("*.py"))]
    done = subprocess.run(command, cwd=ROOT, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
