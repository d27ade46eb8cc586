"""A linear layer that is quick on a processor of any make."""

from collections.abc import Callable

import torch
from torch import Tensor, nn
from torch.nn import functional

from jethro.neural.int8 import Int8Layer

_HAS_ONEDNN: bool = torch.backends.mkldnn.is_available()  # type: ignore[no-untyped-call]


def rounded_rows(count: int) -> int:
    """oneDNN compiles code for each new shape, and that takes longer than a product.

    So a count is rounded up to four significant bits, or to a multiple of 16.
    """
    step = max(16, 1 << count.bit_length() >> 4)
    return -(-count // step) * step


def in_rounded_rows(compute: Callable[[Tensor], Tensor], rows: Tensor) -> Tensor:
    """`compute` has to treat each vector of the last dimension apart."""
    if rows.ndim > 2:
        return in_rounded_rows(compute, rows.flatten(0, -2)).view(*rows.shape[:-1], -1)
    filler = rounded_rows(len(rows)) - len(rows)
    return (
        compute(functional.pad(rows, (0, 0, 0, filler)))[: len(rows)] if filler else compute(rows)
    )


def linear(inputs: Tensor, weight: Tensor, bias: Tensor | None = None) -> Tensor:
    """PyTorch gives float32 products to MKL, which runs at half of oneDNN's speed on AMD."""
    if _HAS_ONEDNN and torch.is_inference_mode_enabled() and inputs.is_cpu and inputs.numel():
        product: Tensor = torch.ops.mkldnn._linear_pointwise(inputs, weight, bias, "none", [], "")
        return product
    return functional.linear(inputs, weight, bias)


class Linear(nn.Linear):
    _int8: Int8Layer | None = None

    def forward(self, input: Tensor) -> Tensor:
        return self._int8(input) if self._int8 else linear(input, self.weight, self.bias)

    def quantise(self) -> None:
        self._int8 = Int8Layer(self.weight, self.bias)
