"""The protocol, against llama.cpp with a tiny model. Its answers are poor, so only their form is checked."""

import os
import shutil
import socket
import subprocess
import time
import urllib.request

import pytest

import notespan


@pytest.fixture
def base_url(shared, tmp_path):
    if not (shutil.which("micromamba") and shutil.which("uv")) and not os.environ.get("CI"):
        pytest.skip("needs micromamba and uv")
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    log = tmp_path / "server.log"
    with log.open("w") as file:
        process = subprocess.Popen([shared / "tools/serve-llm", "small", str(port)], stdout=file, stderr=file)
    try:
        deadline = time.monotonic() + 300
        while not is_ready(port):
            assert process.poll() is None and time.monotonic() < deadline, log.read_text()
            time.sleep(0.3)
        yield f"http://127.0.0.1:{port}/v1"
    finally:
        process.kill()
        process.wait()


def is_ready(port):
    try:
        urllib.request.urlopen(f"http://127.0.0.1:{port}/health", timeout=5).close()
    except OSError:
        return False
    return True


# So easy that even this model gives an event, whose form can then be checked.
GUIDELINE = """\
events:
  Pet:
    arguments:
      status: {required: true, labels: {current: Has it now., past: Had it.}}
examples:
  - "She {has|status=current} a {cat|Pet}."
  - "He {had|status=past} a {horse|Pet}."
  - "He {has|status=current} a {parrot|Pet}."
"""


def test_a_real_server_enforces_our_schema_and_its_quotes_are_anchored(base_url, tmp_path):
    (tmp_path / "pets.yaml").write_text(GUIDELINE)
    text = "She has a dog."
    result = notespan.extract(text, tmp_path / "pets.yaml", model="SmolLM2-135M-Instruct", base_url=base_url)
    assert result.outcome == "ok", result.reason
    (event,) = result.events
    assert event.trigger.text == text[event.trigger.start : event.trigger.end] == "dog"
    assert event.status.label in ("current", "past")
