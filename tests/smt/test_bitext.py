"""The native forward-backward pass against a sum over every alignment."""

from itertools import pairwise, product

import numpy as np
import pytest

from jethro.corpus.encoded import Sentences
from jethro.smt.alignment.bitext import Bitext, Text
from jethro.smt.alignment.cells import UNLINKED
from jethro.smt.alignment.model import JUMPS, Model

WORDS, LEVELS = 7, 3
NULL = None
SHAPES = [(1, 1), (1, 4), (4, 1), (2, 3), (4, 3), (4, 4), (3, 2)]


def jumps_of(path, given):
    """Each (from, to), from before the sentence to past it. NULL does not move."""
    return pairwise([-1, *(position for position in path if position is not NULL), given])


def jump_index(start, end):
    return end - start - JUMPS[0]


def emission(model, entry, emitted, given, own):
    *links, likeness = model.entries[entry].tolist()
    probability = float(emitted[-1]) + likeness
    for level in range(LEVELS):
        between, in_all = max(links[level] - own, 0), max(given[level] - own, 0)
        smoothed = between * emitted[LEVELS + level] + model.smoothing * probability
        probability = smoothed / (in_all + model.smoothing)
    return probability


def path_probability(jumps, emissions, nulls, path):
    given = emissions.shape[1]
    probability = np.prod([nulls[j] if i is NULL else emissions[j, i] for j, i in enumerate(path)])
    if len(jumps) == 0:
        return probability / given ** sum(i is not NULL for i in path)
    for start, end in jumps_of(path, given):
        possible = sum(jumps[jump_index(start, other)] for other in range(given + 1))
        probability *= jumps[jump_index(start, end)] / possible
    return probability


def enumerate_alignments(model, jumps, emitted, given, entries, beliefs):
    """The posteriors of links [emitted, given], and the expected jumps."""
    emissions = np.zeros(entries.shape)
    for j, i in np.ndindex(entries.shape):
        emissions[j, i] = emission(model, entries[j, i], emitted[j], given[i], beliefs[j, i])
    emissions, nulls = (
        (1 - model.null_probability) * emissions,
        model.null_probability * emitted[:, -1],
    )

    paths = list(product([NULL, *range(len(given))], repeat=len(emitted)))
    weights = np.array([path_probability(jumps, emissions, nulls, path) for path in paths])
    links, made = np.zeros(entries.shape), np.zeros(len(JUMPS))
    for path, weight in zip(paths, weights / weights.sum(), strict=True):
        for j, i in enumerate(path):
            if i is not NULL:
                links[j, i] += weight
        for start, end in jumps_of(path, len(given)):
            made[jump_index(start, end)] += weight
    return links, made[: len(jumps)]


def infer_each_pair(bitext, model):
    """The entries and beliefs of its cells, and what each direction infers."""
    words = zip(bitext.source_words, bitext.target_words, strict=True)
    entry_of, beliefs = {pair: entry for entry, pair in enumerate(words)}, iter(bitext.beliefs)
    for source, target in zip(bitext.corpus.source, bitext.corpus.target, strict=True):
        entries = np.array([[entry_of[s, t] for t in target] for s in source])
        own = np.array([[next(beliefs) for _ in target] for _ in source])
        f, e = model.source_words[source], model.target_words[target]
        forward = enumerate_alignments(model, model.jumps[0], e, f, entries.T, own.T)
        yield entries, own, forward, enumerate_alignments(model, model.jumps[1], f, e, entries, own)


@pytest.fixture
def bitext():
    rng = np.random.default_rng(0)
    sides = (
        Sentences.of(rng.integers(WORDS, size=length) for length in lengths)
        for lengths in zip(*SHAPES, strict=True)
    )
    bitext = Bitext(*(Text(side, list("abcdefg")) for side in sides))
    bitext.beliefs[:] = rng.random(len(bitext.beliefs))
    return bitext


@pytest.fixture(params=[0, len(JUMPS)], ids=["ibm1", "hmm"])
def model(request, bitext):
    rng = np.random.default_rng(1)
    return Model(
        2 * rng.random((len(bitext.source_words), LEVELS + 1), dtype=np.float32),
        *2 * rng.random((2, WORDS, 2 * LEVELS + 1), dtype=np.float32),
        jumps=rng.random((2, request.param)),
        null_probability=0.2,
        smoothing=0.7,
    )


def test_entries_are_the_distinct_cooccurring_words(bitext):
    pairs = zip(bitext.corpus.source, bitext.corpus.target, strict=True)
    expected = {words for source, target in pairs for words in product(source, target)}
    assert sorted(zip(bitext.source_words, bitext.target_words, strict=True)) == sorted(expected)


def test_counts_equal_those_of_all_alignments(bitext, model):
    links, jumps = np.zeros(len(bitext.source_words)), np.zeros(model.jumps.shape)
    for entries, own, forward, backward in infer_each_pair(bitext, model):
        np.add.at(links, entries, 0.4 * own + 0.6 * forward[0].T * backward[0])
        jumps += forward[1], backward[1]

    found_links, found_jumps = bitext.update_beliefs(model, step=0.6)
    np.testing.assert_allclose(found_links, links, atol=1e-5)
    np.testing.assert_allclose(found_jumps, jumps, atol=1e-5)
    assert bitext.beliefs.sum() == pytest.approx(links.sum())


def test_choices_are_the_likeliest_links_that_reach_the_threshold(bitext, model):
    of_source, of_target = [], []
    for _, _, forward, backward in infer_each_pair(bitext, model):
        for choices, (links, _) in [(of_target, forward), (of_source, backward)]:
            choices += [row.argmax() if row.max() >= 0.45 else UNLINKED for row in links]
    assert UNLINKED in of_source
    assert [side.tolist() for side in bitext.cells.choices(bitext.beliefs, model, 0.45, 1)] == [
        of_source,
        of_target,
    ]
