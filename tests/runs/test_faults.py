"""Real processes, really killed."""

import json
import os
import random
import signal
import threading
import time
from collections import Counter
from pathlib import Path
from select import select

import pytest

from tests.runs.corpus import SECRET, answer, asked, lines, note_text, number_in, outcomes, until
from tests.scripted_server import DROP, Http, completion, error

posix = pytest.mark.skipif(os.name == "nt", reason="needs signals, resource limits or select on a pipe")
NO_WAITING = "import notespan.llm.client as client; client.FIRST_BACKOFF = 0.001"


def hang(_):
    time.sleep(3)
    return DROP


FAULTS = {
    "throttled": lambda text: error(429, "rate_limit_exceeded", text, retry_after_ms=5),
    "500": lambda text: error(500, None, text),
    "400": lambda text: error(400, text, text),
    "reset": lambda text: DROP,
    "hang": hang,
    "not json": lambda text: Http(f"<html>{text}".encode()),
    "cut off": lambda text: completion(f'{{"events":[{{"keyword":"{text}', "length"),
    "invalid": lambda text: completion({"events": text}),
}
FINAL = {
    "refused": lambda text: completion(None, refusal=text),
    "filtered": lambda text: error(400, "content_filter", text),
}


def test_faults_and_kills_lose_no_note_double_none_and_leak_none(cli, command, notes, server, spawn):
    notes(120)
    fate = {number: list(FINAL)[number % 2] for number in range(0, 120, 11)}
    attempts, happened = Counter(), set()

    def steady(request):
        number = number_in(request)
        return FINAL[fate[number]](note_text(number)) if number in fate else answer(request)

    def faulty(request):
        number = number_in(request)
        attempts[number] += 1
        dice = random.Random(f"{number} {attempts[number]}")
        if attempts[number] > 3 or dice.random() > 0.35:
            return steady(request)
        (fault,) = dice.choices(list(FAULTS), [0.2 if name == "hang" else 1 for name in FAULTS])
        happened.add(fault)
        return FAULTS[fault](note_text(number))

    server.script = steady
    cli(*command, "-o", "unbroken.jsonl")
    server.script = faulty
    call, said = [*command, "-o", "out.jsonl", "--timeout", 0.3], ""
    for requests in (25, 60):
        server.requests.clear()
        process = spawn(*call, before=NO_WAITING)
        until(lambda: len(server.requests) >= requests)  # noqa: B023
        process.kill()
        said += process.communicate()[1]
    for _ in range(4):
        resumed = cli(*call)
        assert resumed.status == 1, resumed.err
        said += resumed.err
    assert happened == FAULTS.keys()
    assert Path("out.jsonl").read_bytes() == Path("unbroken.jsonl").read_bytes()
    assert outcomes() == [fate.get(number, "ok") for number in range(120)]
    assert SECRET not in said
    assert not list(Path().rglob("*.part"))


@posix
@pytest.mark.parametrize("blow", ["SIGKILL", "SIGINT"])
def test_only_requests_in_flight_are_repeated(run, command, notes, server, spawn, blow):
    notes(30)
    over = threading.Event()
    server.script = lambda request: over.wait(60) and DROP if len(server.requests) > 12 else answer(request)
    # A shell's background job ignores Ctrl-C, and so would its children.
    as_in_a_terminal = "import signal; signal.signal(signal.SIGINT, signal.default_int_handler)"
    process = spawn(*command, "-o", "out.jsonl", "--concurrency", 1, before=as_in_a_terminal)
    until(lambda: len(server.requests) == 13)
    process.send_signal(getattr(signal, blow))
    said = process.communicate()[1]
    over.set()
    if blow == "SIGINT":
        assert (process.returncode, said.count("\n"), "same command continues" in said) == (130, 1, True)
    asked(server)
    server.script = answer
    assert (run().status, asked(server), len(lines())) == (0, list(range(12, 30)), 30)


@posix
def test_a_full_disk_ends_with_a_message_and_keeps_the_work(run, command, notes, server, spawn):
    notes(80)
    full = "import resource; resource.setrlimit(resource.RLIMIT_FSIZE, (200_000, 200_000))"
    process = spawn(*command, "-o", "out.jsonl", before=full)
    said = process.communicate()[1]
    assert (process.returncode, said.count("\n"), "disk is full" in said) == (2, 1, True)
    asked(server)
    assert run().status == 0
    assert 0 < len(asked(server)) < 80


@posix
def test_notes_that_trickle_in_are_answered_at_once_and_a_closed_pipe_ends_quietly(spawn):
    heavy = "{'openai', 'aiohttp', 'rich', 'pyarrow', 'sklearn', 'spacy'} & sys.modules.keys()"
    report = f"import atexit, sys; atexit.register(lambda: sys.stderr.write(' '.join({heavy})))"
    process = spawn("extract", "--schema", "sdoh", "-", "--text-column", "text", before=report)

    def send(number):
        print(json.dumps({"id": number, "text": note_text(number)}), file=process.stdin, flush=True)

    for number in range(4):
        send(number)
        assert select([process.stdout], [], [], 30)[0]
        assert json.loads(process.stdout.readline())["id"] == str(number)
    process.stdout.close()
    send(4)
    assert (process.wait(30), process.stderr.read()) == (1, "")
