"""Dropout that draws one random number a call.

On a processor, PyTorch takes longer to draw a mask than to multiply by the layer's matrix. So a
long mask is drawn once, and each call reads it from a random place.
"""

import random
import threading
from functools import lru_cache

import torch
from torch import Tensor, nn

_MIN_LENGTH = 1 << 21


class _Places(threading.local):
    """Each thread has its own, so that a batch's masks do not depend on the other batches."""

    def __init__(self) -> None:
        self.random = random.Random(0)


_places = _Places()


def seed_dropout(seed: int) -> None:
    """For the calling thread."""
    _places.random.seed(seed)


class Dropout(nn.Module):
    """With `whole_vectors`, it is word dropout (Gal and Ghahramani 2016), and does not rescale."""

    def __init__(self, rate: float, *, whole_vectors: bool = False) -> None:
        super().__init__()
        self.rate, self._whole_vectors = rate, whole_vectors

    def forward(self, values: Tensor) -> Tensor:
        if not self.training or not self.rate:
            return values
        shape = torch.Size((*values.shape[:-1], 1)) if self._whole_vectors else values.shape
        kept = 1.0 if self._whole_vectors else 1 / (1 - self.rate)
        length = max(_MIN_LENGTH, 2 << shape.numel().bit_length())
        mask = _mask(length, self.rate, kept, values.dtype, values.device)
        start = _places.random.randrange(length - shape.numel())
        return values * mask[start : start + shape.numel()].view(shape)


@lru_cache(maxsize=16)
def _mask(
    length: int, rate: float, kept: float, dtype: torch.dtype, device: torch.device
) -> Tensor:
    chances = torch.rand(length, generator=torch.Generator().manual_seed(0))
    return ((chances >= rate) * kept).to(device, dtype)
