"""The k-best lists of all rounds so far, which stand in for the decoder's search space."""

from collections.abc import Hashable
from typing import Self

import numpy as np
from numpy.typing import NDArray

from jethro.arrays import Floats, Offsets, offsets_of
from jethro.smt.tuning.bleu import STATISTICS, Statistics
from jethro.smt.tuning.candidates import Candidates


class Pool:
    """Sentence `i` has the candidates from `offsets[i]` up to `offsets[i + 1]`, oldest first."""

    def __init__(self, sentences: int, feature_count: int) -> None:
        self.features: Floats = np.empty((feature_count, 0), np.float32)  # [feature, candidate]
        self.statistics: Statistics = np.empty((0, STATISTICS), np.int32)
        self.offsets: Offsets = np.zeros(sentences + 1, np.int64)
        self._seen: set[Hashable] = set()

    @classmethod
    def of(cls, features: Floats, statistics: Statistics, offsets: Offsets) -> Self:
        """Lists that will not grow. `features` is [candidate, feature]."""
        pool = cls(len(offsets) - 1, features.shape[1])
        pool.features, pool.statistics, pool.offsets = features.T, statistics, offsets
        return pool

    def __len__(self) -> int:
        return len(self.statistics)

    def add(self, candidates: Candidates, statistics: Statistics) -> int:
        """Merge in a k-best list for each sentence, and return how many candidates were new."""
        features = candidates.features.reshape(len(statistics), len(self.features))
        sizes = np.diff(candidates.offsets)
        sentences = np.repeat(np.arange(len(sizes), dtype=np.int32), sizes)

        identities = np.column_stack([sentences, statistics, features.view(np.int32)])
        new = self._first_sightings(identities)
        positions = self.offsets[sentences[new] + 1]
        self.features = np.insert(self.features, positions, features[new].T, axis=1)
        self.statistics = np.insert(self.statistics, positions, statistics[new], axis=0)
        self.offsets += offsets_of(np.bincount(sentences[new], minlength=len(sizes)))
        return len(new)

    def _first_sightings(self, rows: NDArray[np.int32]) -> list[int]:
        """Tuning cannot tell apart two candidates with the same features and statistics."""
        keys: list[Hashable] = rows.view(f"V{rows.shape[1] * rows.itemsize}").ravel().tolist()
        new = []
        for index, key in enumerate(keys):
            if key not in self._seen:
                self._seen.add(key)
                new.append(index)
        return new
