"""The switches of Wang et al.'s Table 2, which take advice apart at translation time."""

import math

import numpy as np
import torch

from jethro.advice.mixer import IMPOSSIBLE, Advice
from jethro.advice.recommender import Recommendations
from jethro.text.vocabulary import FIRST_WORD

_FREQUENT_WORDS = 500
# Knuth's multiplier, which scatters neighbouring numbers.
_SCATTER = 2_654_435_761


def with_fixed_gate(advice: Advice, gate: float) -> Advice:
    """A step that has no recommendation still has a gate of 0."""
    logit = math.log(gate / (1 - gate)) if gate else IMPOSSIBLE
    return advice._replace(
        gate_logit=torch.where(advice.gate_logit > IMPOSSIBLE, logit, IMPOSSIBLE)
    )


def pseudo_recommendations(real: Recommendations, vocabulary_size: int) -> Recommendations:
    """Frequent words in place of the real ones. A hash draws them, so no batch affects another."""
    slots = np.arange(real.words.shape[1])
    draws = (real.words.astype(np.int64) * 1009 + real.positions * 31 + slots) * _SCATTER >> 16
    frequent = max(1, min(_FREQUENT_WORDS, vocabulary_size - FIRST_WORD))
    return real._replace(words=(FIRST_WORD + draws % frequent).astype(np.int32))
