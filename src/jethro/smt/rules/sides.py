"""The sides of rules, where they lie in a flat array of words."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray

from jethro import _native
from jethro.arrays import Floats, Ids, offsets_of, take_records
from jethro.corpus.encoded import Sentences

# The symbols of a rule are word ids, and these two. Gaps are numbered in the source's order.
GAPS = (-1, -2)
NO_GAP = 255

# `size` counts symbols. `gap_at` says which symbol each gap is, and `gap_lengths` counts its words.
SIDE = np.dtype(
    [
        ("start", "i4"),
        ("size", "u1"),
        ("gap_at", "u1", 2),
        ("gap_lengths", "u1", 2),
        ("unused", "u1", 3),
    ]
)


@dataclass(frozen=True, eq=False)
class Sides:
    records: NDArray[np.void]

    @classmethod
    def of_bytes(cls, data: NDArray[np.uint8]) -> Self:
        return cls(data.view(SIDE))

    @classmethod
    def of_phrases(cls, phrases: Sentences) -> Self:
        """Each phrase, in `phrases.ids`."""
        records = np.zeros(len(phrases), dtype=SIDE)
        records["start"], records["size"] = phrases.offsets[:-1], phrases.lengths
        records["gap_at"] = NO_GAP
        return cls(records)

    @classmethod
    def of_places(cls, places: Sequence[int]) -> Self:
        """One side, from what `places` gives of it. A gap at either end is one word long."""
        record = np.zeros(1, dtype=SIDE)
        first = next(at for at, place in enumerate(places) if place >= 0)
        record["start"], record["size"], record["gap_at"] = (
            places[first] - first,
            len(places),
            NO_GAP,
        )
        for at, place in enumerate(places):
            if place < 0:
                is_inner = 0 < at < len(places) - 1 and min(places[at - 1], places[at + 1]) >= 0
                record["gap_at"][0, GAPS.index(place)] = at
                length = places[at + 1] - places[at - 1] - 1 if is_inner else 1
                record["gap_lengths"][0, GAPS.index(place)] = length
        return cls(record)

    def __len__(self) -> int:
        return len(self.records)

    @property
    def data(self) -> NDArray[np.uint8]:
        return self.records.view(np.uint8)

    @property
    def starts(self) -> Ids:
        return self.records["start"]

    @property
    def sizes(self) -> NDArray[np.uint8]:
        return self.records["size"]

    @property
    def have_gaps(self) -> NDArray[np.bool_]:
        return np.asarray(self.records["gap_at"][:, 0] != NO_GAP)

    def select(self, rows: NDArray[np.integer]) -> Self:
        return type(self)(take_records(self.records, rows))

    def moved(self, distances: NDArray[np.integer] | int) -> Self:
        records = self.records.copy()
        records["start"] += distances
        return type(self)(records)

    def places(self) -> Sentences:
        """For each symbol of each side, a word's position, or a gap's own symbol."""
        return Sentences(_native.places(self.data), offsets_of(self.sizes))

    def symbols(self, words: Ids) -> Sentences:
        return Sentences(_native.symbols(words, self.data), offsets_of(self.sizes))

    def sums(self, values: NDArray[np.float64]) -> Floats:
        """The sum over each side's words of a value per position."""
        return _native.sum_over_words(self.data, values)
