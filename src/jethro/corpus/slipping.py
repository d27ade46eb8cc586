"""Finding where two files of parallel lines are out of step, from the lengths of their lines.

A sentence and its translation are long or short together. Where a line is missing from one file,
that holds instead for lines that are a fixed distance apart.
"""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from jethro.spilling import blocks

_Floats: TypeAlias = NDArray[np.float32]

_MAX_SHIFT = 8
# In lines. A slip much shorter than this goes unnoticed.
_WINDOW = 30
# In standard deviations, so that a few odd lines cannot decide.
_MAX_MISFIT = 1.5
# Over a window, shifted lines must misfit under this share of what facing lines do, and less by
# at least this much a line. The second spares runs of lines that are all about as long.
_MAX_SHARE = 0.45
_MIN_GAIN = 0.4


class Slip(NamedTuple):
    """From line `first` to `last`, source line n seems to go with target line n + `shift`."""

    first: int
    last: int
    shift: int


class _Fit:
    def __init__(self, sources: Sequence[float], targets: Sequence[float]) -> None:
        self.count = min(len(sources), len(targets))
        self._source = _sizes(sources)[: self.count]
        # A line that is shifted past either end meets one of average size.
        self._target = np.pad(_sizes(targets), _MAX_SHIFT)

    def misfits(self, shift: int, start: int, stop: int) -> _Floats:
        source = self._source[start:stop]
        distances: _Floats = source - self._target[_MAX_SHIFT + shift + start :][: len(source)]
        return np.abs(distances).clip(max=_MAX_MISFIT)

    def gains(self, shift: int, start: int, stop: int) -> _Floats:
        return self.misfits(0, start, stop) - self.misfits(shift, start, stop)

    def shifts(self, windows: slice) -> NDArray[np.int8]:
        """The best one for the windows that start at these rows."""
        rows = windows.start, windows.stop + _WINDOW - 1
        facing = _window_means(self.misfits(0, *rows))
        # The misfit that a shift must stay under in each window, and then the best so far.
        bar = np.minimum(facing * _MAX_SHARE, facing - _MIN_GAIN)
        shifts = np.zeros(len(bar), np.int8)
        for distance in range(1, _MAX_SHIFT + 1):
            for shift in (distance, -distance):
                means = _window_means(self.misfits(shift, *rows))
                shifts[means < bar] = shift
                np.minimum(bar, means, out=bar)
        return shifts

    def first_line(self, shift: int, start: int) -> int:
        """The line near a run's start from which shifting gains most."""
        gains = self.gains(shift, max(start - 4 * _WINDOW, 0), start + _WINDOW)
        return start + _WINDOW - int(np.cumsum(gains[::-1]).argmax())

    def last_line(self, shift: int, start: int, end: int) -> int:
        return start + 1 + int(np.cumsum(self.gains(shift, start, end + 4 * _WINDOW)).argmax())


def find_slips(sources: Sequence[float], targets: Sequence[float]) -> list[Slip]:
    """They are the lengths of the lines."""
    if min(len(sources), len(targets)) < _WINDOW:
        return []
    fit = _Fit(sources, targets)
    shifts = np.concatenate([*map(fit.shifts, blocks(fit.count - _WINDOW + 1))])
    slips: list[Slip] = []
    for start, end, shift in _runs(shifts):
        earlier, last = slips[-1] if slips else Slip(0, 0, 0), fit.last_line(shift, start, end)
        # Lines between two runs that still fit better shifted belong to the same slip.
        if earlier.shift == shift and _continues(fit.gains(shift, earlier.last, start)):
            slips[-1] = earlier._replace(last=last)
        else:
            slips.append(Slip(fit.first_line(shift, start), last, shift))
    # Both ends of a stretch must exist in both files.
    return [
        Slip(max(first, 1 - shift), min(last, len(targets) - shift), shift)
        for first, last, shift in slips
    ]


def _sizes(lengths: Sequence[float]) -> _Floats:
    """Log lengths as standard scores, which compare across scripts."""
    sizes = np.log1p(np.asarray(lengths, np.float32))
    # Quartiles, because blank lines and whole pages would stretch a standard deviation.
    filled = sizes[sizes > 0] if sizes.any() else sizes
    low, middle, high = np.percentile(filled, [25, 50, 75]).tolist()
    scores: _Floats = (sizes - middle) / max((high - low) / 1.35, 0.2)
    return scores


def _window_means(values: _Floats) -> NDArray[np.float64]:
    sums: NDArray[np.float64] = np.concatenate([[0], np.cumsum(values, dtype=np.float64)])
    return (sums[_WINDOW:] - sums[:-_WINDOW]) / _WINDOW


def _runs(shifts: NDArray[np.int8]) -> Iterator[tuple[int, int, int]]:
    """The rows that each run of windows with one shift covers, and that shift."""
    edges = np.flatnonzero(np.diff(np.pad(shifts, 1))).tolist()
    for start, end in pairwise(edges):
        if shifts[start]:
            yield start, end - 1 + _WINDOW, int(shifts[start])


def _continues(gap: _Floats) -> bool:
    return len(gap) < _WINDOW or bool(gap.mean() > 0)
