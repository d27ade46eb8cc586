import numpy as np
import pytest
import torch
from rule_reference import encode, random_pairs
from search_reference import KNOWN, WINDOW, affiliation, joint_score

from jethro.context.nnjm import JointNetwork, WordExamples
from jethro.context.settings import JointSettings
from jethro.neural.settings import TrainerSettings
from jethro.text.vocabulary import FIRST_WORD


def test_the_precomputed_model_scores_a_pair_as_the_network_does_in_training():
    pairs = [pair for pair in random_pairs(seed=0, count=30, words=6) if pair[0]]
    corpus, links = encode(pairs)
    settings = JointSettings(4, max_words=KNOWN - FIRST_WORD, hidden_size=16, source_window=WINDOW)
    network = JointNetwork(corpus, settings).eval()
    examples = WordExamples(corpus, links, settings, TrainerSettings())
    rows = np.sort(np.concatenate(examples.epoch(np.random.default_rng(0))))
    network.output.score = lambda hidden, words: network.output(hidden, words)
    logits = network.score(examples.batch(rows, torch.device("cpu")))

    found = [part.sum().item() for part in logits.split([len(pair[1]) + 1 for pair in pairs])]
    expected = [
        joint_score(network.precomputed(), f, e, [affiliation(links, j) for j in range(len(e))])
        for f, e, links in pairs
    ]
    assert found == pytest.approx(expected, abs=1e-4)
