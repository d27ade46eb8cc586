"""Muon (Jordan et al. 2024): momentum whose singular values are all brought to about 1.

PyTorch's own takes one matrix at a time, and always in bfloat16, which many processors emulate.
"""

from collections import defaultdict

import torch
from torch import Tensor, nn

_MOMENTUM, _WEIGHT_DECAY = 0.95, 0.05
# An odd polynomial that, applied this often, takes nearly all of (0, 1] to near 1.
_COEFFICIENTS, _ITERATIONS = (3.4445, -4.7750, 2.0315), 5


class Muon(torch.optim.Optimizer):
    def __init__(self, matrices: list[nn.Parameter], rate: float, dtype: torch.dtype) -> None:
        super().__init__(matrices, {"lr": rate})
        self._dtype = dtype
        self._by_shape: dict[torch.Size, list[nn.Parameter]] = defaultdict(list)
        for matrix in matrices:
            self._by_shape[matrix.shape].append(matrix)

    @torch.no_grad()
    def step(self) -> None:  # type: ignore[override]
        rate = self.param_groups[0]["lr"]
        for (outputs, inputs), matrices in self._by_shape.items():
            directions = torch.stack([self._look_ahead(matrix) for matrix in matrices])
            size = rate * max(1, outputs / inputs) ** 0.5
            for matrix, change in zip(matrices, orthogonalised(directions), strict=True):
                matrix.mul_(1 - rate * _WEIGHT_DECAY).sub_(change.float(), alpha=size)

    def _look_ahead(self, matrix: nn.Parameter) -> Tensor:
        """Nesterov's momentum."""
        state, gradient = self.state[matrix], matrix.grad
        assert gradient is not None
        if not state:
            state["momentum"] = torch.zeros_like(matrix)
        momentum = state["momentum"].lerp_(gradient, 1 - _MOMENTUM)
        return gradient.lerp_(momentum, _MOMENTUM).to(self._dtype)


def orthogonalised(matrices: Tensor) -> Tensor:
    """By Newton-Schulz iteration, on [matrices, rows, columns]."""
    if matrices.shape[1] > matrices.shape[2]:
        return orthogonalised(matrices.mT.contiguous()).mT
    linear, cubic, quintic = _COEFFICIENTS
    norms = torch.linalg.vector_norm(matrices, dim=(1, 2), keepdim=True)
    matrices = matrices / (norms + 1e-9)
    for _ in range(_ITERATIONS):
        square = matrices @ matrices.mT
        factor = (square @ square).mul_(quintic).add_(square, alpha=cubic)
        factor.diagonal(dim1=1, dim2=2).add_(linear)
        matrices = factor @ matrices
    return matrices
