"""Keeping a search from writing one thing over and over."""

from collections import Counter
from itertools import groupby, pairwise

import numpy as np

from jethro.arrays import Flags, Floats, Ids, pair_keys
from jethro.corpus.encoded import Sentences
from jethro.neural.batches import Rows

# If the source repeats nothing, one unit may stand this often in a row, and a phrase this often.
_UNIT_COPIES, _PHRASE_COPIES = 3, 2
# A phrase of this many units counts wherever it stands, or one stray unit would restart a loop.
_LONG_PHRASE = 4


class LoopGuard:
    """A source that repeats something itself is allowed as many more copies."""

    def __init__(self, sources: Sentences, vocabulary_size: int) -> None:
        self._vocabulary_size = vocabulary_size
        # These follow the rows. The tables run backwards in time, so column p - 1 is period p.
        self._limits = np.array([_limits(source.tolist()) for source in sources])
        self._chosen = self._written = np.zeros((len(sources), 0), dtype=np.int32)
        # How many of the last units each equal the one a period before.
        self._runs = np.zeros((len(sources), 0), dtype=np.int64)

    def forbid(self, log_probabilities: Floats) -> None:
        """Rule out each column that would complete one copy too many."""
        if not self._runs.any():
            return
        rows, back = np.nonzero(self._excesses())
        # A unit is written either as itself, or by way of an UNK or a copy that stands for it.
        for columns, end in (
            (self._chosen[rows, back], log_probabilities.shape[1]),
            (self._written[rows, back], self._vocabulary_size),
        ):
            log_probabilities[rows[columns < end], columns[columns < end]] = -np.inf

    def advance(self, parents: Rows, chosen: Ids, written: Ids) -> None:
        before = self._written[parents]
        runs = np.where(before == written[:, None], self._runs[parents] + 1, 0)
        self._runs = np.column_stack([runs, np.zeros(len(parents), dtype=np.int64)])
        self._chosen = np.column_stack([chosen, self._chosen[parents]])
        self._written = np.column_stack([written, before])
        self._limits = self._limits[parents]

    def _excesses(self) -> Flags:
        """For each earlier unit, whether writing it again now would be too much."""
        runs, (of_unit, of_phrase) = self._runs, self._limits.T
        excesses: Flags = runs + 1 >= of_phrase[:, None] * np.arange(1, runs.shape[1] + 1)
        rows, back = np.nonzero(runs + 1 >= _LONG_PHRASE)
        keys = pair_keys(rows, self._written[rows, back])
        _, which, copies = np.unique(keys, return_inverse=True, return_counts=True)
        excesses[rows, back] |= copies[which] >= of_phrase[rows]
        # A run of one unit is no phrase.
        excesses &= (self._written != self._written[:, :1]) | (runs[:, :1] + 2 < _LONG_PHRASE)
        excesses[:, 0] = runs[:, 0] + 1 >= of_unit
        return excesses


def _limits(source: list[int]) -> tuple[int, int]:
    """For one unit, and for a phrase."""
    runs = [(unit, len([*copies])) for unit, copies in groupby(source)]
    longest = max(length for _, length in runs)
    commonest = max(Counter(pairwise(unit for unit, _ in runs)).values(), default=1)
    # "不 不 不" may become "no , no , no ,".
    return _UNIT_COPIES + longest - 1, _PHRASE_COPIES + commonest - 1 + min(longest - 1, 2)
