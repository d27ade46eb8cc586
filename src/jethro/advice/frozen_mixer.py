"""A trained mixer, as a search on a processor runs it.

Its layers are so small that PyTorch would spend most of their time moving between them.
"""

import numpy as np
import torch
from torch import nn
from torch.nn import functional

from jethro import _native
from jethro.advice.mixer import IMPOSSIBLE, Advice, Mixer
from jethro.advice.recommender import Recommendations
from jethro.arrays import Floats
from jethro.neural.interface import Backbone, Steps
from jethro.text.vocabulary import UNK


class FrozenMixer:
    @torch.no_grad()
    def __init__(self, mixer: Mixer, backbone: Backbone) -> None:
        self._first_layers = mixer.first_layers
        embedded = backbone.embed_target(torch.arange(backbone.target_size))
        self._of_words = _array(mixer.classifier_word(embedded))
        self._of_evidence = _array(mixer.evidence.weights().T if mixer.evidence else torch.empty(0))
        self._classifier, self._gate = map(_upper_layers, (mixer.classifier, mixer.gate))

    def __call__(self, steps: Steps, recommended: Recommendations) -> Advice:
        words = np.where(recommended.words < len(self._of_words), recommended.words, UNK)
        log_probabilities, gate_logit = _native.weigh_advice(
            (self._of_words, self._of_evidence, self._classifier, self._gate, IMPOSSIBLE),
            _array(self._first_layers(steps.joined())),
            _array(steps.attention),
            words,
            recommended.positions,
            recommended.features,
        )
        parts = words.astype(np.int64), log_probabilities, gate_logit
        return Advice(*map(torch.from_numpy, parts))


def _upper_layers(layers: nn.Sequential) -> tuple[Floats, Floats, Floats]:
    """Silent units fill the second layer up to a size that the native loop takes."""
    weight, bias, output, output_bias = layers.parameters()
    filler = 0, -len(bias) % _native.MIXER_LANES
    return (
        _array(functional.pad(weight.T, filler)),
        _array(functional.pad(bias, filler)),
        _array(torch.cat([functional.pad(output[0], filler), output_bias])),
    )


def _array(tensor: torch.Tensor) -> Floats:
    return tensor.detach().contiguous().numpy()
