"""The output layer and its loss, as one step."""

from typing import Any, NamedTuple

import torch
from torch import Tensor
from torch.nn import functional

from jethro.neural.linear import linear, rounded_rows
from jethro.text.vocabulary import UNK


class WordScores(NamedTuple):
    """Log probabilities under teacher forcing, one for each target word and EOS of a batch."""

    reference: Tensor
    # The mean over the vocabulary, which label smoothing needs.
    mean: Tensor
    # Added to the batch's loss.
    penalty: Tensor | float = 0.0


def cap(words: Tensor, vocabulary_size: int) -> Tensor:
    return words.masked_fill(words >= vocabulary_size, UNK)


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
