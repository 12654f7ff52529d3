import socket
from pathlib import Path

import pytest

from notespan.guidelines import load_guideline
from tests.authoring.optimize.falls import BETTER, GUIDELINE, VERBS, WORSE, script


@pytest.fixture(autouse=True)
def _dspy(tmp_path, monkeypatch):
    monkeypatch.setenv("DSPY_CACHEDIR", str(tmp_path / "cache"))
    looked_up = []

    def look_up(host, *_, **__):
        looked_up.append(host)
        raise OSError

    monkeypatch.setattr(socket, "getaddrinfo", look_up)  # the scripted server's address needs none
    pytest.importorskip("dspy")
    pytest.importorskip("optuna")
    yield
    assert not (tmp_path / "cache").exists() and not looked_up


def test_the_best_proposal_is_kept_without_needless_examples(optimize, server):
    server.script = script(WORSE, BETTER, f"{BETTER} Like Okafor.")
    done = optimize("--method", "mipro")
    assert done.status == 0, done.err
    assert Path("better.yaml").read_text() == GUIDELINE.replace("A fall.", BETTER)
    assert done.report["test"]["after"] == 1 and len(server.requests) == done.report["calls"]
    assert "Okafor" not in done.out + done.err and "a name or a number" in done.err
    assert optimize("--method", "mipro").out == done.out and len(server.requests) == done.report["calls"]


def test_chosen_examples_are_named_by_id_and_shown_by_extract(optimize, server, cli):
    server.script = script(
        "A fall.", knows=lambda request: VERBS if len(request["messages"]) > 2 else ["fell"]
    )
    done = optimize("--method", "mipro", "--rounds", "4")
    ids = load_guideline("better.yaml").example_ids
    assert ids and set(ids) <= set(done.report["notes"]["train"])
    assert "room" not in Path("better.yaml").read_text()

    Path("note.txt").write_text("He tripped.")
    extract = ("extract", "--schema", "better.yaml", "note.txt", *server.arguments)
    assert "--examples" in cli(*extract).err
    assert "tripped" in cli(*extract, "--examples", "gold.markup").out
    shown = [it["content"] for it in server.requests[-1]["messages"][1:-1:2]]
    assert all(f"room {399 + int(name[5:])}" in text for name, text in zip(ids, shown, strict=True))
    assert cli(*extract, "--shots", "0").status == 0 and len(server.requests[-1]["messages"]) == 2


def test_the_budgets_stop_dspy(optimize, server):
    server.script = script(WORSE, BETTER)
    assert optimize("--method", "mipro", "--token-budget", "9000").status == 1
    done = optimize("--method", "mipro", "--max-calls", "100")
    assert done.status == 0 and len(server.requests) <= 100 and "The budget ended the search" in done.err
