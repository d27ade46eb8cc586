import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from jethro.smt.formats.escaping import escape_for_arpa, escape_for_moses, unescape

PARTS = ["<", ">", "s", "/", "unk", "|", "[", "]", " ", "&", "#x007C;", "#x0026;", "#x003C;", "a"]


@given(st.lists(st.sampled_from(PARTS), min_size=1, max_size=6).map("".join))
def test_any_word_is_safe_and_comes_back(word):
    assert not re.fullmatch(r"<(/?s|unk)>|.* .*", escape_for_arpa(word))
    assert not re.fullmatch(r"<(/?s|unk)>|.*[ |].*|\[.*\]", escape_for_moses(word))
    assert unescape(escape_for_arpa(word)) == word == unescape(escape_for_moses(word))


@pytest.mark.parametrize("word", ["&apos;s", "&#124;", "&#x27;", "[", "]", "<b>", "a&b", "猫"])
def test_ordinary_words_and_moses_own_entities_stay_as_they_are(word):
    assert escape_for_moses(word) == word == unescape(word)
