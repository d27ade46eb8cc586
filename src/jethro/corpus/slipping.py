"""Finding where two files of parallel lines are out of step, from the lengths of their lines.

A sentence and its translation are long or short together. Where a line is missing from one file,
that holds instead for lines that are a fixed distance apart.
"""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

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


def find_slips(sources: Sequence[int], targets: Sequence[int]) -> list[Slip]:
    """They are the lengths of the lines."""
    count = min(len(sources), len(targets))
    if count < _WINDOW:
        return []
    source, target = _sizes(sources)[:count], _sizes(targets)
    # A line that is shifted past either end meets one of average size.
    padded = np.pad(target, _MAX_SHIFT)

    def misfits(shift: int) -> _Floats:
        start = _MAX_SHIFT + shift
        distances: _Floats = np.abs(source - padded[start : start + count])
        return distances.clip(max=_MAX_MISFIT)

    facing = misfits(0)
    facing_means = _window_means(facing)
    # The misfit that a shift must stay under in each window, and then the best so far.
    bar = np.minimum(facing_means * _MAX_SHARE, facing_means - _MIN_GAIN)
    shifts = np.zeros(len(bar), np.int8)
    for distance in range(1, _MAX_SHIFT + 1):
        for shift in (distance, -distance):
            means = _window_means(misfits(shift))
            shifts[means < bar] = shift
            np.minimum(bar, means, out=bar)

    slips: list[Slip] = []
    gains = {shift: facing - misfits(shift) for shift in np.unique(shifts).tolist() if shift}
    for start, end, shift in _runs(shifts):
        earlier = slips[-1] if slips else Slip(0, 0, 0)
        gain = gains[shift]
        # Lines between two runs that still fit better shifted belong to the same slip.
        if earlier.shift == shift and _continues(gain[earlier.last : start]):
            slips[-1] = earlier._replace(last=_last_line(gain, start, end))
        else:
            slips.append(Slip(_first_line(gain, start), _last_line(gain, start, end), shift))
    # Both ends of a stretch must exist in both files.
    return [
        Slip(max(first, 1 - shift), min(last, len(targets) - shift), shift)
        for first, last, shift in slips
    ]


def _sizes(lengths: Sequence[int]) -> _Floats:
    """Log lengths as standard scores, which compare across scripts."""
    sizes = np.log1p(np.array(lengths, np.float32))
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
    edges = np.flatnonzero(np.diff(shifts, prepend=0, append=0)).tolist()
    for start, end in pairwise(edges):
        if shifts[start]:
            yield start, end - 1 + _WINDOW, int(shifts[start])


def _continues(gap: _Floats) -> bool:
    return len(gap) < _WINDOW or bool(gap.mean() > 0)


def _first_line(gain: _Floats, start: int) -> int:
    """The line near a run's start from which shifting gains most."""
    low = max(start - 4 * _WINDOW, 0)
    return start + _WINDOW - int(np.cumsum(gain[low : start + _WINDOW][::-1]).argmax())


def _last_line(gain: _Floats, start: int, end: int) -> int:
    return start + 1 + int(np.cumsum(gain[start : end + 4 * _WINDOW]).argmax())
