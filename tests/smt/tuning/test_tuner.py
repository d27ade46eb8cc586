from dataclasses import replace

import numpy as np
import pytest

from jethro import _native
from jethro.corpus.encoded import Sentences
from jethro.corpus.hypothesis import Hypothesis
from jethro.smt.tuning.bleu import bleu_statistics, corpus_bleu
from jethro.smt.tuning.candidates import Candidates
from jethro.smt.tuning.pool import Pool
from jethro.smt.tuning.tuner import TuningSettings, tune

TRUE_WEIGHTS = np.array([0.5, -0.3, 0.2, 0.0, 0.0])
INITIAL = np.array([1.0, 1.0, -1.0, 1.0, 0.01])
TUNABLE = np.array([True, True, True, True, False])


class Task:
    """Fixed candidates, with more mistakes the lower `TRUE_WEIGHTS` scores them."""

    def __init__(self, sentences, candidates, seed=0, whole_features=False):
        random = np.random.default_rng(seed)
        self.references = Sentences.of(random.integers(3, 50, (sentences, 12)))
        self.features = random.standard_normal((sentences, candidates, 5)).astype(np.float32)
        if whole_features:
            self.features = self.features.round()
        self.lists = [
            [self.damaged(reference, row, random) for row in rows]
            for reference, rows in zip(self.references, self.features, strict=True)
        ]
        self.tried = []

    @staticmethod
    def damaged(reference, features, random):
        wrong = random.random(12) < 0.35 - 0.2 * (features @ TRUE_WEIGHTS)
        words = np.where(wrong, 99, reference)[: random.integers(10, 13)]
        return Hypothesis(tuple(words.tolist()), 0.0, (), features=tuple(features.tolist()))

    def decode(self, weights, nbest):
        self.tried.append(weights)
        ranks = np.argsort(-self.features @ weights, kind="stable")[:, :nbest]
        lists = [[row[i] for i in best] for row, best in zip(self.lists, ranks, strict=True)]
        return Candidates.of_hypotheses(lists)

    def bleu(self, weights):
        return corpus_bleu(bleu_statistics(self.decode(weights, 1), self.references, 1))

    def tune(self, seed=0, threads=1, **settings):
        chosen = TuningSettings(nbest=10, **settings)
        return tune(self.decode, self.references, INITIAL, TUNABLE, chosen, seed, threads)


def add(pool, lists, references):
    candidates = Candidates.of_hypotheses(lists)
    return pool.add(candidates, bleu_statistics(candidates, references, threads=1))


each_optimizer = pytest.mark.parametrize("optimizer", ["expected-bleu", "mert", "mira"])


@pytest.mark.parametrize("whole_features", [False, True], ids=["distinct", "tied"])
@pytest.mark.parametrize("seed", range(6))
def test_line_search_finds_the_best_of_a_dense_scan(seed, whole_features):
    task = Task(6, 25, seed, whole_features)
    pool = Pool(6, 5)
    add(pool, task.lists, task.references)
    start, direction = np.random.default_rng(seed).standard_normal((2, 5))
    direction = 3 * (np.eye(5)[seed % 5] if whole_features else direction)

    arrays = pool.features, pool.statistics, pool.offsets
    [found] = _native.climb(*arrays, np.arange(6)[None], start[None], direction[None, None], 1)

    scan = start + np.linspace(-1, 1, 10_001)[:, None] * direction
    _, distinct = np.unique((task.features @ scan.T).argmax(axis=1), axis=1, return_index=True)
    assert task.bleu(found) == max(task.bleu(weights) for weights in scan[distinct])


def test_pool_merges_duplicates_within_a_sentence():
    first = Hypothesis((3,), 0.0, (), features=(1.0, 2.0))
    other_features, other_words = replace(first, features=(5.0, 6.0)), replace(first, words=(4,))
    pool, references = Pool(2, 2), Sentences.of([[3], [3]])

    assert add(pool, [[first, first], [first]], references) == 2
    assert add(pool, [[other_features, first], [other_words]], references) == 2
    assert add(pool, [[first], [other_words]], references) == 0
    assert pool.offsets.tolist() == [0, 2, 4]
    assert pool.features.tolist() == [[1, 5, 1, 1], [2, 6, 2, 2]]
    assert pool.statistics[:, 0].tolist() == [1, 1, 1, 0]


