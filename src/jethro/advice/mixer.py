"""The SMT classifier and the gate (Wang et al., Eq. 10 to 12)."""

import math
from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional

from jethro.advice.recommender import FEATURES, Recommendations
from jethro.advice.settings import AdviceSettings
from jethro.neural.grid import Grid
from jethro.neural.interface import Backbone, Steps
from jethro.neural.linear import Linear, in_rounded_rows
from jethro.neural.softmax import cap

# Stands for the log of zero, where infinity would turn gradients into NaN.
IMPOSSIBLE = -1e4


class Advice(NamedTuple):
    """The recommendations of some steps, as the network weighs them."""

    words: Tensor  # [steps, slots], in the network's vocabulary, so a word can fill many slots
    log_probabilities: Tensor  # [steps, slots], Eq. 10
    gate_logit: Tensor  # [steps], Eq. 12 before its sigmoid

    def mix(self, log_nmt: Tensor) -> Tensor:
        """Eq. 13 for the whole vocabulary, in place: [steps, vocabulary]."""
        log_nmt += functional.logsigmoid(-self.gate_logit)[:, None]
        own = log_nmt.gather(1, self.words)
        # For a moment the recommended words' places add up their slots' probabilities.
        log_nmt.scatter_(1, self.words, 0).scatter_add_(1, self.words, self.log_probabilities.exp())
        advised = log_nmt.gather(1, self.words).log_()
        advised += functional.logsigmoid(self.gate_logit)[:, None]
        return log_nmt.scatter_(1, self.words, torch.logaddexp(own, advised))

    def mix_at(self, log_nmt: Tensor, words: Tensor) -> Tensor:
        """Eq. 13 for one word a step: [steps]."""
        others = self.words != words[:, None]
        log_smt = self.log_probabilities.masked_fill(others, IMPOSSIBLE).logsumexp(dim=1)
        return torch.logaddexp(
            functional.logsigmoid(-self.gate_logit) + log_nmt,
            functional.logsigmoid(self.gate_logit) + log_smt,
        )


class Mixer(nn.Module):
    """Two networks of two hidden layers: the classifier, and the gate."""

    def __init__(self, step_size: int, embedding_size: int, settings: AdviceSettings) -> None:
        super().__init__()
        width = settings.first_layer
        # The classifier's first layer is a sum of parts, so each runs once per step or per word.
        # The step's part is computed together with the gate's first layer.
        self.first_layers = Linear(step_size, 2 * width)
        self.classifier_word = Linear(embedding_size, width, bias=False)
        self.classifier = _upper_layers(settings)
        self.gate = _upper_layers(settings)
        self.evidence = _Evidence(width) if settings.read_evidence else None

    def forward(self, backbone: Backbone, steps: Steps, recommended: Recommendations) -> Advice:
        # Whatever decides a shape is worked out on the host, where the recommendations are.
        words, positions, _, features = map(torch.from_numpy, recommended)
        words = cap(words.long(), backbone.target_size)
        grid = Grid(positions >= 0)  # Its rows are the recommendations.
        distinct = torch.unique(grid.gather(words), return_inverse=True)
        words, positions, features, distinct_words, word_of = (
            each.to(steps.state.device) for each in (words, positions, features, *distinct)
        )
        grid, filled = grid.to(words.device), positions >= 0
        step_of = grid.gather(
            torch.arange(len(words), device=words.device)[:, None].expand_as(words)
        )

        of_steps = in_rounded_rows(self.first_layers, steps.joined())
        of_classifier, of_gate = of_steps.chunk(2, dim=1)
        of_words = in_rounded_rows(self.classifier_word, backbone.embed_target(distinct_words))
        hidden = functional.embedding(step_of, of_classifier.contiguous())
        hidden += functional.embedding(word_of, of_words)
        if self.evidence:
            attention = steps.attention.gather(1, positions.long().clamp(min=0))
            hidden += self.evidence(grid.gather(features), grid.gather(attention))
        scores = grid.spread(self.classifier(hidden))[..., 0].float()  # Eq. 11
        scores = scores.masked_fill(~filled, IMPOSSIBLE)

        gate_logit = in_rounded_rows(self.gate, of_gate)[:, 0].float()
        if self.evidence:
            # A mean rather than a sum, or the gate would start wide open to a random classifier.
            gate_logit = gate_logit + scores.logsumexp(dim=1) - math.log(scores.shape[1])
        gate_logit = gate_logit.masked_fill(~filled.any(dim=1), IMPOSSIBLE)
        return Advice(words, scores.log_softmax(dim=1), gate_logit)


class _Evidence(nn.Module):
    """What tells rare words apart, where their embeddings cannot."""

    # Log probabilities and distances are brought to about the range of the other inputs.
    _SCALE = 0.25

    def __init__(self, width: int) -> None:
        super().__init__()
        self.project = nn.Linear(len(FEATURES) + 2, width, bias=False)

    def forward(self, features: Tensor, attention: Tensor) -> Tensor:
        attention = attention[:, None]
        evidence = torch.cat([features, (attention + 1e-3).log(), attention], dim=1)
        return functional.linear(evidence, self.weights())

    def weights(self) -> Tensor:
        of_logs, of_attention = self.project.weight.tensor_split([-1], dim=1)
        return torch.cat([self._SCALE * of_logs, of_attention], dim=1)


def _upper_layers(settings: AdviceSettings) -> nn.Sequential:
    return nn.Sequential(
        nn.ReLU(),
        Linear(settings.first_layer, settings.second_layer),
        nn.ReLU(),
        nn.Linear(settings.second_layer, 1),
    )
