import signal
import time
import weakref
from pathlib import Path

import pydantic
import pytest

from notespan.cli.interrupts import interruptible
from notespan.runs.corpus import CorpusPass


@pytest.fixture(autouse=True)
def _as_in_a_terminal():
    previous = signal.signal(signal.SIGINT, signal.default_int_handler)
    yield
    assert signal.signal(signal.SIGINT, previous) is signal.default_int_handler


def press(*_):
    signal.raise_signal(signal.SIGINT)


class Serialised(pydantic.BaseModel):
    @pydantic.model_serializer
    def _dump(self):
        press()


def in_a_serialiser():
    Serialised().model_dump_json()


def in_a_finaliser():
    weakref.finalize(Serialised(), press)


@pytest.mark.parametrize("moment", [in_a_serialiser, in_a_finaliser])
def test_ctrl_c_ends_a_run_wherever_it_lands(run, notes, monkeypatch, moment):
    notes(3)
    keep, waited = CorpusPass._keep, []

    def interrupted(*arguments):
        keep(*arguments)
        moment()
        for _ in range(1000):
            time.sleep(0.01)
        waited.append(True)

    with monkeypatch.context() as patched:
        patched.setattr(CorpusPass, "_keep", interrupted)
        done = run()
    assert (done.status, done.err.count("\n"), waited) == (130, 1, []) and "Interrupted" in done.err
    assert not Path("out.jsonl").exists() and "came from the earlier run" in run().err


def test_the_saving_of_work_is_not_interrupted_again():
    saved = []
    with pytest.raises(KeyboardInterrupt), interruptible():
        try:
            press()
        finally:
            time.sleep(0.2)
            saved.append(True)
    assert saved
