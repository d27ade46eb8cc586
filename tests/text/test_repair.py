import random

import pytest

from jethro.text.codec import Codec
from jethro.text.repair import Repairer
from jethro.text.vocabulary import Vocabulary


def repair(source, output, links, languages="en en", known="a the", tokenized=False):
    """In `output`, `#2` is a copy of the source token at position 2."""
    source_codec, target_codec = (
        Codec(language, tokenized, is_target=bool(side))
        for side, language in enumerate(languages.split())
    )
    tokens = source_codec.encode(source)
    pieces = [tokens[int(word[1:])] if word[0] == "#" else word for word in output.split()]
    repairer = Repairer(source_codec, target_codec, Vocabulary(known.split()))
    pieces, links = repairer.repair(pieces, links, tokens)
    return target_codec.decode(pieces, tokens).text, links


def linked(sources):
    """Links from each piece's source position, or `-` for none."""
    return [(int(source), at) for at, source in enumerate(sources) if source != "-"]


@pytest.mark.parametrize(
    ("source", "output", "links", "text", "repaired_links"),
    [
        ("a 2,000", "A 2.000", [(0, 0), (1, 1)], "A 2.000", [(0, 0), (1, 1)]),
        ("3 a", "3rd A", [(0, 0), (1, 1)], "3rd A", [(0, 0), (1, 1)]),
        ("three", "3", [(0, 0)], "3", [(0, 0)]),
        ("a 7", "8 A", [(0, 1), (1, 0)], "7 A", [(0, 1), (1, 0)]),
        ("a %s b", "B A", [(0, 1), (2, 0)], "B A %s", [(0, 1), (1, 2), (2, 0)]),
        ("%s a", "X A", [(1, 1)], "X %s A", [(0, 1), (1, 2)]),
        ("1 2 3", "", [], "1 2 3", [(0, 0), (1, 1), (2, 2)]),
        ("a", "<b> %d A www.x.org", [(0, 2)], "A", [(0, 0)]),
        ("a 5", "5 A 5", [(0, 1), (1, 2)], "A 5", [(0, 0), (1, 1)]),
    ],
)
def test_repairs(source, output, links, text, repaired_links):
    assert repair(source, output, links) == (text, repaired_links)


@pytest.mark.parametrize(
    ("languages", "source", "output", "sources"),
    [
        ("zh en", "价格是3万元", "The price is 30,000 yuan", "-0123"),
        ("en zh", "price is 30,000 yuan", "价格 是 3 万元", "0123"),
        ("zh en", "1.5亿", "150 million", "01"),
        ("zh en", "1.234亿", "123.4 million", "01"),
        ("zh en", "300万", "three million", "01"),
        ("en zh-TW", "30,000", "3 萬", "00"),
        ("en de", "2,500,000", "2,5 Millionen", "00"),
        ("en zh", "May 5", "5 月 5 日", "0011"),
        ("en zh", "May 5", "5 月 5 日", "-011"),
        ("zh en", "6月1日", "June 1", "02"),
        ("zh en", "6月1日", "June first", "12"),
        ("zh en", "5月5日", "May 5", "02"),
        ("de en", "2 Hunde", "two dogs", "01"),
        ("de en", "21 Hunde", "twenty ￭-￭ one dogs", "0001"),
        ("en zh", "2 dogs", "两只 狗", "01"),
        ("en zh", "the 23rd", "23 日", "11"),
        ("en de", "1.5 1,234.5", "1,5 1.234,5", "01"),
        ("en de", "5% a", "5 Prozent A", "001"),
        ("en zh", "$5", "5 美元", "0-"),
        ("en en", "five 5", "5 5", "01"),
    ],
)
def test_a_number_in_another_form_is_kept(languages, source, output, sources):
    target = Codec(languages.split()[1], tokenized=False, is_target=True)
    expected = target.decode(output.split()).text
    assert repair(source, output, linked(sources), languages)[0] == expected


@pytest.mark.parametrize(
    ("source", "output", "sources", "text"),
    [
        ("1.5", "15", "0", "1.5"),
        ("0.125", "125", "0", "0.125"),
        ("3.10", "3.1", "0", "3.10"),
        ("a -5", "A 5", "01", "A -5"),
        ("£2,000 a", "2,000 A", "01", "£2,000 A"),
        ("a 5%", "A", "0", "A 5%"),
        ("2 a", "three A", "11", "2 three A"),
        ("a b c 5", "may B C", "012", "may B C 5"),
        ("a 5", "A 5 5", "011", "A 5"),
        ("a", "", "", "a"),
        ("a b", "%s", "0", "a b"),
        ("a b", "#0 #0 #0 B", "0001", "a B"),
        ("a a b", "#0 #1 #1 #0 B", "01102", "a a B"),
        ("a b a", "#0 #0 B #2", "0012", "a B a"),
    ],
)
def test_a_wrong_output_is_mended(source, output, sources, text):
    assert repair(source, output, linked(sources))[0] == text


@pytest.mark.parametrize("language", ["gn", "xx", "my_own-1"])
def test_a_language_without_number_words_keeps_the_figure(language):
    assert repair("2 a", "A", [(1, 0)], f"{language} {language}")[0] == "2 A"


@pytest.mark.parametrize(
    ("language", "known", "word", "is_owed"),
    [
        *[("en", "a", w, True) for w in ["A7", "maxRetryCount", "😆", "क्या", "|||", "max_size"]],
        *[("en", "a", w, False) for w in ["aardvark", "Smith", "NASA", "café", "¿"]],
        ("en", "a iOS", "iOS", False),
        ("zh", "猫", "Smith", True),
        ("zh", "猫", "さくら", True),
        ("zh", "猫", "土豚", False),
        ("ja", "猫", "コーヒー", False),
        ("sr", "a", "pas", False),
        ("sr", "и", "pas", True),
    ],
)
def test_only_foreign_unknown_tokens_are_owed(language, known, word, is_owed):
    text, _ = repair(f"{known.split()[0]} {word}", "X", [(0, 0)], f"{language} en", known)
    assert text == (f"X {word}" if is_owed else "X")


def test_tokenized_text_is_left_alone():
    assert repair("a 7", "%s", [(0, 0)], tokenized=True) == ("%s", [(0, 0)])
    assert repair("A7", "", [], tokenized=True) == ("", [])


def test_each_mask_appears_as_often_as_in_the_source():
    rng = random.Random(0)
    masks = ["1", "22", "%s", "{x}", "<b>"]
    for _ in range(300):
        source, output = (rng.choices([*masks, "a"], k=rng.randint(1, 7)) for _ in range(2))
        links = [(rng.randrange(len(source)), at) for at in range(len(output))]
        repaired = repair(" ".join(source), " ".join(output), links)[0].split()
        assert repaired.count("a") == output.count("a") or repaired == source
        for mask in masks:
            if mask.isdigit():  # It may also translate a word.
                assert repaired.count(mask) >= source.count(mask)
            else:
                assert repaired.count(mask) == source.count(mask)
