"""The pairs of words that occur together anywhere in a corpus, numbered on the disk."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain, pairwise
from pathlib import Path
from typing import Self

import numpy as np

from jethro.arrays import ArrayRecord, Floats, Ids, Offsets, offsets_of, pair_keys, split_keys
from jethro.errors import InputError
from jethro.smt.alignment.bitext import Texts
from jethro.smt.alignment.cells import Cells
from jethro.smt.alignment.spelling import STEM_LENGTHS, Likeness, stems
from jethro.spilling import run_starts, writing_record
from jethro.text.vocabulary import Vocabulary
from jethro.workers import Workers

# A band has about this many, unless one stem has more.
ENTRIES_A_BAND = 100_000
_MAX_ENTRIES = 2**31 - 1


@dataclass(frozen=True, eq=False)
class Entries(ArrayRecord):
    """They are sorted by the shortest stem of their source word, so a band is a run of them."""

    # For each source word, its place in that order.
    ranks: Ids
    # Where the entries of each stem start.
    stem_offsets: Offsets
    # Of the source word's rank, and the target word.
    keys: Offsets
    source_words: Ids
    target_words: Ids
    likeness: Floats

    @classmethod
    def of(cls, texts: Texts, shards: Sequence[Path], workers: Workers, folder: Path) -> Self:
        """Each of `shards` holds some of the texts' `Cells`."""
        spelt = stems(texts[0].spellings, STEM_LENGTHS[0])
        word_stems = np.array(Vocabulary(spelt).encode(spelt))
        order = word_stems.argsort(kind="stable").astype(np.int32)
        ranks = order.argsort().astype(np.int32)
        repeated = _sorted_keys(ranks, shards, workers)
        likeness = Likeness(texts[0].spellings, texts[1].spellings)
        sizes = np.zeros(word_stems.max() + 1, dtype=np.int64)
        with writing_record(folder) as writer:
            # The files must exist even if there is no entry.
            for keys in chain([repeated[:0]], map(repeated.take, run_starts(repeated))):
                ranked, target = split_keys(keys)
                writer.add(keys=keys, source_words=(source := order[ranked]), target_words=target)
                writer.add(likeness=likeness.of(source, target))
                np.add.at(sizes, word_stems[source], 1)
            if sizes.sum() > _MAX_ENTRIES:
                raise InputError(
                    f"The aligner takes {_MAX_ENTRIES:,} pairs of words that occur together, and "
                    f"this corpus has {sizes.sum():,}. Train on fewer pairs."
                )
            writer.add(ranks=ranks, stem_offsets=offsets_of(sizes))
        return cls.load(folder)

    @property
    def bands(self) -> list[slice]:
        """At least one."""
        _, firsts = np.unique(self.stem_offsets[:-1] // ENTRIES_A_BAND, return_index=True)
        return [slice(*ends) for ends in pairwise([*self.stem_offsets[firsts], len(self.keys)])]

    def locate(self, cells: Cells) -> Ids:
        """The number here of each of their own entries."""
        sought, found = _keys(self.ranks, cells), np.empty(len(cells.source_words), dtype=np.int32)
        order = sought.argsort()  # Sorted searches stay in the processor's cache.
        found[order] = self.keys.searchsorted(sought[order])
        return found


def _sorted_keys(ranks: Ids, shards: Sequence[Path], workers: Workers) -> Offsets:
    """Of each shard's entries. Quicksort needs no more memory, and reads the disk in runs."""
    ends = offsets_of([len(Cells.load(shard).source_words) for shard in shards])
    keys = workers.zeros(ends[-1], np.int64)
    for shard, (start, stop) in zip(shards, pairwise(ends), strict=True):
        keys[start:stop] = _keys(ranks, Cells.load(shard))
    keys.sort()
    return keys


def _keys(ranks: Ids, cells: Cells) -> Offsets:
    return pair_keys(ranks[cells.source_words], cells.target_words)
