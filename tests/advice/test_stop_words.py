import pytest

from jethro.advice.stop_words import find_stop_words
from jethro.corpus.encoded import Sentences
from jethro.text.vocabulary import Vocabulary


@pytest.mark.parametrize(
    ("language", "expected"),
    [("en", {"the", "zwei"}), ("de", {"the", "two"}), ("gn", {"the", "two", "zwei"})],
)
def test_frequent_words_and_punctuation_stop_but_numerals_do_not(language, expected):
    words = (
        ["the", "two", "zwei", "7", "三"] * 50 + [f"w{i}" for i in range(500)] + ["¿", "--", "rare"]
    )
    vocabulary = Vocabulary.by_frequency([words])
    text = Sentences.of([vocabulary.encode(words)])
    assert find_stop_words(text, vocabulary.words, language) == expected | {"¿", "--"}
