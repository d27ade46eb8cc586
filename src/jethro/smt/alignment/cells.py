"""The cells of a corpus, each one source token and one target token of a pair."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray

from jethro import _native
from jethro.arrays import ArrayRecord, Floats, Ids, Offsets
from jethro.corpus.encoded import ParallelCorpus, Sentences
from jethro.smt.alignment.model import Model, Weights

# For each token of one side, the position it links to on the other side, or `UNLINKED`.
Choices = NDArray[np.int16]
UNLINKED = -1


@dataclass(frozen=True, eq=False)
class Cells(ArrayRecord):
    """Entry `k` is `(source_words[k], target_words[k])`, two words that occur in one pair.

    A cell's belief is how much it counts as a link.
    """

    source_ids: Ids
    source_offsets: Offsets
    target_ids: Ids
    target_offsets: Offsets
    source_words: Ids
    target_words: Ids
    entries: Ids  # [cells]
    offsets: Offsets

    @classmethod
    def of(cls, corpus: ParallelCorpus) -> Self:
        sides = corpus.source.rows, corpus.target.rows
        source_words, target_words, entries, offsets = _native.cooccurrences(*sides)
        return cls(*sides[0], *sides[1], source_words, target_words, entries, offsets)

    @property
    def corpus(self) -> ParallelCorpus:
        return ParallelCorpus(*(Sentences(*rows) for rows in self._arrays[:2]))

    def update(
        self, beliefs: Floats, model: Model, step: float, threads: int
    ) -> tuple[Weights, Weights]:
        """The E-step of alignment by agreement (Liang et al. 2006, section 3.2).

        Each belief moves, by the share `step`, towards the product of the link's two posteriors.
        Returns the sum of the beliefs of each entry, and the expected jumps of both directions.
        """
        links, *jumps = _native.update_beliefs(self._arrays, model, beliefs, step, threads)
        return links, np.stack(jumps)

    def choices(
        self, beliefs: Floats, model: Model, threshold: float, threads: int
    ) -> tuple[Choices, Choices]:
        """The likeliest link of each source and target token, if its posterior is that high."""
        return _native.best_links(self._arrays, model, beliefs, threshold, threads)

    @property
    def _arrays(self) -> tuple[tuple[Ids, Offsets], tuple[Ids, Offsets], tuple[Ids, Offsets]]:
        return (
            (self.source_ids, self.source_offsets),
            (self.target_ids, self.target_offsets),
            (self.entries, self.offsets),
        )
