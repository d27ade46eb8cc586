"""Ctrl-C or `kill` ends the command at once, whatever its threads are doing.

A model folder is safe to leave at any moment, so nothing has to be waited for.
"""

import os
import signal
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import NoReturn

from jethro.files import remove_partial_files

_TERMINATING = [each for each in signal.Signals if each.name in ("SIGTERM", "SIGHUP")]
_STANDARD_ERROR = 2
# How long the main thread has to tidy up. In a long call of a library it cannot even start to.
_GRACE_SECONDS = 0.7

_interrupted, _leaving = threading.Event(), threading.Lock()


@contextmanager
def leaving_on_interrupt() -> Iterator[None]:
    signals, writer = os.pipe()
    with suppress(AttributeError, OSError):  # Windows has this only since Python 3.12.
        os.set_blocking(writer, False)
        signal.set_wakeup_fd(writer, warn_on_full_buffer=False)
    threading.Thread(target=_watch, args=(signals,), name="interruption", daemon=True).start()
    # A shell starts a background job with Ctrl-C ignored, and `nohup` does that for a hang-up.
    if signal.getsignal(signal.SIGINT) is signal.default_int_handler:
        signal.signal(signal.SIGINT, _interrupt)
    for number in _TERMINATING:
        if signal.getsignal(number) is signal.SIG_DFL:
            signal.signal(number, _terminate)
    try:
        yield
    finally:
        # Not only on KeyboardInterrupt: Typer and some imports turn it into other exceptions.
        if _interrupted.is_set():
            with suppress(OSError, ValueError):
                sys.stdout.flush()
            _leave(signal.SIGINT)


def _interrupt(*_: object) -> None:
    if _interrupted.is_set():
        return
    _interrupted.set()
    sys.unraisablehook, threading.excepthook = lambda _: None, lambda _: None
    raise KeyboardInterrupt


def _terminate(number: int, _frame: object) -> None:
    remove_partial_files()
    signal.signal(number, signal.SIG_DFL)
    signal.raise_signal(number)
    _leave(number)  # The first process of a container is not ended by its own signal.


def _watch(signals: int) -> None:
    """The server puts a handler of its own in place, to answer the requests that it has begun."""
    while True:
        [number] = os.read(signals, 1)
        if signal.getsignal(number) in (_interrupt, _terminate):
            time.sleep(_GRACE_SECONDS)
            _leave(number)


def _leave(number: int) -> NoReturn:
    """A normal exit would wait for every pool's threads."""
    with _leaving:
        remove_partial_files()
        if number == signal.SIGINT:
            with suppress(OSError):
                os.write(_STANDARD_ERROR, b"jethro: interrupted.\n")
        os._exit(128 + number)
