"""Turns the flat k-best list that a decoder reads from its forest into hypotheses."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import accumulate, pairwise
from typing import NamedTuple, TypeVar

import numpy as np
from numpy.typing import NDArray

from jethro.arrays import Ids
from jethro.corpus.hypothesis import Hypothesis, Step
from jethro.smt.rules.sides import Sides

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
    steps: tuple[NDArray[np.uint8], tuple[Ids, Ids, Ids, Ids, NDArray[np.float64]]] | None

    def hypotheses(self) -> list[Hypothesis]:
        ends = self.links.tolist()
        found = list(
            map(
                Hypothesis,
                _rows(self.words.tolist(), self.word_counts),
                self.scores.tolist(),
                _rows([*zip(ends[0::2], ends[1::2], strict=True)], self.link_counts),
                map(_copies, _rows(self.copy_of.tolist(), self.word_counts)),
                map(tuple, self.features.reshape(len(self.scores), -1).tolist()),
            )
        )
        if self.steps is None:
            return found
        sides, (counts, rules, targets, target_sizes, features) = self.steps
        sources = Sides.of_bytes(sides).places()
        steps = map(
            Step,
            _rows(sources.ids.tolist(), sources.lengths),
            _rows(targets.tolist(), target_sizes),
            rules.tolist(),
            map(tuple, features.reshape(len(rules), -1).tolist()),
        )
        for at, derivation in enumerate(_rows([*steps], counts)):
            found[at] = replace(found[at], steps=derivation)
        return found


def _rows(values: Sequence[T], lengths: NDArray[np.integer]) -> Iterator[tuple[T, ...]]:
    flat = tuple(values)
    return (flat[begin:end] for begin, end in pairwise(accumulate(lengths.tolist(), initial=0)))


def _copies(copy_of: Sequence[int]) -> dict[int, int]:
    return {target: source for target, source in enumerate(copy_of) if source >= 0}
