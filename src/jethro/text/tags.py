"""Lifting paired inline tags out of a line, so that no model has to keep them in order."""

import re
from bisect import bisect_left, bisect_right
from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import accumulate, groupby, pairwise
from typing import NamedTuple, Self

from jethro.text.splitting import mask_of, token_spans
from jethro.text.tokens import Mask, Span, Token

_NAME = re.compile(r"[<\[]/?([\w:.-]+)")
_CLOSINGS = ("</", "[/", "](")
# No sentence runs across one of these.
_BLOCK = re.compile(
    r"</?(?:blockquote|body|br|caption|d[dlt]|div|h[1-6r]|li|[ou]l|option|p|t[dhr]|table|title)"
    r"(?=[ />])",
    re.IGNORECASE,
)
# Tags that enclose more levels than this stay in the line, and keep their order as masks.
_MAX_DEPTH = 32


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
    seams: list[int]

    @classmethod
    def unchanged(cls, line: str) -> Self:
        return cls(line, [], [], [0], [])

    @property
    def parted(self) -> str:
        """The text to tokenise, with a space at each seam."""
        return " ".join(self.text[slice(*span)] for span in pairwise([0, *self.seams, None]))

    def unparted(self, tokens: Iterable[Token]) -> Iterator[Token]:
        """From tokens of `parted` to those of `text`."""
        spaces = [seam + before for before, seam in enumerate(self.seams)]
        for token in tokens:
            start, end = (at - bisect_left(spaces, at) for at in token.span)
            yield replace(token, surface=self.text[start:end], start=start, end=end)

    def raw(self, span: Span) -> Span:
        return shifted(span, self.places, self.lengths)

    def places_within(self, span: Span) -> list[int]:
        return self.places[bisect_right(self.places, span[0]) : bisect_left(self.places, span[1])]


def is_block(surface: str) -> bool:
    return bool(_BLOCK.match(surface))


def lift(line: str) -> Lifted:
    if not any(closing in line for closing in _CLOSINGS):
        return Lifted.unchanged(line)
    paired = [*_with_padding(_paired_tags(line), line)]
    lengths = [*accumulate((end - start for start, end in paired), initial=0)]
    places = [start - length for (start, _), length in zip(paired, lengths, strict=False)]
    stack = [Wrap("", 0)]
    for span, place in zip(paired, places, strict=True):
        if _is_closing(tag := line[slice(*span)]):
            closed = stack.pop()
            closed.closing, closed.end = tag, place
        else:
            stack[-1].inner.append(opened := Wrap(tag, place))
            stack.append(opened)
    between = pairwise([(0, 0), *paired, (len(line), 0)])
    text = "".join(line[before[1] : after[0]] for before, after in between)
    return Lifted(text, stack[0].inner, places, lengths, _seams(text, line, paired, places))


def untagged(line: str, *, tokenized: bool) -> str:
    """The text that training tokenises."""
    return line if tokenized else lift(line).parted


def shifted(span: Span, places: Sequence[int], lengths: Sequence[int]) -> Span:
    """Where a span lies once tags stand at these places. Those at its edges stay outside it."""
    start, end = span
    return start + lengths[bisect_right(places, start)], end + lengths[bisect_left(places, end)]


def _paired_tags(line: str) -> list[Span]:
    paired: list[Span] = []
    unclosed: deque[tuple[str, Span]] = deque(maxlen=_MAX_DEPTH)
    for span in token_spans(line):
        if not (name := _name_of(tag := line[slice(*span)])):
            continue
        if not _is_closing(tag):
            unclosed.append((name, span))
        elif any(other == name for other, _ in unclosed):
            while (opening := unclosed.pop())[0] != name:
                pass
            paired += [opening[1], span]
    return sorted(paired)


def _name_of(token: str) -> str | None:
    """If it can be one of a pair. The two ends of a link in Markdown are one too."""
    if token == "[" or token.startswith("]("):
        return "["
    if mask_of(token) is not Mask.TAG or is_block(token) or token.endswith("/>"):
        return None
    return match[1].lower() if (match := _NAME.match(token)) else None


def _is_closing(tag: str) -> bool:
    return tag.lstrip().startswith(_CLOSINGS)


def _seams(text: str, line: str, paired: list[Span], places: list[int]) -> list[int]:
    """Where a tag parts two words, as in `note<sup>1</sup>`. In `<b>F</b>ile` it does not."""
    seams = []
    for place, run in groupby(zip(places, paired, strict=True), lambda each: each[0]):
        left, right = text[place - 1 : place], text[place : place + 1]
        ends = [_is_closing(line[slice(*span)]) for _, span in run]
        differ = left.isdigit() != right.isdigit() or (left.islower() and right.isupper())
        if left.isalnum() and right.isalnum() and (differ or ends[0] > ends[-1]):
            seams.append(place)
    return seams


def _with_padding(paired: list[Span], line: str) -> Iterator[Span]:
    """A tag with a space on both sides takes the inner one along, or the two would meet."""
    taken = 0
    for start, end in paired:
        if start > taken and line[start - 1] == " " == line[end : end + 1]:
            start, end = (start - 1, end) if _is_closing(line[start:end]) else (start, end + 1)
        yield start, end
        taken = end
