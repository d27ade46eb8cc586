"""The parameters of one direction of alignment, and their M-step."""

from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from jethro.arrays import Floats, Ids

Weights = NDArray[np.float64]

MAX_TOKENS = 255
# The longest jump leads from before the first word to past the last.
JUMPS = np.arange(-MAX_TOKENS - 1, MAX_TOKENS + 2)

# Added to the probability of every jump, so that the words can overrule the usual order.
_JUMP_FLOOR = 0.01


class Counts(NamedTuple):
    """What the E-step expects of one direction. The fields are laid out as in `Model`."""

    links: Weights
    nulls: Weights
    jumps: Weights


class Model(NamedTuple):
    """Each emitted word comes from NULL or from one word of the given sentence.

    Without jumps this is IBM 1 (Brown et al. 1993). With them it is the HMM of Vogel et al.
    (1996), whose NULL remembers the last position (Och and Ney 2003, Eq. 14-16), and whose paths
    start before the given sentence and end after it.
    """

    translation: Floats  # p(emitted | given), for each entry of a `Bitext`
    from_null: Floats  # p(emitted | NULL), for each word
    jumps: Weights  # the weight of each of `JUMPS`
    null_probability: float

    @classmethod
    def uniform(cls, entries: int, emitted_words: int, null_probability: float) -> Self:
        return cls(
            translation=np.full(entries, 1 / emitted_words, dtype=np.float32),
            from_null=np.full(emitted_words, 1 / emitted_words, dtype=np.float32),
            jumps=np.empty(0),
            null_probability=null_probability,
        )

    def as_hmm(self) -> Self:
        """Add jumps that mildly prefer the next word."""
        return self._replace(jumps=_smooth_jumps(0.5 ** np.abs(JUMPS - 1)))

    def reestimated(self, counts: Counts, given: Ids, smoothing: float) -> Self:
        """The M-step. `given` is the given word of each entry.

        Every word is granted `smoothing` occurrences, spread over all that it could emit. This
        keeps a rare word from explaining everything around it (Moore 2004, Eq. 5).
        """
        pseudocount = smoothing / len(self.from_null)
        totals = np.bincount(given, counts.links) + smoothing
        translation = (counts.links + pseudocount) / totals[given]
        from_null = (counts.nulls + pseudocount) / (counts.nulls.sum() + smoothing)
        return self._replace(
            translation=translation.astype(np.float32),
            from_null=from_null.astype(np.float32),
            jumps=_smooth_jumps(counts.jumps) if counts.jumps.any() else self.jumps,
        )


def _smooth_jumps(counts: Weights) -> Weights:
    weights: Weights = counts / counts.sum() + _JUMP_FLOOR
    return weights
