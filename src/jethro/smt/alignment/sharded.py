"""A bitext whose cells lie on the disk, in shards that any worker can take."""

import shutil
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

import numpy as np

from jethro.arrays import ArrayRecord, Floats, Ids, Offsets, map_array, pair_keys, save_array
from jethro.corpus.encoded import ParallelCorpus
from jethro.smt.alignment.bitext import AnyBitext, Text, check_lengths
from jethro.smt.alignment.cells import Cells
from jethro.smt.alignment.links import Links
from jethro.smt.alignment.model import Model, Weights
from jethro.smt.alignment.settings import AlignmentSettings
from jethro.smt.alignment.spelling import likeness
from jethro.smt.alignment.symmetrization import symmetrize
from jethro.spilling import folded, new_folder
from jethro.workers import Workers

# Sums are taken shard by shard, so this may not depend on the machine.
CELLS_A_SHARD = 1_000_000


@dataclass(frozen=True, eq=False)
class _State(ArrayRecord):
    """Of one shard. Most beliefs are soon zero, and are left out."""

    # For each of its own entries, the bitext's.
    entries: Ids
    believed: Ids
    beliefs: Floats


class _Shard(NamedTuple):
    cells: Path
    state: Path | None = None


@dataclass(frozen=True, eq=False)
class _Tables(ArrayRecord):
    entries: Floats
    source_words: Floats
    target_words: Floats


class ShardedBitext(AnyBitext):
    def __init__(self, source: Text, target: Text, workers: Workers, spill: Path) -> None:
        self.source, self.target, self._workers, self._spill = source, target, workers, spill
        corpus = ParallelCorpus(source.sentences, target.sentences)
        check_lengths(corpus)
        self._shards: list[_Shard] = []

        def keys_by_shard() -> Iterator[Offsets]:
            for shard, keys in workers.map(partial(_lay_out, spill), _parts(corpus)):
                self._shards.append(shard)
                yield keys

        keys = folded(keys_by_shard(), _union)
        save_array(spill / "keys.npy", keys)
        words = (keys >> 32).astype(np.int32), keys.astype(np.int32)
        self.source_words, self.target_words = words
        self.likeness = likeness(source.spellings, target.spellings, *words)

    def update_beliefs(self, model: Model, step: float) -> tuple[Weights, Weights]:
        links, jumps = np.zeros(len(self.source_words)), np.zeros(model.jumps.shape)
        inference, earlier = self._inference(model), self._shards
        self._shards = []
        for shard, entries, own, own_jumps in self._workers.map(
            partial(inference.update, step), earlier
        ):
            self._shards.append(shard)
            links[entries] += own
            jumps += own_jumps
        for folder in filter(None, [inference.tables, *(shard.state for shard in earlier)]):
            shutil.rmtree(folder, ignore_errors=True)
        return links, jumps

    def links(self, model: Model, settings: AlignmentSettings) -> Links:
        work = partial(self._inference(model).links, settings)
        return Links.joined([*self._workers.map(work, self._shards)])

    def _inference(self, model: Model) -> "_Inference":
        _Tables(*model[:3]).save(tables := new_folder(self._spill))
        threads = self._workers.threads_each(len(self._shards))
        return _Inference(self._spill, tables, model[3:], threads)


@dataclass(frozen=True)
class _Inference:
    spill: Path
    # A model's large fields, and the rest of them.
    tables: Path
    rest: tuple[Weights, float, float]
    threads: int

    def update(self, step: float, shard: _Shard) -> tuple[_Shard, Ids, Weights, Weights]:
        cells, entries, beliefs, model = self._open(shard)
        links, jumps = cells.update(beliefs, model, step, self.threads)
        believed, linked = np.flatnonzero(beliefs > 0).astype(np.int32), np.flatnonzero(links > 0)
        _State(entries, believed, beliefs[believed]).save(state := new_folder(self.spill))
        return shard._replace(state=state), entries[linked], links[linked], jumps

    def links(self, settings: AlignmentSettings, shard: _Shard) -> Links:
        cells, _, beliefs, model = self._open(shard)
        choices = cells.choices(beliefs, model, settings.threshold, self.threads)
        return symmetrize(cells.corpus, *choices, settings.heuristic)

    def _open(self, shard: _Shard) -> tuple[Cells, Ids, Floats, Model]:
        """The model has only the shard's own entries, and so fits in the processor's cache."""
        cells, tables = Cells.load(shard.cells), _Tables.load(self.tables)
        beliefs = np.zeros(len(cells.entries), dtype=np.float32)
        if shard.state:
            state = _State.load(shard.state)
            entries, beliefs[state.believed] = state.entries, state.beliefs
        else:
            own, entries = _keys(cells), np.empty(len(cells.source_words), dtype=np.int32)
            order = own.argsort()
            entries[order] = map_array(self.spill / "keys.npy").searchsorted(own[order])
        own_entries = tables.entries.take(entries, axis=0)
        model = Model(own_entries, tables.source_words, tables.target_words, *self.rest)
        return cells, entries, beliefs, model


def _parts(corpus: ParallelCorpus) -> Iterator[ParallelCorpus]:
    numbers = np.cumsum(corpus.source.lengths * corpus.target.lengths) // CELLS_A_SHARD
    cuts = [0, *(np.flatnonzero(np.diff(numbers)) + 1).tolist(), len(corpus)]
    return (corpus.between(start, stop) for start, stop in pairwise(cuts))


def _lay_out(spill: Path, corpus: ParallelCorpus) -> tuple[_Shard, Offsets]:
    (cells := Cells.of(corpus)).save(folder := new_folder(spill))
    return _Shard(folder), _keys(cells)


def _keys(cells: Cells) -> Offsets:
    return pair_keys(cells.source_words, cells.target_words)


def _union(parts: list[Offsets]) -> Offsets:
    keys = np.concatenate(parts)
    keys.sort()
    is_first = np.ones(len(keys), dtype=bool)
    np.not_equal(keys[1:], keys[:-1], out=is_first[1:])
    return keys[is_first]
