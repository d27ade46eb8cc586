"""BLEU over word ids, through statistics that add up over sentences."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from jethro import _native
from jethro.arrays import offsets_of
from jethro.corpus.encoded import Sentences
from jethro.corpus.hypothesis import Hypothesis

# A row for each translation: its matched 1- to 4-grams, all its 1- to 4-grams, and the length
# of its reference.
Statistics = NDArray[np.int32]


def bleu_statistics(
    lists: Sequence[Sequence[Hypothesis]], references: Sentences, threads: int
) -> Statistics:
    """The statistics of every hypothesis, where `lists[i]` translates to `references[i]`.

    UNK matches nothing, not even UNK, since the two may stand for different words.
    """
    if len(lists) != len(references):
        raise ValueError(f"{len(lists)} k-best lists for {len(references)} references")
    words = Sentences.of(hypothesis.words for kbest in lists for hypothesis in kbest)
    groups = offsets_of([len(kbest) for kbest in lists])
    return _native.bleu_statistics(
        words.ids, words.offsets, groups, references.ids, references.offsets, threads
    )


def corpus_bleu(statistics: Statistics) -> float:
    """From 0 to 100. It is unsmoothed, so a dev set with no 4-gram right moves no weight."""
    return _native.bleu(statistics.sum(axis=0).tolist())
