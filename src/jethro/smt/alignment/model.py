"""The parameters of both directions of alignment, as the native loops read them."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from jethro.arrays import Floats

Weights = NDArray[np.float64]

MAX_TOKENS = 255
# The longest jump leads from before the first word to past the last.
JUMPS = np.arange(-MAX_TOKENS - 1, MAX_TOKENS + 2)
NO_JUMPS = np.empty((2, 0))

# Added to the probability of every jump, so that the words can overrule the usual order.
_JUMP_FLOOR = 0.001


class Model(NamedTuple):
    """In each direction, an emitted word comes from NULL or from one word of the given sentence.

    Without jumps this is IBM 1 (Brown et al. 1993). With them it is the HMM of Vogel et al.
    (1996), whose NULL remembers the last position (Och and Ney 2003), and whose paths start before
    the given sentence and end after it. Both directions read one table of link counts, at each
    level of `STEM_LENGTHS`; `native/smt/alignment/emissions.h` makes probabilities of them.
    """

    # For each entry of a `Bitext`: the links between its stems at each level, then its likeness.
    entries: Floats
    # For each word: all links of its stem at each level, its share of that stem's occurrences at
    # each level, then its share of the text.
    source_words: Floats
    target_words: Floats
    jumps: Weights  # [2, JUMPS], in emitting the target and the source
    null_probability: float
    smoothing: float


# The fields of a model after its entries, none of which is larger than a vocabulary.
SmallFields = tuple[Floats, Floats, Weights, float, float]


def first_jumps() -> Weights:
    """They mildly prefer the next word."""
    return smooth_jumps(np.tile(0.5 ** np.abs(JUMPS - 1), (2, 1)))


def smooth_jumps(counts: Weights) -> Weights:
    weights: Weights = counts / np.maximum(counts.sum(axis=1, keepdims=True), 1) + _JUMP_FLOOR
    return weights
