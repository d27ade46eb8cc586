"""Turns the flat k-best list that a decoder reads from its forest into hypotheses."""

from collections.abc import Iterator, Sequence
from itertools import accumulate, pairwise
from typing import NamedTuple, TypeVar

import numpy as np
from numpy.typing import NDArray

from jethro.arrays import Ids, offsets_of
from jethro.corpus.hypothesis import Hypothesis

T = TypeVar("T")


class KBestList(NamedTuple):
    """The translations of one sentence, as in `native/smt/forest/kbest.h`."""

    scores: NDArray[np.float64]
    features: NDArray[np.float64]
    words: Ids
    copy_of: Ids
    word_counts: Ids
    links: Ids
    link_counts: Ids

    def hypotheses(self) -> list[Hypothesis]:
        return list(
            map(
                Hypothesis,
                _rows(self.words.tolist(), self.word_counts),
                self.scores.tolist(),
                _rows(_as_pairs(self.links[0::2], self.links[1::2]), self.link_counts),
                self._copies(),
                map(tuple, self.features.reshape(len(self.scores), -1).tolist()),
            )
        )

    def _copies(self) -> list[dict[int, int]]:
        copies: list[dict[int, int]] = [{} for _ in range(len(self.scores))]
        copied = np.flatnonzero(self.copy_of >= 0)
        offsets = offsets_of(self.word_counts)
        rows = np.searchsorted(offsets, copied, side="right") - 1
        table = np.column_stack([rows, copied - offsets[rows], self.copy_of[copied]])
        for row, target, source in table.tolist():
            copies[row][target] = source
        return copies


def _rows(values: Sequence[T], lengths: Ids) -> Iterator[tuple[T, ...]]:
    flat = tuple(values)
    return (flat[begin:end] for begin, end in pairwise(accumulate(lengths.tolist(), initial=0)))


def _as_pairs(sources: Ids, targets: Ids) -> list[tuple[int, int]]:
    """A long list repeats few links many times, so each gets one tuple, which all share."""
    width = int(targets.max(initial=0)) + 1
    codes, which = np.unique(sources * width + targets, return_inverse=True)
    distinct = np.fromiter((divmod(code, width) for code in codes.tolist()), object, len(codes))
    pairs: list[tuple[int, int]] = distinct[which].tolist()
    return pairs
