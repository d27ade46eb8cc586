"""The SMT classifier and the gate (Wang et al., Eq. 10 to 12)."""

import math
from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional

from jethro.advice.recommender import FEATURES, Recommendations
from jethro.advice.settings import AdviceSettings
from jethro.neural.interface import Backbone, Steps
from jethro.neural.layers import cap

# Stands for the log of zero, where infinity would turn gradients into NaN.
IMPOSSIBLE = -1e4


class Advice(NamedTuple):
    """The recommendations of some steps, as the network weighs them."""

    words: Tensor  # [steps, slots], in the network's vocabulary, so a word can fill many slots
    log_probabilities: Tensor  # [steps, slots], Eq. 10
    gate_logit: Tensor  # [steps], Eq. 12 before its sigmoid

    def mix(self, log_nmt: Tensor) -> Tensor:
        """Eq. 13 for the whole vocabulary: [steps, vocabulary]."""
        gate = torch.sigmoid(self.gate_logit)[:, None]
        mixed = (log_nmt + functional.logsigmoid(-self.gate_logit)[:, None]).exp_()
        mixed.scatter_add_(1, self.words, gate * self.log_probabilities.exp())
        return mixed.clamp_(min=torch.finfo(mixed.dtype).tiny).log_()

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
        self.classifier_step = nn.Linear(step_size, width)
        self.classifier_word = nn.Linear(embedding_size, width, bias=False)
        self.classifier = _upper_layers(settings)
        self.gate_step = nn.Linear(step_size, width)
        self.gate = _upper_layers(settings)
        self.evidence = _Evidence(width) if settings.read_evidence else None

    def forward(self, backbone: Backbone, steps: Steps, recommended: Recommendations) -> Advice:
        words, positions, _, features = (
            torch.from_numpy(part).to(steps.state.device) for part in recommended
        )
        words = cap(words.long(), backbone.target_size)
        filled = positions >= 0
        step_of, slot_of = filled.nonzero(as_tuple=True)
        distinct_words, word_of = torch.unique(words[step_of, slot_of], return_inverse=True)

        view = steps.joined()
        hidden = self.classifier_step(view).index_select(0, step_of)
        embedded = backbone.embed_target(distinct_words)
        hidden = hidden + self.classifier_word(embedded).index_select(0, word_of)
        if self.evidence:
            attention = steps.attention[step_of, positions[step_of, slot_of]]
            hidden = hidden + self.evidence(features[step_of, slot_of], attention)
        scores = torch.full(words.shape, IMPOSSIBLE, device=words.device)
        scores[step_of, slot_of] = self.classifier(hidden).float()  # Eq. 11

        gate_logit = self.gate(self.gate_step(view)).float()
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
        logs = torch.cat([features, (attention + 1e-3).log()], dim=1)
        projected: Tensor = self.project(torch.cat([self._SCALE * logs, attention], dim=1))
        return projected


def _upper_layers(settings: AdviceSettings) -> nn.Module:
    return nn.Sequential(
        nn.ReLU(),
        nn.Linear(settings.first_layer, settings.second_layer),
        nn.ReLU(),
        nn.Linear(settings.second_layer, 1),
        nn.Flatten(0),
    )
