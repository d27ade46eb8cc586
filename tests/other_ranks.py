"""Real ranks on loopback. The test is rank 0, and the others are processes that it starts."""

import multiprocessing
import os
import signal
from contextlib import contextmanager
from datetime import timedelta
from itertools import count

import pytest
from torch.distributed import TCPStore

from jethro.neural import team, trainer

# Forks of one server, so that PyTorch is imported once.
PROCESSES = multiprocessing.get_context("forkserver")
PROCESSES.set_forkserver_preload(["jethro.neural.team", "jethro.neural.trainer", "torch._dynamo"])
LOOPBACK = {"GLOO_SOCKET_IFNAME": "lo0" if os.uname().sysname == "Darwin" else "lo"}


def follow(meetings=1):
    for _ in range(meetings):
        with team.joining_team("cpu", threads=1) as ranks:
            ranks.follow()


def fail_on_rank(failing, failure, ranks):
    if ranks.rank == failing:
        failure()
    ranks.totals([1])


def check_every(updates, _):
    trainer._MIN_UPDATES_PER_CHECK = updates


def die():
    os.kill(os.getpid(), signal.SIGKILL)


def run_out_of_memory():
    raise MemoryError("no room")


def _run(program, environment, patience, outcomes):
    os.environ.update(environment)
    team._PATIENCE = patience
    outcomes.put("started")
    try:
        program()
        outcomes.put("finished")
    except BaseException as error:
        outcomes.put(str(error))


@contextmanager
def other_ranks(size, program=follow, patience=120):
    """It gives a function that waits for the next of them to end, and says how it did."""
    store = TCPStore("127.0.0.1", 0, is_master=True, wait_for_workers=False)
    # As torchrun sets them.
    environment = LOOPBACK | {
        "MASTER_ADDR": "127.0.0.1",
        "MASTER_PORT": str(store.port),
        "WORLD_SIZE": str(size),
        "TORCHELASTIC_USE_AGENT_STORE": "True",
    }
    outcomes, patience = PROCESSES.Queue(), timedelta(seconds=patience)
    processes = [
        PROCESSES.Process(
            target=_run, args=(program, environment | {"RANK": str(rank)}, patience, outcomes)
        )
        for rank in range(1, size)
    ]
    try:
        for process in processes:
            process.start()
            outcomes.get(timeout=120)
        with pytest.MonkeyPatch.context() as patch:
            for name, value in (environment | {"RANK": "0"}).items():
                patch.setenv(name, value)
            patch.setattr(team, "_meetings", count())
            patch.setattr(team, "_PATIENCE", patience)
            yield lambda: outcomes.get(timeout=120)
    finally:
        for process in processes:
            process.kill()
            process.join()


@contextmanager
def leading():
    with team.joining_team("cpu", threads=1) as ranks, ranks.leading():
        yield ranks
