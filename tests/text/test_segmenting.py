import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from jethro.text.codec import Codec
from jethro.text.resegmenting import in_known_words
from jethro.text.segmenting import segments
from jethro.text.vocabulary import Vocabulary


def split(line, language="en", max_tokens=50, tokenized=False):
    codec = Codec(language, tokenized, is_target=False)
    return [
        line[slice(*part.span)] for part in segments(line, codec.encode(line), codec, max_tokens)
    ]


@pytest.mark.parametrize(
    ("language", "gap", "sentences"),
    [
        ("en-GB", "  ", ["Dr. Smith has 3.5 cats.", "See os.Path now!", "Why?"]),
        ("zh", "", ["函数返回 11。", "模块包含 22 个类！", "好"]),
        ("zh", "", ["这个函数返回列表。"] * 700),
        ("en", " ", []),
    ],
)
def test_sentences(language, gap, sentences):
    assert split(gap.join(sentences), language) == sentences


def test_tabs_blank_lines_and_block_tags_end_a_sentence():
    assert split("a b\tc\nd\n\ne<br/>f  g") == ["a b", "c\nd", "e", "<br/>", "f  g"]


def test_an_unknown_chinese_word_is_split_into_known_ones():
    tokens = Codec("zh", tokenized=False, is_target=False).encode("数据库和土豚")
    found = in_known_words(tokens, Vocabulary(["数", "据", "数据", "库", "土"]).__contains__)
    assert [(token.word, token.span) for token in found] == [
        ("数据", (0, 2)),
        ("库", (2, 3)),
        ("和", (3, 4)),
        ("土豚", (4, 6)),
    ]


def test_tokenized_text_is_not_split_into_sentences():
    assert split("It ran . It hid .", tokenized=True) == ["It ran . It hid ."]


def test_a_long_sentence_is_cut_at_punctuation_or_else_evenly():
    assert split("a b c, d e f g h i", max_tokens=8) == ["a b c,", "d e f g h i"]
    assert split("a b c d e f g h i", max_tokens=4) == ["a b c", "d e f", "g h i"]


@settings(derandomize=True, deadline=None, database=None)
@given(
    st.text('aB .,!"(。好😆\u2028', max_size=80), st.sampled_from(["en", "zh"]), st.integers(1, 9)
)
def test_no_token_is_lost(line, language, max_tokens):
    codec = Codec(language, tokenized=False, is_target=False)
    parts = [part.tokens for part in segments(line, codec.encode(line), codec, max_tokens)]
    assert [token for part in parts for token in part] == codec.encode(line)
    assert all(0 < len(part) <= max_tokens for part in parts)
