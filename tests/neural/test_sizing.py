import pytest

from jethro.corpus.encoded import ParallelCorpus, Sentences
from jethro.neural.settings import NetworkSettings
from jethro.neural.sizing import fit_shape, vocabulary_size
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
