"""The word links of a corpus."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray

from jethro.arrays import (
    ArrayRecord,
    Flags,
    Offsets,
    gather_rows,
    offsets_of,
    pair_keys,
    rows_at,
    rows_of_values,
)
from jethro.corpus.encoded import Sentences
from jethro.corpus.sources import Spelt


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

    def between(self, start: int, stop: int) -> Self:
        offsets = self.offsets[start : stop + 1]
        return type(self)(self.pairs[offsets[0] : offsets[-1]], offsets - offsets[0])

    def swapped(self) -> Self:
        """The links of the corpus whose source is this one's target."""
        source, target = self.pairs.T
        order = np.lexsort((source, target, rows_of_values(np.diff(self.offsets))))
        return type(self)(np.ascontiguousarray(self.pairs[order, ::-1]), self.offsets)

    def pinned(self, partners: Sentences) -> Self:
        """Link each source word that has a partner, of 0 or more, to that and nothing else.

        A phrase pair that is consistent with the links then has both of the two or neither.
        """
        rows, words = rows_of_values(np.diff(self.offsets)), np.flatnonzero(partners.ids >= 0)
        owners = rows_at(partners.offsets, words)
        pins = np.column_stack([words - partners.offsets[owners], partners.ids[words]])
        is_free = np.ones(len(rows), dtype=bool)
        for linked, pinned in zip(self.pairs.T, pins.T, strict=True):
            is_free &= ~np.isin(pair_keys(rows, linked), pair_keys(owners, pinned))
        rows = np.concatenate([rows[is_free], owners])
        pairs = np.concatenate([self.pairs[is_free], pins], dtype=np.int16, casting="same_kind")
        order = np.lexsort((pairs[:, 1], pairs[:, 0], rows))
        return type(self)(pairs[order], offsets_of(np.bincount(rows, minlength=len(self))))

    def outside(self, source_lengths: Offsets, target_lengths: Offsets) -> Flags:
        """For each pair, whether a link points outside sentences of these lengths."""
        rows = rows_of_values(np.diff(self.offsets))
        source, target = self.pairs.T
        faulty = (source >= source_lengths[rows]) | (target >= target_lengths[rows])
        return np.bincount(rows[faulty | (source < 0) | (target < 0)], minlength=len(self)) > 0


# From sources and their translations to the links between them.
Align = Callable[[Spelt, Spelt], Links]
