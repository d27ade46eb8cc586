"""The command under kill -9 and Ctrl-C. Limits on time here only tell an end from a hang."""

import json
import random
import signal
import subprocess
import sys
import time
from contextlib import suppress
from http.client import HTTPConnection

import pytest
from toy_language import toy_pairs, write_corpus

import jethro

COMMAND = [sys.executable, "-m", "jethro"]
MESSAGE = "jethro: interrupted.\n"
PATIENCE = 60
CONFIG = """
tuning = {max_rounds = 2}
network = {embedding_size = 16, hidden_size = 16}
trainer = {max_epochs = 1}
beam = {size = 1}
transformer = {merges = 50}
context = {embedding_size = 8, hidden_size = 8}
advice = {folds = 1}
"""


@pytest.fixture
def start(tmp_path):
    started = []

    def start(*command):
        pipes = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.PIPE)
        started.append(subprocess.Popen(command, cwd=tmp_path, text=True, **pipes))
        return started[-1]

    # A background job passes on that it ignores Ctrl-C.
    earlier = signal.signal(signal.SIGINT, signal.default_int_handler)
    yield start
    signal.signal(signal.SIGINT, earlier)
    for process in started:
        with process:
            process.kill()


def wait_until(condition, process):
    while process.poll() is None:
        with suppress(FileNotFoundError):
            if condition():
                return
        time.sleep(0.002)


def interrupt(process):
    process.send_signal(signal.SIGINT)
    return process.wait(PATIENCE), process.stderr.read()


def seals(folder):
    """In the order in which their stages were built."""
    paths = sorted(folder.glob("stages/*/stage.json"), key=lambda path: path.stat().st_mtime_ns)
    return {path.parent.name: json.loads(path.read_bytes()) for path in paths}


def statistical(folder):
    systems = jethro.load(folder).manifest.systems
    return [
        (systems[name], [seals(folder)[stage]["files"] for stage in systems[name].stages.values()])
        for name in ("phrase", "hiero")
    ]


def test_training_that_is_stopped_in_every_stage_ends_with_the_same_model(start, tmp_path):
    write_corpus(tmp_path / "text", toy_pairs(400, names=0.3))
    (tmp_path / "quick.toml").write_text(CONFIG)
    options = "text --from eo --to en --config quick.toml --threads 1"
    systems = "hiero+nnjm", "phrase+icdm", "rnnsearch+advice", "combined"
    train = [*COMMAND, "train", *options.split(), *(f"--system={each}" for each in systems)]
    assert start(*train, "--out", "whole").wait() == 0
    durations = [seal["seconds"] for seal in seals(tmp_path / "whole").values()]

    folder, rng = tmp_path / "model", random.Random(0)
    assert len(durations) >= 20
    for stage in range(len(durations)):
        # It is stopped in each stage, once it has begun to write again.
        (tmp_path / "began").touch()
        began, process = (tmp_path / "began").stat().st_mtime_ns, start(*train, "--out", "model")

        def has_reached(stage=stage, began=began):
            is_writing = any(path.stat().st_mtime_ns > began for path in folder.glob("*/"))
            return is_writing and len(seals(folder)) >= stage

        wait_until(has_reached, process)
        time.sleep(rng.uniform(0, 0.02 + durations[stage] / 2))
        process.send_signal(number := (signal.SIGKILL, signal.SIGINT)[stage % 2])
        status, log = process.wait(PATIENCE), process.stderr.read()
        assert "Traceback" not in log
        if "is ready" in log:  # The last stage can be too short to be stopped in.
            assert status in (0, 130, -number)
        elif number == signal.SIGINT:
            assert (status, log.endswith(MESSAGE)) == (130, True)
            assert not [*folder.glob(".*.partial")]
        else:
            assert status == -signal.SIGKILL

    kept = {stage: (folder / "stages" / stage).stat().st_ino for stage in seals(folder)}
    assert start(*train, "--out", "model").wait() == 0
    assert statistical(folder) == statistical(tmp_path / "whole")
    assert all((folder / "stages" / stage).stat().st_ino == kept[stage] for stage in kept)
    assert jethro.load(folder).translate(["La kato."], system="combined")
    assert sorted(path.name for path in folder.glob("[!.]*")) == ["manifest.json", "stages"]


def test_ctrl_c_leaves_the_earlier_output_and_no_part_of_the_new(start, small_folder, tmp_path):
    (out := tmp_path / "out").mkdir()
    (out / "text").write_text("earlier")
    process = start(*COMMAND, "translate", small_folder, "--system", "phrase", "-o", out / "text")
    wait_until(lambda: len([*out.iterdir()]) == 2, process)
    assert interrupt(process) == (130, MESSAGE)
    assert {path.name: path.read_text() for path in out.iterdir()} == {"text": "earlier"}


BUSY = """
import hashlib, pathlib, sys
from concurrent.futures import ThreadPoolExecutor
import jethro.__main__, jethro.cli.main, jethro.files

def busy():
    print(flush=True)
    hashlib.pbkdf2_hmac("sha512", b"", b"", 2**31 - 1)  # One call that never looks at signals.

@jethro.cli.main.app.command()
def work():
    with jethro.files.replacing(pathlib.Path("out")):
        {}

sys.argv[1:] = ["work"]
jethro.__main__.start()
"""


@pytest.mark.parametrize(
    "work",
    [
        "busy()",
        "ThreadPoolExecutor(1).submit(busy).result()",
        "with ThreadPoolExecutor(1) as pool: pool.submit(busy).result()",
    ],
)
def test_ctrl_c_waits_for_no_thread(work, start, tmp_path):
    process = start(sys.executable, "-c", BUSY.format(work))
    process.stdout.readline()
    time.sleep(0.1)
    assert interrupt(process) == (130, MESSAGE)
    assert not [*tmp_path.iterdir()]


@pytest.mark.parametrize("work", ["busy()", "print(flush=True); input()"])
def test_kill_leaves_no_partial_file(work, start, tmp_path):
    process = start(sys.executable, "-c", BUSY.format(work))
    process.stdout.readline()
    time.sleep(0.1)
    process.terminate()
    assert process.wait(PATIENCE) in (128 + signal.SIGTERM, -signal.SIGTERM)
    assert not [*tmp_path.iterdir()]


def test_a_lack_of_memory_is_named(start):
    process = start(sys.executable, "-c", BUSY.format("bytes(2**62)"))
    assert process.wait(PATIENCE) == 1
    assert process.stderr.read().startswith("jethro: There is not enough memory.")


def test_the_server_answers_what_it_has_begun_and_then_stops(start, small_folder):
    process = start(*COMMAND, "serve", small_folder, "--system", "phrase", "--port", "0")
    connection = HTTPConnection(process.stderr.readline().split("//")[1].strip(), timeout=PATIENCE)
    connection.request("GET", "/languages")
    connection.getresponse().read()
    body = b'{"q": "La hundo.", "source": "eo", "target": "en"}'
    headers = {"Content-Type": "application/json", "Content-Length": len(body)}
    connection.request("POST", "/translate", headers=headers | {"Expect": "100-continue"})
    assert b"100 Continue" in connection.sock.recv(1000)
    process.send_signal(signal.SIGINT)
    time.sleep(1.5)  # Any other command would be gone by now.
    connection.send(body)
    assert json.load(connection.getresponse()) == {"translatedText": "The dog."}
    assert (process.wait(PATIENCE), process.stderr.read()) == (130, MESSAGE)
