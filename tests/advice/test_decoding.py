from dataclasses import replace

import numpy as np
import pytest
import torch
from tiny_networks import KNOWN, WEIGHTS, reading_of, tiny_network

from jethro.advice.advisor import Advisor
from jethro.advice.recommender import Candidates, Recommender
from jethro.arrays import offsets_of
from jethro.corpus.encoded import Sentences
from jethro.neural.settings import Switches
from jethro.smt.lm.estimation import LanguageModelSettings, estimate
from jethro.text.vocabulary import UNK
from jethro.workers import Workers

RARE, RARER, OTHER = KNOWN, KNOWN + 1, KNOWN + 2
COPY_ID = 99


def write(source, generated, *, replacement_attention=0.0, attended=None):
    """Source word 3 may become either of two rare words, 4 a third, and 5 a known word."""
    words = np.array([RARE, RARER, OTHER, 6], dtype=np.int32)
    candidates = Candidates(words, offsets_of([0, 0, 0, 2, 1, 1]), np.zeros((4, 4), np.float32))
    text = Sentences.of([[7, RARE], [8, RARER], [6], [OTHER]] * 5)
    full, capped = (
        estimate(t, LanguageModelSettings(), Workers()) for t in (text, text.capped(KNOWN))
    )
    network = tiny_network("advised")
    network.settings = replace(network.settings, replacement_attention=replacement_attention)
    network.advisor = Advisor(
        Recommender(candidates, capped, WEIGHTS, vocabulary_size=KNOWN),
        full,
    )
    if attended is not None:
        weights = torch.eye(len(source) + 1)[attended][None]
        network.backbone.attention.register_forward_hook(lambda _, __, out: (out[0], weights))

    copy_ids = Sentences.of([[COPY_ID] * len(source)])
    with torch.inference_mode():
        decoding = network.begin(reading_of(Sentences.of([source]), copy_ids), Switches())
        written, first = [], np.array([0])
        for word in generated:
            decoding.predict()
            written += decoding.advance(first, first, np.array([word], np.int32)).words.tolist()
    return written


@pytest.mark.parametrize(("before", "expected"), [(7, RARE), (8, RARER)])
def test_the_full_language_model_chooses_the_replacement(before, expected):
    assert write([3], [before, UNK]) == [before, expected]


def test_a_replacement_covers_its_source_word_and_then_there_is_only_copying():
    assert write([4], [UNK, UNK]) == [OTHER, COPY_ID]


def test_a_generated_word_covers_its_source_word():
    assert write([5], [7, UNK]) == [7, 6]
    assert write([5], [6, UNK]) == [6, COPY_ID]


def test_a_word_that_smt_never_saw_is_copied_once():
    assert write([4, UNK], [UNK, UNK], attended=1, replacement_attention=1.0) == [COPY_ID, OTHER]


def test_attention_can_outweigh_the_smt_score():
    assert write([5, 4], [UNK], attended=1) == [6]
    assert write([5, 4], [UNK], attended=1, replacement_attention=1.0) == [OTHER]
