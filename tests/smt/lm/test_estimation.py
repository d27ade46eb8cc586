import math
from collections import Counter, defaultdict

import numpy as np
import pytest

from jethro import spilling
from jethro.corpus.encoded import Sentences
from jethro.smt.lm import counting
from jethro.smt.lm.estimation import LanguageModelSettings, estimate, estimate_discounts
from jethro.smt.lm.model import LanguageModel
from jethro.text.vocabulary import BOS, EOS, FIRST_WORD, UNK
from jethro.workers import Workers

ORDERS = range(1, 7)


def zipf_text(seed, size):
    random = np.random.default_rng(seed)
    lengths = random.integers(0, 9, size)
    return [(FIRST_WORD + random.zipf(1.5, length) % 150).tolist() for length in lengths]


TEXTS = {
    "zipf": zipf_text(0, 400),
    "with unk": [[word if word < 20 else UNK for word in row] for row in zipf_text(1, 200)],
    "no singletons": zipf_text(2, 5) * 3,
    "one word": [[7]],
    "one empty sentence": [[]],
    "nothing": [],
}
every_model = pytest.mark.parametrize(("name", "order"), [(t, n) for t in TEXTS for n in ORDERS])


def train(text, order, threads=1):
    return estimate(Sentences.of(text), LanguageModelSettings(order), Workers(threads))


class PlainKneserNey:
    """Chen and Goodman's recursion over dictionaries, with no backoff weights and no state."""

    def __init__(self, text, order):
        self.order = order
        self.vocabulary = {word for row in text for word in row} | {UNK, EOS}
        raw = Counter(
            row[start:end]
            for row in [(BOS, *row, EOS) for row in text]
            for end in range(2, len(row) + 1)
            for start in range(max(end - order, 0), end)
        )
        predecessors = Counter(ngram[1:] for ngram in raw)
        self.counts = {
            ngram: count if len(ngram) == order or ngram[0] == BOS else predecessors[ngram]
            for ngram, count in raw.items()
        }
        self.followers = defaultdict(dict)
        for ngram, count in self.counts.items():
            self.followers[ngram[:-1]][ngram[-1]] = count
        self.discounts = [self.discounts_of(length) for length in range(1, order + 1)]

    def discounts_of(self, length):
        n = Counter(count for ngram, count in self.counts.items() if len(ngram) == length)
        if n[1] and n[2] and n[3]:
            y = n[1] / (n[1] + 2 * n[2])
            found = [1 - 2 * y * n[2] / n[1], 2 - 3 * y * n[3] / n[2], 3 - 4 * y * n[4] / n[3]]
            if min(found) > 0:
                return [0, *found]
        return [0, 0.5, 1, 1.5]

    def probability(self, context, word):
        lower = self.probability(context[1:], word) if context else 1 / len(self.vocabulary)
        followers, discounts = self.followers[context], self.discounts[len(context)]
        if not followers:
            return lower
        count = followers.get(word, 0)
        freed = sum(discounts[min(other, 3)] for other in followers.values())
        return (count - discounts[min(count, 3)] + freed * lower) / sum(followers.values())

    def log_probabilities(self, sentence):
        row = (BOS, *(word if word in self.vocabulary else UNK for word in sentence), EOS)
        return [
            math.log(self.probability(row[max(i + 1 - self.order, 0) : i], row[i]))
            for i in range(1, len(row))
        ]


@every_model
def test_equals_plain_kneser_ney(name, order):
    text = TEXTS[name]
    plain, model = PlainKneserNey(text, order), train(text, order)
    queries = text[:30] + zipf_text(9, 30) + [[10**6, 4, UNK, 4]]
    expected = [score for row in queries for score in plain.log_probabilities(row)]

    assert model.log_probabilities(Sentences.of(queries)) == pytest.approx(expected, abs=1e-5)
    assert model.perplexity(Sentences.of(queries)) == pytest.approx(math.exp(-np.mean(expected)))
    longer = [sum(len(ngram) == n for ngram in plain.counts) for n in range(2, order + 1)]
    assert model.ngram_counts == [len(plain.vocabulary | {BOS}), *longer]


