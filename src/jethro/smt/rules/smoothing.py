"""From counts to smoothed probabilities."""

from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from jethro.arrays import Floats, Ids

ORIENTATIONS = 3


class Census(NamedTuple):
    """How many distinct phrase pairs there are, and how many of them occur once and twice."""

    pairs: int = 0
    once: int = 0
    twice: int = 0

    @classmethod
    def of(cls, counts: Ids) -> Self:
        return cls(*(int(np.count_nonzero(each)) for each in (counts, counts == 1, counts == 2)))

    def plus(self, other: Self) -> Self:
        return type(self)(*map(sum, zip(self, other, strict=True)))

    def smoothed(
        self, counts: Ids, source_pairs: NDArray[np.integer], target_pairs: NDArray[np.integer]
    ) -> NDArray[np.float64]:
        """The numerator of Kneser-Ney smoothing, which both directions share.

        Foster, Kuhn and Johnson (2006), section 3.1, with n counting distinct pairs:
        p(f|e) = (c(f, e) - D + D n(*, e) n(f, *) / n(*, *)) / c(e).
        D is Ney's n1 / (n1 + 2 n2) with one count added to each term, which keeps it between 0
        and 1 when no pair occurs once, or none twice.
        """
        discount = (self.once + 1) / (self.once + 2 * self.twice + 2)
        smoothed = source_pairs.astype(np.float64)
        smoothed *= target_pairs
        smoothed *= discount / max(self.pairs, 1)
        smoothed += counts
        smoothed -= discount
        return smoothed


@dataclass(frozen=True, eq=False)
class PairCounts:
    """How often each phrase pair was extracted. A pair with count 0 is as good as absent."""

    sources: Ids  # [pairs] a source phrase
    targets: Ids  # [pairs] a target phrase
    counts: Ids  # [pairs]
    source_counts: Ids  # [source phrases]
    target_counts: Ids  # [target phrases]

    def without(self, pairs: Ids, counts: Ids) -> Self:
        """What is left once each of `pairs` has lost that many occurrences."""

        def lowered(totals: Ids, rows: Ids) -> Ids:
            left = totals.copy()
            np.subtract.at(left, rows, counts)
            return left

        return type(self)(
            self.sources,
            self.targets,
            lowered(self.counts, pairs),
            lowered(self.source_counts, self.sources[pairs]),
            lowered(self.target_counts, self.targets[pairs]),
        )

    def log_probabilities(self, pairs: NDArray[np.integer]) -> tuple[Floats, Floats]:
        """log p(f|e) and log p(e|f) of `pairs`."""
        seen, sources, targets = self.counts > 0, self.sources[pairs], self.targets[pairs]
        smoothed = Census.of(self.counts).smoothed(
            self.counts[pairs],
            np.bincount(self.sources[seen])[sources],
            np.bincount(self.targets[seen])[targets],
        )
        return (
            np.log(smoothed / self.target_counts[targets]).astype(np.float32),
            np.log(smoothed / self.source_counts[sources]).astype(np.float32),
        )


def orientation_scores(
    rules: NDArray[np.integer],
    orientations: NDArray[np.uint8],
    counts: Ids,
    smoothing: float,
    repeats: Ids | None = None,
) -> Floats:
    """log p(orientation | rule), from the rule and the orientation of each occurrence.

    As in Moses, `smoothing` is added to the count of every orientation.
    """
    cells = np.multiply(rules, ORIENTATIONS, dtype=np.int64) + orientations
    seen = np.bincount(cells, repeats, minlength=len(counts) * ORIENTATIONS)
    shares = seen.reshape(-1, ORIENTATIONS).astype(np.float32)
    shares += smoothing
    shares /= counts.astype(np.float32)[:, None] + ORIENTATIONS * smoothing
    return np.log(shares, out=shares)
