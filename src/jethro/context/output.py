"""A softmax layer that is cheap to train, and needs no denominator afterwards."""

import math

import torch
from torch import Tensor, nn

from jethro.context.settings import FeatureNetworkSettings
from jethro.neural.softmax import WordScores, softmax_at


class SelfNormalizedOutput(nn.Module):
    """Trained so that a logit is a log probability (Devlin et al. 2014, section 2.3)."""

    def __init__(self, size: int, words: int, settings: FeatureNetworkSettings) -> None:
        super().__init__()
        self.weight = nn.Parameter(torch.randn(words, size) / (4 * math.sqrt(size)))
        # Zipf's law, which ids in order of frequency roughly follow.
        self.bias = nn.Parameter(torch.arange(1.0, words + 1).log().neg().log_softmax(dim=0))
        self._shortlist, self._penalty = settings.shortlist, settings.self_normalization

    def forward(self, hidden: Tensor, words: Tensor) -> Tensor:
        weights, biases = self.weight.index_select(0, words), self.bias.index_select(0, words)
        return (hidden * weights).sum(dim=-1) + biases

    def score(self, hidden: Tensor, words: Tensor) -> WordScores:
        weight: Tensor = self.weight
        bias: Tensor = self.bias
        if self.training and len(weight) > self._shortlist:
            listed, corrections = self._draw_shortlist(words)
            weight, bias = (
                weight.index_select(0, listed),
                bias.index_select(0, listed) + corrections,
            )
            words = torch.searchsorted(listed, words)
        reference, log_partition = softmax_at(hidden, weight, bias, words)
        # Label smoothing would work against self-normalisation, so it finds nothing to smooth.
        return WordScores(reference, reference, self._penalty * log_partition.square().sum())

    def _draw_shortlist(self, words: Tensor) -> tuple[Tensor, Tensor]:
        """The batch's words, the most frequent ones, and a sample of the rest (Jean et al. 2015).

        A sampled word stands for all that were not drawn, which keeps the denominator unbiased.
        """
        certain = torch.zeros(len(self.weight), dtype=torch.bool, device=words.device)
        certain[: self._shortlist // 2] = True
        chance = (self._shortlist // 2) / (len(certain) - self._shortlist // 2)
        certain[words] = True
        drawn = torch.rand(len(certain), device=words.device) < chance
        listed = (certain | drawn).nonzero().squeeze(1)
        return listed, torch.where(certain[listed], 0.0, -math.log(chance))
