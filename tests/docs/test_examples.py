"""Follows each page from top to bottom, in a folder of its own, as a reader would.

A new example needs nothing here. If it reads a file that no example before it wrote, add that to `stock.py`.
"""

import ast
import asyncio
import inspect
import io
import json
import os
import re
import shutil
import subprocess
import sys
from itertools import pairwise
from pathlib import Path

import pytest
import yaml

from notespan.errors import UsageError
from tests.docs.models import ChatAndBatches, any_reply, say_nothing, script_for, tiny_base
from tests.docs.pages import PAGES
from tests.docs.stock import supply
from tests.runs.test_batch import offer_batches, replies_to
from tests.scripted_server import ScriptedServer

# test_references.py checks the flags, extras and scripts that these name.
PAGES_NOT_RUN = {"benchmarks": "needs outside data and a real LLM"}
PROGRAMS_NOT_RUN = {"pip": "would change this environment", "python": "is this test suite, or a benchmark"}
OPTIONS_LEFT_OUT = {
    "--base-url": "OPENAI_BASE_URL names the scripted server",
    "--base": "a tiny model stands in for the download",
    "--bertscore": "downloads a large model",
}


@pytest.fixture(scope="module")
def provider():
    """One for all pages, since `notespan.extract` keeps its connection."""
    with ScriptedServer(ChatAndBatches) as server:
        offer_batches(server)
        yield server
        server.shutdown()


@pytest.fixture
def shell(cli, provider, monkeypatch):
    """Runs one command, and gives what it printed."""

    def run(words, terminal):
        if words[0] in PROGRAMS_NOT_RUN:
            return ""
        if words[:2] == ["vllm", "run-batch"]:
            requests = Path(take(words, "-i")).read_text(encoding="utf-8").splitlines()
            Path(take(words, "-o")).write_text(replies_to(map(json.loads, requests), any_reply))
            return ""
        if words[0] == "echo":
            monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(words[1].encode())))
            words = words[words.index("|") + 1 :]
        assert words[0] in ("notespan", "extract"), "teach the runner this program"
        provider.script = script_for(" ".join(words))
        for option in OPTIONS_LEFT_OUT:
            take(words, option)
        saved = take(words, ">")
        supply(word for before, word in pairwise(words) if before != "-o")
        if words[1] == "train":
            words += ["--epochs", "1", "--base", tiny_base(t5="t5" in words)]
            monkeypatch.setattr("notespan.extractors.t5.network.Generator.generate", say_nothing)
        with monkeypatch.context() as patch:
            patch.setattr(sys.stdout, "isatty", lambda: terminal)
            done = cli(*words[words[0] == "notespan" :])
        skip_without_extra(done.err)
        assert done.status == 0, done.out + done.err
        if saved:
            Path(saved).write_text(done.out, encoding="utf-8")
        return done.out

    return run


def take(words, option):
    """Removes an option, and gives its value."""
    if option not in words:
        return None
    words.pop(at := words.index(option))
    return words.pop(at)


def skip_without_extra(message):
    if needed := re.search(r'pip install "\S+"', message):
        pytest.skip(f"the rest of this page needs {needed[0]}")


def run_python(block):
    if "pyspark" in block.text:
        return run_with_spark(block.text)
    tree = ast.parse(block.text)
    supply(it.value for it in ast.walk(tree) if isinstance(it, ast.Constant) and isinstance(it.value, str))
    code = compile(tree, block.place, "exec", ast.PyCF_ALLOW_TOP_LEVEL_AWAIT)  # as in a notebook
    try:
        if inspect.iscoroutine(started := eval(code, {"__name__": "example"})):
            asyncio.run(started)
    except UsageError as error:
        skip_without_extra(str(error))
        raise
    return None


def run_with_spark(code):
    """Apart, since a process starts Java only once, and tests/runs needs it with other settings."""
    pytest.importorskip("pyspark")
    if not (shutil.which("java") or os.getenv("JAVA_HOME")):
        pytest.skip("needs Java")
    options = "--master local[1] --conf spark.ui.enabled=false --driver-java-options -XX:TieredStopAtLevel=1"
    settings = {
        "PYSPARK_PYTHON": sys.executable,
        "PYSPARK_SUBMIT_ARGS": f"{options} pyspark-shell",
        "SPARK_LOCAL_IP": "127.0.0.1",
    }
    done = subprocess.run(
        [sys.executable, "-c", code], env=os.environ | settings, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr


def lines(output):
    """Without colours, or the decimals that depend on a model."""
    plain = re.sub(r"\d+\.\d+", "0.0", re.sub(r"\x1b\[\d+m", "", output))
    return [line.strip() for line in plain.splitlines() if line.strip()]


@pytest.mark.parametrize("name", [name for name, page in PAGES.items() if page.blocks("sh", "python")])
def test_the_page_can_be_followed(name, shell, provider, tmp_path, monkeypatch):
    if name in PAGES_NOT_RUN:
        pytest.skip(PAGES_NOT_RUN[name])
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("OPENAI_BASE_URL", provider.url)
    monkeypatch.setenv("DSPY_CACHEDIR", str(tmp_path / "cache"))
    monkeypatch.setattr("notespan.runs.batch_api.FIRST_POLL", 0.001)
    for block in PAGES[name].blocks("yaml"):
        if guideline := (yaml.safe_load(block.text) or {}).get("name"):
            Path(f"{guideline}.yaml").write_text(block.text, encoding="utf-8")

    for block in PAGES[name].blocks("sh", "python"):
        if "cp -r examples/tutorial" in block.text:
            return  # The rest needs a browser, so tests/review/test_tutorial.py follows it.
        try:
            if block.language == "python":
                assert "base_url=" not in block.text, "this would pass the scripted server by"
                provider.script = script_for(block.text)
                run_python(block)
                continue
            printed = lines("".join(shell(words, bool(block.output)) for words in block.commands()))
            shown = lines(block.output)
            assert [line for line in printed if line in shown] == shown, "\n".join(printed)
        except Exception as error:
            error.add_note(f"in the example at {block.place}")
            raise
