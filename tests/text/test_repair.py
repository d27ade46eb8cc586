import random

import pytest

from jethro.text.codec import Codec
from jethro.text.masking import Masker
from jethro.text.repair import Repairer, Slot


def repair(source, output, sources, languages="en en", familiar=()):
    """In `output`, `#2` copies the source's token 2. `sources` has each piece's link, or `-`."""
    own, other = languages.split()
    masker = Masker(own, other, "CJK" if own == "zh" else "LATIN", familiar=frozenset(familiar))
    tokens = masker.mask(Codec(own, tokenized=False, is_target=False).encode(source))
    slots = [
        Slot(tokens[int(word[1:])] if word[0] == "#" else word, {int(at)} if at != "-" else set())
        for word, at in zip(output.split(), sources, strict=True)
    ]
    return Repairer(masker).repair(slots, tokens)


def spelt(slots):
    return " ".join(slot.text for slot in slots)


@pytest.mark.parametrize(
    ("source", "output", "sources", "text"),
    [
        ("three", "3", "0", "3"),
        ("a 7", "8 A", "10", "7 A"),
        ("a -5", "A 5", "01", "A -5"),
        ("a 5", "A #1 5", "011", "A 5"),
        ("2 a", "two A", "01", "two 2 A"),
        ("a %s b", "B A", "20", "B A %s"),
        ("%s a", "X A", "-1", "X %s A"),
        ("a", "<b> %d A www.x.org", "--0-", "A"),
        ("a %s", "#1 A #1", "101", "%s A"),
        ("a b", "%s", "0", "a b"),
        ("a b", "#0 #0 #0 B", "0001", "a B"),
        ("a a b", "#0 #1 #1 #0 B", "01102", "a a B"),
        ("a b", "A A A A B", "00001", "A A B"),
        ("Zork zork", "#0 #1", "01", "Zork zork"),
        ("a a a", "A A A", "012", "A A A"),
    ],
)
def test_a_wrong_output_is_mended(source, output, sources, text):
    assert spelt(repair(source, output, sources)) == text


def test_only_what_the_search_left_out_is_marked():
    slots = repair("%s a {b}", "#0 A", "01")
    assert [(slot.text, slot.is_supplied) for slot in slots] == [
        ("%s", False),
        ("A", False),
        ("{b}", True),
    ]


@pytest.mark.parametrize(
    ("source", "text"),
    [
        ("%s a %d", "%s A %d"),
        ("{} a {:>4}", "{} A {:>4}"),
        ("</i> a <b>", "</i> A <b>"),
        ("%1$s a %2$d", "%2$d A %1$s"),
        ("%(b)s a {c}", "{c} A %(b)s"),
        ("<x1/> a <x2/>", "<x2/> A <x1/>"),
    ],
)
def test_what_counts_by_its_order_keeps_it(source, text):
    assert spelt(repair(source, "#2 A #0", "210")) == text


@pytest.mark.parametrize(
    ("languages", "source", "output", "sources"),
    [
        ("zh en", "价格是3万元", "The price is 30,000 yuan", "-0123"),
        ("zh en", "1.5亿", "150 million", "01"),
        ("zh en", "1.234亿", "123.4 million", "01"),
        ("zh en", "300万", "three million", "01"),
        ("en zh", "150 million", "1.5 亿", "01"),
        ("zh en", "6月", "June", "1"),
    ],
)
def test_a_magnitude_or_a_month_may_change_its_digits(languages, source, output, sources):
    assert spelt(repair(source, output, sources, languages)) == output


@pytest.mark.parametrize(
    ("languages", "source", "output", "sources", "text"),
    [
        ("zh en", "3万 猫", "three million cats", "012", "30,000 cats"),
        ("zh de", "10-20万 猫", "#0 Millionen Katzen", "012", "100.000-200.000 Katzen"),
        ("zh en", "有 2 亿 猫", "has second #2 cats", "0123", "has 200,000,000 cats"),
        ("en zh", "3 million cats", "3 万 猫", "012", "3,000,000 猫"),
        ("zh en", "6月", "month", "1", "6 month"),
    ],
)
def test_but_not_its_value(languages, source, output, sources, text):
    assert spelt(repair(source, output, sources, languages)) == text


@pytest.mark.parametrize(("output", "text"), [("URLs", "URLs"), ("url", "url"), ("X", "URL X")])
def test_a_word_that_the_corpus_copies_is_owed(output, text):
    assert spelt(repair("URL", output, "0", "zh en", ["URL"])) == text


def test_each_mask_appears_as_often_as_in_the_source():
    rng = random.Random(0)
    for _ in range(300):
        source = rng.choices(["1", "22", "%s", "{x}", "<b>", "a"], k=rng.randint(1, 7))
        copied = rng.choices(range(len(source)), k=rng.randint(0, 7))
        output, sources = " ".join(f"#{at}" for at in copied), "".join(map(str, copied))
        repaired = spelt(repair(" ".join(source), output, sources)).split()
        assert sorted(set(repaired) - {"a"}) == sorted(set(source) - {"a"})
        assert all(repaired.count(mask) == source.count(mask) for mask in set(source) - {"a"})
