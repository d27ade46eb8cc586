import numpy as np
import pytest
from tiny_networks import KNOWN, WEIGHTS, random_advisor, random_sentences

from jethro.advice.recommender import Candidates, advice_weights, follow_references
from jethro.corpus.encoded import Sentences
from jethro.neural.batches import pad
from jethro.smt.features import PHRASE_FEATURES
from jethro.smt.rules.word_translations import WordTranslations
from jethro.text.vocabulary import UNK

LIMIT = 5


def plain_reading(recommender, source, covered, attention, history):
    """Eq. 7 and 9, as (score, position, word), best first. Attention maps positions to weights."""
    candidates, found = recommender.candidates, []
    for position, source_word in enumerate(source):
        if position in covered:
            continue
        for entry in range(*candidates.offsets[source_word : source_word + 2]):
            word = candidates.words[entry]
            sentence = Sentences.of([[*history, word]]).capped(KNOWN)
            fluency = recommender.language_model.log_probabilities(sentence)[-2]
            reordering = -sum(alpha * abs(position - j - 1) for j, alpha in attention.items())
            found.append(
                (WEIGHTS @ [*candidates.scores[entry], fluency, reordering], position, word)
            )
    return sorted(found, key=lambda each: (-each[0], each[1]))[:LIMIT]


def assert_row(recommended, row, expected):
    filled = recommended.positions[row] >= 0
    found = zip(recommended.positions[row, filled], recommended.words[row, filled], strict=True)
    assert list(found) == [each[1:] for each in expected]
    scores = [each[0] for each in expected]
    assert recommended.scores[row, filled] == pytest.approx(scores, abs=1e-4)
    assert recommended.features[row, filled] @ WEIGHTS == pytest.approx(scores, abs=1e-4)


@pytest.mark.parametrize("seed", range(10))
def test_both_native_calls_equal_a_plain_reading_of_the_paper(seed):
    rng = np.random.default_rng(seed)
    recommenders = [random_advisor(rng).recommender for _ in range(4)]
    sources, targets = random_sentences(rng, 4), random_sentences(rng, 4, longest=9)
    padded, steps = pad(sources), pad(targets).shape[1]
    attention = rng.dirichlet(np.ones(padded.shape[1]), (4, steps)).astype(np.float32)

    followed = follow_references(recommenders, padded, pad(targets), attention, LIMIT, threads=2)

    for i, (recommender, target) in enumerate(zip(recommenders, targets, strict=True)):
        covered = set()
        for t, word in enumerate([*target, None]):
            previous = dict(enumerate(attention[i, t - 1])) if t else {-1: 1.0}
            expected = plain_reading(recommender, sources[i], covered, previous, target[:t])
            assert_row(followed, i * steps + t, expected)
            stepped = recommender.recommend(
                padded[i : i + 1],
                np.isin(range(padded.shape[1]), list(covered))[None],
                attention[i, t - 1][None] if t else np.zeros((1, 0), np.float32),
                target[None, :t],
                LIMIT,
            )
            assert_row(stepped, 0, expected)
            covered.update([at for _, at, each in expected if each == word < KNOWN][:1])


def test_candidates_are_the_content_words_among_the_best_translations():
    source, target = np.array([[3, 3, 3, 3, 5], [4, 5, 6, 7, 4]], dtype=np.int32)
    scores = np.zeros((5, 4), dtype=np.float32)
    scores[:, 0], scores[:, 2] = [-1, -4, 0, 0, 0], [-1, 0, -2, -3, 0]  # -0.5, -0.8, -0.6, -0.9
    is_stop_word = np.arange(8) == 6

    found = Candidates.select(WordTranslations(source, target, scores), WEIGHTS, is_stop_word, 3)

    by_source = Sentences(found.words, found.offsets)
    assert [by_source[word].tolist() for word in (UNK, 3, 4, 5)] == [[], [4, 5], [], [4]]


@pytest.mark.parametrize("distortion", [0.03, -0.03])
def test_the_weights_are_the_tuned_ones_and_distance_always_costs(distortion):
    tuned = np.arange(1.0, len(PHRASE_FEATURES) + 1)
    tuned[PHRASE_FEATURES.index("distortion")] = distortion
    assert advice_weights(tuned, 10) == pytest.approx([1, 2, 3, 4, 5, 0.3])
