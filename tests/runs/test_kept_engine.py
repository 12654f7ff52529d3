import json
from pathlib import Path

import notespan
from notespan.runs import engine
from tests.scripted_server import ScriptedServer, listed


def test_a_change_of_server_or_key_is_followed(server, monkeypatch):
    with ScriptedServer() as other:
        for scripted, key in ((server, "one"), (other, "one"), (other, "two")):
            scripted.replies(listed())
            monkeypatch.setenv("OPENAI_BASE_URL", scripted.url)
            monkeypatch.setenv("OPENAI_API_KEY", key)
            notespan.extract("Sleeps well.", "sdoh", model="scripted")
        other.shutdown()
    assert len(server.requests) == 1
    assert [headers["Authorization"] for _, headers in other.calls] == ["Bearer one", "Bearer two"]


def test_an_edit_below_the_examples_is_followed_and_nothing_else_reloads(server):
    server.replies(listed())
    Path("gold/ward").mkdir(parents=True)
    for word in ("Zither", "Violin"):
        Path("gold/ward/a.markup").write_text(word + " player. {Smokes|Tobacco status=current}.")
        notespan.extract("Sleeps badly.", "sdoh", examples="gold", **server.options)
        assert word in json.dumps(server.requests[-1])
    loaded = engine._engine.cache_info().misses
    notespan.extract("Sleeps.", "sdoh", examples="gold", **server.options)
    assert engine._engine.cache_info().misses == loaded
