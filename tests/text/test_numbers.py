import pytest

from jethro.text.numbers import is_number


@pytest.mark.parametrize(
    ("language", "numbers", "others"),
    [
        ("en", ["two", "forty", "million", "3rd", "x2"], ["the", "too"]),
        ("de", ["zwei", "zwölf", "dreißig"], ["und", "sich"]),
        ("zh", ["两个", "三十五", "万", "７"], ["什么", "的", "了"]),
        ("xx", ["12"], ["two"]),
    ],
)
def test_a_number_is_known_in_digits_and_in_words(language, numbers, others):
    assert [word for word in numbers + others if is_number(word, language)] == numbers
