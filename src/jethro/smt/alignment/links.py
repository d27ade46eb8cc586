"""The word links of a corpus."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray

from jethro.arrays import ArrayRecord, Flags, Offsets, gather_rows, offsets_of, rows_of_values


@dataclass(frozen=True, eq=False)
class Links(ArrayRecord):
    """Pair `i` has the sorted (source, target) positions `pairs[offsets[i]:offsets[i + 1]]`."""

    pairs: NDArray[np.int16]  # [links, 2]
    offsets: Offsets

    @classmethod
    def of(cls, sentences: Iterable[Sequence[tuple[int, int]]]) -> Self:
        rows = [sorted(row) for row in sentences]
        pairs = np.array([link for row in rows for link in row], dtype=np.int16).reshape(-1, 2)
        return cls(pairs, offsets_of([len(row) for row in rows]))

    @classmethod
    def joined(cls, parts: Sequence[Self]) -> Self:
        if not parts:
            return cls.of([])
        sizes = np.concatenate([np.diff(part.offsets) for part in parts])
        return cls(np.concatenate([part.pairs for part in parts]), offsets_of(sizes))

    def __len__(self) -> int:
        return len(self.offsets) - 1

    def __getitem__(self, index: int) -> NDArray[np.int16]:
        return self.pairs[self.offsets[index] : self.offsets[index + 1]]

    def select(self, rows: NDArray[np.integer]) -> Self:
        positions, offsets = gather_rows(self.offsets, rows)
        return type(self)(self.pairs[positions], offsets)

    def outside(self, source_lengths: Offsets, target_lengths: Offsets) -> Flags:
        """For each pair, whether a link points outside sentences of these lengths."""
        rows = rows_of_values(np.diff(self.offsets))
        source, target = self.pairs.T
        faulty = (source >= source_lengths[rows]) | (target >= target_lengths[rows])
        return np.bincount(rows[faulty | (source < 0) | (target < 0)], minlength=len(self)) > 0