@every_model
def test_probabilities_sum_to_one(name, order):
    text = TEXTS[name]
    model = train(text, order)
    words = {word for row in text for word in row} | {UNK}
    contexts = [row[:end] for row in text[:5] + zipf_text(9, 5) for end in range(len(row) + 1)]
    for context in [*contexts, [10**6], [4, UNK]]:
        continued = Sentences.of([*context, word] for word in words)
        scores = model.log_probabilities(continued).reshape(len(words), -1)[:, -2]
        end = model.log_probabilities(Sentences.of([context]))[-1]
        assert np.exp(scores).sum() + np.exp(end) == pytest.approx(1, abs=1e-5)


@pytest.mark.parametrize(
    ("having", "expected"),
    [
        ([8, 4, 2, 1], (0.5, 1.25, 2.0)),
        ([8, 4, 2, 0], (0.5, 1.25, 3.0)),
        ([0, 4, 2, 1], (0.5, 1.0, 1.5)),  # Undefined without singletons.
        ([8, 1, 9, 1], (0.5, 1.0, 1.5)),  # The second would be negative.
    ],
)
def test_discounts(having, expected):
    assert estimate_discounts(np.repeat([1, 2, 3, 4], having)) == pytest.approx(expected)


def test_thread_count_does_not_change_the_model():
    one, many = (train(TEXTS["zipf"], 4, threads) for threads in (1, 5))
    assert one.table.tobytes() == many.table.tobytes()


def test_small_shards_on_the_disk_give_the_same_model(monkeypatch):
    whole, queries = train(TEXTS["zipf"], 4), Sentences.of(zipf_text(9, 30))
    monkeypatch.setattr(counting, "TOKENS_A_SHARD", 100)
    monkeypatch.setattr(spilling, "BLOCK", 37)
    halves = [Sentences.of(half) for half in (TEXTS["zipf"][:20], TEXTS["zipf"][20:])]
    model = estimate(halves, LanguageModelSettings(4), Workers(gigabytes=1e-9))
    assert model.ngram_counts == whole.ngram_counts
    assert model.log_probabilities(queries) == pytest.approx(whole.log_probabilities(queries))


def test_an_ngram_in_every_sentence_is_counted_in_batches(monkeypatch):
    text = [[*sentence, 3] for sentence in zipf_text(1, 400)]
    whole, queries = train(text, 3), Sentences.of(text)
    monkeypatch.setattr(counting, "TOKENS_A_SHARD", 100)
    monkeypatch.setattr(spilling, "BLOCK", 37)
    sizes, number = [], counting._native.number_pairs
    monkeypatch.setattr(
        counting._native, "number_pairs", lambda *a: sizes.append(len(a[0])) or number(*a)
    )
    model = train(text, 3)
    assert max(sizes) < len(text)
    assert model.ngram_counts == whole.ngram_counts
    assert model.log_probabilities(queries) == pytest.approx(whole.log_probabilities(queries))


def test_a_mapped_model_scores_the_same(tmp_path):
    model, queries = train(TEXTS["zipf"], 3), Sentences.of(zipf_text(9, 30))
    model.save(tmp_path)
    native = LanguageModel.load(tmp_path).native  # Outlives the record that mapped its table.
    scores = native.score_sentences(queries.ids, queries.offsets)
    assert np.array_equal(scores, model.log_probabilities(queries))


def test_the_table_spells_out_its_ngrams():
    model = train(TEXTS["zipf"], 4)

    def spelled(slot):
        word, suffix, _, _ = model.table[slot].item()
        return (word,) if slot < model.offsets[1] else (word, *spelled(suffix))

    stored = {spelled(slot) for slot in np.flatnonzero(model.table["word"] >= 0)}
    assert stored == {*PlainKneserNey(TEXTS["zipf"], 4).counts, (UNK,), (BOS,)}


def test_a_context_whose_counts_are_all_discounted_still_reaches_longer_ngrams():
    rows = [
        [7, 4, 6, 7, 7],
        [7, 8, 3, 3, 8],
        [6, 7, 8, 7, 3],
        [8, 4],
        [4, 7, 5, 5],
        [6, 7, 5],
        [5, 6, 7, 7],
    ]
    model = estimate(Sentences.of(rows), LanguageModelSettings(order=3), Workers())
    assert model.table[6]["backoff"] == 0
    after_6_7, after_3_7 = model.log_probabilities(Sentences.of([[8, 6, 7, 7], [8, 3, 7, 7]]))[
        [3, 8]
    ]
    assert after_6_7 > after_3_7 + 0.1
