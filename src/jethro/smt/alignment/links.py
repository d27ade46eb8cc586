"""The word links of a corpus."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray

from jethro.arrays import ArrayRecord, Offsets, gather_rows, offsets_of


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

    def __getitem__(self, index: int) -> NDArray[np.int16]:
        return self.pairs[self.offsets[index] : self.offsets[index + 1]]

    def select(self, rows: NDArray[np.integer]) -> Self:
        positions, offsets = gather_rows(self.offsets, rows)
        return type(self)(self.pairs[positions], offsets)
