"""A running average of a network's weights."""

from collections.abc import Iterator
from contextlib import contextmanager

import torch
from torch import nn

# It leans on about the last one in this many updates.
_RECENCY = 6


class Average:
    """Polynomial-decay averaging (Shamir and Zhang 2013). It does what a falling rate would."""

    def __init__(self, weights: list[nn.Parameter]) -> None:
        self._weights, self.means = weights, [each.detach().clone() for each in weights]

    @torch.no_grad()
    def add(self, updates: int) -> None:
        for mean, weight in zip(self.means, self._weights, strict=True):
            mean.lerp_(weight, _RECENCY / (updates + _RECENCY - 1))

    @contextmanager
    def in_place(self) -> Iterator[None]:
        """The network has the average for a while."""
        self._swap()
        yield
        self._swap()

    @torch.no_grad()
    def _swap(self) -> None:
        # By value, since cuDNN needs a GRU's weights to stay in the one block that it gave them.
        for at, weight in enumerate(self._weights):
            mean, self.means[at] = self.means[at], weight.clone()
            weight.copy_(mean)
