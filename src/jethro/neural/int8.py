"""Matrix products in 8-bit integers, for a network that has finished learning."""

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from jethro import _native
from jethro.arrays import Floats

_FEWEST_POSITIONS = 16


def has_int8() -> bool:
    """Without these instructions, PyTorch multiplies integers in a plain loop."""
    return bool(torch.cpu.get_capabilities().get("avx512_vnni"))


class Int8Layer:
    """Each vector has a scale of its own, so no sentence affects another in its batch."""

    def __init__(self, weight: Tensor, bias: Tensor | None) -> None:
        rows, self._scales = _rounded(weight.detach().numpy())
        # Not a transposed view, whose strides PyTorch misreads if it has one row.
        self._weight = rows.T.clone(memory_format=torch.contiguous_format)
        self._bias = np.zeros_like(self._scales) if bias is None else bias.detach().numpy()

    def __call__(self, inputs: Tensor) -> Tensor:
        rows, scales = _rounded(inputs.numpy(force=True).reshape(-1, inputs.shape[-1]))
        # In place, since the output layer's sums are larger than the processor's cache.
        outputs = torch._int_mm(rows, self._weight).numpy().view(np.float32)
        _native.rescale_rows(outputs, scales, self._scales, self._bias)
        return torch.from_numpy(outputs.reshape(*inputs.shape[:-1], len(self._bias)))


def lengthened(values: Tensor, dim: int, filler: float) -> Tensor:
    """Along a dimension of positions, which counts from the end.

    PyTorch adds up few terms in another order. The last bit of attention would then depend on a
    batch's longest sentence, and rounding to 8 bits can turn that into another translation.
    """
    missing = _FEWEST_POSITIONS - values.shape[dim]
    if missing <= 0 or not torch.is_inference_mode_enabled():
        return values
    return functional.pad(values, (0, 0) * (-1 - dim) + (0, missing), value=filler)


def _rounded(rows: Floats) -> tuple[Tensor, Floats]:
    """Each row as whole numbers, and what one of them is worth."""
    rounded, scales = np.empty(rows.shape, np.int8), np.empty(len(rows), np.float32)
    _native.round_rows(np.ascontiguousarray(rows), rounded, scales)
    return torch.from_numpy(rounded), scales
