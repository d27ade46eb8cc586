"""Fit the beam search to the lengths of a corpus's translations."""

from dataclasses import replace

import numpy as np

from jethro.arrays import Ids
from jethro.corpus.encoded import ParallelCorpus, Sentences
from jethro.neural.beam_search import NO_MASKS, beam_search, rank
from jethro.neural.interface import Network
from jethro.neural.settings import BeamSettings
from jethro.smt.tuning.bleu import bleu_statistics, corpus_bleu
from jethro.smt.tuning.candidates import Candidates

# A tie goes to the first, which is plain length normalisation.
_EXPONENTS = (1.0, 0.75, 1.125, 1.25, 1.5, 2.0, 3.0)


def with_room_for(corpus: ParallelCorpus, settings: BeamSettings) -> BeamSettings:
    """Allow translations half as long again as nearly all of the corpus's."""
    ratio = 1.5 * float(np.percentile(corpus.target.lengths / corpus.source.lengths, 99))
    return replace(settings, max_length_ratio=max(settings.max_length_ratio, ratio))


def tune_length_exponent(
    network: Network,
    dev: ParallelCorpus,
    copy_ids: Sentences,
    settings: BeamSettings,
    masks: Ids = NO_MASKS,
) -> BeamSettings:
    """Networks write too little, as SMT would without its word penalty. One search serves all."""
    if settings.length_exponent is not None:
        return settings
    found = beam_search(network, dev.source, copy_ids, settings, masks=masks)

    def bleu(exponent: float) -> float:
        best = Candidates.of_hypotheses([rank(each, exponent)[:1] for each in found])
        return corpus_bleu(bleu_statistics(best, dev.target, threads=1))

    return replace(settings, length_exponent=max(_EXPONENTS, key=bleu))
