"""What tuning reads of k-best lists, in flat arrays."""

from collections.abc import Sequence
from itertools import chain
from typing import NamedTuple, Self

import numpy as np

from jethro.arrays import Floats, Offsets, offsets_of
from jethro.corpus.encoded import Sentences
from jethro.corpus.hypothesis import Hypothesis
from jethro.smt.kbest import KBestList


class Candidates(NamedTuple):
    """Sentence `i` has the translations from `offsets[i]` up to `offsets[i + 1]`, best first."""

    words: Sentences
    features: Floats  # the values of each translation, end to end
    offsets: Offsets

    @classmethod
    def of_hypotheses(cls, lists: Sequence[Sequence[Hypothesis]]) -> Self:
        hypotheses = list(chain.from_iterable(lists))
        return cls(
            Sentences.of(each.words for each in hypotheses),
            np.array([each.features for each in hypotheses], dtype=np.float32).ravel(),
            offsets_of([len(kbest) for kbest in lists]),
        )

    @classmethod
    def of_lists(cls, lists: Sequence[KBestList]) -> Self:
        """There is at least one list."""
        return cls(
            Sentences.joined([Sentences(k.words, offsets_of(k.word_counts)) for k in lists]),
            np.concatenate([kbest.features for kbest in lists], dtype=np.float32),
            offsets_of([len(kbest.scores) for kbest in lists]),
        )
