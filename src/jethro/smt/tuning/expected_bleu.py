"""Raising the BLEU that a pool has in expectation (Smith and Eisner 2006; Rosti et al. 2011).

Every candidate has a say, where MERT hears only the best of each sentence. The objective is smooth,
so a small dev set moves it less by chance.
"""

from collections.abc import Callable
from typing import NamedTuple, Self

import numpy as np

from jethro.arrays import Flags, Floats, Offsets, gather_rows
from jethro.smt.tuning.mert import Weights, normalized
from jethro.smt.tuning.pool import Pool

# A candidate's probability is a softmax of its score times this, under weights of L1 norm 1.
_SHARPNESS = 7
# A step sees one part of the sentences, which also blurs the edge of the brevity penalty.
_PARTS, _EPOCHS = 4, 10
# By how much the first step moves the scores within a sentence. Later ones shrink to nothing.
_FIRST_STEP = 0.22
# A dev set of this many sentences takes steps of half that size, since it is mostly chance.
_HALF_TRUSTED = 60
# Keeps a step short along features that hardly vary in the pool, of which it knows little.
_DAMPING = 0.01

# From the totals of the statistics to how the objective changes with each.
Slopes = Callable[[Floats], Floats]


def bleu_slopes(totals: Floats) -> Floats:
    """Of log BLEU, by each statistic. Adding one keeps them finite where nothing matches."""
    matched, proposed, length, reference = totals[:4] + 1, totals[4:8] + 1, totals[4] + 1, totals[8]
    slopes = np.concatenate([0.25 / matched, -0.25 / proposed, [0]], dtype=np.float32)
    if length <= reference:
        slopes[4] += reference / length**2
    return slopes


def climb_expected_bleu(
    pool: Pool,
    weights: Weights,
    tunable: Flags,
    random: np.random.Generator,
    slopes: Slopes = bleu_slopes,
) -> Weights:
    """Natural gradient ascent, which is not slowed by features that say nearly the same."""
    sentences = random.permutation(np.flatnonzero(np.diff(pool.offsets)))
    parts = [_Part.of(pool, rows) for rows in np.array_split(sentences, _PARTS) if len(rows)]
    sharp = _SHARPNESS * weights
    metric = np.mean([part.covariance(sharp) for part in parts], axis=0)[tunable][:, tunable]
    metric += _DAMPING * np.eye(len(metric))
    trust = len(sentences) / (len(sentences) + _HALF_TRUSTED)
    sizes = np.linspace(trust * _FIRST_STEP, 0, _EPOCHS * len(parts), endpoint=False)
    for size, part in zip(sizes, parts * _EPOCHS, strict=True):
        gradient, now = part.gradient(sharp, slopes)[tunable], sharp[tunable]
        # Scaling the weights up would raise the expectation, and change no translation.
        direction = np.linalg.solve(metric, gradient) - now * (now @ gradient) / (
            now @ metric @ now
        )
        if (length := direction @ metric @ direction) > 0:
            sharp[tunable] += size * direction / np.sqrt(length)
    return normalized(np.where(tunable, sharp, weights), tunable)


class _Part(NamedTuple):
    """The candidates of some sentences, with features relative to the first of each."""

    features: Floats  # [feature, candidate]
    statistics: Floats  # [statistic, candidate]
    offsets: Offsets

    @classmethod
    def of(cls, pool: Pool, sentences: Offsets) -> Self:
        rows, offsets = gather_rows(pool.offsets, sentences)
        firsts = np.repeat(rows[offsets[:-1]], np.diff(offsets))
        features = pool.features.take(rows, axis=1) - pool.features.take(firsts, axis=1)
        return cls(features, pool.statistics[rows].T.astype(np.float32, order="C"), offsets)

    def covariance(self, weights: Weights) -> Floats:
        """Of the features within a sentence."""
        chances = self._chances(weights)
        centred = self.features - self._total(chances * self.features)
        return np.asarray(
            np.einsum("ic,jc->ij", chances * centred, centred) / (len(self.offsets) - 1)
        )

    def gradient(self, weights: Weights, slopes: Slopes) -> Floats:
        """Its slopes are taken at the best candidates, whose length is what counts."""
        chances = self._chances(weights)
        peaks = np.repeat(np.maximum.reduceat(chances, self.offsets[:-1]), np.diff(self.offsets))
        totals = self.statistics[:, chances == peaks].sum(axis=1)
        gains = np.einsum("s,sc->c", slopes(totals), self.statistics)
        advantages = chances * (gains - self._total(chances * gains))
        return np.asarray(np.einsum("fc,c->f", self.features, advantages))

    def _chances(self, weights: Weights) -> Floats:
        # A matrix product would start threads of its own, and add in an order that depends on them.
        scores = np.einsum("f,fc->c", weights.astype(np.float32), self.features)
        scores -= np.repeat(np.maximum.reduceat(scores, self.offsets[:-1]), np.diff(self.offsets))
        odds: Floats = np.exp(scores)
        return odds / self._total(odds)

    def _total(self, values: Floats) -> Floats:
        """For each candidate, the sum over its sentence."""
        sums = np.add.reduceat(values, self.offsets[:-1], axis=-1)
        return np.repeat(sums, np.diff(self.offsets), axis=-1)
