"""Cutting raw text into the surfaces of its tokens."""

import re
from collections.abc import Iterator
from functools import cache, lru_cache
from itertools import groupby, pairwise

import regex

from jethro.text import patterns
from jethro.text.languages import base_language, is_chinese, spells_with_apostrophes
from jethro.text.tokens import APOSTROPHES, GLOTTAL_SIGNS, Mask, Span

# They have no spaces between words, but do have them between clauses.
SPACED_BY_CLAUSE = frozenset({"th", "lo", "km", "my"})

_TOKENIZED_WORD = re.compile(r"[^ \t\r\n]+")
_MAY_SPAN = re.compile(patterns.MAY_SPAN)
_MASK = "|".join(f"(?P<{mask.value}>{pattern})" for mask, pattern in patterns.MASKS.items())
_CHUNK = f"(?:{patterns.TOKEN})++"
_LETTERS = r"\p{L}[\p{L}\p{M}'’‘]*+"
_INNER_APOSTROPHE = r"(?<=[\p{L}\p{M}])['’](?=\p{L})"
_HAN_RUN = f"{patterns.HAN}{{2}}"


def is_unspaced(language: str) -> bool:
    return is_chinese(language) or base_language(language) in {"ja", *SPACED_BY_CLAUSE}


def tokenized_words(line: str) -> list[str]:
    """As in Moses, a no-break or ideographic space is no separator, so positions agree with its."""
    return _TOKENIZED_WORD.findall(line)


def chunks(line: str) -> list[str]:
    """The stretches between white space, which only a mask can hold."""
    return compiled(_CHUNK).findall(line) if _MAY_SPAN.search(line) else line.split()


def surfaces(chunk: str, language: str) -> list[str]:
    """The tokens of a chunk. Joined, they are the chunk again."""
    found: list[str] = compiled(patterns.TOKEN).findall(chunk)
    if not GLOTTAL_SIGNS.isdisjoint(chunk) and spells_with_apostrophes(language):
        return _with_apostrophes(found)
    if chunk.isascii() or not is_unspaced(language):
        return found
    return list(_chinese_words(found) if is_chinese(language) else _icu_words(found, language))


def inner_apostrophes(text: str) -> list[str]:
    return compiled(_INNER_APOSTROPHE).findall(text)


def with_inner_apostrophe(word: str, apostrophe: str) -> str:
    """A mask is left as it is."""
    is_plain = APOSTROPHES.isdisjoint(word) or not _is_letters(word)
    return word if is_plain else compiled(_INNER_APOSTROPHE).sub(apostrophe, word)


def token_spans(line: str) -> Iterator[Span]:
    """Runs of an unspaced script are left whole."""
    return (match.span() for match in compiled(patterns.TOKEN).finditer(line))


@lru_cache(maxsize=1 << 16)
def mask_of(surface: str) -> Mask | None:
    match = None if surface.isalpha() else compiled(_MASK).fullmatch(surface)
    return Mask(match.lastgroup) if match else None


@cache
def compiled(pattern: str) -> regex.Pattern[str]:
    """Compiling takes a while, and tokenised text needs none of these."""
    return regex.compile(pattern, regex.V1)


def _with_apostrophes(found: list[str]) -> list[str]:
    """One that stands between letters joins them. Any other may be a quotation mark."""
    inner = {
        at
        for at in range(1, len(found) - 1)
        if found[at] in GLOTTAL_SIGNS and _is_letters(found[at - 1]) and _is_letters(found[at + 1])
    }
    starts = [at for at in range(len(found)) if inner.isdisjoint((at - 1, at))]
    return ["".join(found[start:end]) for start, end in pairwise([*starts, len(found)])]


def _is_letters(surface: str) -> bool:
    return bool(compiled(_LETTERS).fullmatch(surface))


def _chinese_words(runs: list[str]) -> Iterator[str]:
    import rjieba  # Loading its dictionary takes longer than all the other imports.

    for run in runs:
        yield from rjieba.cut(run) if compiled(_HAN_RUN).match(run) else [run]


def _icu_words(runs: list[str], language: str) -> Iterator[str]:
    from icu4py.breakers import WordBreaker

    for is_native, group in groupby(runs, lambda run: bool(compiled(patterns.UNSPACED).match(run))):
        run = [*group]
        yield from WordBreaker("".join(run), base_language(language)) if is_native else run