@each_optimizer
def test_recovers_the_weights_that_made_the_data(optimizer):
    tuned = Task(150, 40).tune(optimizer=optimizer)
    assert tuned.weights[TUNABLE] == pytest.approx(TRUE_WEIGHTS[TUNABLE], abs=0.1)
    assert np.abs(tuned.weights[TUNABLE]).sum() == pytest.approx(1)
    assert tuned.weights[-1] == INITIAL[-1]


def test_keeps_the_best_decoded_weights_and_stops_when_they_stay_best():
    task = Task(30, 200)
    honest = task.decode
    # From the third round, the search returns the worst candidates.
    task.decode = lambda weights, n: honest(weights if len(task.tried) < 2 else -weights, n)
    tuned = task.tune(patience=2)

    assert tuned.rounds == len(task.tried) == 4
    assert np.array_equal(tuned.weights, task.tried[1])
    task.decode = honest
    assert tuned.bleu == task.bleu(tuned.weights)


def test_prefers_later_weights_that_trail_only_by_chance():
    references = Sentences.of([range(3, 403)])
    tried = []

    def decode(weights, nbest):
        tried.append(weights)
        mistakes = [9, 1, 2, 3][len(tried) - 1]
        words = [0] * mistakes + list(range(3 + mistakes, 403))
        lists = [Hypothesis(tuple(words), 0.0, (), features=(len(tried), 1.0))]
        return Candidates.of_hypotheses([lists])

    settings = TuningSettings(max_rounds=4)
    tuned = tune(decode, references, np.ones(2), np.ones(2, bool), settings, 0, 1)
    assert len(tried) == 4
    assert tuned.bleu == pytest.approx(99.5, abs=0.01)  # of 97.75, 99.75, 99.5 and 99.25


def test_expected_bleu_is_moved_less_by_the_choice_of_dev_than_mert():
    def error(optimizer):
        found = [Task(25, 40, seed).tune(optimizer=optimizer).weights for seed in range(12)]
        return np.square(np.array(found) - TRUE_WEIGHTS)[:, TUNABLE].mean()

    assert error("expected-bleu") < error("mert")


def test_outlasts_a_bad_start():
    task = Task(30, 200)
    honest = task.decode
    task.decode = lambda weights, n: honest(-weights if len(task.tried) == 1 else weights, n)
    assert task.tune(patience=1).rounds > 2


@each_optimizer
def test_depends_on_the_seed_and_not_on_the_thread_count(optimizer):
    def weights(seed, threads):
        return Task(30, 30).tune(seed, threads, optimizer=optimizer).weights

    assert np.array_equal(weights(seed=1, threads=1), weights(seed=1, threads=3))
    assert not np.array_equal(weights(seed=1, threads=1), weights(seed=2, threads=1))


def test_mira_finds_the_few_features_that_matter_among_many():
    rng = np.random.default_rng(0)
    task = Task(200, 20)
    noise = rng.standard_normal((200, 20, 200))
    task.features = np.concatenate([task.features, noise], axis=2)
    task.lists = [
        [replace(each, features=tuple(row)) for each, row in zip(kbest, rows, strict=True)]
        for kbest, rows in zip(task.lists, task.features, strict=True)
    ]
    settings = TuningSettings(optimizer="mira", nbest=20, max_rounds=2)
    tuned = tune(task.decode, task.references, np.ones(205), np.ones(205, bool), settings, 0, 1)
    assert np.argsort(-np.abs(tuned.weights))[:3].tolist() == [0, 1, 2]


@each_optimizer
@pytest.mark.parametrize("sentences", [0, 1, 2])
def test_keeps_the_initial_weights_when_nothing_matches(sentences, optimizer):
    task = Task(sentences, 30)
    task.references = Sentences.of([[77, 78]] * sentences)
    tuned = task.tune(optimizer=optimizer)
    assert tuned.bleu == 0
    assert tuned.weights == pytest.approx([0.25, 0.25, -0.25, 0.25, 0.01])
