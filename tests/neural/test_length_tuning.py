from dataclasses import replace

import numpy as np
import pytest
from tiny_networks import random_sentences, tiny_network

from jethro.corpus.encoded import ParallelCorpus, Sentences
from jethro.corpus.numbering import Numbering
from jethro.corpus.sources import Sources
from jethro.neural.length_tuning import tune_length_exponent, usual_length_ratio, with_room_for
from jethro.neural.settings import BeamSettings
from jethro.neural.units import WholeWords
from jethro.neural.writer import Writer
from jethro.text.vocabulary import Vocabulary


@pytest.mark.parametrize(("target_length", "ratio"), [(2, 2), (16, 12)])
def test_the_beam_has_room_for_the_corpuss_translations(target_length, ratio):
    corpus = ParallelCorpus(Sentences.of([[3, 4]]), Sentences.of([[3] * target_length]))
    assert with_room_for(usual_length_ratio(corpus), BeamSettings()).max_length_ratio == ratio


def test_tuning_finds_the_exponent_that_wrote_the_references_unless_one_is_set():
    words = random_sentences(np.random.default_rng(0), 30)
    sources = Sources(words, words, (), ())
    units = WholeWords(Numbering(None, None, None, Vocabulary(), Vocabulary()))
    untuned = Writer(tiny_network("rnnsearch"), units, BeamSettings(10))

    def translations(settings):
        return [best.words for best, *_ in replace(untuned, settings=settings).search(sources)]

    short = translations(BeamSettings(10, length_exponent=0.75))
    references, fixed = Sentences.of(short), BeamSettings(10, length_exponent=1)

    assert translations(fixed) != short
    assert translations(tune_length_exponent(untuned, sources, references)) == short
    assert tune_length_exponent(replace(untuned, settings=fixed), sources, references) == fixed
