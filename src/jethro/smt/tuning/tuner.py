"""The tuning loop: decode the dev set, pool the k-best lists, optimise, and again."""

import logging
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Annotated, Literal

import numpy as np
from annotated_types import Ge

from jethro.arrays import Flags
from jethro.corpus.encoded import Sentences
from jethro.settings import Positive, Section, Share
from jethro.smt.tuning.bleu import bleu_statistics, corpus_bleu
from jethro.smt.tuning.candidates import Candidates
from jethro.smt.tuning.expected_bleu import climb_expected_bleu
from jethro.smt.tuning.mert import Weights, mert, normalized
from jethro.smt.tuning.mira import batch_mira
from jethro.smt.tuning.pool import Pool

logger = logging.getLogger(__name__)

# From weights and a list size to each dev sentence's translations, best first, and at least one.
Decode = Callable[[Weights, int], Candidates]
Optimizer = Callable[[Pool, Weights, Flags, np.random.Generator], Weights]

# Rounds whose dev BLEU is this close differ by chance, and the later one rests on a larger pool.
_CHANCE = 0.4


@dataclass(frozen=True)
class TuningSettings(Section):
    optimizer: Literal["expected-bleu", "mert", "mira"] = "expected-bleu"
    nbest: Positive = 100
    # Tuning searches no wider than this. The weights hardly depend on it, and its time does.
    pop_limit: Positive = 100
    # A round decodes the dev set once. The first uses the initial weights.
    max_rounds: Positive = 10
    # Tuning stops after `patience` rounds in a row that add no more than `min_gain` BLEU.
    patience: Positive = 3
    min_gain: Annotated[float, Ge(0)] = 0.05
    # MERT's starting points, and the share of the dev set that each of them sees.
    restarts: Positive = 12
    sample: Share = 0.5
    # Takes the place of the run's seed, to tune again without training the networks again.
    seed: Annotated[int, Ge(0)] | None = None


@dataclass(frozen=True, eq=False)
class Tuned:
    weights: Weights
    bleu: float  # Of the dev set as decoded with `weights`, from 0 to 100.
    rounds: int


def tune(
    decode: Decode,
    references: Sentences,
    initial: Weights,
    tunable: Flags,
    settings: TuningSettings,
    seed: int,
    threads: int,
) -> Tuned:
    """Return the latest weights that decoded dev about as well as any, or the first if none gained.

    The tunable weights have an L1 norm of 1, and the others keep their initial values.
    """
    optimize, random = _optimizer(settings, threads), np.random.default_rng(seed)
    pool = Pool(len(references), len(initial))
    weights = normalized(initial, tunable)
    best_bleu, last_gain = -np.inf, 0
    for rounds in range(1, settings.max_rounds + 1):
        is_last = rounds == settings.max_rounds
        lists = decode(weights, 1 if is_last else settings.nbest)
        statistics = bleu_statistics(lists, references, threads)
        bleu = corpus_bleu(statistics[lists.offsets[:-1]])
        logger.info("Tuning round %d: dev BLEU %.2f", rounds, bleu)
        if bleu > best_bleu + settings.min_gain:
            last_gain = rounds
        if last_gain == rounds or (last_gain > 1 and bleu > best_bleu - _CHANCE):
            kept = weights, bleu
        best_bleu = max(best_bleu, bleu)
        # Early pools are too small to trust, so patience only runs once tuning has first gained.
        stalled = last_gain > 1 and rounds - last_gain >= settings.patience
        if is_last or stalled or not pool.add(lists, statistics):
            break
        weights = optimize(pool, weights, tunable, random)
    return Tuned(*kept, rounds)


def _optimizer(settings: TuningSettings, threads: int) -> Optimizer:
    if settings.optimizer == "mert":
        return partial(mert, restarts=settings.restarts, sample=settings.sample, threads=threads)
    return batch_mira if settings.optimizer == "mira" else climb_expected_bleu
