"""The parts of an attention network (Bahdanau et al. 2015, appendix A)."""

import math
from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional

from jethro.neural.int8 import lengthened
from jethro.neural.linear import Linear, in_rounded_rows
from jethro.neural.softmax import cap


class Embedding(nn.Module):
    """Word vectors for a capped vocabulary.

    They are stored small and scaled up to unit variance, so that they also suit an output layer.
    """

    def __init__(self, words: int, size: int) -> None:
        super().__init__()
        self.scale = math.sqrt(size)
        self.weight = nn.Parameter(torch.randn(words, size) / (2 * self.scale))

    def forward(self, words: Tensor) -> Tensor:
        return functional.embedding(cap(words, len(self.weight)), self.weight) * self.scale


class Gru(nn.Module):
    """A GRU cell whose input projection is apart, so that it can run once for all steps."""

    def __init__(self, input_size: int, size: int) -> None:
        super().__init__()
        self.project = Linear(input_size, 3 * size)
        self.recur = Linear(size, 3 * size)
        for block in self.recur.weight.data.chunk(3):
            nn.init.orthogonal_(block)

    def forward(self, projected: Tensor, state: Tensor) -> Tensor:
        sizes = [2 * state.shape[-1], state.shape[-1]]
        input_gates, input_new = projected.split_with_sizes(sizes, dim=-1)
        state_gates, state_new = self.recur(state).split_with_sizes(sizes, dim=-1)
        reset, update = torch.sigmoid(input_gates + state_gates).chunk(2, dim=-1)
        new = torch.tanh(torch.addcmul(input_new, reset, state_new))
        return torch.lerp(new, state.to(new.dtype), update)

    def read(self, inputs: Tensor) -> Tensor:
        """The states after each of `inputs`: [sentences, positions, size]."""
        states = [inputs.new_zeros(len(inputs), self.recur.in_features)]
        for projected in in_rounded_rows(self.project, inputs.transpose(0, 1)).unbind():
            states.append(self(projected, states[-1]))
        return torch.stack(states[1:], dim=1)


class Encoder(nn.Module):
    """The bidirectional GRU of Wang et al., Eq. 1."""

    def __init__(self, input_size: int, size: int) -> None:
        super().__init__()
        self.rightward = Gru(input_size, size)
        self.leftward = Gru(input_size, size)

    def forward(self, inputs: Tensor, mask: Tensor) -> Tensor:
        # Each sentence is reversed in place, so that no state ever reads padding before a word.
        positions = torch.arange(mask.shape[1], device=mask.device)
        mirrored = torch.where(mask, mask.sum(dim=1, keepdim=True) - 1 - positions, positions)

        def reverse(values: Tensor) -> Tensor:
            return values.gather(1, mirrored[..., None].expand_as(values))

        leftward = reverse(self.leftward.read(reverse(inputs)))
        return torch.cat([self.rightward.read(inputs), leftward], dim=-1)


class Memory(NamedTuple):
    """Encoded sentences, as attention reads them."""

    annotations: Tensor  # [sentences, positions, 2 * hidden], in float32
    keys: Tensor  # [sentences, positions, hidden]
    mask: Tensor  # [sentences, positions]


class Attention(nn.Module):
    """Additive attention, and the context vector of Wang et al., Eq. 4."""

    def __init__(self, size: int) -> None:
        super().__init__()
        self.key = Linear(2 * size, size)
        self.query = Linear(size, size, bias=False)
        self.energy = nn.Parameter(torch.randn(size) / size**0.5)

    def forward(self, state: Tensor, memory: Memory) -> tuple[Tensor, Tensor]:
        """The context and the weights for each row. A sentence's rows share its memory."""
        sentences, positions, size = memory.keys.shape
        queries = self.query(state).view(sentences, -1, 1, size)
        # tanh(x) is 2 sigmoid(2x) - 1, which is far quicker. The softmax ignores the constant.
        hidden = torch.add(2 * queries, memory.keys[:, None], alpha=2).sigmoid_()
        terms = hidden * (2 * self.energy).to(hidden.dtype)  # [sentences, rows, positions, size]
        energies = terms.sum(dim=-1, dtype=torch.float32)
        energies = energies.masked_fill(~memory.mask[:, None], -torch.inf)
        weights = lengthened(energies, -1, -torch.inf).softmax(dim=-1)[..., :positions]
        # In bfloat16, each new shape would be compiled first.
        with torch.autocast(state.device.type, enabled=False):
            context = torch.bmm(weights, memory.annotations)
        return context.flatten(0, 1).to(hidden.dtype), weights.flatten(0, 1)
