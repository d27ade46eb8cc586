"""The processes that train a network together. A process on its own is rank 0 of 1."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from typing import TypeVar

import torch
from torch import distributed

T = TypeVar("T")


class Ranks:
    def __init__(self, rank: int = 0, size: int = 1) -> None:
        self.rank, self.size = rank, size

    @property
    def is_first(self) -> bool:
        return self.rank == 0

    def totals(self, numbers: Sequence[float]) -> list[float]:
        """Every rank has to ask, and all get the same sums."""
        sums = torch.tensor(numbers, dtype=torch.float64)
        if self.size > 1:
            distributed.all_reduce(sums)
        return sums.tolist()

    def from_first(self, number: float) -> float:
        """The first rank's number. Every rank has to ask."""
        return self.totals([number if self.is_first else 0.0])[0]

    def call_on_all(self, work: Callable[["Ranks"], T]) -> T:
        """For the first rank. The others are sent a copy of `work`, with all that it holds."""
        return work(self)


ALONE = Ranks()
_current = ContextVar("ranks", default=ALONE)


def current_ranks() -> Ranks:
    return _current.get()


@contextmanager
def using(ranks: Ranks) -> Iterator[None]:
    token = _current.set(ranks)
    try:
        yield
    finally:
        _current.reset(token)
