import os
from pathlib import Path
from types import SimpleNamespace

import pytest
from hypothesis import settings

from notespan.cli import main
from tests.scripted_server import ScriptedServer

ROOT = Path(__file__).parent.parent

settings.register_profile("seeded", derandomize=True, database=None, deadline=None, max_examples=60)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def shared():
    """The folder of outside test data beside the checkout."""
    folder = ROOT.parent / "shared"
    if not folder.is_dir():
        pytest.skip("needs ../shared")
    return folder


@pytest.fixture
def cli(capsys):
    """Runs `notespan ...` in this process, and gives its status, stdout and stderr."""

    def run(*arguments):
        with pytest.raises(SystemExit) as stopped:
            main([str(argument) for argument in arguments])
        out, err = capsys.readouterr()
        return SimpleNamespace(status=stopped.value.code, out=out, err=err)

    return run


@pytest.fixture
def server(monkeypatch):
    monkeypatch.setattr("notespan.llm.client.FIRST_BACKOFF", 0.001)
    scripted = ScriptedServer()
    yield scripted
    scripted.shutdown()
    scripted.server_close()


@pytest.fixture(autouse=True)
def _no_real_endpoint(monkeypatch):
    """Whatever the developer's shell holds, no test is pointed at a real provider by it."""
    for name in list(os.environ):
        if name.startswith(("OPENAI_", "AZURE_OPENAI_", "NOTESPAN_")):
            monkeypatch.delenv(name)
