"""Minimum error rate training (Och 2003): the weights that pick the best of a pool."""

import math

import numpy as np
from numpy.typing import NDArray

from jethro import _native
from jethro.arrays import Flags
from jethro.smt.tuning.pool import Pool

Weights = NDArray[np.float64]

_SWEEPS = 3
_RANDOM_DIRECTIONS = 6  # In each sweep, besides the coordinates.
_RESTART_DISTANCE = 0.3


def normalized(weights: Weights, tunable: Flags) -> Weights:
    """Scale the tunable weights (of each row) to an L1 norm of 1, unless all are zero."""
    norms = np.abs(weights[..., tunable]).sum(axis=-1, keepdims=True)
    return np.where(tunable, weights / np.where(norms > 0, norms, 1), weights)


def mert(
    pool: Pool,
    weights: Weights,
    tunable: Flags,
    random: np.random.Generator,
    *,
    restarts: int,
    sample: float,
    threads: int,
) -> Weights:
    """Climb from several points near `weights`, each on its own sample of the sentences.

    The summits are averaged (Cettolo et al. 2011): the highest one is mostly the luckiest.
    """
    sentences = np.flatnonzero(np.diff(pool.offsets))
    size = math.ceil(sample * len(sentences))
    samples = np.sort([random.permutation(sentences)[:size] for _ in range(restarts)])
    starts = weights + _RESTART_DISTANCE * _random_directions(restarts, tunable, random)
    starts[0] = weights
    directions = np.array([_route(tunable, random) for _ in range(restarts)])
    summits = _native.climb(
        pool.features, pool.statistics, pool.offsets, samples, starts, directions, threads
    )
    average = normalized(summits, tunable).mean(axis=0)
    return normalized(np.where(tunable, average, weights), tunable)


def _route(tunable: Flags, random: np.random.Generator) -> Weights:
    """The directions of one climb. Random ones get past ridges (Cer et al. 2008)."""
    coordinates = np.eye(len(tunable))[tunable]
    sweeps = [
        np.concatenate([coordinates, _random_directions(_RANDOM_DIRECTIONS, tunable, random)])
        for _ in range(_SWEEPS)
    ]
    return np.concatenate([random.permutation(sweep) for sweep in sweeps])


def _random_directions(count: int, tunable: Flags, random: np.random.Generator) -> Weights:
    return normalized(random.standard_normal((count, len(tunable))) * tunable, tunable)
