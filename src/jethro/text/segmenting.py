"""Cutting a line into the stretches that are translated one at a time."""

from collections.abc import Iterator
from itertools import pairwise
from math import ceil

import sentencex

from jethro.text.codec import Codec
from jethro.text.languages import base_language
from jethro.text.tokens import Token

# The sentence splitter's time is quadratic on Chinese, so it sees this many characters at once.
_WINDOW = 2000
_PAUSES = frozenset(".!?,;:。！？，；：、،؛।")


def segments(line: str, codec: Codec, max_tokens: int) -> list[list[Token]]:
    """Every token of the line, in sentences or parts of them, of at most `max_tokens` each."""
    tokens = codec.encode(line)
    ends = set() if codec.tokenized else set(_sentence_ends(line, base_language(codec.language)))
    cuts = [
        position
        for position, (left, right) in enumerate(pairwise(tokens), start=1)
        if not ends.isdisjoint(range(left.end, right.start + 1)) and _can_part(left, right)
    ]
    sentences = (tokens[start:end] for start, end in pairwise([0, *cuts, len(tokens)]))
    return [part for sentence in sentences for part in _shorten(sentence, max_tokens)]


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


def _shorten(tokens: list[Token], max_tokens: int) -> Iterator[list[Token]]:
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
        yield tokens[start:end]
        start = end
    if remaining:
        yield tokens[start:]
