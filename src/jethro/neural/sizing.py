"""Fit a network to a corpus and to the time that there is to train it."""

import math
from dataclasses import replace
from typing import Protocol

import numpy as np

from jethro.corpus.encoded import ParallelCorpus, Sentences
from jethro.neural.settings import NetworkSettings, Shape, TransformerSettings, TransformerShape
from jethro.text.vocabulary import FIRST_WORD

# A width needs at least this many target words and minutes to pay off.
_WIDTHS = ((512, 5_000_000, 240), (256, 150_000, 4), (128, 0, 0))
# A Transformer's width and layers. The largest is taken that has enough of both kinds of units.
_SIZES = ((512, 6, 3), (384, 4, 2), (256, 3, 2), (192, 3, 2), (128, 3, 2), (64, 2, 1))
_UNITS_READ_PER_WEIGHT, _CORPUS_UNITS_PER_WEIGHT = 1.5, 0.08
# The more often a network will see each pair, the more it has to be kept from memorising it.
_EPOCHS, _DROPOUT, _WORD_DROPOUT = (
    (2, 4, 10, 20, 60),
    (0, 0.05, 0.1, 0.17, 0.3),
    (0, 0, 0.05, 0.1, 0.15),
)
# A narrower network has less to spare, and its embeddings have further to go.
_FULL_DROPOUT_WIDTH, _RATE_TIMES_WIDTH = 256, 0.768
_MIN_EPOCHS_FOR_BOTH_DIRECTIONS = 8
_MAX_MERGES = 24_000
# Small batches cost a Transformer more in overhead than they gain.
_MIN_PIECES, _MAX_PIECES, _BATCHES_PER_EPOCH = 400, 1500, 200


def fit_batch(units: ParallelCorpus, settings: TransformerSettings) -> int:
    fitted = min(max(len(units.target.ids) // _BATCHES_PER_EPOCH, _MIN_PIECES), _MAX_PIECES)
    return settings.batch_pieces or fitted


def fit_learning_rate(shape: TransformerShape, settings: TransformerSettings) -> float:
    return settings.learning_rate or _RATE_TIMES_WIDTH / shape.width


def fit_merges(corpus: ParallelCorpus, settings: TransformerSettings) -> int:
    """The number of distinct words grows as about the root of a text's length (Heaps' law)."""
    words = len(corpus.source.ids) + len(corpus.target.ids)
    return settings.merges or min(4 * math.isqrt(words), _MAX_MERGES)


def fit_transformer(
    units: ParallelCorpus,
    target_size: int,
    settings: TransformerSettings,
    *,
    work: float,
    max_epochs: int,
) -> tuple[TransformerShape, bool]:
    """The shape, and whether to train in both directions.

    `work` is as much of `TransformerShape.work` as there is time for.
    """
    read, written = (len(side.ids) + len(units) for side in (units.source, units.target))
    for width, encoder_layers, decoder_layers in _SIZES:
        shape = TransformerShape(
            target_size,
            settings.width or width,
            settings.encoder_layers or encoder_layers,
            settings.decoder_layers or decoder_layers,
            dropout=0.0,
            word_dropout=0.0,
        )
        epochs = min(work / shape.work(read, written), max_epochs)
        most = written / max(_CORPUS_UNITS_PER_WEIGHT, _UNITS_READ_PER_WEIGHT / epochs)
        if shape.layer_weights <= most:
            break

    def by_epochs(given: float | None, rates: tuple[float, ...], share: float = 1.0) -> float:
        fitted = share * float(np.interp(epochs, _EPOCHS, rates))
        return round(fitted, 2) if given is None else given

    both = settings.both_directions
    return (
        replace(
            shape,
            dropout=by_epochs(
                settings.dropout, _DROPOUT, min(1, shape.width / _FULL_DROPOUT_WIDTH)
            ),
            word_dropout=by_epochs(settings.word_dropout, _WORD_DROPOUT),
        ),
        epochs >= _MIN_EPOCHS_FOR_BOTH_DIRECTIONS if both is None else both,
    )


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
    counts = text.word_counts()
    covering = int(np.searchsorted(counts.cumsum(), coverage * counts.sum())) + 1
    frequent = int(np.count_nonzero(counts >= settings.min_count))
    return FIRST_WORD + min(covering, frequent, settings.max_words)
