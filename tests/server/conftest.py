import subprocess
import sys
from contextlib import ExitStack

import pytest


@pytest.fixture
def serve():
    """Starts `jethro serve` on a free port of loopback, and returns its address."""
    with ExitStack() as stack:

        def start(*arguments):
            command = [sys.executable, "-m", "jethro", "serve", *map(str, arguments), "--port", "0"]
            server = stack.enter_context(
                subprocess.Popen(command, stderr=subprocess.PIPE, text=True)
            )
            stack.callback(server.kill)
            line = server.stderr.readline()
            assert line.startswith("Serving at "), line + server.stderr.read()
            return line.split()[-1]

        yield start
