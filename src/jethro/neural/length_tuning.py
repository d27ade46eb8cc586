"""Fit the beam search to the lengths of a corpus's translations."""

from dataclasses import replace

import numpy as np

from jethro.corpus.encoded import ParallelCorpus, Sentences
from jethro.corpus.sources import Sources
from jethro.neural.beam_search import rank
from jethro.neural.settings import BeamSettings
from jethro.neural.writer import Writer
from jethro.smt.tuning.bleu import bleu_statistics, corpus_bleu
from jethro.smt.tuning.candidates import Candidates

# A tie goes to the first, which is plain length normalisation.
_EXPONENTS = (1.0, 0.75, 1.125, 1.25, 1.5, 2.0, 3.0)


def usual_length_ratio(units: ParallelCorpus) -> float:
    """Nearly all of the corpus's translations are at most this long, for each source unit."""
    return float(np.percentile(units.target.lengths / units.source.lengths, 99))


def with_room_for(length_ratio: float, settings: BeamSettings) -> BeamSettings:
    """Allow translations half as long again."""
    return replace(settings, max_length_ratio=max(settings.max_length_ratio, 1.5 * length_ratio))


def tune_length_exponent(writer: Writer, sources: Sources, references: Sentences) -> BeamSettings:
    """Networks write too little, as SMT would without its word penalty. One search serves all."""
    if writer.settings.length_exponent is not None:
        return writer.settings
    found = list(zip(writer.drafts(sources), sources.copy_ids, strict=True))

    def bleu(exponent: float) -> float:
        best = [[writer.units.join(rank(drafts, exponent)[0], copies)] for drafts, copies in found]
        return corpus_bleu(bleu_statistics(Candidates.of_hypotheses(best), references, threads=1))

    return replace(writer.settings, length_exponent=max(_EXPONENTS, key=bleu))
