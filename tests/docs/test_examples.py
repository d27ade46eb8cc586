"""Runs each page's `sh`, `console` and `python` blocks, in order, in a folder of example files.

A block is left out if the line before it is `<!-- long -->` or `<!-- not run: why -->`. The
commands of a `console` block start with "$ ", and must print the lines under them, if it has any.
"""

import os
import re
import shlex
import shutil
import subprocess
import sys
import sysconfig
import tomllib
from contextlib import ExitStack
from itertools import pairwise

import pytest
from doc_pages import PAGES, blocks, fences
from example_files import TINY, write_example_files

from jethro.training.config import load_config

DOCUMENTED_SERVER = "http://127.0.0.1:5000"
# Python imports this as it starts. The command calls `jethro.train` too.
SITECUSTOMIZE = f"""
import jethro

def train(*corpus, config=None, **options):
    import jethro.api
    return jethro.api.train(*corpus, config=config or {TINY!r}, **options)

jethro.train = train
"""


def examples(page):
    if page.name == "results.md":  # Its commands are the benchmarks.
        return []
    return [
        block
        for before, block in pairwise(blocks(page))
        if block.info in ("sh", "console", "python")
        and not before.content.startswith(("<!-- long", "<!-- not run"))
    ]


class Terminal:
    def __init__(self, folder, environment, servers):
        self._options = {"cwd": folder, "env": environment, "encoding": "utf-8"}
        self._servers, self._address = servers, None

    def python(self, code):
        return self._run(sys.executable, "-c", code)

    def sh(self, code):
        if code.startswith("jethro serve"):
            return self._serve(code)
        if DOCUMENTED_SERVER in code:
            assert self._address, "No earlier example has started a server."
            code = code.replace(DOCUMENTED_SERVER, self._address)
        return self._run("bash", "-euo", "pipefail", "-c", code)

    def console(self, transcript):
        for exchange in re.split(r"^\$ ", transcript, flags=re.M)[1:]:
            command, _, shown = exchange.partition("\n")
            printed = self.sh(command)
            assert printed == shown or not shown

    def _run(self, *command):
        done = subprocess.run(
            command, stdin=subprocess.DEVNULL, capture_output=True, **self._options
        )
        assert done.returncode == 0, f"{command[-1]}\n{done.stderr}"
        return done.stdout

    def _serve(self, code):
        """On a free port, until the page ends."""
        command = [*shlex.split(code, comments=True), "--port", "0"]
        server = subprocess.Popen(command, stderr=subprocess.PIPE, **self._options)
        self._servers.enter_context(server)
        self._servers.callback(server.kill)
        log = []
        for line in server.stderr:
            if line.startswith("Serving at"):
                self._address = line.split()[-1]
                return
            log.append(line)
        pytest.fail(code + "".join(log))


@pytest.fixture(scope="module")
def files(tmp_path_factory):
    folder = tmp_path_factory.mktemp("examples")
    write_example_files(folder)
    return folder


@pytest.fixture(scope="module")
def environment(tmp_path_factory):
    site = tmp_path_factory.mktemp("site")
    (site / "sitecustomize.py").write_text(SITECUSTOMIZE)
    path = sysconfig.get_path("scripts") + os.pathsep + os.environ["PATH"]
    return os.environ | {"PATH": path, "PYTHONPATH": str(site), "no_proxy": "127.0.0.1"}


@pytest.mark.parametrize("page", [*filter(examples, PAGES)], ids=lambda page: page.name)
def test_a_pages_examples_run(page, files, environment, tmp_path):
    shutil.copytree(files, tmp_path, dirs_exist_ok=True)
    if any(re.search(r"\bout\W+model\b", each.content) for each in examples(page)):
        shutil.rmtree(tmp_path / "model")  # The page trains its own.
    with ExitStack() as servers:
        terminal = Terminal(tmp_path, environment, servers)
        for example in examples(page):
            getattr(terminal, example.info)(example.content)


def test_the_examples_of_settings_are_valid():
    tables = [each.content for page in PAGES for each in fences(page) if each.info == "toml"]
    assert tables
    for each in tables:
        assert load_config(None, tomllib.loads(each)) != load_config()
