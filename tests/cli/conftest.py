import os
import subprocess
import sys

import pytest


@pytest.fixture
def run(tmp_path):
    def run(*arguments, stdin=b"", env=None):
        command = [sys.executable, "-m", "jethro", *map(str, arguments)]
        environment = os.environ | (env or {})
        done = subprocess.run(
            command, input=stdin, capture_output=True, cwd=tmp_path, env=environment
        )
        return done.returncode, done.stdout.decode(), done.stderr.decode()

    return run
