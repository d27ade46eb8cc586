from dataclasses import replace

import numpy as np
import pytest
import torch
from tiny_networks import (
    KNOWN,
    SHAPE,
    WORDS,
    random_advisor,
    random_sentences,
    reading_of,
    tiny_transformer,
)

from jethro.advice.network import AdvisedNetwork
from jethro.advice.settings import AdviceSettings
from jethro.corpus.encoded import Sentences
from jethro.neural import beam_search as searching
from jethro.neural.beam_search import beam_search
from jethro.neural.int8 import Int8Layer, has_int8
from jethro.neural.rnnsearch import RnnSearch
from jethro.neural.settings import BeamSettings
from jethro.neural.unadvised import UnadvisedNetwork
from jethro.training.corpus_files import load_numbering
from jethro.training.network_files import load_writer


@pytest.fixture(params=["rnnsearch", "transformer", "advised"])
def network(request):
    torch.manual_seed(0)
    if request.param == "transformer":
        return UnadvisedNetwork(tiny_transformer(np.ones(WORDS, dtype=bool), KNOWN))
    backbone = RnnSearch(replace(SHAPE, hidden_size=128))
    if request.param == "advised":
        return AdvisedNetwork(backbone, random_advisor(np.random.default_rng(0)), AdviceSettings())
    return UnadvisedNetwork(backbone)


@pytest.mark.parametrize("has_bias", [True, False])
def test_a_layer_is_close_to_its_original_whatever_the_size_of_each_row(has_bias):
    torch.manual_seed(0)
    sizes = torch.tensor([0, 1e-3, 1, 1e3])[:, None]
    inputs, weight = sizes * torch.randn(3, 4, 64), torch.rand(32, 1) * torch.randn(32, 64)
    bias = torch.randn(32) if has_bias else None
    errors = Int8Layer(weight, bias)(inputs) - torch.nn.functional.linear(inputs, weight, bias)
    assert (errors.abs() <= 0.4 * sizes).all()
    assert errors.any()


def test_a_layer_may_have_one_input():
    inputs, weight = torch.tensor([[2.0], [-3.0]]), torch.arange(16.0)[:, None]
    torch.testing.assert_close(Int8Layer(weight, None)(inputs), inputs * weight.T)


@pytest.mark.skipif(not has_int8(), reason="no search is in 8 bits on this processor")
@pytest.mark.parametrize("int8", [True, False])
def test_a_loaded_network_is_in_8_bits_unless_its_settings_say_not(model, int8):
    record = model.manifest.systems["rnnsearch+advice"]
    record = replace(record, search=record.search | ({} if int8 else {"int8": False}))
    writer = load_writer(model.store, record, load_numbering(model.store, record), "cpu")
    assert bool(writer.network.backbone.int8_output) == int8


def test_a_frozen_network_scores_about_as_it_did(network):
    reading = reading_of(random_sentences(np.random.default_rng(0), 10))
    before = [best.score for best, *_ in beam_search(network, reading, BeamSettings(4))]
    network.freeze(int8=True)
    after = [best.score for best, *_ in beam_search(network, reading, BeamSettings(4))]
    assert after != before
    assert np.median(np.abs(np.subtract(after, before))) < 0.03


@pytest.mark.skipif(not has_int8(), reason="no search is in 8 bits on this processor")
def test_rounding_does_not_depend_on_the_batch(network):
    sources = random_sentences(np.random.default_rng(1), 30, longest=20)
    network.freeze(int8=True)
    together = beam_search(network, reading_of(sources), BeamSettings(4))
    for source, [best, *_] in zip(sources, together, strict=True):
        [[alone, *_]] = beam_search(network, reading_of(Sentences.of([source])), BeamSettings(4))
        assert alone.words == best.words
        assert alone.score == pytest.approx(best.score, abs=1e-5)


def test_batches_side_by_side_give_what_they_give_in_turn(network, monkeypatch):
    monkeypatch.setattr(searching, "_BATCH_SIZE", 60)
    reading, found = reading_of(random_sentences(np.random.default_rng(2), 12)), []
    network.freeze(int8=True)
    usual = torch.get_num_threads()
    for threads in (1, 2):
        torch.set_num_threads(threads)
        found.append(beam_search(network, reading, BeamSettings(3)))
        assert torch.get_num_threads() == threads
    torch.set_num_threads(usual)
    assert found[0] == found[1]
