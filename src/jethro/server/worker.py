"""The one thread that runs the models. It translates all that is waiting as one batch."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from concurrent.futures import Future
from contextlib import contextmanager
from itertools import chain, islice
from threading import Condition, Thread
from typing import Any, NamedTuple, TypeVar

from fastapi import HTTPException

from jethro.memory.glossary import Glossary
from jethro.server.catalogue import Served
from jethro.translation.results import Translation

T = TypeVar("T")

MAX_REQUESTS, MAX_WAITING_CHARACTERS = 256, 1_000_000
# Clients that were answered together come back together. They are awaited this many seconds.
_PATIENCE = 0.03


class Order(NamedTuple):
    """Lines with the same order can share a batch."""

    served: Served
    nbest: int | None = None
    glossary: Glossary | None = None


class _Job(NamedTuple):
    future: Future[Any]
    work: Order | Callable[[], object]
    lines: list[str]


class Worker:
    def __init__(self) -> None:
        self._waiting: list[_Job] = []
        self._arrived = Condition()
        self._requests = self._characters = 0
        Thread(target=self._run, name="models", daemon=True).start()

    @contextmanager
    def admitting(self, characters: int) -> Iterator[None]:
        """Hold a place for one request, or refuse it at once. Only the event loop calls this."""
        is_full = self._requests and self._characters + characters > MAX_WAITING_CHARACTERS
        if is_full or self._requests >= MAX_REQUESTS:
            raise HTTPException(
                429, "Too many requests are waiting. Try again soon.", {"Retry-After": "1"}
            )
        self._requests, self._characters = self._requests + 1, self._characters + characters
        try:
            yield
        finally:
            self._requests, self._characters = self._requests - 1, self._characters - characters

    def translate(self, order: Order, lines: list[str]) -> Future[list[Translation]]:
        return self._submit(_Job(Future(), order, lines))

    def call(self, work: Callable[[], T]) -> Future[T]:
        return self._submit(_Job(Future(), work, []))

    def _submit(self, job: _Job) -> Future[Any]:
        with self._arrived:
            self._waiting.append(job)
            self._arrived.notify()
        return job.future

    def _run(self) -> None:
        expected = 0
        while True:
            jobs = self._take(expected)
            batches: defaultdict[Order, list[_Job]] = defaultdict(list)
            for job in jobs:
                if isinstance(job.work, Order):
                    batches[job.work].append(job)
                else:
                    _settle(job.future, job.work)
            for order, batch in batches.items():
                self._translate(order, batch)
            expected = len(jobs)

    def _take(self, expected: int) -> list[_Job]:
        with self._arrived:
            # A lone client does not wait for those of long ago.
            if self._arrived.wait_for(lambda: self._waiting, _PATIENCE):
                self._arrived.wait_for(
                    lambda: len(self._waiting) >= max(expected, self._requests), _PATIENCE
                )
            self._arrived.wait_for(lambda: self._waiting)
            jobs, self._waiting = self._waiting, []
        return [job for job in jobs if job.future.set_running_or_notify_cancel()]

    def _translate(self, order: Order, batch: list[_Job]) -> None:
        served, lines = order.served, chain.from_iterable(job.lines for job in batch)
        try:
            model, options = served.model, served.options(order.glossary)
            results = iter(model.translate(lines, nbest=order.nbest, **options))
        except Exception as error:
            if len(batch) == 1:
                batch[0].future.set_exception(error)
                return
            for job in batch:  # One request's fault is not the others'.
                self._translate(order, [job])
            return
        for job in batch:
            job.future.set_result([*islice(results, len(job.lines))])


def _settle(future: Future[Any], work: Callable[[], object]) -> None:
    try:
        future.set_result(work())
    except Exception as error:
        future.set_exception(error)
