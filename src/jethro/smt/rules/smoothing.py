"""From counts to smoothed probabilities."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray

from jethro.arrays import Floats, Ids

ORIENTATIONS = 3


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

    def discount(self) -> float:
        """Ney's estimate n1 / (n1 + 2 n2), with one count added to each of its two terms.

        That keeps it strictly between 0 and 1 when no pair occurs once, or none twice.
        """
        once, twice = np.count_nonzero(self.counts == 1), np.count_nonzero(self.counts == 2)
        return float((once + 1) / (once + 2 * twice + 2))

    def log_probabilities(
        self,
        pairs: NDArray[np.integer] | slice,
        fractional: NDArray[np.integer | np.floating] | None = None,
    ) -> tuple[Floats, Floats]:
        """log p(f|e) and log p(e|f) of `pairs`, by Kneser-Ney smoothing.

        Foster, Kuhn and Johnson (2006), section 3.1, with n counting distinct pairs:
        p(f|e) = (c(f, e) - D + D n(*, e) n(f, *) / n(*, *)) / c(e).
        The numerator is symmetric, so both directions share it. Given `fractional` counts, each
        of them loses the same share as its whole count would.
        """
        seen = slice(None) if self.counts.all() else self.counts > 0
        sources, targets, counts = self.sources[pairs], self.targets[pairs], self.counts[pairs]
        # A table has tens of millions of pairs, so this works in place.
        smoothed = np.bincount(self.sources[seen]).astype(np.float64)[sources]
        smoothed *= np.bincount(self.targets[seen]).astype(np.int32)[targets]
        smoothed *= self.discount() / max(int(np.count_nonzero(self.counts)), 1)
        smoothed += counts
        smoothed -= self.discount()
        totals: list[NDArray[np.number]] = [self.target_counts, self.source_counts]
        if fractional is not None:
            smoothed *= fractional[pairs]
            smoothed /= counts
            totals = [np.bincount(side, fractional) for side in (self.targets, self.sources)]
        return (
            np.log(smoothed / totals[0][targets]).astype(np.float32),
            np.log(smoothed / totals[1][sources]).astype(np.float32),
        )


def orientation_scores(
    rules: NDArray[np.integer], orientations: NDArray[np.uint8], counts: Ids, smoothing: float
) -> Floats:
    """log p(orientation | rule), from the rule and the orientation of each occurrence.

    As in Moses, `smoothing` is added to the count of every orientation.
    """
    cells = np.multiply(rules, ORIENTATIONS, dtype=np.int64) + orientations
    seen = np.bincount(cells, minlength=len(counts) * ORIENTATIONS)
    shares = seen.reshape(-1, ORIENTATIONS).astype(np.float32)
    shares += smoothing
    shares /= counts.astype(np.float32)[:, None] + ORIENTATIONS * smoothing
    return np.log(shares, out=shares)
