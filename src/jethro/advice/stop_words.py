"""The words that SMT never recommends, because a network writes them well on its own."""

import unicodedata
from collections.abc import Collection, Sequence

import numpy as np
from unicode_rbnf import RbnfEngine

from jethro.arrays import Flags
from jethro.corpus.encoded import Sentences
from jethro.text.vocabulary import FIRST_WORD

# Function words are the frequent ones in any language, including those that no list covers.
_MIN_SHARE_OF_TEXT = 0.001
# In a small corpus every word is that frequent.
_MAX_SHARE_OF_VOCABULARY = 0.02


def find_stop_words(text: Sentences, spellings: Sequence[str], language: str) -> set[str]:
    """The most frequent words and all punctuation, but no numeral, as in Wang et al.'s list.

    `spellings` are those of the vocabulary's words, which is in order of frequency.
    """
    counts = text.word_counts()
    frequent = min(
        int(np.count_nonzero(counts >= _MIN_SHARE_OF_TEXT * counts.sum())),
        int(_MAX_SHARE_OF_VOCABULARY * len(counts)),
    )
    words = {word for word in spellings[:frequent] if not _is_figure(word)}
    return (words - _number_words(language)) | set(filter(_is_punctuation, spellings))


def flag_words(spellings: Sequence[str], chosen: Collection[str]) -> Flags:
    """For each id of the vocabulary, whether it spells one of `chosen`."""
    return np.array([False] * FIRST_WORD + [word in chosen for word in spellings])


def _is_punctuation(word: str) -> bool:
    return all(unicodedata.category(character)[0] in "PS" for character in word)


def _is_figure(word: str) -> bool:
    return word.isnumeric() or any(map(str.isdigit, word))


def _number_words(language: str) -> set[str]:
    """The numerals that can be frequent, as Unicode's CLDR spells them in this language."""
    if language not in RbnfEngine.get_supported_languages():
        return set()
    engine = RbnfEngine.for_language(language)
    return {
        spelling
        for number in [*range(20), *range(20, 100, 10)]
        for spelling in engine.format_number(number).text_by_ruleset.values()
    }
