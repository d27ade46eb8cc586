"""Cutting a line into the stretches that are translated one at a time."""

from collections.abc import Container, Iterator
from itertools import pairwise
from math import ceil
from typing import NamedTuple

import sentencex

from jethro.text.codec import Codec
from jethro.text.gaps import ends_sentence
from jethro.text.languages import base_language
from jethro.text.tags import is_block
from jethro.text.terms import Term
from jethro.text.tokens import Span, Token

# The sentence splitter's time is quadratic on Chinese, so it sees this many characters at once.
_WINDOW = 2000
_PAUSES = frozenset(".!?,;:。！？，；：、،؛।")


class Segment(NamedTuple):
    tokens: list[Token]
    # Whether it is a later part of a sentence that was too long.
    continues: bool
    terms: tuple[Term, ...] = ()

    @property
    def span(self) -> Span:
        return self.tokens[0].start, self.tokens[-1].end


def segments(
    line: str, tokens: list[Token], codec: Codec, max_tokens: int, unbroken: Container[int] = ()
) -> list[Segment]:
    """The line's tokens, in sentences or parts of them, of at most `max_tokens` each.

    None starts at an offset that is in `unbroken`, even if it has to be longer for that.
    """
    cuts = [] if codec.tokenized else _cuts(line, tokens, base_language(codec.language))
    cuts = [at for at in cuts if tokens[at].start not in unbroken]
    return [
        Segment(part, continues=at > 0)
        for start, end in pairwise([0, *cuts, len(tokens)])
        for at, part in enumerate(
            _shorten(codec.as_sentence(tokens[start:end]), max_tokens, unbroken)
        )
    ]


def _cuts(line: str, tokens: list[Token], language: str) -> list[int]:
    ends = set(_sentence_ends(line, language))

    def parts(left: Token, right: Token) -> bool:
        if is_block(left.surface) or is_block(right.surface):
            return True
        if ends.isdisjoint(range(left.end, right.start + 1)):
            return ends_sentence(line[left.end : right.start])
        return _can_part(left, right)

    return [at for at, pair in enumerate(pairwise(tokens), start=1) if parts(*pair)]


def _sentence_ends(line: str, language: str) -> Iterator[int]:
    start = 0
    while start < len(line):
        found = sentencex.get_sentence_boundaries(language, line[start : start + _WINDOW])
        # The last sentence may run on past the window, so the next window starts with it.
        ends = [start + sentence["end_index"] for sentence in found[:-1]]
        yield from ends
        if start + _WINDOW >= len(line):
            return
        start = max([start + _WINDOW // 2, *ends])


def _can_part(left: Token, right: Token) -> bool:
    """Whether a cut spares the likes of `a.B` and `x[1:2]`. Wide punctuation needs no space."""
    return left.end < right.start or not (left.surface.isascii() and right.surface.isascii())


def _shorten(
    tokens: list[Token], max_tokens: int, unbroken: Container[int]
) -> Iterator[list[Token]]:
    """Cut at the pause nearest to where even parts would end, or else just there."""
    start = 0
    while (remaining := len(tokens) - start) > max_tokens:
        even = start + ceil(remaining / ceil(remaining / max_tokens))
        pauses = [
            end
            for end in range(start + max_tokens // 4 + 1, start + max_tokens + 1)
            if tokens[end - 1].surface in _PAUSES and _can_part(tokens[end - 1], tokens[end])
        ]
        _, end = min(((abs(end - even), end) for end in pauses), default=(0, even))
        if tokens[end].start in unbroken:
            ends = [*range(end, start, -1), *range(end, len(tokens))]
            end = next((at for at in ends if tokens[at].start not in unbroken), len(tokens))
        yield tokens[start:end]
        start = end
    if remaining:
        yield tokens[start:]
