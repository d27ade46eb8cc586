"""Fit a network to a corpus and to the time that there is to train it."""

from typing import Protocol

import numpy as np

from jethro.corpus.encoded import ParallelCorpus, Sentences
from jethro.neural.settings import NetworkSettings, Shape
from jethro.text.vocabulary import FIRST_WORD

# A width needs at least this many target words and minutes to pay off.
_WIDTHS = ((512, 5_000_000, 240), (256, 150_000, 4), (128, 0, 0))


def fit_shape(
    corpus: ParallelCorpus, settings: NetworkSettings, *, minutes: float, as_first_published: bool
) -> Shape:
    """The shape of RNNSearch or, as first published, of one with no feedback and no dropout."""
    words = len(corpus.target.ids)
    width = next(width for width, size, time in _WIDTHS if words >= size and minutes >= time)
    embedding_size = settings.embedding_size or width
    maxout_size = settings.maxout_size or embedding_size
    return Shape(
        source_size=vocabulary_size(corpus.source, settings.source_coverage, settings),
        target_size=vocabulary_size(corpus.target, settings.target_coverage, settings),
        embedding_size=embedding_size,
        hidden_size=settings.hidden_size or width,
        maxout_size=maxout_size,
        tie_embeddings=settings.tie_embeddings and maxout_size == embedding_size,
        feedback=not as_first_published,
        output_dropout=0.0 if as_first_published else settings.output_dropout,
        embedding_dropout=0.0 if as_first_published else settings.embedding_dropout,
    )


class WordLimits(Protocol):
    @property
    def min_count(self) -> int: ...

    @property
    def max_words(self) -> int: ...


def vocabulary_size(text: Sentences, coverage: float, settings: WordLimits) -> int:
    """How many ids a network keeps. Ids are in order of frequency, so the rest become UNK."""
    counts = np.bincount(text.ids)[FIRST_WORD:]
    covering = int(np.searchsorted(counts.cumsum(), coverage * counts.sum())) + 1
    frequent = int(np.count_nonzero(counts >= settings.min_count))
    return FIRST_WORD + min(covering, frequent, settings.max_words)
