"""Dask's workers, as the place where shards run."""

import logging
import pickle
from collections.abc import Callable, Iterator
from concurrent.futures import CancelledError, Future
from contextlib import contextmanager
from functools import lru_cache
from importlib.metadata import version
from pathlib import Path
from threading import Lock, Timer
from typing import Any, TypeVar, cast

import cloudpickle
import dask.config
from distributed import Client, KilledWorker
from distributed.comm.addressing import get_address_host_port
from distributed.comm.core import CommClosedError

from jethro.errors import ClusterError, SettingsError

log = logging.getLogger(__name__)

T = TypeVar("T")
R = TypeVar("R")

_SECONDS_TO_CONNECT = _SECONDS_TO_ANSWER = 10
_SILENT_WORKER = "Waiting for a worker that does not answer, until Dask's worker-ttl drops it"
# Shards of many megabytes are meant, and Dask would warn of each.
_QUIET = {"distributed.admin.large-graph-warning-threshold": "1 TB"}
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
            future = self._client.submit(
                _run, self._client.id, pickled, pickle.dumps(shard), pure=False
            )
            return cast(Future[R], future)

        with self._reporting_faults():
            yield submit

    def _workers_without(self, expected: object, ask: Callable[[T], object], about: T) -> str:
        self.threads_by_worker()
        (reminder := Timer(_SECONDS_TO_ANSWER, log.info, [_SILENT_WORKER])).start()
        try:
            with self._reporting_faults():
                answers = self._client.run(ask, about, on_error="return")
        finally:
            reminder.cancel()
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
            if self._client.status == "running" and not isinstance(
                error, CancelledError | CommClosedError
            ):
                raise
            raise ClusterError(
                "The cluster's scheduler is gone. Start it, and run the same command again."
            ) from None


@contextmanager
def connect(address: str) -> Iterator[Cluster]:
    try:
        # Without an address, Dask would start a cluster. Without a port, it fails slowly.
        get_address_host_port(address)
        client = Client(address, timeout=_SECONDS_TO_CONNECT, set_as_default=False)  # type: ignore[no-untyped-call]
    except (OSError, ValueError):
        raise SettingsError(
            f"No Dask scheduler answers at {address!r}. Give the address that `dask scheduler` "
            "prints, such as tcp://head:8786."
        ) from None
    except TypeError:
        raise SettingsError(
            f"{address} needs TLS. Name its certificates in Dask's settings, under "
            "distributed.comm.tls."
        ) from None
    with client, dask.config.set(_QUIET):
        cluster = Cluster(client)
        cluster.check_versions()
        yield cluster


def _run(client: str, work: bytes, shard: bytes) -> object:
    with _reviving:
        revived = _revived(client, work)
    return revived(pickle.loads(shard))


@lru_cache(maxsize=1)
def _revived(_client: str, work: bytes) -> Callable[[object], object]:
    """Workers outlive a command, and the next may find other files under the same paths."""
    try:
        return cast(Callable[[object], object], pickle.loads(work))
    except (ImportError, AttributeError) as error:
        raise ClusterError(
            f"A worker lacks some code: {error}. Install the modules of your features there too."
        ) from None
