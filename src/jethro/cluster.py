"""Dask's workers, as the place where shards run."""

import logging
import pickle
from collections.abc import Callable, Iterator
from concurrent.futures import CancelledError, Future
from contextlib import contextmanager
from functools import lru_cache
from importlib.metadata import version
from pathlib import Path
from threading import Lock
from typing import Any, TypeVar, cast

import cloudpickle
from distributed import Client, KilledWorker

from jethro.errors import ClusterError, SettingsError

log = logging.getLogger(__name__)

T = TypeVar("T")
R = TypeVar("R")

_SECONDS_TO_CONNECT = 10
_reviving = Lock()


class Cluster:
    def __init__(self, client: Any) -> None:
        self._client = client

    def threads_by_worker(self) -> list[int]:
        """It waits for the first, since a batch system starts workers when it sees fit."""
        with self._reporting_faults():
            while not (threads := self._client.nthreads()):
                log.info("Waiting for a worker to join the cluster")
                self._client.wait_for_workers(1)
        return [*threads.values()]

    def check_versions(self) -> None:
        if others := self._workers_without(own := version("jethro"), version, "jethro"):
            raise ClusterError(f"Jethro {own} is not what {others} has. Install it there.")

    def check_shared(self, folder: Path) -> None:
        if others := self._workers_without(True, Path.is_dir, folder.absolute()):
            raise ClusterError(
                f"{others} cannot see {folder.absolute()}. Keep the model on a shared file "
                "system, under the same path on every machine."
            )

    @contextmanager
    def submitting(self, work: Callable[[T], R]) -> Iterator[Callable[[T], Future[R]]]:
        pickled = cloudpickle.dumps(work)  # It may hold a feature from the user's own script.

        def submit(shard: T) -> Future[R]:
            # As bytes, or Dask would search every list in it for tasks.
            future = self._client.submit(_run, pickled, pickle.dumps(shard), pure=False)
            return cast(Future[R], future)

        with self._reporting_faults():
            yield submit

    def _workers_without(self, expected: object, ask: Callable[[T], object], about: T) -> str:
        self.threads_by_worker()
        with self._reporting_faults():
            answers = self._client.run(ask, about, on_error="return")
        # One that has just died gives an OSError, and will get no shard.
        odd = (
            f"the worker at {address}"
            for address, answer in answers.items()
            if answer != expected and not isinstance(answer, OSError)
        )
        return next(odd, "")

    @contextmanager
    def _reporting_faults(self) -> Iterator[None]:
        try:
            yield
        except KilledWorker:
            raise ClusterError(
                "Worker after worker died on one shard. Lower --memory, or give them more."
            ) from None
        except Exception as error:
            if self._client.status == "running" and not isinstance(error, CancelledError):
                raise
            raise ClusterError(
                "The cluster's scheduler is gone. Start it, and run the same command again."
            ) from None


@contextmanager
def connect(address: str) -> Iterator[Cluster]:
    try:
        if not address:  # Dask would start a cluster of its own.
            raise ValueError(address)
        client = Client(address, timeout=_SECONDS_TO_CONNECT, set_as_default=False)  # type: ignore[no-untyped-call]
    except (OSError, ValueError):
        raise SettingsError(
            f"No Dask scheduler answers at {address!r}. Give the address that `dask scheduler` "
            "prints, such as tcp://head:8786."
        ) from None
    with client:
        cluster = Cluster(client)
        cluster.check_versions()
        yield cluster


def _run(work: bytes, shard: bytes) -> object:
    with _reviving:
        revived = _revived(work)
    return revived(pickle.loads(shard))


@lru_cache(maxsize=1)
def _revived(work: bytes) -> Callable[[object], object]:
    return cast(Callable[[object], object], pickle.loads(work))
