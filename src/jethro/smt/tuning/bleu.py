"""BLEU over word ids, through statistics that add up over sentences."""

import numpy as np
from numpy.typing import NDArray

from jethro import _native
from jethro.corpus.encoded import Sentences
from jethro.smt.tuning.candidates import Candidates

# A row for each translation: its matched 1- to 4-grams, all its 1- to 4-grams, and the length
# of its reference.
Statistics = NDArray[np.int32]
STATISTICS = 9


def bleu_statistics(candidates: Candidates, references: Sentences, threads: int) -> Statistics:
    """UNK matches nothing, not even UNK, since the two may stand for different words."""
    words, _, groups = candidates
    if len(groups) - 1 != len(references):
        raise ValueError(f"{len(groups) - 1} k-best lists for {len(references)} references")
    return _native.bleu_statistics(
        words.ids, words.offsets, groups, references.ids, references.offsets, threads
    )


def corpus_bleu(statistics: Statistics) -> float:
    """From 0 to 100. It is unsmoothed, so a dev set with no 4-gram right moves no weight."""
    return _native.bleu(statistics.sum(axis=0).tolist())
