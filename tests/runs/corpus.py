"""Notes for the tests of runs, and a model that answers them."""

import json
import re
import time
from pathlib import Path

from tests.scripted_server import claimed, listed

NOTHING = listed()
SECRET = "Zebulon"
"""In every note, and never to be seen on stderr."""


def note_text(number):
    return f"{SECRET} {number} is well. Quit smoking in {2000 + number % 20}."


def number_in(request):
    return int(re.search(rf"{SECRET} (\d+)", json.dumps(request))[1])


def answer(request):
    return listed(
        Tobacco=[claimed("smoking", "Quit", "past", history=f"in {2000 + number_in(request) % 20}")]
    )


def asked(server):
    """The numbers of the notes asked about since the last call."""
    numbers = sorted(map(number_in, server.requests))
    server.requests.clear()
    return numbers


def lines(path="out.jsonl"):
    return [json.loads(line) for line in Path(path).read_text().splitlines()]


def outcomes(path="out.jsonl"):
    return [line["outcome"] for line in lines(path)]


def until(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.005)
