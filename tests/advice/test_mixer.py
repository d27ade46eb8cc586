import numpy as np
import pytest
import torch
from tiny_networks import KNOWN, tiny_network

from jethro.advice.frozen_mixer import FrozenMixer
from jethro.advice.mixer import Mixer
from jethro.advice.recommender import Recommendations
from jethro.advice.settings import AdviceSettings
from jethro.advice.switches import pseudo_recommendations, with_fixed_gate
from jethro.neural.interface import Steps
from jethro.text.vocabulary import FIRST_WORD, UNK

# Steps with: one word from two positions, two words beyond the vocabulary, one word, and none.
WORDS = np.array([[5, 5, 6], [KNOWN, KNOWN + 1, 7], [8, UNK, UNK], [UNK] * 3], dtype=np.int32)
POSITIONS = np.array([[0, 1, 1], [0, 1, 2], [2, -1, -1], [-1] * 3], dtype=np.int32)


@pytest.fixture(params=["advised", "advised as in the paper"])
def network(request):
    return tiny_network(request.param)


def random_step(rows=slice(None)):
    steps = Steps(torch.randn(4, 6), torch.randn(4, 8), torch.randn(4, 12), torch.rand(4, 3))
    features = -np.random.default_rng(0).random((4, 3, 6), dtype=np.float32)
    recommended = Recommendations(WORDS, POSITIONS, features.sum(axis=2), features).at(rows)
    return Steps(*(part[rows] for part in steps)), recommended


def weigh(network, rows=slice(None)):
    log_nmt = torch.randn(4, KNOWN).log_softmax(dim=1)
    return network.mixer(network.backbone, *random_step(rows)), log_nmt[rows]


def test_the_mixture_is_equation_13_and_sums_to_one(network):
    advice, log_nmt = weigh(network)
    smt, gate = torch.zeros(4, KNOWN), advice.gate_logit.sigmoid()[:, None]
    for step, slot in zip(*np.nonzero(POSITIONS >= 0), strict=True):
        word = WORDS[step, slot] if WORDS[step, slot] < KNOWN else UNK
        smt[step, word] += advice.log_probabilities[step, slot].exp()

    mixed = advice.mix(log_nmt.clone()).exp()

    torch.testing.assert_close(mixed, (1 - gate) * log_nmt.exp() + gate * smt)
    torch.testing.assert_close(mixed.sum(dim=1), torch.ones(4))
    assert (gate[:3] > 0).all()
    assert gate[3] == 0
    for word in range(KNOWN):
        at_word = advice.mix_at(log_nmt[:, word], torch.full((4,), word))
        torch.testing.assert_close(at_word.exp(), mixed[:, word])


def test_a_batch_without_any_recommendation_trains_the_backbone_alone(network):
    advice, log_nmt = weigh(network, slice(3, 4))
    mixed = advice.mix_at(log_nmt[:, UNK], torch.tensor([UNK]))
    mixed.sum().backward()
    torch.testing.assert_close(mixed, log_nmt[:, UNK])
    assert not any(parameter.grad.any() for parameter in network.mixer.parameters())


@pytest.mark.parametrize("gate", [0.0, 0.2])
def test_a_fixed_gate_holds_wherever_there_is_advice(network, gate):
    advice, log_nmt = weigh(network)
    fixed = with_fixed_gate(advice, gate)
    torch.testing.assert_close(fixed.gate_logit.sigmoid(), torch.tensor([gate] * 3 + [0]))
    assert torch.allclose(fixed.mix(log_nmt.clone()), log_nmt) == (gate == 0)


def test_pseudo_recommendations_are_frequent_words_whatever_the_batch():
    words = np.random.default_rng(0).integers(0, 30_000, (200, 25), dtype=np.int32)
    real = Recommendations(words, words % 7, np.zeros(words.shape), np.zeros((200, 25, 6)))
    pseudo = pseudo_recommendations(real, 30_000).words
    assert set(pseudo.ravel()) == set(range(FIRST_WORD, FIRST_WORD + 500))
    assert (pseudo_recommendations(real.at(slice(5, 6)), 30_000).words == pseudo[5]).all()


@pytest.mark.parametrize("read_evidence", [True, False])
@pytest.mark.parametrize(("first", "second"), [(7, 3), (128, 32), (20, 45)])
def test_a_frozen_mixer_weighs_as_the_trained_one_does(first, second, read_evidence):
    backbone = tiny_network("rnnsearch").backbone
    settings = AdviceSettings(first_layer=first, second_layer=second, read_evidence=read_evidence)
    mixer = Mixer(backbone.step_size, backbone.embedding_size, settings)
    steps, recommended = random_step()
    frozen = FrozenMixer(mixer, backbone)(steps, recommended)
    torch.testing.assert_close(frozen, mixer(backbone, steps, recommended))
