"""The layers of a Transformer (Vaswani et al. 2017), normalised first (Xiong et al. 2020)."""

from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional

from jethro.neural.dropout import Dropout
from jethro.neural.grid import Grid
from jethro.neural.int8 import lengthened
from jethro.neural.linear import Linear
from jethro.neural.settings import HEAD_SIZE

_LONGEST_WAVE = 1000


def angles(positions: Tensor, size: int) -> Tensor:
    """Of waves of `size` lengths: [positions, size]."""
    exponents = torch.arange(size, device=positions.device) / size
    return positions[:, None] * _LONGEST_WAVE**-exponents


class Rotation(NamedTuple):
    """Rotary positions (Su et al. 2024): a query and a key then meet by their distance."""

    turns: Tensor  # [positions, HEAD_SIZE / 2], complex

    @classmethod
    def at(cls, positions: Tensor) -> "Rotation":
        return cls(torch.exp(1j * angles(positions, HEAD_SIZE // 2)))

    def __call__(self, heads: Tensor) -> Tensor:
        pairs = torch.view_as_complex(heads.view(*heads.shape[:-1], -1, 2))
        return torch.view_as_real(pairs * self.turns).flatten(-2)


class Keys(NamedTuple):
    """What one attention layer reads: [sentences, heads, positions, HEAD_SIZE]."""

    keys: Tensor
    values: Tensor

    def extended(self, later: "Keys") -> "Keys":
        return Keys(*(torch.cat(parts, dim=2) for parts in zip(self, later, strict=True)))

    def select(self, sentences: Tensor) -> "Keys":
        return Keys(*(part.index_select(0, sentences) for part in self))


def barrier(visible: Tensor) -> Tensor:
    """What is added to energies: from [sentences, queries, keys] to [sentences, 1, ...]."""
    return torch.where(visible, 0.0, -torch.inf)[:, None]


def projection(inputs: int, outputs: int, *, is_silent: bool = False) -> Linear:
    """A branch ends in a silent one, so that an untrained layer changes nothing."""
    layer = Linear(inputs, outputs, bias=False)
    nn.init.normal_(layer.weight, std=0.0 if is_silent else 0.7 * inputs**-0.5)
    return layer


def heads_of(rows: Tensor, grid: Grid, rotate: Rotation | None = None) -> Tensor:
    """[sentences, heads, positions, HEAD_SIZE], in float32."""
    cells = grid.spread(rows)
    heads = cells.view(*cells.shape[:2], -1, HEAD_SIZE).transpose(1, 2)
    heads = heads.to(torch.float32, memory_format=torch.contiguous_format).contiguous()
    return rotate(heads) if rotate else heads


def attention_weights(queries: Tensor, keys: Tensor, hidden: Tensor) -> Tensor:
    """On a processor, and sentences this short, plain products beat fused attention. In
    bfloat16 each new shape would be compiled first.
    """
    with torch.autocast(queries.device.type, enabled=False):
        products = queries @ lengthened(keys, -2, 0).mT
        energies = torch.add(lengthened(hidden, -1, -torch.inf), products, alpha=HEAD_SIZE**-0.5)
        return energies.softmax(dim=-1)[..., : keys.shape[-2]]


class Attention(nn.Module):
    """Each of its matrices is square and apart, since Muon conditions them one by one."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.norm = nn.LayerNorm(width)
        self.query, self.key, self.value = (projection(width, width) for _ in range(3))
        self.output = projection(width, width, is_silent=True)

    def keys_of(self, rows: Tensor, grid: Grid, rotate: Rotation | None = None) -> Keys:
        return Keys(heads_of(self.key(rows), grid, rotate), heads_of(self.value(rows), grid))

    def forward(
        self, rows: Tensor, grid: Grid, seen: Keys, hidden: Tensor, rotate: Rotation | None = None
    ) -> Tensor:
        weights = attention_weights(heads_of(self.query(rows), grid, rotate), seen.keys, hidden)
        with torch.autocast(rows.device.type, enabled=False):
            heads = (weights @ seen.values).transpose(1, 2)
        cells = heads.to(rows.dtype, memory_format=torch.contiguous_format).flatten(2)
        attended: Tensor = self.output(grid.gather(cells))
        return attended


class Layer(nn.Module):
    """Self-attention, then attention to the source if it is a decoder's, then two dense layers."""

    def __init__(self, width: int, dropout: float, *, reads_source: bool) -> None:
        super().__init__()
        self.own = Attention(width)
        if reads_source:
            self.source = Attention(width)
        self.norm = nn.LayerNorm(width)
        self.widen = projection(width, 2 * width)
        self.narrow = projection(2 * width, width, is_silent=True)
        self.dropout = Dropout(dropout)

    def attend_to_self(
        self,
        rows: Tensor,
        grid: Grid,
        hidden: Tensor,
        rotate: Rotation,
        earlier: Keys | None = None,
    ) -> tuple[Tensor, Keys]:
        """The new states, and the keys that were read."""
        normal = self.own.norm(rows)
        seen = self.own.keys_of(normal, grid, rotate)
        seen = earlier.extended(seen) if earlier else seen
        return rows + self.dropout(self.own(normal, grid, seen, hidden, rotate), grid.cut), seen

    def attend_to_source(
        self, rows: Tensor, grid: Grid, source: Keys, hidden: Tensor
    ) -> tuple[Tensor, Tensor]:
        """The new states, and the context that was read."""
        context = self.source(self.source.norm(rows), grid, source, hidden)
        return rows + self.dropout(context, grid.cut), context

    def feed_forward(self, rows: Tensor, grid: Grid) -> Tensor:
        widened = functional.gelu(self.widen(self.norm(rows)))
        fed: Tensor = self.dropout(self.narrow(widened), grid.cut)
        return rows + fed
