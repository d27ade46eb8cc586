"""The native forward-backward pass against a sum over every alignment."""

from itertools import pairwise, product

import numpy as np
import pytest

from jethro.corpus.encoded import ParallelCorpus, Sentences
from jethro.smt.alignment.bitext import UNLINKED, Bitext
from jethro.smt.alignment.model import JUMPS, Model

WORDS = 7
NULL = None
SHAPES = [(1, 1), (1, 4), (4, 1), (2, 3), (4, 3), (4, 4), (3, 2)]


def jumps_of(path, given):
    """Each (from, to), from before the sentence to past it. NULL does not move."""
    return pairwise([-1, *(position for position in path if position is not NULL), given])


def jump_index(start, end):
    return end - start - JUMPS[0]


def path_probability(model, emitted, entries, path):
    given = entries.shape[1]
    probability = 1.0
    for j, i in enumerate(path):
        if i is NULL:
            probability *= model.null_probability * float(model.from_null[emitted[j]])
        else:
            probability *= (1 - model.null_probability) * float(model.translation[entries[j, i]])
    if len(model.jumps) == 0:
        return probability / given ** sum(i is not NULL for i in path)
    for start, end in jumps_of(path, given):
        possible = sum(model.jumps[jump_index(start, other)] for other in range(given + 1))
        probability *= model.jumps[jump_index(start, end)] / possible
    return probability


def enumerate_alignments(model, emitted, entries):
    """The posteriors of links [emitted, given], and the expected jumps."""
    given = entries.shape[1]
    paths = list(product([NULL, *range(given)], repeat=len(emitted)))
    weights = np.array([path_probability(model, emitted, entries, path) for path in paths])
    links, jumps = np.zeros(entries.shape), np.zeros(len(JUMPS))
    for path, weight in zip(paths, weights / weights.sum(), strict=True):
        for j, i in enumerate(path):
            if i is not NULL:
                links[j, i] += weight
        for start, end in jumps_of(path, given):
            jumps[jump_index(start, end)] += weight
    return links, jumps[: len(model.jumps)]


def entries_by_pair(corpus, bitext):
    words = zip(bitext.source_words, bitext.target_words, strict=True)
    entry_of = {pair: entry for entry, pair in enumerate(words)}
    for source, target in zip(corpus.source, corpus.target, strict=True):
        yield source, target, np.array([[entry_of[s, t] for t in target] for s in source])


@pytest.fixture
def corpus():
    rng = np.random.default_rng(0)
    return ParallelCorpus(
        *(
            Sentences.of(rng.integers(WORDS, size=length) for length in lengths)
            for lengths in zip(*SHAPES, strict=True)
        )
    )


@pytest.fixture
def bitext(corpus):
    return Bitext(corpus)


@pytest.fixture(params=[0, len(JUMPS)], ids=["ibm1", "hmm"])
def models(request, bitext):
    rng = np.random.default_rng(1)
    return [
        Model(
            translation=rng.random(len(bitext.source_words), dtype=np.float32),
            from_null=rng.random(WORDS, dtype=np.float32),
            jumps=rng.random(request.param),
            null_probability=null_probability,
        )
        for null_probability in (0.1, 0.3)
    ]


def test_entries_are_the_distinct_cooccurring_words(corpus, bitext):
    pairs = zip(corpus.source, corpus.target, strict=True)
    expected = {words for source, target in pairs for words in product(source, target)}
    assert sorted(zip(bitext.source_words, bitext.target_words, strict=True)) == sorted(expected)


def test_counts_equal_those_of_all_alignments(corpus, bitext, models):
    forward, backward = models
    links = np.zeros(len(bitext.source_words))
    nulls, jumps = np.zeros((2, WORDS)), np.zeros((2, len(forward.jumps)))
    for source, target, entries in entries_by_pair(corpus, bitext):
        of_target, target_jumps = enumerate_alignments(forward, target, entries.T)
        of_source, source_jumps = enumerate_alignments(backward, source, entries)
        agreed = of_source * of_target.T
        np.add.at(links, entries, agreed)
        np.add.at(nulls[0], target, 1 - agreed.sum(axis=0))
        np.add.at(nulls[1], source, 1 - agreed.sum(axis=1))
        jumps += target_jumps, source_jumps

    for direction, counts in enumerate(bitext.expected_counts(forward, backward, threads=1)):
        np.testing.assert_allclose(counts.links, links, atol=1e-5)
        np.testing.assert_allclose(counts.nulls, nulls[direction], atol=1e-5)
        np.testing.assert_allclose(counts.jumps, jumps[direction], atol=1e-5)


@pytest.mark.parametrize("emits_target", [True, False])
def test_choices_are_the_likeliest_links_that_reach_the_threshold(
    corpus, bitext, models, emits_target
):
    model, expected = models[0], []
    for source, target, entries in entries_by_pair(corpus, bitext):
        emitted, grid = (target, entries.T) if emits_target else (source, entries)
        links, _ = enumerate_alignments(model, emitted, grid)
        expected += [row.argmax() if row.max() >= 0.45 else UNLINKED for row in links]
    assert UNLINKED in expected
    choices = bitext.choices(model, emits_target=emits_target, threshold=0.45, threads=1)
    assert choices.tolist() == expected
