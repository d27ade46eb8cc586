from functools import cache

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from jethro import _native
from jethro.arrays import offsets_of
from jethro.smt.alignment.spelling import Likeness, stems


@cache
def longest_common(a, b):
    if not a or not b:
        return 0
    if a[0] == b[0]:
        return 1 + longest_common(a[1:], b[1:])
    return max(longest_common(a[1:], b), longest_common(a, b[1:]))


@given(st.lists(st.text("abc", max_size=64) | st.just("ab" * 32), min_size=1, max_size=3))
def test_common_letters_follow_their_definition(words):
    letters = np.frombuffer("".join(words).encode(), np.uint8), offsets_of([*map(len, words)])
    left, right = np.indices((len(words), len(words)), dtype=np.int32).reshape(2, -1)
    found = _native.common_letters(letters, letters, left, right)
    assert found.tolist() == [longest_common(a, b) for a in words for b in words]


@pytest.mark.parametrize(
    ("source", "target", "low", "high"),
    [
        ("7", "7", 1, 1),
        ("x" * 500, "x" * 500, 1, 1),
        ("café", "cafe", 1, 1),
        ("北京", "beijing", 1, 1),
        ("parliament", "парламент", 0.5, 0.9),
        ("the", "she", 0, 0),
        ("window", "ablak", 0, 0),
        ("\u200d", "\u200c", 0, 0),
    ],
)
def test_likeness(source, target, low, high):
    first = np.zeros(1, np.int32)
    assert low <= Likeness([source], [target]).of(first, first)[0] <= high


def test_a_chinese_stem_has_fewer_characters():
    assert stems(["translation", "перевод", "翻译器", ""], 5) == ["trans", "перев", "翻译", ""]
