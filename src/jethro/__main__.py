"""Starts the `jethro` command. A short run is mostly imports, so those are made cheap."""

import gc
import os
import sys

from jethro.cli.interruption import leaving_on_interrupt


def start() -> None:
    # NumPy's idle threads would otherwise spin for their first tenth of a second.
    os.environ.setdefault("OPENBLAS_THREAD_TIMEOUT", "4")
    with leaving_on_interrupt():
        gc.disable()
        from jethro.cli.main import add_commands, main

        add_commands(*sys.argv[1:2])
        gc.freeze()
        gc.enable()
        main()


if __name__ == "__main__":
    start()
