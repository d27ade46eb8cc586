"""The ways in which a language can write one value: `30,000`, `3万`, `thirty thousand`.

The words come from Unicode's CLDR. They are loaded on first use, which most lines never cause.
"""

import unicodedata
from contextlib import suppress
from decimal import Decimal
from functools import cache, lru_cache
from typing import TYPE_CHECKING

import regex

from jethro.text.languages import base_language, is_chinese, normal_code

if TYPE_CHECKING:
    from babel import Locale
    from unicode_rbnf import RbnfEngine

_FIGURE = regex.compile(r"[-−]?\p{Sc}?(\d++(?:[.,]\d++)*+)(?![\w.+-]*+@)\D*+")
_FIGURES = regex.compile(r"\d++(?:[.,]\d++)*+")
# Separators of thousands, also in India's grouping. A number that starts with 0 has none.
_GROUPING = regex.compile(r"(?<!^0)[.,](?=(?:\d\d,){0,8}\d{3}(?!\d))")
_MYRIAD_SCRIPTS = regex.compile(r"[\p{Script=Han}\p{Script=Hangul}]+")
_BETWEEN_WORDS = regex.compile(r"[\s.,\xad-]")
_LARGEST_SPELT = 10**15
_MONTH_SIGNS = ("月", "월")


def figure(text: str) -> str | None:
    """The digits of a number, spelt one way: `$2,000` and `2.000` give `2000`, `3rd` gives `3`."""
    digits = _digits(text)
    return digits and _GROUPING.sub("", digits).replace(",", ".")


def values(text: str, following: str, language: str) -> set[Decimal]:
    """What a number can be worth before the word `following`. `1.500` has two readings."""
    readings = {each for each in (figure(text), _digits(text)) if each}
    plain = {Decimal(each.replace(",", ".")) for each in readings if _is_decimal(each)}
    return {value * magnitude(following, language) for value in plain}


def multiplied(text: str, factor: int, language: str) -> str:
    """Each figure in the text times a factor, as the language writes it."""
    from babel.numbers import format_decimal

    def product(match: regex.Match[str]) -> str:
        if not _is_decimal(digits := figure(match[0]) or ""):
            return match[0]
        return format_decimal(Decimal(digits) * factor, locale=_locale(language) or "root")

    return _FIGURES.sub(product, text)


def is_rewritten_before(word: str, source: str, target: str) -> bool:
    """Whether a number before this word has other digits in the target, as 3万 and 3月 have."""
    if _counts_in_myriads(source) == _counts_in_myriads(target):
        return False
    return word.startswith(_MONTH_SIGNS) or magnitude(word, source) > 1


def says(text: str, words: frozenset[str]) -> bool:
    """Whether the text is one of the folded `words`, or holds one as `两只` holds `两`."""
    text = _fold(text)
    return text in words or any(word in text and _MYRIAD_SCRIPTS.fullmatch(word) for word in words)


def is_number(word: str, language: str) -> bool:
    """Whether it has a digit, or is one of the words that numbers are made of."""
    return any(map(str.isdigit, word)) or says(word, _number_words(language))


@cache
def _number_words(language: str) -> frozenset[str]:
    round_numbers = [*range(21), *range(30, 100, 10), *(10**power for power in range(2, 10))]
    return frozenset().union(
        _magnitudes(language), *(spellings(Decimal(each), language) for each in round_numbers)
    )


@lru_cache(maxsize=1 << 12)
def spellings(value: Decimal, language: str) -> frozenset[str]:
    """A whole number as a cardinal, an ordinal, a year and a month, folded for `says`."""
    if value >= _LARGEST_SPELT or value != int(value):
        return frozenset()
    words = _spell(int(value), language) + _month_names(int(value), language)
    return frozenset(map(_fold, words)) - {""}


def _counts_in_myriads(language: str) -> bool:
    return is_chinese(language) or base_language(language) in {"ja", "ko"}


def _digits(text: str) -> str | None:
    match = _FIGURE.fullmatch(text)
    return "".join(str(unicodedata.decimal(c, c)) for c in match[1]) if match else None


def _is_decimal(digits: str) -> bool:
    return digits.count(".") + digits.count(",") <= 1


def _fold(text: str) -> str:
    return _BETWEEN_WORDS.sub("", text).casefold()


def magnitude(word: str, language: str) -> int:
    """By how much a word such as `million` or `万元` multiplies the number before it."""
    word, known = _fold(word), _magnitudes(language)
    found = [
        name
        for name in known
        if word == name or (word.startswith(name) and _MYRIAD_SCRIPTS.match(name))
    ]
    return known[max(found, key=len)] if found else 1


@cache
def _magnitudes(language: str) -> dict[str, int]:
    """The words of the compact patterns, where `00 million` stands for eight digits."""
    locale = _locale(language)
    found = {
        _fold(pattern.suffix[0].replace("'", "")): int(size) // 10 ** (pattern.int_prec[0] - 1)
        for plurals in (locale.compact_decimal_formats.values() if locale else ())
        for patterns in plurals.values()
        for size, pattern in patterns.items()
        if pattern.int_prec[0]
    }
    return {word: factor for word, factor in found.items() if word}


def _month_names(number: int, language: str) -> list[str]:
    locale = _locale(language)
    if locale is None or not 1 <= number <= 12:
        return []
    return [
        locale.months[context][width][number]
        for context in ("format", "stand-alone")
        for width in ("wide", "abbreviated")
    ]


def _spell(number: int, language: str) -> list[str]:
    from unicode_rbnf.engine import RbnfError

    if engine := _speller(base_language(language)):
        rules = [name for name in engine.rulesets if name.startswith("spellout")]
        public = [name for name in rules if not engine.rulesets[name].is_private]
        with suppress(RbnfError):
            return list(engine.format_number(number, ruleset_names=public).text_by_ruleset.values())
    return []


@cache
def _speller(language: str) -> "RbnfEngine | None":
    from unicode_rbnf import RbnfEngine

    supported = language in RbnfEngine.get_supported_languages()
    return RbnfEngine.for_language(language) if supported else None


@cache
def _locale(language: str) -> "Locale | None":
    from babel import Locale, UnknownLocaleError

    with suppress(UnknownLocaleError, ValueError):
        return Locale.parse(normal_code(language), sep="-")
    return None
