"""Making one Ctrl-C end a command, whatever code it lands in."""

import _thread
import signal
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager

_REPEAT_SECONDS = 0.05


@contextmanager
def interruptible() -> Iterator[None]:
    """After Ctrl-C the block ends soon, and with `KeyboardInterrupt`.

    Python raises that wherever the main thread happens to be. A finaliser there discards it, and pydantic
    discards it or raises an error of its own. So it is remembered, and raised again until it gets out.
    """
    previous = signal.getsignal(signal.SIGINT)
    if threading.current_thread() is not threading.main_thread() or not callable(previous):
        yield  # a background job ignores Ctrl-C
        return
    pressed = repeated = over = False
    ended = threading.Event()

    def repeat() -> None:
        nonlocal repeated
        while not ended.wait(_REPEAT_SECONDS):
            repeated = True
            _thread.interrupt_main()

    def handle(*_: object) -> None:
        nonlocal pressed, repeated
        ours, repeated = repeated, False
        if not pressed:
            pressed = True
            repeater.start()
        # While an exception is on its way out, work is being saved. Only the user may cut that short.
        if not (ours and (over or sys.exception())):
            raise KeyboardInterrupt

    def report(unraisable: "sys.UnraisableHookArgs") -> None:
        if unraisable.exc_type is not KeyboardInterrupt:
            hook(unraisable)

    repeater = threading.Thread(target=repeat, name="notespan-interrupt", daemon=True)
    hook, sys.unraisablehook = sys.unraisablehook, report
    signal.signal(signal.SIGINT, handle)
    try:
        yield
    finally:
        over = True
        if pressed:
            ended.set()
            repeater.join()
        signal.signal(signal.SIGINT, previous)
        sys.unraisablehook = hook
        if pressed:
            raise KeyboardInterrupt from None
