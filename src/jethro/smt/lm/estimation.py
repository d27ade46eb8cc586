"""Interpolated modified Kneser-Ney smoothing (Chen and Goodman 1998), as `lmplz` does it."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Annotated

import numpy as np
from annotated_types import Ge, Le
from numpy.typing import NDArray

from jethro.corpus.encoded import Sentences
from jethro.settings import Section
from jethro.smt.lm.counting import Ngrams, count_ngrams
from jethro.smt.lm.model import MAX_ORDER, NGRAM, LanguageModel, NgramRows
from jethro.spilling import blocks
from jethro.text.vocabulary import BOS
from jethro.workers import Workers

logger = logging.getLogger(__name__)

Probabilities = NDArray[np.float64]

FALLBACK_DISCOUNTS = (0.5, 1.0, 1.5)
# ARPA's stand-in for zero, which keeps every score finite.
_BOS_PROBABILITY = 1e-99


@dataclass(frozen=True)
class LanguageModelSettings(Section):
    order: Annotated[int, Ge(1), Le(MAX_ORDER)] = 4


def estimate(
    texts: Sentences | Sequence[Sentences], settings: LanguageModelSettings, workers: Workers
) -> LanguageModel:
    """Estimate a model of the words in `texts`, among which UNK may be."""
    counted = count_ngrams(
        [texts] if isinstance(texts, Sentences) else texts, settings.order, workers
    )
    # The unigrams lean on a uniform distribution over every word but BOS.
    probabilities = np.array([1 / (len(counted[0].words) - 1)])
    orders: list[NgramRows] = []
    while counted:
        ngrams = counted.pop(0)
        probabilities = _interpolate(ngrams, probabilities, orders[-1] if orders else None, workers)
        if not orders:
            probabilities[ngrams.words == BOS] = _BOS_PROBABILITY
        orders.append(_rows(ngrams, probabilities, workers))
    return LanguageModel.of(orders, workers.zeros)


def estimate_discounts(counts: NDArray[np.int64]) -> tuple[float, ...]:
    """What to take from counts of 1, 2, and 3 or more (Chen and Goodman 1998, Eq. 26).

    Small or repetitive text leaves the estimates undefined or out of range: it gets fixed ones.
    """
    having = [sum(np.count_nonzero(counts[b] == k) for b in blocks(len(counts))) for k in range(5)]
    if all(having[1:4]):
        y = having[1] / (having[1] + 2 * having[2])
        discounts = tuple(k - (k + 1) * y * having[k + 1] / having[k] for k in (1, 2, 3))
        if min(discounts) > 0:
            return discounts
    logger.debug("Too few rare n-grams to estimate discounts from; using %s", FALLBACK_DISCOUNTS)
    return FALLBACK_DISCOUNTS


def _interpolate(
    ngrams: Ngrams, lower: Probabilities, shorter: NgramRows | None, workers: Workers
) -> Probabilities:
    """Each n-gram's probability. Each of `shorter` gets the weight that it gives to its own order.

    Heafield et al. (2013), sections 3.3 and 3.4.
    """
    discounts, parts = (
        np.array([0, *estimate_discounts(ngrams.counts)]),
        [*blocks(len(ngrams.words))],
    )
    totals, freed = (workers.zeros(len(lower), np.float64) for _ in range(2))
    for block in parts:
        contexts, counts = ngrams.contexts[block], ngrams.counts[block]
        np.add.at(totals, contexts, counts.astype(np.float64))
        np.add.at(freed, contexts, discounts.take(counts, mode="clip"))
    for block in blocks(len(lower)):
        # A context that nothing follows leaves everything to the order below.
        unused = totals[block] == 0
        totals[block][unused] = freed[block][unused] = 1
        if shorter is not None:
            # One whose counts are discounted away has a backoff of 0, but is a context still.
            backoffs = np.log(freed[block] / totals[block])
            shorter["backoff"][block] = np.copysign(backoffs, np.where(unused, 1, -1))
    probabilities = workers.zeros(len(ngrams.words), np.float64)
    for block in parts:
        contexts, counts = ngrams.contexts[block], ngrams.counts[block]
        own = counts - discounts.take(counts, mode="clip")
        probabilities[block] = (own + freed[contexts] * lower[ngrams.suffixes[block]]) / totals[
            contexts
        ]
    return probabilities


def _rows(ngrams: Ngrams, probabilities: Probabilities, workers: Workers) -> NgramRows:
    rows = workers.zeros(len(probabilities), NGRAM)
    for block in blocks(len(rows)):
        own = rows[block]
        own["word"], own["suffix"] = ngrams.words[block], ngrams.suffixes[block]
        own["log_probability"] = np.log(probabilities[block])
    return rows
