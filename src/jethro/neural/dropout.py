"""Dropout that draws one random number a call.

On a processor, PyTorch takes longer to draw a mask than to multiply by the layer's matrix. So a
long mask is drawn once, and each call reads it from a random place.
"""

import random
import threading
from functools import lru_cache
from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional

_MIN_LENGTH = 1 << 21


class _Places(threading.local):
    """Each thread has its own, so that a batch's masks do not depend on the other batches."""

    def __init__(self) -> None:
        self.random = random.Random(0)


_places = _Places()


def seed_dropout(seed: int) -> None:
    """For the calling thread."""
    _places.random.seed(seed)


class Cut(NamedTuple):
    """Where the vectors of a part lie among its whole batch's. It drops what the batch would."""

    first: int
    # The batch's shape, without the vectors' own dimension.
    whole: tuple[int, ...]


class Dropout(nn.Module):
    """With `whole_vectors`, it is word dropout (Gal and Ghahramani 2016), and does not rescale."""

    def __init__(self, rate: float, *, whole_vectors: bool = False) -> None:
        super().__init__()
        self.rate, self._whole_vectors = rate, whole_vectors

    def forward(self, values: Tensor, cut: Cut | None = None) -> Tensor:
        if not self.training or not self.rate:
            return values
        first, whole = cut or (0, values.shape[:-1])
        width, kept = (1, 1.0) if self._whole_vectors else (values.shape[-1], 1 / (1 - self.rate))
        shape = torch.Size((*whole, width))
        length = max(_MIN_LENGTH, 2 << shape.numel().bit_length())
        mask = _mask(length, self.rate, kept, values.dtype, values.device)
        start = _places.random.randrange(length - shape.numel())
        strides = mask[: shape.numel()].view(shape).stride()
        own = mask.as_strided((*values.shape[:-1], width), strides, start + first * strides[0])
        return values * own


@lru_cache(maxsize=16)
def _mask(
    length: int, rate: float, kept: float, dtype: torch.dtype, device: torch.device
) -> Tensor:
    chances = torch.rand(length, generator=torch.Generator().manual_seed(0))
    # The filler rows of a batch's last part can reach past the end.
    return functional.pad((chances >= rate) * kept, (0, length // 2)).to(device, dtype)
