import json
import subprocess
import sys
from pathlib import Path

import pytest

from tests.runs.corpus import answer, note_text


@pytest.fixture(autouse=True)
def _in_a_scratch_folder_without_waiting(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("notespan.llm.client.FIRST_BACKOFF", 0.001)
    monkeypatch.delenv("NOTESPAN_API_KEY", raising=False)


@pytest.fixture
def notes():
    """Writes notes.jsonl, with so many notes or with these texts."""

    def write(texts, name="notes.jsonl"):
        texts = map(note_text, range(texts)) if isinstance(texts, int) else texts
        lines = (json.dumps({"id": f"n{number}", "text": text}) + "\n" for number, text in enumerate(texts))
        Path(name).write_text("".join(lines))

    return write


@pytest.fixture
def command(server):
    server.script = answer
    return ["extract", "--schema", "sdoh", "notes.jsonl", *server.arguments]


@pytest.fixture
def run(cli, command):
    """Extracts from notes.jsonl into out.jsonl."""
    return lambda *more: cli(*command, "-o", "out.jsonl", *more)


@pytest.fixture
def spawn():
    """Starts the command as a process of its own."""
    started = []

    def start(*arguments, before="pass"):
        code = f"{before}\nfrom notespan.cli import main; main()"
        pipes = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.PIPE)
        started.append(
            subprocess.Popen([sys.executable, "-c", code, *map(str, arguments)], text=True, **pipes)
        )
        return started[-1]

    yield start
    for process in started:
        with process:
            process.kill()
