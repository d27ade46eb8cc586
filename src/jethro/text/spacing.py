"""Spacing as part of a word: `(a)` is the three words `(￭`, `a` and `￭)`.

A joiner says that no space lies on that side. Punctuation carries it wherever it can, so that an
ordinary word is spelt, and counted, the same in every context.
"""

import unicodedata
from collections.abc import Sequence
from enum import StrEnum
from functools import lru_cache

import regex

from jethro.text.patterns import UNSPACED
from jethro.text.splitting import mask_of

JOINER = "￭"
# How the joiner is spelt when the text itself holds it. No token starts like this.
_ESCAPED = "\\uffed"

_UNSPACED = regex.compile(UNSPACED, regex.V1)
_WIDE_SIGN = regex.compile(r"[\u3001-\u303f\uff01-\uff65“”—…·]")


class Kind(StrEnum):
    """What spacing depends on. The wide kinds occur only in unspaced languages."""

    WORD = "word"
    SIGN = "sign"
    OPENER = "opener"
    CLOSER = "closer"
    WIDE_WORD = "wide word"
    WIDE_SIGN = "wide sign"


SIGNS = frozenset({Kind.SIGN, Kind.OPENER, Kind.CLOSER})
WIDE = frozenset({Kind.WIDE_WORD, Kind.WIDE_SIGN})


@lru_cache(maxsize=1 << 16)
def kind_of(text: str, unspaced: bool) -> Kind:
    if mask_of(text):
        return Kind.WORD
    if unspaced and _UNSPACED.match(text):
        return Kind.WIDE_WORD
    category = unicodedata.category(text[0])
    if category[0] in "LNM" or text[0] == "_":
        return Kind.WORD
    if unspaced and _WIDE_SIGN.match(text):
        return Kind.WIDE_SIGN
    return {"Ps": Kind.OPENER, "Pe": Kind.CLOSER}.get(category, Kind.SIGN)


def spell(text: str, joins_left: bool, joins_right: bool) -> str:
    if text.startswith(JOINER):
        text = _ESCAPED + text[1:]
    return JOINER * joins_left + text + JOINER * joins_right


def parse(word: str) -> tuple[str, bool, bool]:
    """The inverse of `spell`."""
    text = word.strip(JOINER)
    if text.startswith(_ESCAPED):
        text = JOINER + text.removeprefix(_ESCAPED)
    return text, word.startswith(JOINER), word.endswith(JOINER)


@lru_cache(maxsize=1 << 16)
def text_of(word: str) -> str:
    return parse(word)[0]


def mark_chunk(surfaces: Sequence[str], *, unspaced: bool, is_target: bool) -> list[str]:
    """The words of tokens that have no space between them."""
    kinds = [kind_of(surface, unspaced) for surface in surfaces]
    left, right = [False] * len(kinds), [False] * len(kinds)
    # Signs before the first word, such as an opening quotation mark, lean on what follows them.
    leading = not SIGNS.issuperset(kinds)
    for i in range(len(kinds) - 1):
        before, after = kinds[i], kinds[i + 1]
        leading = before in WIDE or (leading and before in SIGNS)
        if before in WIDE or after in WIDE:
            # Writers of Chinese space other scripts as they please, so in a source it is noise.
            right[i] = before is Kind.OPENER or (is_target and before in SIGNS)
            left[i + 1] = after is Kind.CLOSER or (is_target and after in SIGNS)
        elif mask_of(surfaces[i]) or mask_of(surfaces[i + 1]):
            # A mask loses its joiners. A source word is better off without, and so gives it them.
            other = after if mask_of(surfaces[i]) else before
            left[i + 1] = bool(mask_of(surfaces[i])) == (is_target or other in SIGNS)
            right[i] = not left[i + 1]
        else:
            right[i] = before in SIGNS and (leading or before is Kind.OPENER or after is Kind.WORD)
            left[i + 1] = after is Kind.CLOSER or not right[i]
    return list(map(spell, surfaces, left, right))
