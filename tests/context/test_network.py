from dataclasses import replace

import numpy as np
import pytest
import torch

from jethro.context.network import ContextNetwork, ContextShape
from jethro.context.queries import Queries
from jethro.context.settings import ContextSettings
from jethro.corpus.encoded import Sentences
from jethro.smt.rules.sides import GAPS, NO_GAP, SIDE, Sides
from jethro.text.vocabulary import EOS, UNK

WORDS, CPU = 10, torch.device("cpu")
X1, X2 = GAPS
SETTINGS = ContextSettings(embedding_size=6, hidden_size=5, read_distances=False)
SENTENCES = [[3, 4, 5, 6, 7, 30], [8], [9, 3, 4]]
# The sentence, the positions of the phrase's symbols, and the targets.
CASES = [
    (0, [1], [[5], [5, 6], [5, 7], [], [40]]),
    (0, [0, X1, 4], [[X1, 3], [4, X1]]),
    (0, [X1, 2, X2], [[X2, 9, X1]]),
    (1, [0], [[3, 3, 3]]),
    (2, [1, 2], [[5], [5, 6]]),
]


def network_of(attends, **changes):
    torch.manual_seed(0)
    return ContextNetwork(ContextShape(WORDS, WORDS, attends, replace(SETTINGS, **changes))).eval()


def side_of(positions, offset):
    gap_at = [positions.index(gap) if gap in positions else NO_GAP for gap in GAPS]
    inner = [0 < at < len(positions) - 1 for at in gap_at]
    lengths = [
        positions[at + 1] - positions[at - 1] - 1 if is_inner else 1
        for at, is_inner in zip(gap_at, inner, strict=True)
    ]
    start = positions[0] if positions[0] >= 0 else positions[1] - 1
    return offset + start, len(positions), gap_at, lengths


def confidences(network, cases=CASES, sentences=SENTENCES):
    text = Sentences.of(sentences)
    sides = np.array([side_of(positions, text.offsets[row]) for row, positions, _ in cases], SIDE)
    targets = [(match, target) for match, case in enumerate(cases) for target in case[2]]
    queries = Queries.of(
        text,
        Sides(sides),
        np.array([match for match, _ in targets]),
        Sentences.of(target for _, target in targets),
        exact=network.shape.is_exact,
        device=CPU,
    )
    steps, _ = network(queries)
    return torch.zeros(len(targets)).index_add(0, queries.step_targets, steps).tolist()


def by_the_equations(network, sentence, positions, target):
    def ids(symbols):
        return torch.tensor([WORDS - 1 - s if s < 0 else s if s < WORDS else UNK for s in symbols])

    def encode(rnn, symbols):
        inputs = network.source_embedding(ids([*symbols, EOS]))[None]
        rightward, leftward = rnn.rightward.read(inputs)[0], rnn.leftward.read(inputs.flip(1))[0]
        return torch.cat([rightward, leftward.flip(0)], 1), torch.cat([rightward[-1], leftward[-1]])

    others = [at for at in range(len(sentence)) if at not in positions]
    if network.shape.settings.exclusion == "exact" or not network.shape.attends:
        contexts, whole = encode(network.context_rnn, [sentence[at] for at in others])
    else:
        contexts, whole = encode(network.context_rnn, sentence)
        contexts = contexts[[*others, len(sentence)]]
    _, phrase = encode(network.phrase_rnn, [sentence[at] if at >= 0 else at for at in positions])
    state, total = torch.tanh(network.first_state(phrase)), 0
    for word in ids([*target, EOS]):
        context = whole
        if network.shape.attends:
            context = (contexts @ network.bilinear.weight.T @ state).softmax(0) @ contexts
        combined = torch.tanh(network.context_layer(context) + network.phrase_layer(phrase))
        hidden = torch.tanh(network.readout(torch.cat([state, combined])))
        total += hidden @ network.output.weight[word] + network.output.bias[word]
        state = network.target_rnn(
            network.target_rnn.project(network.target_embedding(word)), state
        )
    return total.item()


@pytest.mark.parametrize("exclusion", ["masked", "exact"])
@pytest.mark.parametrize("attends", [False, True], ids=["scdm", "icdm"])
def test_a_batch_scores_as_the_equations_do_one_pair_at_a_time(attends, exclusion):
    network = network_of(attends, exclusion=exclusion)
    expected = [
        by_the_equations(network, SENTENCES[row], positions, target)
        for row, positions, targets in CASES
        for target in targets
    ]
    assert confidences(network) == pytest.approx(expected, abs=1e-5)


@pytest.mark.parametrize("exclusion", ["masked", "exact"])
def test_distances_depend_on_no_other_sentence_or_match(exclusion):
    network = network_of(True, exclusion=exclusion, read_distances=True)
    alone = [
        score
        for row, positions, targets in CASES
        for score in confidences(network, [(0, positions, targets)], [SENTENCES[row]])
    ]
    assert confidences(network) == pytest.approx(alone, abs=1e-5)


def test_only_distances_tell_the_same_phrase_apart_in_one_exact_context():
    cases, sentences = [(0, [0], [[5]]), (1, [2], [[5]])], [[3, 4, 5], [4, 5, 3]]
    first, second = confidences(network_of(True, exclusion="exact"), cases, sentences)
    assert first == pytest.approx(second, abs=1e-6)
    with_distances = network_of(True, exclusion="exact", read_distances=True)
    first, second = confidences(with_distances, cases, sentences)
    assert first != pytest.approx(second, abs=1e-4)
