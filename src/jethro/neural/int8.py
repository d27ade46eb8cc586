"""Matrix products in 8-bit integers, for a network that has finished learning."""

import torch
from torch import Tensor
from torch.nn import functional

_LARGEST = 127
_FEWEST_POSITIONS = 16


def has_int8() -> bool:
    """Without these instructions, PyTorch multiplies integers in a plain loop."""
    return bool(torch.cpu.get_capabilities().get("avx512_vnni"))


class Int8Layer:
    """Each vector has a scale of its own, so no sentence affects another in its batch."""

    def __init__(self, weight: Tensor, bias: Tensor | None) -> None:
        rows, scales = _rounded(weight.detach())
        # Not a transposed view, whose strides PyTorch misreads if it has one row.
        self._weight = rows.T.clone(memory_format=torch.contiguous_format)
        self._scales = scales[:, 0]
        self._bias = torch.zeros_like(self._scales) if bias is None else bias.detach()

    def __call__(self, inputs: Tensor) -> Tensor:
        rows, scales = _rounded(inputs.flatten(0, -2))
        sums = torch._int_mm(rows, self._weight)
        # In place, since the output layer's sums are larger than the processor's cache.
        outputs = sums.view(torch.float32).copy_(sums).mul_(scales)
        torch.addcmul(self._bias, outputs, self._scales, out=outputs)
        return outputs.view(*inputs.shape[:-1], len(self._scales))


def lengthened(values: Tensor, dim: int, filler: float) -> Tensor:
    """Along a dimension of positions, which counts from the end.

    PyTorch adds up few terms in another order. The last bit of attention would then depend on a
    batch's longest sentence, and rounding to 8 bits can turn that into another translation.
    """
    missing = _FEWEST_POSITIONS - values.shape[dim]
    if missing <= 0 or not torch.is_inference_mode_enabled():
        return values
    return functional.pad(values, (0, 0) * (-1 - dim) + (0, missing), value=filler)


def _rounded(rows: Tensor) -> tuple[Tensor, Tensor]:
    """Each row as whole numbers, and what one of them is worth."""
    scales = rows.abs().amax(dim=1, keepdim=True).clamp_(min=1e-12).div_(_LARGEST)
    return (rows / scales).round_().to(torch.int8), scales
