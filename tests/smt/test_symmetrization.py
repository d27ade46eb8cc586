from itertools import product

import numpy as np
import pytest

from jethro.corpus.encoded import ParallelCorpus, Sentences
from jethro.smt.alignment.cells import UNLINKED
from jethro.smt.alignment.symmetrization import symmetrize


def merged(of_sources, of_targets, heuristic):
    source, target = Sentences.of(of_sources), Sentences.of(of_targets)
    choices = source.ids.astype(np.int16), target.ids.astype(np.int16)
    links = symmetrize(ParallelCorpus(source, target), *choices, heuristic)
    return [[tuple(link) for link in links[pair].tolist()] for pair in range(len(source))]


def by_definition(of_source, of_target, heuristic):
    forward = {(i, j) for j, i in enumerate(of_target) if i != UNLINKED}
    backward = {(i, j) for i, j in enumerate(of_source) if j != UNLINKED}
    links = forward & backward

    def unlinked(i, j):
        return i not in {link[0] for link in links}, j not in {link[1] for link in links}

    before = None
    while links != before:
        before = set(links)
        for i, j in sorted(forward | backward):
            if any(unlinked(i, j)) and links & set(product([i - 1, i, i + 1], [j - 1, j, j + 1])):
                links.add((i, j))
    needed = all if heuristic.endswith("-and") else any
    for link in sorted(forward) + sorted(backward):
        if needed(unlinked(*link)):
            links.add(link)
    return sorted(links)


@pytest.mark.parametrize("heuristic", ["grow-diag-final", "grow-diag-final-and"])
def test_random_links_merge_as_defined(heuristic):
    rng = np.random.default_rng(0)
    shapes = rng.integers(0, 9, size=(1000, 2))
    of_sources = [rng.integers(UNLINKED, columns, size=rows) for rows, columns in shapes]
    of_targets = [rng.integers(UNLINKED, rows, size=columns) for rows, columns in shapes]
    expected = [
        by_definition(*choices, heuristic) for choices in zip(of_sources, of_targets, strict=True)
    ]
    assert merged(of_sources, of_targets, heuristic) == expected


@pytest.mark.parametrize(
    ("heuristic", "expected"),
    [
        ("grow-diag-final-and", [(0, 0), (1, 1), (1, 2), (4, 4)]),
        ("grow-diag-final", [(0, 0), (1, 1), (1, 2), (3, 0), (4, 4)]),
    ],
)
def test_worked_example(heuristic, expected):
    # 0-0 is agreed, and grows to 1-1 and then 1-2. 3-0 and 4-4 touch nothing.
    of_source = [0, 2, UNLINKED, 0, UNLINKED]
    of_target = [0, 1, UNLINKED, UNLINKED, 4]
    assert merged([of_source], [of_target], heuristic) == [expected]
