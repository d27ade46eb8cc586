from collections import Counter

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sacrebleu import corpus_bleu, corpus_chrf

from jethro.corpus.encoded import ParallelCorpus, Sentences
from jethro.reranking.agreement import expected_matches
from jethro.reranking.coverage import Coverage
from jethro.reranking.objective import objective, statistics_of
from jethro.reranking.pooling import FEATURES, Pooled
from jethro.reranking.tuning import tune_ranking
from jethro.smt.alignment.links import Links
from jethro.smt.rules.lexicon import Lexicon
from jethro.text.vocabulary import UNK


def ngrams(words):
    return Counter(
        tuple(words[at : at + n]) for n in range(1, 5) for at in range(len(words) - n + 1)
    )


@given(st.lists(st.lists(st.integers(3, 5), min_size=1, max_size=9), min_size=1, max_size=5))
def test_agreement_is_the_expected_number_of_clipped_matches(lists):
    chances = np.random.default_rng(0).random((2, len(lists)), dtype=np.float32)
    matches = np.array([[(ngrams(a) & ngrams(b)).total() for a in lists] for b in lists])
    found = expected_matches(Sentences.of(lists), chances, 4).sum(axis=0)
    assert found == pytest.approx(chances @ matches, rel=1e-5)


def test_the_objective_is_made_of_sacrebleus_bleu_and_chrf():
    rng, words = np.random.default_rng(0), ["a", "cat", "cats", "sat", "on", "mats"]
    outputs, references = rng.choice(words, (30, 7)).tolist(), rng.choice(words, (30, 8)).tolist()
    lines, wanted = [*map(" ".join, outputs)], [[*map(" ".join, references)]]
    bleu, chrf = corpus_bleu(lines, wanted, smooth_method="none"), corpus_chrf(lines, wanted)
    statistics = statistics_of([[each] for each in outputs], references)
    assert bleu.score > 0
    assert objective(statistics) == pytest.approx(bleu.score * (chrf.score / 100) ** 3)


def test_coverage_punishes_a_dropped_word_one_way_and_an_added_word_the_other():
    corpus = ParallelCorpus(Sentences.of([[3, 4]]), Sentences.of([[5, 6, 7]]))
    coverage = Coverage(Lexicon.count(corpus, Links.of([[(0, 0), (1, 1)]]), 8, 8))
    source, words = np.array([3, 4, UNK], np.int32), np.array([5, 6, UNK, 7], np.int32)
    is_copy = np.zeros((3, 4), dtype=bool)
    is_copy[2, 2] = True
    whole, dropped, added = [0, 1, 2], [0, 2], [0, 1, 2, 3]

    scores = coverage.scores(source, words, is_copy, Sentences.of([whole, dropped, added]))

    sure, none = np.log(1.01), np.log(0.01)
    expected = [[3 * sure, 2 * sure + none, 3 * sure], [3 * sure, 2 * sure, 3 * sure + none]]
    assert scores == pytest.approx(np.array(expected), abs=1e-5)


@pytest.mark.parametrize("telling", [0, 1 + FEATURES.index("statistical")])
def test_tuning_follows_whichever_model_knows_the_best_translation(telling):
    rng, pools, references = np.random.default_rng(0), [], []
    for _ in range(200):
        reference = rng.permutation(list("abcdefgh")).tolist()
        rights = rng.permutation([2, 4, 6, 8])
        features = rng.normal(size=(4, 1 + len(FEATURES))).astype(np.float32)
        features[:, telling] = rights
        pools.append(Pooled([], [(*reference[:n], *"z" * (8 - n)) for n in rights], features))
        references.append(reference)
    weights, bleu = tune_ranking(pools, references, seed=1)
    assert weights.argmax() == telling
    assert bleu > 98
