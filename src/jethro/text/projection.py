"""Putting lifted tags back, around what their words became."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from jethro.text.tags import Lifted, Wrap
from jethro.text.tokens import Span

# How many links away a pair looks for a word to wrap, if its own have no translation.
_REACH = 20


class Cell(NamedTuple):
    """A word of a translation, and the words and the sentence that it comes from."""

    span: Span
    sources: list[Span]
    sentence: Span
    is_copy: bool


def project(lifted: Lifted, cells: Sequence[Cell], end: int) -> list[tuple[int, str]]:
    """Each tag and its place in the translation, in order. Pairs nest as they did in the source."""
    projection = _Projection([part for cell in cells for part in _parts(cell, lifted)])
    return list(projection.place(lifted.wraps, range(len(projection.cells)), end))


def with_tags(text: str, tags: Sequence[tuple[int, str]]) -> str:
    parts = (text[slice(*span)] for span in pairwise([0, *(place for place, _ in tags), len(text)]))
    return "".join(part + tag for part, (_, tag) in zip(parts, [*tags, (0, "")], strict=True))


def _parts(cell: Cell, lifted: Lifted) -> list[Cell]:
    """A tag can stand inside a copied word, as in `H<sub>2</sub>O`."""
    if not cell.is_copy:
        return [cell]
    (start, end), distance = cell.sources[0], cell.span[0] - cell.sources[0][0]
    edges = dict.fromkeys([start, *lifted.places_within((start, end)), end])
    return [
        cell._replace(span=(left + distance, right + distance), sources=[(left, right)])
        for left, right in pairwise(edges)
    ]


class _Projection:
    def __init__(self, cells: list[Cell]) -> None:
        self.cells = cells
        self._links = sorted((span, at) for at, cell in enumerate(cells) for span in cell.sources)

    def place(self, wraps: list[Wrap], room: range, end: int) -> Iterator[tuple[int, str]]:
        """Siblings share the cells of `room`. One that gets none stands empty at `end`."""
        taken: set[int] = set()
        placed: list[tuple[Span, range, Wrap]] = []
        for wrap in sorted(wraps, key=lambda each: each.start == each.end):
            run = self._best_run(wrap, room, taken) or self._nearest(wrap, room, taken)
            span = (self.cells[run[0]].span[0], self.cells[run[-1]].span[1]) if run else (end, end)
            if run and wrap.start == wrap.end:
                follows = self.cells[run[0]].sources[0][0] < wrap.start
                span, run = (span[follows], span[follows]), range(0)
            taken.update(run)
            placed.append((span, run, wrap))
        for span, run, wrap in sorted(placed, key=lambda each: each[0]):
            yield span[0], wrap.opening
            yield from self.place(wrap.inner, run, span[1])
            yield span[1], wrap.closing

    def _best_run(self, wrap: Wrap, room: range, taken: set[int]) -> range:
        """The run of cells in which those from inside the pair most outnumber the others."""
        first = bisect_right(self._links, wrap.start, key=lambda link: link[0][1])
        last = bisect_left(self._links, wrap.end, key=lambda link: link[0][0])
        inside = {at for _, at in self._links[first:last] if at in room and at not in taken}
        if not inside or wrap.start == wrap.end:
            return range(0)
        best, best_total, start, total = range(0), 0, 0, 0
        for at in range(min(inside), max(inside) + 1):
            if total <= 0:
                start, total = at, 0
            gain = 1 if at in inside else -bool(self.cells[at].sources)
            total = 0 if at in taken else total + gain
            if total > best_total:
                best, best_total = range(start, at + 1), total

        def belongs(at: int) -> bool:
            if at not in room or at in taken:
                return False
            return wrap.start <= self.cells[at].sentence[0] < self.cells[at].sentence[1] <= wrap.end

        start, stop = best.start, best.stop
        while belongs(start - 1):
            start -= 1
        while belongs(stop):
            stop += 1
        return range(start, stop)

    def _nearest(self, wrap: Wrap, room: range, taken: set[int]) -> range:
        middle = bisect_left(self._links, wrap.start, key=lambda link: link[0][0])
        near = [
            (max(start - wrap.end, wrap.start - end), at)
            for (start, end), at in self._links[max(middle - _REACH, 0) : middle + _REACH]
            if at in room and at not in taken
        ]
        return range(min(near)[1], min(near)[1] + 1) if near else range(0)
