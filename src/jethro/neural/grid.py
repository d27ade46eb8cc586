"""Dense layers read a batch as a list of units with no padding. Attention reads it as a grid."""

from typing import Any, Self

import torch
from torch import Tensor

from jethro.neural.dropout import Cut
from jethro.neural.linear import rounded_rows


class Grid:
    """A few filler rows follow the units. They reach no cell, so nothing depends on them."""

    # If the units are part of a batch, the place of these rows among its rows.
    cut: Cut | None = None

    def __init__(self, mask: Tensor, unit_cut: Cut | None = None) -> None:
        """`mask` is [sentences, positions], and true where there is a unit."""
        self._shape = mask.shape
        if unit_cut:
            self.cut = Cut(unit_cut.first, (rounded_rows(unit_cut.whole[0] + 1),))
        cells = mask.flatten().nonzero()[:, 0]
        self.units = len(cells)
        self._cells = torch.cat([cells, cells.new_zeros(rounded_rows(self.units + 1) - self.units)])
        self._rows = torch.full((mask.numel(),), self.units, device=mask.device)
        self._rows[cells] = torch.arange(self.units, device=mask.device)

    def to(self, device: torch.device) -> Self:
        """A GPU would have to be waited for to count a mask, so one may be counted on the host."""
        self._cells, self._rows = self._cells.to(device), self._rows.to(device)
        return self

    def spread(self, rows: Tensor) -> Tensor:
        """From [rows, size] to [sentences, positions, size]. The padding has to be hidden."""
        return _move(rows, self._rows, self._cells, self.units).view(*self._shape, -1)

    def gather(self, cells: Tensor) -> Tensor:
        """From [sentences, positions, ...] to [rows, ...]."""
        return _move(cells.flatten(0, 1), self._cells, self._rows, len(self._rows))


class FullGrid(Grid):
    """Every cell is a row, as at one step of a search."""

    def __init__(self, shape: torch.Size) -> None:
        self._shape, self.units = shape, shape.numel()

    def spread(self, rows: Tensor) -> Tensor:
        return rows.view(*self._shape, -1)

    def gather(self, cells: Tensor) -> Tensor:
        return cells.flatten(0, 1)


def _move(values: Tensor, there: Tensor, back: Tensor, count: int) -> Tensor:
    moved: Tensor = _Move.apply(values, there, back, count)  # type: ignore[no-untyped-call]
    return moved


class _Move(torch.autograd.Function):
    """Only padding and filler are read twice, and they have no gradient. So the way back is a
    selection too, where autograd would add row by row. It reaches the first `count` rows.
    """

    @staticmethod
    def forward(ctx: Any, values: Tensor, there: Tensor, back: Tensor, count: int) -> Tensor:
        ctx.back, ctx.count = back, count
        return values.index_select(0, there)

    @staticmethod
    def backward(ctx: Any, *gradients: Tensor) -> tuple[Tensor, None, None, None]:
        gradient = gradients[0].contiguous().index_select(0, ctx.back)
        gradient[ctx.count :] = 0
        return gradient, None, None, None
