"""Sharing an update's batches among ranks, so that their gradients add up to one process's."""

import math
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import torch
from torch import Tensor, nn
from torch.nn.parallel import DistributedDataParallel

from jethro.neural.ranks import Ranks


class Share(NamedTuple):
    batch: int
    part: slice

    @property
    def is_empty(self) -> bool:
        return bool(self.part.start == self.part.stop)


def shares_of(sizes: Sequence[int], ranks: Ranks) -> list[Share]:
    """This rank's, of batches of these sizes. They are cut no finer than equal shares need."""
    common = math.gcd(len(sizes), ranks.size)
    cuts, each = ranks.size // common, len(sizes) // common
    shares = [
        Share(batch, slice(size * cut // cuts, size * (cut + 1) // cuts))
        for batch, size in enumerate(sizes)
        for cut in range(cuts)
    ]
    return [share for share in shares[ranks.rank * each :][:each] if not share.is_empty]


def averaging_gradients(network: nn.Module) -> DistributedDataParallel:
    """Call the result with a function that gives the network's loss, and go back from that."""
    # The only buffers are constants.
    return DistributedDataParallel(_Loss(network), forward_sync_buffers=False)


class _Loss(nn.Module):
    def __init__(self, network: nn.Module) -> None:
        super().__init__()
        self.network = network

    def forward(self, loss_of: Callable[[], Tensor]) -> Tensor:
        weights = self.network.parameters()
        loss: Tensor = _Reaching.apply(loss_of(), *weights)  # type: ignore[no-untyped-call]
        return loss


class _Reaching(torch.autograd.Function):
    """DistributedDataParallel waits until the way back has reached every weight. A share may use
    only some, or be empty, so all are tied to the loss with no gradient.
    """

    @staticmethod
    def forward(ctx: Any, loss: Tensor, *weights: Tensor) -> Tensor:
        ctx.count = len(weights)
        return loss.clone()

    @staticmethod
    def backward(ctx: Any, *gradients: Tensor) -> tuple[Tensor | None, ...]:
        return gradients[0], *[None] * ctx.count
