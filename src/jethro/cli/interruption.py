"""Ctrl-C ends the command at once, whatever its threads are doing.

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

_STATUS = 128 + signal.SIGINT
_STANDARD_ERROR = 2
# How long the main thread has to tidy up. In a long call of a library it cannot even start to.
_GRACE_SECONDS = 0.7

_interrupted, _leaving = threading.Event(), threading.Lock()


@contextmanager
def leaving_on_interrupt() -> Iterator[None]:
    # A shell starts a background job with the signal ignored.
    if signal.getsignal(signal.SIGINT) is signal.default_int_handler:
        signals, writer = os.pipe()
        with suppress(AttributeError, OSError):  # Windows has this only since Python 3.12.
            os.set_blocking(writer, False)
            signal.set_wakeup_fd(writer, warn_on_full_buffer=False)
        threading.Thread(target=_watch, args=(signals,), name="interruption", daemon=True).start()
        signal.signal(signal.SIGINT, _interrupt)
    try:
        yield
    finally:
        # Not only on KeyboardInterrupt: Typer and some imports turn it into other exceptions.
        if _interrupted.is_set():
            with suppress(OSError, ValueError):
                sys.stdout.flush()
            _leave()


def _interrupt(*_: object) -> None:
    if _interrupted.is_set():
        return
    _interrupted.set()
    sys.unraisablehook, threading.excepthook = lambda _: None, lambda _: None
    raise KeyboardInterrupt


def _watch(signals: int) -> None:
    """The server puts a handler of its own in place, to answer the requests that it has begun."""
    while True:
        if signal.SIGINT in os.read(signals, 64) and signal.getsignal(signal.SIGINT) is _interrupt:
            time.sleep(_GRACE_SECONDS)
            _leave()


def _leave() -> NoReturn:
    """A normal exit would wait for every pool's threads."""
    with _leaving:
        remove_partial_files()
        with suppress(OSError):
            os.write(_STANDARD_ERROR, b"jethro: interrupted.\n")
        os._exit(_STATUS)
