"""Turns the flat k-best list that a decoder reads from its forest into hypotheses."""

from collections.abc import Iterator, Sequence
from itertools import accumulate, pairwise
from typing import NamedTuple, TypeVar

import numpy as np
from numpy.typing import NDArray

from jethro.arrays import Ids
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
        ends = self.links.tolist()
        return list(
            map(
                Hypothesis,
                _rows(self.words.tolist(), self.word_counts),
                self.scores.tolist(),
                _rows([*zip(ends[0::2], ends[1::2], strict=True)], self.link_counts),
                map(_copies, _rows(self.copy_of.tolist(), self.word_counts)),
                map(tuple, self.features.reshape(len(self.scores), -1).tolist()),
            )
        )


def _rows(values: Sequence[T], lengths: Ids) -> Iterator[tuple[T, ...]]:
    flat = tuple(values)
    return (flat[begin:end] for begin, end in pairwise(accumulate(lengths.tolist(), initial=0)))


def _copies(copy_of: Sequence[int]) -> dict[int, int]:
    return {target: source for target, source in enumerate(copy_of) if source >= 0}
