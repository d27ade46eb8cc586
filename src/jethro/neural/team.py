"""Ranks that `torchrun` started. The first leads, and the others wait for the work it sends."""

import os
import pickle
import re
import socket
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from datetime import timedelta
from itertools import count
from typing import Literal, TypeVar

import torch
from torch import distributed
from torch.distributed import PrefixStore, Store  # type: ignore[attr-defined]
from torch.distributed.rendezvous import rendezvous

from jethro.errors import JethroError, RankError, SettingsError
from jethro.hardware import using_threads
from jethro.neural.parcels import pack
from jethro.neural.ranks import Ranks, using

T = TypeVar("T")
Order = bytes | Literal["wait", "leave"]

# A rank that is silent for this long is taken for lost. One that dies is missed at once.
_PATIENCE = timedelta(minutes=30)
_CALLS_TO_WAIT = 180
_FAILURE = "failure"
# The first sentence of PyTorch's message, without the place in its source.
_CAUSE = re.compile(r"\A(?:\[.*?\] )?(.*?)(?:\.?\n|\. |\.?\Z).*", re.DOTALL)
_meetings = count()


class Team(Ranks):
    def __init__(self, rank: int, size: int, threads: int) -> None:
        super().__init__(rank, size)
        self._threads = threads
        # Ranks have to make the same calls in the same order, so one thread speaks at a time.
        self._turn = threading.Lock()
        self._is_over = threading.Event()

    def call_on_all(self, work: Callable[[Ranks], T]) -> T:
        parcel = pack(work)
        with self._turn:
            try:
                _exchange(parcel)
                del parcel
                return self._do(work)
            except BaseException:
                self._is_over.set()  # The others are in mid-work, and would misread an order.
                raise

    def follow(self) -> None:
        """Until the first rank has finished."""
        while (order := _exchange(None)) != "leave":
            if isinstance(order, bytes):
                work = pickle.loads(order)
                del order
                self._do(work)
                del work

    @contextmanager
    def leading(self) -> Iterator[None]:
        caller = threading.Thread(target=self._keep_waiting, name="ranks", daemon=True)
        caller.start()
        try:
            with using(self):
                yield
        finally:
            self._is_over.set()
            caller.join()
        with suppress(RuntimeError):  # The model is whole, even if a rank has been lost since.
            _exchange("leave")

    def _keep_waiting(self) -> None:
        """The statistical stages can outlast any patience, so the others hear that they go on."""
        with suppress(RuntimeError):  # The next work will find the broken link too.
            while not self._is_over.wait(_PATIENCE.total_seconds() / _CALLS_TO_WAIT):
                with self._turn:
                    if not self._is_over.is_set():
                        _exchange("wait")

    def _do(self, work: Callable[[Ranks], T]) -> T:
        with using_threads(self._threads):
            return work(self)


@contextmanager
def joining_team(device: str, threads: int) -> Iterator[Team]:
    """`threads` are the machine's, and its ranks divide them while they work together."""
    if distributed.is_initialized():
        raise SettingsError("Training starts a process group of its own. Destroy yours first.")
    store = None
    try:
        shared, rank, size = next(rendezvous("env://", timeout=_PATIENCE))
        # The store outlives a meeting, and the addresses of an earlier one must not be read.
        restarts = os.environ.get("TORCHELASTIC_RESTART_COUNT", "0")
        store = PrefixStore(f"jethro/{restarts}/{next(_meetings)}", shared)
        has_gpus = device == "cuda" and torch.cuda.is_available()
        distributed.init_process_group(
            "cpu:gloo,cuda:nccl" if has_gpus else "gloo",
            store=store,
            rank=rank,
            world_size=size,
            timeout=_PATIENCE,
        )
        if device == "cuda":
            _take_own_gpu()
        yield Team(rank, size, max(1, threads // int(os.environ.get("LOCAL_WORLD_SIZE", "1"))))
    except BaseException as error:
        if _is_broken_link(error):
            raise RankError(_why_broken(store, error)) from error
        _tell_others(store, error)
        raise
    finally:
        if distributed.is_initialized():
            distributed.destroy_process_group()


def _take_own_gpu() -> None:
    number, gpus = int(os.environ.get("LOCAL_RANK", "0")), torch.cuda.device_count()
    if number >= gpus:
        raise SettingsError(
            f"Each rank needs a GPU of its own, and PyTorch finds {gpus} on this machine. "
            "Lower --nproc-per-node, or use --device cpu."
        )
    torch.cuda.set_device(number)


def _exchange(order: Order | None) -> Order:
    """Every rank gets the first rank's."""
    orders = [order]
    distributed.broadcast_object_list(orders, src=0, device=torch.device("cpu"))
    assert orders[0] is not None
    return orders[0]


def _is_broken_link(error: BaseException) -> bool:
    """Gloo's errors have no class of their own, but name its source files."""
    is_gloos = isinstance(error, RuntimeError) and "gloo" in str(error).lower()
    return is_gloos or isinstance(error, distributed.DistError)


def _tell_others(store: Store | None, error: BaseException) -> None:
    cause = str(error) if isinstance(error, JethroError) else repr(error)
    message = f"Rank {os.environ['RANK']} on {socket.gethostname()} has stopped: {cause}"
    if store is not None:
        with suppress(RuntimeError):
            store.compare_set(_FAILURE, "", message)  # The first failure is the cause.


def _why_broken(store: Store | None, error: BaseException) -> str:
    with suppress(RuntimeError):  # The store may have ended with a rank.
        if store is not None and store.check([_FAILURE]):
            return store.get(_FAILURE).decode()
    cause = _CAUSE.sub(r"\1", str(error))
    return (
        f"Rank {os.environ['RANK']} cannot reach another rank ({cause}). "
        "See the output of the others. The same command resumes the run."
    )
