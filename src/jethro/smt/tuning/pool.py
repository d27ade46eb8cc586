"""The k-best lists of all rounds so far, which stand in for the decoder's search space."""

from collections.abc import Hashable, Sequence

import numpy as np
from numpy.typing import NDArray

from jethro.arrays import Floats, Offsets, offsets_of
from jethro.corpus.encoded import Sentences
from jethro.corpus.hypothesis import Hypothesis
from jethro.smt.tuning.bleu import Statistics, bleu_statistics


class Pool:
    """Sentence `i` has the candidates from `offsets[i]` up to `offsets[i + 1]`, oldest first."""

    def __init__(self, references: Sentences, feature_count: int) -> None:
        self.references = references
        self.features: Floats = np.empty((feature_count, 0), np.float32)  # [feature, candidate]
        self.statistics: Statistics = bleu_statistics([], Sentences.of([]), threads=1)
        self.offsets: Offsets = np.zeros(len(references) + 1, np.int64)
        self._seen: set[Hashable] = set()

    def __len__(self) -> int:
        return len(self.statistics)

    def add(self, lists: Sequence[Sequence[Hypothesis]], threads: int) -> int:
        """Merge in a k-best list for each sentence, and return how many candidates were new."""
        statistics = bleu_statistics(lists, self.references, threads)
        features = np.array(
            [hypothesis.features for kbest in lists for hypothesis in kbest], np.float32
        ).reshape(len(statistics), len(self.features))
        sentences = np.repeat(np.arange(len(lists), dtype=np.int32), [len(k) for k in lists])

        identities = np.column_stack([sentences, statistics, features.view(np.int32)])
        new = self._first_sightings(identities)
        positions = self.offsets[sentences[new] + 1]
        self.features = np.insert(self.features, positions, features[new].T, axis=1)
        self.statistics = np.insert(self.statistics, positions, statistics[new], axis=0)
        self.offsets += offsets_of(np.bincount(sentences[new], minlength=len(lists)))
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
