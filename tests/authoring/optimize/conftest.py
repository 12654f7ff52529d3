import json
from pathlib import Path

import pytest

from tests.authoring.optimize.falls import write_corpus


@pytest.fixture
def optimize(cli, server, tmp_path, monkeypatch):
    """Runs the command in a folder that holds the falls corpus, and adds the report to what it gives."""
    monkeypatch.chdir(tmp_path)
    write_corpus(tmp_path)

    def run(*arguments, schema="falls.yaml", gold="gold.markup"):
        done = cli("optimize", "--schema", schema, gold, "-o", "better.yaml", *server.arguments, *arguments)
        report = Path("better.yaml.run/report.json")
        done.report = json.loads(report.read_text()) if report.exists() else None
        return done

    return run
