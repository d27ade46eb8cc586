"""What every search is given, statistical or neural."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray

from jethro.corpus.encoded import Sentences

# Sentences as words. Unlike ids, they tell apart the words that training never saw.
Spelt = Sequence[Sequence[str]]


@dataclass(frozen=True, eq=False)
class Sources:
    words: Sentences
    # The target id of each word, if it is copied through.
    copy_ids: Sentences
    spelt: Spelt
    spelt_copies: Spelt

    def __len__(self) -> int:
        return len(self.words)

    def select(self, rows: NDArray[np.integer]) -> Self:
        return type(self)(
            self.words.select(rows),
            self.copy_ids.select(rows),
            [self.spelt[row] for row in rows],
            [self.spelt_copies[row] for row in rows],
        )

    def mirrored(self) -> Self:
        return type(self)(
            self.words.mirrored(),
            self.copy_ids.mirrored(),
            [each[::-1] for each in self.spelt],
            [each[::-1] for each in self.spelt_copies],
        )
