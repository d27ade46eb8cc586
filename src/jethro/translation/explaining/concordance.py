"""Finding the pairs, taught or trained on, that have a source phrase and a target phrase."""

import json
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path

import numpy as np

from jethro.arrays import Offsets, rows_at
from jethro.corpus.encoded import ParallelCorpus, Sentences
from jethro.corpus.numbering import Numbering
from jethro.corpus.pairs import Pair
from jethro.corpus.prepared import TRAIN_PAIRS
from jethro.memory.lessons import Lessons
from jethro.training.corpus_files import load_training_text
from jethro.training.manifest import SystemRecord
from jethro.training.store import StageStore

Phrase = Sequence[str]


class Concordance:
    def __init__(self, store: StageStore, system: SystemRecord) -> None:
        self._store, self._system = store, system

    def find(
        self, source: Phrase, target: Phrase, numbering: Numbering, lessons: Lessons, limit: int
    ) -> tuple[int, list[Pair]]:
        """How many there are, and some: the newest taught ones, then the shortest others."""
        pairs = [
            Pair(each.source, each.target, "taught")
            for each in reversed([*lessons.values()])
            if _holds(each.source_words, source) and _holds(each.target_words, target)
        ]
        if self._system.is_imported:
            return len(pairs), pairs[:limit]
        ids, corpus = numbering.encode([source], [target]), self._corpus
        rows = np.intersect1d(
            _rows_with(corpus.source, ids.source), _rows_with(corpus.target, ids.target)
        )
        shortest = rows[corpus.source.lengths[rows].argsort(kind="stable")[:limit]]
        trained = [Pair(**json.loads(self._line(row))) for row in shortest.tolist()]
        return len(pairs) + len(rows), [*pairs, *trained][:limit]

    def _line(self, row: int) -> bytes:
        start, end = self._line_starts[row : row + 2].tolist()
        with (self._stage / TRAIN_PAIRS).open("rb") as file:
            file.seek(start)
            return file.read(end - start)

    @cached_property
    def _stage(self) -> Path:
        return self._store.open(self._system.stages["corpus"], TRAIN_PAIRS)

    @cached_property
    def _corpus(self) -> ParallelCorpus:
        return load_training_text(self._store, self._system)

    @cached_property
    def _line_starts(self) -> Offsets:
        with (self._stage / TRAIN_PAIRS).open("rb") as file:
            return np.cumsum([0, *map(len, file)])


def _holds(words: tuple[str, ...], phrase: Phrase) -> bool:
    starts = range(len(words)) if phrase[0] in words else ()
    return any(words[start : start + len(phrase)] == tuple(phrase) for start in starts)


def _rows_with(text: Sentences, phrase: Sentences) -> Offsets:
    starts = np.flatnonzero(text.ids == phrase.ids[0])
    starts = starts[starts + len(phrase.ids) <= text.offsets[rows_at(text.offsets, starts) + 1]]
    for extra, word in enumerate(phrase.ids):
        starts = starts[text.ids[starts + extra] == word]
    return rows_at(text.offsets, starts)
