"""The n-grams of a text, with the counts that Kneser-Ney smoothing uses."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from jethro import _native
from jethro.arrays import Ids
from jethro.corpus.encoded import Sentences
from jethro.text.vocabulary import BOS, EOS, UNK


@dataclass(frozen=True, eq=False)
class Ngrams:
    """The distinct n-grams of one order. Below the unigrams lies one row: the empty n-gram."""

    words: Ids  # The first word of each.
    suffixes: Ids  # The row, in the order below, of all words but the first.
    contexts: Ids  # The row, in the order below, of all words but the last.
    counts: NDArray[np.int64]


def count_ngrams(sentences: Sentences, order: int, threads: int) -> list[Ngrams]:
    """The n-grams of each order from 1 up, with adjusted counts (Heafield et al. 2013, Eq. 1)."""
    text = _with_boundaries(sentences)
    unigrams, rows = _count_unigrams(text)
    orders = [unigrams]
    # `rows[i]` is the n-gram of the current order that ends at position i, for i in `ends`.
    ends = np.arange(len(text))
    words = text
    for length in range(1, order):
        ends = ends[words != BOS]
        words, suffixes = text[ends - length], rows[ends]
        numbers, firsts = _native.number_pairs(words, suffixes, threads)
        longer = Ngrams(
            words[firsts], suffixes[firsts], rows[ends[firsts] - 1], np.bincount(numbers)
        )
        _adjust_counts(orders[-1], longer)
        orders.append(longer)
        rows[ends] = numbers
    unigrams.counts[unigrams.words == BOS] = 0  # It is only ever a context.
    return orders


def _with_boundaries(sentences: Sentences) -> Ids:
    """All sentences in one array, each between BOS and EOS."""
    edges = np.repeat(sentences.offsets, 2)[1:-1]
    return np.insert(sentences.ids, edges, np.tile([BOS, EOS], len(sentences)))


def _count_unigrams(text: Ids) -> tuple[Ngrams, Ids]:
    """The words of the text and the special symbols, and the row of the word at each position."""
    counts = np.bincount(text, minlength=EOS + 1)
    present = counts > 0
    present[[UNK, BOS, EOS]] = True
    words = np.flatnonzero(present).astype(np.int32)
    empty = np.zeros_like(words)
    rows = np.cumsum(present, dtype=np.int32) - 1
    return Ngrams(words, empty, empty, counts[words]), rows[text]


def _adjust_counts(shorter: Ngrams, longer: Ngrams) -> None:
    """Count the distinct words that precede each n-gram. None can precede BOS: keep those raw."""
    predecessors = np.bincount(longer.suffixes, minlength=len(shorter.words))
    np.copyto(shorter.counts, predecessors, where=shorter.words != BOS)
