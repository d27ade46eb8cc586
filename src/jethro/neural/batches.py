"""Padded tensors of sentences, in batches of like length."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from jethro.arrays import Flags, Ids, offsets_of, rows_at
from jethro.corpus.encoded import ParallelCorpus, Sentences
from jethro.errors import SettingsError
from jethro.neural.dropout import Cut
from jethro.neural.settings import TrainerSettings
from jethro.text.vocabulary import EOS

log = logging.getLogger(__name__)

Rows = NDArray[np.intp]
WHOLE = slice(None)

# Words in a batch: a small corpus needs more updates an epoch than a full batch gives.
_MIN_BATCH, _MAX_BATCH, _BATCHES_PER_EPOCH = 200, 1200, 150


def pad(sentences: Sentences) -> Ids:
    """One row a sentence, filled with EOS, of which every row has at least one."""
    lengths = sentences.lengths
    ids = np.full((len(sentences), lengths.max() + 1), EOS, dtype=np.int32)
    ids[np.arange(ids.shape[1]) < lengths[:, None]] = sentences.ids
    return ids


def unpadded(sentences: Sentences) -> Flags:
    """Where `pad` has a word, or the EOS that ends them."""
    lengths = sentences.lengths
    return np.arange(lengths.max() + 1) <= lengths[:, None]


@dataclass(frozen=True)
class Padded:
    ids: Tensor  # [sentences, positions]
    mask: Tensor  # true for the words and for the EOS that ends them
    # If these are part of a batch: their place in its `ids`, and in its `units`.
    cell_cut: Cut | None = None
    unit_cut: Cut | None = None

    @classmethod
    def of(cls, sentences: Sentences, device: torch.device) -> Self:
        ids, mask = pad(sentences), unpadded(sentences)
        return cls(torch.from_numpy(ids).to(device, torch.long), torch.from_numpy(mask).to(device))

    @classmethod
    def of_part(cls, whole: Sentences, rows: Rows, device: torch.device) -> Self:
        """`rows` are consecutive."""
        first, lengths = int(rows[0]), whole.lengths + 1
        return replace(
            cls.of(whole.select(rows), device),
            cell_cut=Cut(first, (len(whole), int(lengths.max()))),
            unit_cut=Cut(int(lengths[:first].sum()), (int(lengths.sum()),)),
        )

    @cached_property
    def units(self) -> Tensor:
        """End to end, each sentence with its EOS."""
        return self.ids[self.mask]


@dataclass(frozen=True, eq=False)
class Reading:
    """Sentences to translate."""

    units: Sentences
    words: Sentences
    # The unit that each word is written as, if it is copied through.
    copy_ids: Sentences

    def select(self, rows: Rows) -> Self:
        return type(self)(*(part.select(rows) for part in (self.units, self.words, self.copy_ids)))


@dataclass(frozen=True, eq=False)
class Pairs:
    """Sentence pairs, as the units that a network reads and as the words that SMT does."""

    units: ParallelCorpus
    words: ParallelCorpus
    # For each target unit, the position of the source word to attend to, or -1.
    guide: Sentences | None = None
    # Whether the source is in the target language, and the target in the source's.
    is_swapped: bool = False

    @classmethod
    def of_words(cls, corpus: ParallelCorpus) -> Self:
        return cls(corpus, corpus)

    def __len__(self) -> int:
        return len(self.units)

    def select(self, rows: Rows) -> Self:
        guide = None if self.guide is None else self.guide.select(rows)
        return type(self)(self.units.select(rows), self.words.select(rows), guide, self.is_swapped)

    def within(self, max_words: int) -> Self:
        longer = np.maximum(self.words.source.lengths, self.words.target.lengths)
        return self.select(np.flatnonzero(longer <= max_words))


@dataclass(frozen=True)
class Batch:
    pairs: Pairs
    source: Padded
    target: Padded

    @classmethod
    def of(cls, pairs: Pairs, device: torch.device, part: slice = WHOLE) -> Self:
        sides = pairs.units.source, pairs.units.target
        if len(rows := np.arange(len(pairs))[part]) == len(pairs):
            return cls(pairs, *(Padded.of(side, device) for side in sides))
        return cls(pairs.select(rows), *(Padded.of_part(side, rows, device) for side in sides))


@dataclass(frozen=True)
class PairExamples:
    """Sentence pairs, for a network that translates."""

    pairs: Pairs
    # The size of a batch: in sentences if those are given, and otherwise in target units.
    units: int = _MAX_BATCH
    sentences: int | None = None

    @classmethod
    def for_training(
        cls, pairs: Pairs, settings: TrainerSettings, units: int | None = None
    ) -> Self:
        limit = settings.max_length
        if not len(kept := pairs.within(limit)):
            raise SettingsError(f"Every pair is over {limit} words long. Raise trainer.max_length.")
        if left_out := len(pairs) - len(kept):
            log.info("  The network leaves out %d pairs of over %d words", left_out, limit)
        return cls(kept, units or batch_words(kept.units.target), settings.batch_sentences)

    def epoch(self, rng: np.random.Generator) -> list[Rows]:
        return bucketed_batches(self.pairs.units, rng, words=self.units, sentences=self.sentences)

    def batch(self, rows: Rows, device: torch.device, part: slice = WHOLE) -> Batch:
        return Batch.of(self.pairs.select(rows), device, part)


class MixedExamples:
    """The batches of several sets of pairs, shuffled together."""

    def __init__(self, sets: Sequence[PairExamples]) -> None:
        self._sets, self._offsets = sets, offsets_of([len(each.pairs) for each in sets])

    def epoch(self, rng: np.random.Generator) -> list[Rows]:
        sets = zip(self._sets, self._offsets, strict=False)
        batches = [rows + offset for each, offset in sets for rows in each.epoch(rng)]
        return [batches[index] for index in rng.permutation(len(batches))]

    def batch(self, rows: Rows, device: torch.device, part: slice = WHOLE) -> Batch:
        owner = rows_at(self._offsets, rows[:1]).item()
        return self._sets[owner].batch(rows - self._offsets[owner], device, part)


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
