"""The parts of an attention network (Bahdanau et al. 2015, appendix A)."""

import math
from typing import Any, NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional

from jethro.neural.interface import WordScores
from jethro.neural.linear import Linear, in_rounded_rows, linear, rounded_rows
from jethro.text.vocabulary import UNK


def cap(words: Tensor, vocabulary_size: int) -> Tensor:
    return words.masked_fill(words >= vocabulary_size, UNK)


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
        sentences, _, size = memory.keys.shape
        queries = self.query(state).view(sentences, -1, 1, size)
        # tanh(x) is 2 sigmoid(2x) - 1, which is far quicker. The softmax ignores the constant.
        hidden = torch.add(2 * queries, memory.keys[:, None], alpha=2).sigmoid_()
        terms = hidden * (2 * self.energy).to(hidden.dtype)  # [sentences, rows, positions, size]
        energies = terms.sum(dim=-1, dtype=torch.float32)
        weights = energies.masked_fill(~memory.mask[:, None], -torch.inf).softmax(dim=-1)
        # In bfloat16, each new shape would be compiled first.
        with torch.autocast(state.device.type, enabled=False):
            context = torch.bmm(weights, memory.annotations)
        return context.flatten(0, 1).to(hidden.dtype), weights.flatten(0, 1)


def score_words(hidden: Tensor, weight: Tensor, bias: Tensor, words: Tensor) -> WordScores:
    """What training needs of `log_softmax(hidden @ weight.T + bias)`, without building it."""
    count, filler = len(words), rounded_rows(len(words)) - len(words)
    hidden, words = functional.pad(hidden, (0, 0, 0, filler)), functional.pad(words, (0, filler))
    reference, log_partition = softmax_at(hidden, weight, bias, cap(words, len(weight)))
    mean_logit = (hidden * weight.mean(dim=0)).sum(dim=-1) + bias.mean()
    return WordScores(reference[:count], (mean_logit - log_partition)[:count])


def softmax_at(
    hidden: Tensor, weight: Tensor, bias: Tensor, words: Tensor
) -> tuple[Tensor, Tensor]:
    """The log probabilities of chosen words, and the log partition function."""
    found: tuple[Tensor, Tensor] = _Softmax.apply(  # type: ignore[no-untyped-call]
        hidden, weight, bias, words
    )
    return found


class _Softmax(torch.autograd.Function):
    """Autograd would make several passes over [steps, vocabulary], the largest tensor in training.
    Both gradients are the probabilities, scaled by row, so two matrix products are enough.
    """

    @staticmethod
    def forward(
        ctx: Any, hidden: Tensor, weight: Tensor, bias: Tensor, words: Tensor
    ) -> tuple[Tensor, Tensor]:
        weight = weight.to(hidden.dtype)
        logits = linear(hidden, weight, bias.to(hidden.dtype))
        chosen = logits.gather(1, words[:, None]).squeeze(1).float()
        # Read at the largest logit, where the probability cannot have underflowed.
        peak = logits.amax(dim=1).float()
        probabilities = torch.softmax(logits, dim=1, out=logits)
        log_partition = peak - probabilities.amax(dim=1).float().log()
        ctx.save_for_backward(hidden, weight, words, probabilities)
        return chosen - log_partition, log_partition

    @staticmethod
    def backward(ctx: Any, *gradients: Tensor) -> tuple[Tensor, Tensor, Tensor, None]:
        hidden, weight, words, probabilities = ctx.saved_tensors
        of_chosen = gradients[0][:, None]
        of_partition = gradients[1][:, None] - of_chosen
        of_hidden = of_partition * (probabilities @ weight) + of_chosen * weight[words]
        inputs = functional.pad(hidden, (0, 1), value=1.0)  # the bias is the weight of a constant
        of_layer = (probabilities.T @ (of_partition * inputs).to(hidden.dtype)).float()
        of_layer.index_add_(0, words, of_chosen * inputs)
        return of_hidden, of_layer[:, :-1], of_layer[:, -1], None
