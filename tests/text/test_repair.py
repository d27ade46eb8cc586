import random

import pytest

from jethro.text.codec import Codec
from jethro.text.repair import restore_masks


def repair(source, output, links, tokenized=False):
    codec = Codec("en", tokenized, is_target=False)
    tokens = codec.encode(source)
    pieces, links = restore_masks(output.split(), links, tokens)
    return codec.decode(pieces, tokens).text, links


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


def test_tokenized_text_is_left_alone():
    assert repair("a 7", "%s", [(0, 0)], tokenized=True) == ("%s", [(0, 0)])


def test_each_mask_appears_as_often_as_in_the_source():
    rng = random.Random(0)
    masks = ["1", "22", "%s", "{x}", "<b>"]
    for _ in range(300):
        source, output = (rng.choices([*masks, "a"], k=rng.randint(1, 7)) for _ in range(2))
        links = [(rng.randrange(len(source)), at) for at in range(len(output))]
        repaired = repair(" ".join(source), " ".join(output), links)[0].split()
        assert repaired.count("a") == output.count("a")
        for mask in masks:
            if mask in source or not mask.isdigit():
                assert repaired.count(mask) == source.count(mask)
