"""The integer-encoded corpus that every stage reads."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain
from pathlib import Path
from typing import Self

import numpy as np
from numpy.typing import NDArray

from jethro.arrays import ArrayRecord, Ids, Offsets, gather_rows, offsets_of
from jethro.spilling import count_ids
from jethro.text.vocabulary import FIRST_WORD, UNK, Vocabulary


@dataclass(frozen=True, eq=False)
class Sentences(ArrayRecord):
    """Sentence `i` is `ids[offsets[i]:offsets[i + 1]]`, with no start or end symbol."""

    ids: Ids
    offsets: Offsets

    @classmethod
    def of(cls, sentences: Iterable[Sequence[int] | Ids]) -> Self:
        rows = list(sentences)
        ids = np.fromiter(chain.from_iterable(rows), dtype=np.int32)
        return cls(ids, offsets_of([len(row) for row in rows]))

    @classmethod
    def spelt(cls, sentences: Sequence[Sequence[str]], vocabulary: Vocabulary) -> Self:
        ids = np.array(vocabulary.encode(chain.from_iterable(sentences)), dtype=np.int32)
        return cls(ids, offsets_of([*map(len, sentences)]))

    @classmethod
    def joined(cls, parts: Sequence[Self]) -> Self:
        if not parts:
            return cls.of([])
        lengths = np.concatenate([part.lengths for part in parts])
        return cls(np.concatenate([part.ids for part in parts]), offsets_of(lengths))

    def __len__(self) -> int:
        return len(self.offsets) - 1

    def __getitem__(self, index: int) -> Ids:
        return self.ids[self.offsets[index] : self.offsets[index + 1]]

    def __iter__(self) -> Iterator[Ids]:
        return (self[index] for index in range(len(self)))

    @property
    def lengths(self) -> Offsets:
        return np.diff(self.offsets)

    @property
    def rows(self) -> tuple[Ids, Offsets]:
        """As native functions take them."""
        return self.ids, self.offsets

    def word_counts(self) -> Offsets:
        """In the order of the vocabulary's words, up to the last one that occurs."""
        return count_ids(self.ids, self.ids.max(initial=0) + 1)[FIRST_WORD:]

    def select(self, rows: NDArray[np.integer]) -> Self:
        positions, offsets = gather_rows(self.offsets, rows)
        return type(self)(self.ids[positions], offsets)

    def between(self, start: int, stop: int) -> Self:
        """Those rows, without a copy of their words."""
        offsets = self.offsets[start : stop + 1]
        return type(self)(self.ids[offsets[0] : offsets[-1]], offsets - offsets[0])

    def mirrored(self) -> Self:
        """Each sentence from its last word to its first."""
        sums = np.repeat(self.offsets[:-1] + self.offsets[1:] - 1, self.lengths)
        return type(self)(self.ids[sums - np.arange(len(self.ids))], self.offsets)

    def capped(self, vocabulary_size: int) -> Self:
        """The same sentences, with UNK for every word past a capped vocabulary."""
        return type(self)(np.where(self.ids < vocabulary_size, self.ids, UNK), self.offsets)


@dataclass(frozen=True, eq=False)
class ParallelCorpus:
    source: Sentences
    target: Sentences

    def __len__(self) -> int:
        return len(self.source)

    def select(self, rows: NDArray[np.integer]) -> Self:
        return type(self)(self.source.select(rows), self.target.select(rows))

    def between(self, start: int, stop: int) -> Self:
        return type(self)(self.source.between(start, stop), self.target.between(start, stop))

    def swapped(self) -> Self:
        return type(self)(self.target, self.source)

    def save(self, folder: Path) -> None:
        self.source.save(folder / "source")
        self.target.save(folder / "target")

    @classmethod
    def load(cls, folder: Path) -> Self:
        return cls(Sentences.load(folder / "source"), Sentences.load(folder / "target"))
