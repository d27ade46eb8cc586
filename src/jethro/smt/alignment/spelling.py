"""What spelling says about a link: stems, and likeness across languages and scripts."""

import unicodedata
from collections.abc import Sequence
from functools import cache

import numpy as np
from anyascii import anyascii
from numpy.typing import NDArray

from jethro import _native
from jethro.arrays import Floats, Ids, Offsets, offsets_of

# In letters, coarsest first. The last level is the whole word.
STEM_LENGTHS = (3, 5, None)

_MAX_LETTERS = 64
# Shorter words resemble each other by chance, so they count only if they are the same.
_MIN_LETTERS = 4
# The share of their letters that unrelated words have in common.
_CHANCE = 0.3


def stems(words: Sequence[str], length: int | None) -> list[str]:
    """A wide character, as in Chinese and Korean, says as much as two letters."""
    if length is None:
        return list(words)
    return [word[: length // 2 if _is_wide(word) else length] for word in words]


class Likeness:
    def __init__(self, source_words: Sequence[str], target_words: Sequence[str]) -> None:
        self._letters = _letters(source_words), _letters(target_words)
        self._lengths = [np.diff(offsets).astype(np.uint8) for _, offsets in self._letters]

    def of(self, source: Ids, target: Ids) -> Floats:
        """For each pair of words: 1 if they are the same in Latin letters, and 0 if unrelated."""
        common = _native.common_letters(*self._letters, source, target)
        found: Floats = _likenesses()[common, self._lengths[0][source], self._lengths[1][target]]
        return found


@cache
def _likenesses() -> Floats:
    """By the number of common letters, and the two lengths."""
    shared, left, right = np.ogrid[: _MAX_LETTERS + 1, : _MAX_LETTERS + 1, : _MAX_LETTERS + 1]
    share = 2 * shared / np.maximum(left + right, 1)
    table: Floats = np.clip((share - _CHANCE) / (1 - _CHANCE), 0, 1).astype(np.float32) ** 4
    table[(share < 1) & (np.minimum(left, right) < _MIN_LETTERS)] = 0
    return table


def _is_wide(word: str) -> bool:
    return not word.isascii() and unicodedata.east_asian_width(word[0]) == "W"


def _letters(words: Sequence[str]) -> tuple[NDArray[np.uint8], Offsets]:
    spelt = [anyascii(word).lower().encode()[:_MAX_LETTERS] for word in words]
    return np.frombuffer(b"".join(spelt), np.uint8), offsets_of([len(word) for word in spelt])
