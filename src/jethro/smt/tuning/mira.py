"""Batch k-best MIRA (Cherry and Foster 2012), which copes with more features than MERT."""

import numpy as np

from jethro import _native
from jethro.arrays import Flags
from jethro.smt.tuning.mert import Weights, normalized
from jethro.smt.tuning.pool import Pool

_EPOCHS = 30
# As in Moses' kbmira.
_MAX_STEP = 0.01
_DECAY = 0.999


def batch_mira(
    pool: Pool, weights: Weights, tunable: Flags, random: np.random.Generator
) -> Weights:
    """Features that are not tuned are left out of the margins."""
    sentences = np.flatnonzero(np.diff(pool.offsets))
    epochs = np.stack([random.permutation(sentences) for _ in range(_EPOCHS)])
    moved = weights.copy()
    moved[tunable] = _native.mira(
        pool.features[tunable],
        pool.statistics,
        pool.offsets,
        epochs,
        weights[tunable],
        _MAX_STEP,
        _DECAY,
    )
    return normalized(moved, tunable)
