"""Interpolated modified Kneser-Ney smoothing (Chen and Goodman 1998), as `lmplz` does it."""

import logging
from dataclasses import dataclass
from typing import Annotated

import numpy as np
from annotated_types import Ge, Le
from numpy.typing import NDArray

from jethro.corpus.encoded import Sentences
from jethro.settings import Section
from jethro.smt.lm.counting import Ngrams, count_ngrams
from jethro.smt.lm.model import MAX_ORDER, NGRAM, LanguageModel, NgramRows
from jethro.text.vocabulary import BOS

logger = logging.getLogger(__name__)

Probabilities = NDArray[np.float64]

FALLBACK_DISCOUNTS = (0.5, 1.0, 1.5)
# ARPA's stand-in for zero, which keeps every score finite.
_BOS_PROBABILITY = 1e-99


@dataclass(frozen=True)
class LanguageModelSettings(Section):
    order: Annotated[int, Ge(1), Le(MAX_ORDER)] = 4


def estimate(sentences: Sentences, settings: LanguageModelSettings, threads: int) -> LanguageModel:
    """Estimate a model of the words in `sentences`, among which UNK may be."""
    counted = count_ngrams(sentences, settings.order, threads)
    unigrams = counted[0]
    # The unigrams lean on a uniform distribution over every word but BOS.
    probabilities = np.array([1 / (len(unigrams.words) - 1)])
    orders: list[NgramRows] = []
    for ngrams in counted:
        probabilities, backoffs = _interpolate(ngrams, probabilities)
        if ngrams is unigrams:
            probabilities[unigrams.words == BOS] = _BOS_PROBABILITY
        else:
            # A context whose counts are discounted away has a backoff of 0, but is a context still.
            is_context = np.bincount(ngrams.contexts, minlength=len(backoffs)) > 0
            orders[-1]["backoff"] = np.copysign(np.log(backoffs), np.where(is_context, -1, 1))
        orders.append(_rows(ngrams, probabilities))
    return LanguageModel.of(orders)


def estimate_discounts(counts: NDArray[np.int64]) -> tuple[float, ...]:
    """What to take from counts of 1, 2, and 3 or more (Chen and Goodman 1998, Eq. 26).

    Small or repetitive text leaves the estimates undefined or out of range: it gets fixed ones.
    """
    having = np.bincount(np.minimum(counts, 5), minlength=5).tolist()
    if all(having[1:4]):
        y = having[1] / (having[1] + 2 * having[2])
        discounts = tuple(k - (k + 1) * y * having[k + 1] / having[k] for k in (1, 2, 3))
        if min(discounts) > 0:
            return discounts
    logger.debug("Too few rare n-grams to estimate discounts from; using %s", FALLBACK_DISCOUNTS)
    return FALLBACK_DISCOUNTS


def _interpolate(ngrams: Ngrams, lower: Probabilities) -> tuple[Probabilities, Probabilities]:
    """Each n-gram's probability, and the weight that each context gives to the order below.

    Heafield et al. (2013), sections 3.3 and 3.4.
    """
    discounts = np.array([0, *estimate_discounts(ngrams.counts)]).take(ngrams.counts, mode="clip")
    totals = np.bincount(ngrams.contexts, ngrams.counts, minlength=len(lower))
    freed = np.bincount(ngrams.contexts, discounts, minlength=len(lower))
    # A context that nothing follows leaves everything to the order below.
    unused = totals == 0
    totals[unused] = freed[unused] = 1
    shares = ngrams.counts - discounts + freed[ngrams.contexts] * lower[ngrams.suffixes]
    return shares / totals[ngrams.contexts], freed / totals


def _rows(ngrams: Ngrams, probabilities: Probabilities) -> NgramRows:
    rows = np.zeros(len(probabilities), dtype=NGRAM)
    rows["word"] = ngrams.words
    rows["suffix"] = ngrams.suffixes
    rows["log_probability"] = np.log(probabilities)
    return rows
