import numpy as np
import pytest

from jethro.corpus.encoded import ParallelCorpus, Sentences
from jethro.neural.settings import NetworkSettings, TransformerSettings, TransformerShape
from jethro.neural.sizing import fit_shape, fit_transformer, vocabulary_size
from jethro.text.vocabulary import FIRST_WORD

TEXT = Sentences.of([[3] * 10, [4] * 5, [5] * 3, [6], [7]])


@pytest.mark.parametrize(
    ("coverage", "settings", "words"),
    [
        (0.75, NetworkSettings(), 2),
        (0.76, NetworkSettings(), 3),
        (1.0, NetworkSettings(), 3),
        (1.0, NetworkSettings(min_count=1), 5),
        (1.0, NetworkSettings(max_words=1), 1),
    ],
)
def test_a_vocabulary_stops_at_its_first_limit(coverage, settings, words):
    assert vocabulary_size(TEXT, coverage, settings) == FIRST_WORD + words


def test_groundhog_has_no_feedback_and_no_dropout():
    corpus = ParallelCorpus(TEXT, TEXT)
    shape = fit_shape(corpus, NetworkSettings(), minutes=30, as_first_published=True)
    assert (shape.feedback, shape.output_dropout, shape.embedding_dropout) == (False, 0, 0)


def fit(pairs, epochs, **settings):
    """With time for that many epochs of the middle size, on sentences of 14 units."""
    text = Sentences(np.zeros(14 * pairs, dtype=np.int32), 14 * np.arange(pairs + 1))
    work = epochs * TransformerShape(4000, 256, 3, 2, 0, 0).work(15 * pairs, 15 * pairs)
    given = TransformerSettings(**settings)
    return fit_transformer(ParallelCorpus(text, text), 4000, given, work=work, max_epochs=60)


@pytest.mark.parametrize(
    ("pairs", "epochs", "width"),
    [(20, 1e4, 64), (5_000, 100, 128), (30_000, 20, 256), (30_000, 3, 128), (10**6, 20, 512)],
)
def test_a_transformer_is_as_wide_as_both_the_corpus_and_the_time_allow(pairs, epochs, width):
    assert fit(pairs, epochs)[0].width == width


def test_a_transformer_is_regularised_by_how_often_it_will_see_each_pair():
    (seldom, seldom_both), (often, often_both) = fit(200_000, 4), fit(30_000, 20)
    assert (seldom.dropout, seldom.word_dropout, seldom_both) == (0.05, 0, False)
    assert (often.dropout, often.word_dropout, often_both) == (0.17, 0.1, True)
    given, both = fit(30_000, 20, width=64, dropout=0.0, both_directions=False)
    assert (given.width, given.dropout, both) == (64, 0, False)
