"""Giving each batch cores of its own, which beats sharing every operation."""

from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from typing import TypeVar

import torch

T = TypeVar("T")
R = TypeVar("R")

# More would only wait for Python's lock.
_MOST_WORKERS = 4


@contextmanager
def dividing_cores(workers: int) -> Iterator[ThreadPoolExecutor]:
    threads = torch.get_num_threads()
    try:
        with ThreadPoolExecutor(workers, "batch", _use_threads, (threads // workers,)) as pool:
            yield pool
    finally:
        torch.set_num_threads(threads)


def infer_each(work: Callable[[T], R], batches: Sequence[T], device: torch.device) -> list[R]:
    """What `work` gives for each batch, without gradients."""
    work = torch.inference_mode()(work)
    workers = min(torch.get_num_threads(), len(batches), _MOST_WORKERS)
    if device.type != "cpu" or workers < 2:
        return [*map(work, batches)]
    with dividing_cores(workers) as pool:
        return [*pool.map(work, batches)]


def _use_threads(count: int) -> None:
    """For the calling thread, which takes the process's count when it first asks."""
    torch.get_num_threads()
    torch.set_num_threads(count)
