"""Padded tensors of sentences, in batches of like length."""

import logging
from dataclasses import dataclass
from typing import Self

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from jethro.arrays import Ids
from jethro.corpus.encoded import ParallelCorpus, Sentences
from jethro.errors import SettingsError
from jethro.neural.settings import TrainerSettings
from jethro.text.vocabulary import EOS

log = logging.getLogger(__name__)

Rows = NDArray[np.intp]

# Words in a batch: a small corpus needs more updates an epoch than a full batch gives.
_MIN_BATCH, _MAX_BATCH, _BATCHES_PER_EPOCH = 200, 1200, 150


def pad(sentences: Sentences) -> Ids:
    """One row a sentence, filled with EOS, of which every row has at least one."""
    lengths = sentences.lengths
    ids = np.full((len(sentences), lengths.max() + 1), EOS, dtype=np.int32)
    ids[np.arange(ids.shape[1]) < lengths[:, None]] = sentences.ids
    return ids


@dataclass(frozen=True)
class Padded:
    ids: Tensor  # [sentences, positions]
    mask: Tensor  # true for the words and for the EOS that ends them

    @classmethod
    def of(cls, sentences: Sentences, device: torch.device) -> Self:
        ids = pad(sentences)
        mask = np.arange(ids.shape[1]) <= sentences.lengths[:, None]
        return cls(torch.from_numpy(ids).to(device, torch.long), torch.from_numpy(mask).to(device))


@dataclass(frozen=True)
class Batch:
    pairs: ParallelCorpus
    source: Padded
    target: Padded

    @classmethod
    def of(cls, pairs: ParallelCorpus, device: torch.device) -> Self:
        return cls(pairs, Padded.of(pairs.source, device), Padded.of(pairs.target, device))


@dataclass(frozen=True)
class PairExamples:
    """Sentence pairs, for a network that translates."""

    corpus: ParallelCorpus
    # The size of a batch: in sentences if those are given, and otherwise in target words.
    words: int = _MAX_BATCH
    sentences: int | None = None

    @classmethod
    def for_training(cls, corpus: ParallelCorpus, settings: TrainerSettings) -> Self:
        limit = settings.max_length
        rows = np.flatnonzero(np.maximum(corpus.source.lengths, corpus.target.lengths) <= limit)
        if not len(rows):
            raise SettingsError(f"Every pair is over {limit} words long. Raise trainer.max_length.")
        if left_out := len(corpus) - len(rows):
            log.info("  The network leaves out %d pairs of over %d words", left_out, limit)
        corpus = corpus.select(rows)
        return cls(corpus, batch_words(corpus.target), settings.batch_sentences)

    def epoch(self, rng: np.random.Generator) -> list[Rows]:
        return bucketed_batches(self.corpus, rng, words=self.words, sentences=self.sentences)

    def batch(self, rows: Rows, device: torch.device) -> Batch:
        return Batch.of(self.corpus.select(rows), device)


def batch_words(text: Sentences) -> int:
    return min(max(len(text.ids) // _BATCHES_PER_EPOCH, _MIN_BATCH), _MAX_BATCH)


def split_by_size(rows: Rows, sizes: NDArray[np.integer], limit: int) -> list[Rows]:
    """Cut `rows` into runs whose sizes add up to about `limit`."""
    starts = np.cumsum(sizes[rows]) - sizes[rows]
    return np.split(rows, np.flatnonzero(np.diff(starts // limit)) + 1) if len(rows) else []


def bucketed_batches(
    corpus: ParallelCorpus, rng: np.random.Generator, *, words: int, sentences: int | None = None
) -> list[Rows]:
    """One epoch in random order. A batch holds pairs of like length, so little is padding."""
    target_lengths = corpus.target.lengths + 1
    # The noise lets neighbouring lengths mix, so that batches differ between epochs.
    noisy_source_lengths = corpus.source.lengths + 3 * rng.random(len(corpus))
    rows = np.lexsort((noisy_source_lengths, target_lengths))
    if sentences:
        batches = split_by_size(rows, np.ones_like(rows), sentences)
    else:
        batches = split_by_size(rows, target_lengths, words)
    return [batches[index] for index in rng.permutation(len(batches))]
