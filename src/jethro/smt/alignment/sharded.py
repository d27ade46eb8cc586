"""A bitext whose cells lie on the disk, in shards that any worker can take."""

import shutil
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import partial
from itertools import pairwise, starmap
from pathlib import Path
from typing import NamedTuple

import numpy as np

from jethro.arrays import ArrayRecord, Floats, Ids, offsets_of
from jethro.corpus.encoded import ParallelCorpus
from jethro.smt.alignment.bitext import AnyBitext, Text, check_lengths
from jethro.smt.alignment.cells import Cells
from jethro.smt.alignment.entries import Entries
from jethro.smt.alignment.links import Links
from jethro.smt.alignment.model import Model, SmallFields, Weights
from jethro.smt.alignment.settings import AlignmentSettings
from jethro.smt.alignment.symmetrization import symmetrize
from jethro.spilling import new_folder, sentence_spans, writing_record
from jethro.workers import Workers

# Sums are taken shard by shard, so this may not depend on the machine.
CELLS_A_SHARD = 1_000_000
_ENTRIES = "entries"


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


class ShardedBitext(AnyBitext["_Inference"]):
    def __init__(self, source: Text, target: Text, workers: Workers, spill: Path) -> None:
        self.source, self.target, self._workers, self._spill = source, target, workers, spill
        corpus = ParallelCorpus(source.sentences, target.sentences)
        check_lengths(corpus)
        folders = [*workers.map(partial(_lay_out, spill), _parts(corpus))]
        self._shards = [*map(_Shard, folders)]
        entries = Entries.of((source, target), folders, workers, spill / _ENTRIES)
        self.source_words, self.target_words = entries.source_words, entries.target_words
        self.likeness, self.bands = entries.likeness, entries.bands
        self._links = workers.zeros(len(entries.keys), np.float64)

    def model(self, entries_by_band: Iterable[Floats], rest: SmallFields) -> "_Inference":
        with writing_record(tables := new_folder(self._spill)) as writer:
            for entries in entries_by_band:
                writer.add(entries=entries)
            writer.add(source_words=rest[0], target_words=rest[1])
        threads = self._workers.threads_each(len(self._shards))
        return _Inference(self._spill, tables, *rest[2:], threads)

    def update_beliefs(self, model: "_Inference", step: float) -> tuple[Weights, Weights]:
        """The links are written over the last ones, whose pages are mapped already."""
        links = self._links
        links.fill(0)
        jumps, earlier, self._shards = np.zeros(model.jumps.shape), self._shards, []
        updates = self._workers.map(partial(model.update, step), earlier)
        for shard, entries, own_links, own_jumps in updates:
            self._shards.append(shard)
            links[entries] += own_links
            jumps += own_jumps
        for folder in filter(None, [model.tables, *(shard.state for shard in earlier)]):
            shutil.rmtree(folder, ignore_errors=True)
        return links, jumps

    def links(self, model: "_Inference", settings: AlignmentSettings) -> Links:
        return self._workers.joined(self._workers.map(partial(model.links, settings), self._shards))


@dataclass(frozen=True)
class _Inference:
    """A model whose large fields are in `tables`."""

    spill: Path
    tables: Path
    jumps: Weights
    null_probability: float
    smoothing: float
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
            entries = Entries.load(self.spill / _ENTRIES).locate(cells)
        large = tables.entries.take(entries, axis=0), tables.source_words, tables.target_words
        model = Model(*large, self.jumps, self.null_probability, self.smoothing)
        return cells, entries, beliefs, model


def _parts(corpus: ParallelCorpus) -> Iterator[ParallelCorpus]:
    cuts, cells = [0], 0
    for start, stop in sentence_spans(len(corpus)):
        part = corpus.between(start, stop)
        totals = cells + offsets_of(part.source.lengths * part.target.lengths)
        cuts += (start + np.flatnonzero(np.diff(totals // CELLS_A_SHARD))).tolist()
        cells = totals[-1]
    return starmap(corpus.between, pairwise([*cuts, len(corpus)]))


def _lay_out(spill: Path, corpus: ParallelCorpus) -> Path:
    Cells.of(corpus).save(folder := new_folder(spill))
    return folder
