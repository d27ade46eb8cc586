import numpy as np
import pytest
from tiny_networks import random_sentences, tiny_network

from jethro.corpus.encoded import ParallelCorpus, Sentences
from jethro.neural.beam_search import beam_search
from jethro.neural.length_tuning import tune_length_exponent, with_room_for
from jethro.neural.settings import BeamSettings


@pytest.mark.parametrize(("target_length", "ratio"), [(2, 3), (16, 12)])
def test_the_beam_has_room_for_the_corpuss_translations(target_length, ratio):
    corpus = ParallelCorpus(Sentences.of([[3, 4]]), Sentences.of([[3] * target_length]))
    assert with_room_for(corpus, BeamSettings()).max_length_ratio == ratio


def test_tuning_finds_the_exponent_that_wrote_the_references_unless_one_is_set():
    network, sources = tiny_network("rnnsearch"), random_sentences(np.random.default_rng(0), 30)

    def translations(settings):
        return [best.words for best, *_ in beam_search(network, sources, sources, settings)]

    short = translations(BeamSettings(length_exponent=0.75))
    dev = ParallelCorpus(sources, Sentences.of(short))
    fixed = BeamSettings(length_exponent=1)

    assert translations(fixed) != short
    assert translations(tune_length_exponent(network, dev, sources, BeamSettings())) == short
    assert tune_length_exponent(network, dev, sources, fixed) == fixed
