"""The weights by which pooled translations are ranked."""

from collections.abc import Sequence

import numpy as np

from jethro.arrays import offsets_of
from jethro.corpus.sources import Spelt
from jethro.reranking.objective import bleu_of, objective, slopes, statistics_of
from jethro.reranking.pooling import FEATURES, Pooled
from jethro.smt.decoder import Vector
from jethro.smt.tuning.bleu import Statistics
from jethro.smt.tuning.expected_bleu import climb_expected_bleu
from jethro.smt.tuning.mert import normalized
from jethro.smt.tuning.pool import Pool

_CLIMBS = 4
# The networks' weight in all, and the other features', for weak networks and for strong ones.
_STARTS = (
    (0.2, dict.fromkeys(FEATURES, 0.05) | {"words": 0.2, "statistical": 0.5}),
    (1.0, dict.fromkeys(FEATURES, 0.05) | {"words": 0.5}),
)
# Tuning gains about this much BLEU by chance, over the root of the number of sentences.
_CHANCE = 20


def tune_ranking(pools: Sequence[Pooled], references: Spelt, seed: int) -> tuple[Vector, float]:
    """The weights, and their BLEU on these sentences. SMT's choice stays unless clearly beaten."""
    pool = Pool.of(
        np.concatenate([each.features for each in pools]),
        statistics_of([each.spelt for each in pools], references),
        offsets_of([len(each.spelt) for each in pools]),
    )
    tunable, random = np.ones(len(pool.features), dtype=bool), np.random.default_rng(seed)
    networks = len(tunable) - len(FEATURES)

    def vector(neural: float, others: dict[str, float]) -> Vector:
        weights = [neural / networks] * networks + [others.get(name, 0.0) for name in FEATURES]
        return normalized(np.array(weights), tunable)

    def climbed(weights: Vector) -> Vector:
        for _ in range(_CLIMBS):
            weights = climb_expected_bleu(pool, weights, tunable, random, slopes)
        return weights

    def chosen(weights: Vector) -> Statistics:
        best = np.array([(each.features @ weights).argmax() for each in pools])
        return pool.statistics[pool.offsets[:-1] + best]

    tried = [climbed(vector(*start)) for start in _STARTS]
    tuned = max(tried, key=lambda weights: objective(chosen(weights)))
    statistical = vector(0.0, {"statistical": 1.0})
    gain = bleu_of(chosen(tuned)) - bleu_of(chosen(statistical))
    weights = tuned if gain > _CHANCE / len(pools) ** 0.5 else statistical
    return weights, bleu_of(chosen(weights))
