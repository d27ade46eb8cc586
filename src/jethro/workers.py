"""Where the shards of a corpus-sized job run, how large they are, and where they spill."""

import logging
import math
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Any, Self, TypeVar

import numpy as np
from numpy.typing import DTypeLike, NDArray

from jethro.arrays import ArrayRecord
from jethro.errors import SettingsError
from jethro.hardware import thread_count
from jethro.spilling import joined, zeros_on_disk

if TYPE_CHECKING:
    from jethro.cluster import Cluster

log = logging.getLogger(__name__)

T = TypeVar("T")
R = TypeVar("R")
Record = TypeVar("Record", bound=ArrayRecord)

DEFAULT_GIGABYTES = 4.0
# Even with memory to spare, a shard is quicker if it is small. But every two shards exchange data.
_QUICK_BYTES, _QUICK_SHARDS = 250_000_000, 200
# With a few for each thread, the threads finish together. Smaller ones are not worth handing out.
_SHARDS_A_THREAD, _LEAST_BYTES = 3, 20_000_000
# Past these, the exchange between shards takes more memory and time than the shards do.
_SMALLEST_BYTES, _MOST_SHARDS = 100_000, 2_000
# About this many large arrays are alive at once.
_ARRAYS = 16


@dataclass(frozen=True)
class Workers:
    """This process's threads, or a cluster's. No result depends on any of these fields."""

    threads: int = 1
    # For all the shards that one process works on at once.
    gigabytes: float = DEFAULT_GIGABYTES
    # By default, the system's folder for temporary files.
    scratch: Path | None = None
    cluster: "Cluster | None" = None

    def check_shared(self, folder: Path) -> None:
        if self.cluster:
            self.cluster.check_shared(folder)

    def spilling_in(self, folder: Path) -> Self:
        self.check_shared(folder)
        return replace(self, scratch=folder.absolute())

    @contextmanager
    def spilling(self) -> Iterator[Path]:
        """A folder that every worker sees, for as long as the block lasts.

        It is hidden, since a late worker or a network file system can keep it from being removed.
        """
        with TemporaryDirectory(prefix=".", dir=self.scratch, ignore_cleanup_errors=True) as folder:
            yield Path(folder)

    def zeros(self, size: int, dtype: DTypeLike) -> NDArray[Any]:
        """An array that lives on the disk if it is large."""
        if size * np.dtype(dtype).itemsize <= self._bytes_an_array:
            return np.zeros(size, dtype)
        return zeros_on_disk(size, dtype, self.scratch)

    def joined(self, parts: Iterable[Record]) -> Record:
        """The rows of at least one record, end to end, and on the disk if they are many."""
        return joined(parts, self._bytes_an_array, self.scratch)

    def shard_count(self, total_bytes: float) -> int:
        """For a job that would take this much memory in one piece."""
        processes = self._threads_by_process()
        fitting = math.ceil(
            total_bytes / max(self.gigabytes * 1e9 / max(processes), _SMALLEST_BYTES)
        )
        if fitting > _MOST_SHARDS:
            needed = total_bytes / _MOST_SHARDS * max(processes) / 1e9
            log.warning(
                "Shards need %.2g GB, which is over --memory. Fewer threads need less.", needed
            )
        quick = min(math.ceil(total_bytes / _QUICK_BYTES), _QUICK_SHARDS)
        busy = min(int(total_bytes / _LEAST_BYTES), _SHARDS_A_THREAD * sum(processes))
        return min(max(fitting, quick, busy, 1), _MOST_SHARDS)

    def threads_each(self, shards: int) -> int:
        """Fewer shards than threads may share them out."""
        return 1 if self.cluster else max(self.threads // max(shards, 1), 1)

    def map(self, work: Callable[[T], R], shards: Iterable[T]) -> Iterator[R]:
        """In order, and only a few ahead of the caller.

        A cluster may run a shard twice, so `work` changes no file that exists. Each process
        unpacks one copy of `work`, which may keep what it loads.
        """
        if self.cluster:
            with self.cluster.submitting(work) as submit:
                yield from self._in_order(submit, shards)
        elif self.threads == 1:
            yield from map(work, shards)
        else:
            pool = ThreadPoolExecutor(self.threads, "shard")
            try:
                yield from self._in_order(lambda shard: pool.submit(work, shard), shards)
            finally:
                pool.shutdown(wait=False, cancel_futures=True)  # Ctrl-C waits for no shard.

    def _in_order(self, submit: Callable[[T], Future[R]], shards: Iterable[T]) -> Iterator[R]:
        pending, remaining = deque[Future[R]](), iter(shards)

        def results() -> Iterator[R]:
            while pending:
                yield pending.popleft().result()

        while True:
            try:
                shard = next(remaining)
            except StopIteration:
                break
            except Exception:  # A fault in the input comes after the results before it.
                yield from results()
                raise
            pending.append(submit(shard))
            # Asked each time, since a cluster's workers come and go.
            if len(pending) >= 2 * sum(self._threads_by_process()):
                yield pending.popleft().result()
        yield from results()

    @property
    def _bytes_an_array(self) -> int:
        return math.ceil(self.gigabytes * 1e9 / _ARRAYS)

    def _threads_by_process(self) -> list[int]:
        return self.cluster.threads_by_worker() if self.cluster else [self.threads]


@contextmanager
def open_workers(
    threads: int | None, gigabytes: float = DEFAULT_GIGABYTES, address: str | None = None
) -> Iterator[Workers]:
    """`address` is that of a Dask scheduler."""
    if not 0 < gigabytes < math.inf:
        raise SettingsError(f"memory must be a number of gigabytes above 0, not {gigabytes}.")
    local = Workers(thread_count(threads), gigabytes)
    if address is None:
        yield local
        return
    try:
        from jethro.cluster import connect
    except ModuleNotFoundError:
        raise SettingsError("A cluster needs Dask. Install the extra: jethro[cluster].") from None
    with connect(address) as cluster:
        yield replace(local, cluster=cluster)
