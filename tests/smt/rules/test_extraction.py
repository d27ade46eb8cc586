from collections import Counter

import pytest
from rule_reference import (
    DISCONTINUOUS,
    MONOTONE,
    SWAP,
    Occurrence,
    encode,
    occurrences,
    random_pairs,
)

from jethro.smt.alignment.links import Links
from jethro.smt.rules.extraction import extract
from jethro.smt.rules.settings import RuleSettings


def extracted(pairs, max_length):
    corpus, links = encode(pairs)
    found = extract(corpus, links, RuleSettings(max_length))

    sources, targets = (
        found.source.symbols(corpus.source.ids),
        found.target.symbols(corpus.target.ids),
    )

    def inner(alignment):
        rows = found.links[found.link_offsets[alignment] : found.link_offsets[alignment + 1]]
        return tuple(map(tuple, rows.tolist()))

    return [
        Occurrence(
            tuple(sources[row].tolist()),
            tuple(targets[row].tolist()),
            inner(alignment),
            found.previous[row],
            found.next[row],
        )
        for row, alignment in enumerate(found.alignments)
    ]


@pytest.mark.parametrize("max_length", [1, 2, 4, 7])
def test_finds_exactly_the_consistent_pairs(max_length):
    pairs = random_pairs(seed=max_length, count=120, words=30, longest=9)
    expected = Counter(found for pair in pairs for found in occurrences(*pair, max_length))
    assert Counter(extracted(pairs, max_length)) == expected


def test_shards_join_without_loss():
    pairs = random_pairs(seed=0, count=4500, longest=3)
    expected = Counter(found for pair in pairs for found in occurrences(*pair, 3))
    assert Counter(extracted(pairs, 3)) == expected


def test_orientations_of_a_swapped_adjective():
    the, red, house, la, maison, rouge = range(3, 9)
    pair = [the, red, house], [la, maison, rouge], [(0, 0), (1, 2), (2, 1)]
    assert {found.source: (found.previous, found.next) for found in extracted([pair], 2)} == {
        (the,): (MONOTONE, DISCONTINUOUS),
        (house,): (DISCONTINUOUS, SWAP),
        (red,): (SWAP, DISCONTINUOUS),
        (red, house): (MONOTONE, MONOTONE),
    }


@pytest.mark.parametrize("rows", [[[(2, 0)]], [[(0, 1)]], [[(-1, 0)]], [], [[], []]])
def test_refuses_the_links_of_another_corpus(rows):
    corpus, _ = encode([([3, 4], [3], [])])
    with pytest.raises(ValueError, match="link"):
        extract(corpus, Links.of(rows), RuleSettings())
