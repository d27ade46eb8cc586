"""Paired inline tags are lifted out of a line, and put back around what their words became."""

import re
from bisect import bisect_left, bisect_right
from collections import deque
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import accumulate, pairwise
from typing import NamedTuple, Self

from jethro.text.splitting import tags
from jethro.text.tokens import Span

_NAME = re.compile(r"</?([\w:.-]+)")
# No sentence runs across one of these.
_BLOCK = re.compile(
    r"</?(?:blockquote|body|br|caption|d[dlt]|div|h[1-6r]|li|[ou]l|option|p|t[dhr]|table|title)"
    r"(?=[ />])",
    re.IGNORECASE,
)
# Tags that enclose more levels than this stay in the line, and keep their order as masks.
_MAX_DEPTH = 32
# How many links away a pair looks for a word to wrap, if its own have no translation.
_REACH = 20


@dataclass
class Wrap:
    opening: str
    start: int
    closing: str = ""
    end: int = 0
    inner: list["Wrap"] = field(default_factory=list)


class Lifted(NamedTuple):
    """A line without its paired tags. Positions are in `text`."""

    text: str
    wraps: list[Wrap]
    # Where each tag was, and the length of all the tags before it, and then of all.
    places: list[int]
    lengths: list[int]

    @classmethod
    def unchanged(cls, line: str) -> Self:
        return cls(line, [], [], [0])

    def raw(self, span: Span) -> Span:
        return shifted(span, self.places, self.lengths)

    def places_within(self, span: Span) -> list[int]:
        return self.places[bisect_right(self.places, span[0]) : bisect_left(self.places, span[1])]


class Cell(NamedTuple):
    """A word of a translation, and the words and the sentence that it comes from."""

    span: Span
    sources: list[Span]
    sentence: Span
    is_copy: bool


def is_block(surface: str) -> bool:
    return bool(_BLOCK.match(surface))


def lift(line: str) -> Lifted:
    if "</" not in line:
        return Lifted.unchanged(line)
    paired = [*_with_padding(_paired_tags(line), line)]
    lengths = [*accumulate((end - start for start, end in paired), initial=0)]
    places = [start - length for (start, _), length in zip(paired, lengths, strict=False)]
    stack = [Wrap("", 0)]
    for span, place in zip(paired, places, strict=True):
        if (tag := line[slice(*span)]).lstrip().startswith("</"):
            closed = stack.pop()
            closed.closing, closed.end = tag, place
        else:
            stack[-1].inner.append(opened := Wrap(tag, place))
            stack.append(opened)
    between = pairwise([(0, 0), *paired, (len(line), 0)])
    text = "".join(line[before[1] : after[0]] for before, after in between)
    return Lifted(text, stack[0].inner, places, lengths)


def project(lifted: Lifted, cells: Sequence[Cell], end: int) -> list[tuple[int, str]]:
    """Each tag and its place in the translation, in order. Pairs nest as they did in the source."""
    projection = _Projection([part for cell in cells for part in _parts(cell, lifted)])
    return list(projection.place(lifted.wraps, range(len(projection.cells)), end))


def shifted(span: Span, places: Sequence[int], lengths: Sequence[int]) -> Span:
    """Where a span lies once tags stand at these places. Those at its edges stay outside it."""
    start, end = span
    return start + lengths[bisect_right(places, start)], end + lengths[bisect_left(places, end)]


def _paired_tags(line: str) -> list[Span]:
    paired: list[Span] = []
    unclosed: deque[tuple[str, Span]] = deque(maxlen=_MAX_DEPTH)
    for span in tags(line):
        tag = line[slice(*span)]
        if is_block(tag) or tag.endswith("/>") or not (match := _NAME.match(tag)):
            continue
        if not tag.startswith("</"):
            unclosed.append((match[1].lower(), span))
        elif any(name == match[1].lower() for name, _ in unclosed):
            while (opening := unclosed.pop())[0] != match[1].lower():
                pass
            paired += [opening[1], span]
    return sorted(paired)


def _with_padding(paired: list[Span], line: str) -> Iterator[Span]:
    """A tag with a space on both sides takes the inner one along, or the two would meet."""
    taken = 0
    for start, end in paired:
        if start > taken and line[start - 1] == " " == line[end : end + 1]:
            start, end = (start - 1, end) if line[start + 1] == "/" else (start, end + 1)
        yield start, end
        taken = end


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
