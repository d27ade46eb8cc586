from collections import Counter
from dataclasses import replace
from math import exp, log

import numpy as np
import pytest
import torch
from rule_reference import VOCABULARY, encode, random_pairs

from jethro.context import confidence as module
from jethro.context.confidence import Confidence
from jethro.context.examples import InstanceExamples
from jethro.context.familiarity import Familiar
from jethro.context.instances import Instances
from jethro.context.network import ContextNetwork
from jethro.context.queries import QueryMaker
from jethro.context.settings import ContextSettings, ContextShape, InstanceSettings
from jethro.neural.settings import TrainerSettings
from jethro.smt.rules.building import build_table
from jethro.smt.rules.lexicon import Lexicon
from jethro.smt.rules.settings import GrammarSettings
from jethro.smt.rules.sides import Sides
from jethro.smt.stateless import Candidates, Spellings
from jethro.text.vocabulary import EOS, UNK
from jethro.workers import Workers

# The networks read the corpus' last word as UNK.
WORDS = 5
SETTINGS = ContextSettings(embedding_size=6, hidden_size=5, read_distances=False)
GRAMMAR, MAY_VANISH = GrammarSettings(min_gap_length=1), np.ones(VOCABULARY, dtype=bool)
CORPUS, LINKS = encode(random_pairs(seed=0, count=500, words=3, longest=6))
TABLE = build_table(
    CORPUS,
    LINKS,
    Lexicon.count(CORPUS, LINKS, VOCABULARY, VOCABULARY),
    GRAMMAR,
    Workers(),
    MAY_VANISH,
)
FAMILIAR = Familiar.select(TABLE, InstanceSettings(min_count=2, top_targets=4))
INSTANCES = Instances.linked(CORPUS, LINKS, TABLE, FAMILIAR, GRAMMAR, MAY_VANISH, 1)
SENTENCES = np.searchsorted(CORPUS.source.offsets, INSTANCES.sources["start"], "right") - 1

every_network = pytest.mark.parametrize(
    ("attends", "exclusion"), [(False, "masked"), (True, "masked"), (True, "exact")]
)
either_output = pytest.mark.parametrize("table_prior", [False, True])


def network_of(attends, **changes):
    torch.manual_seed(0)
    network = ContextNetwork(ContextShape(WORDS, WORDS, attends, replace(SETTINGS, **changes)))
    torch.nn.init.normal_(network.output.weight)
    return network.eval()


def candidates_of(row):
    """Every rule, familiar or not, of some source phrases that the pair has."""
    own = np.flatnonzero(row == SENTENCES)[::-7]
    matches = Sides(INSTANCES.sources).select(own).moved(-CORPUS.source.offsets[row])
    rules = [TABLE.find(source)[::-1] for source in matches.symbols(CORPUS.source[row])]
    match_rows = np.repeat(np.arange(len(own)), [len(each) for each in rules])
    rules = np.concatenate(rules, dtype=np.int32)
    return Candidates(TABLE, Spellings(str, str), CORPUS.source[row], matches, match_rows, rules)


CANDIDATES = candidates_of(np.bincount(SENTENCES).argmax())


@torch.no_grad()
def by_the_equations(network, sentence, positions, rule):
    def ids(symbols):
        return torch.tensor([WORDS - 1 - s if s < 0 else s if s < WORDS else UNK for s in symbols])

    def read(rnn, symbols):
        states, finals = rnn(network.source_embedding(ids(symbols)))
        return states, finals.ravel()

    source = [sentence[at] if at >= 0 else at for at in positions]
    others = [at for at in range(len(sentence)) if at not in positions]
    if network.shape.settings.exclusion == "exact" or not network.shape.attends:
        contexts, whole = read(network.context_rnn, [*sentence[others], EOS])
    else:
        contexts, whole = read(network.context_rnn, [*sentence, EOS])
        contexts = contexts[[*others, len(sentence)]]
    _, phrase = read(network.phrase_rnn, source)
    odds = {
        (*TABLE.target(other).tolist(), EOS): exp(TABLE.translation_scores[other, 2])
        for other in TABLE.find(source)
        if other in FAMILIAR.rules
    }
    target = (*TABLE.target(rule).tolist(), EOS)
    state, total = torch.tanh(network.first_state(phrase)), log(sum(odds.values()))
    for step, symbol in enumerate(target):
        context = whole
        if network.shape.attends:
            context = (contexts @ network.bilinear.weight.T @ state).softmax(0) @ contexts
        combined = torch.tanh(network.context_layer(context) + network.phrase_layer(phrase))
        hidden = torch.tanh(network.readout(torch.cat([state, combined])))
        logits = network.output.weight @ hidden + network.output.bias
        if network.shape.settings.table_prior:
            masses = Counter()
            for other, probability in odds.items():
                if other[:step] == target[:step]:
                    masses[other[step]] += probability * exp(logits[ids([other[step]])])
            total += log(masses[symbol] / masses.total())
        else:
            total += logits[ids([symbol])].item()
        embedded = network.target_embedding(ids([symbol])[0])
        state = network.target_rnn(network.target_rnn.project(embedded), state)
    return total


@every_network
@either_output
@pytest.mark.parametrize("cells", [40, 100_000])
def test_a_sentence_scores_as_the_equations_do_one_rule_at_a_time(
    attends, exclusion, table_prior, cells, monkeypatch
):
    monkeypatch.setattr(module, "_CELLS_AT_ONCE", cells)
    network = network_of(attends, exclusion=exclusion, table_prior=table_prior)
    places, expected = CANDIDATES.matches.places(), CANDIDATES.log_probabilities()
    known = np.flatnonzero(np.isin(CANDIDATES.rules, FAMILIAR.rules))
    for row in known:
        positions = places[CANDIDATES.match_rows[row]].tolist()
        expected[row] = by_the_equations(
            network, CANDIDATES.source, positions, CANDIDATES.rules[row]
        )
    assert 10 < len(known) < len(CANDIDATES)
    assert CANDIDATES.matches.have_gaps.any()
    found = Confidence("any", network, FAMILIAR).log_confidences(CANDIDATES)
    assert found == pytest.approx(expected, abs=1e-4)


@every_network
@either_output
def test_an_instance_scores_the_same_in_a_batch_as_alone(attends, exclusion, table_prior):
    network = network_of(attends, exclusion=exclusion, table_prior=table_prior, read_distances=True)
    maker = QueryMaker(TABLE, FAMILIAR, network.shape)
    examples = InstanceExamples(CORPUS.source, INSTANCES, maker, TrainerSettings())

    def likelihood(rows):
        return network.score(examples.batch(rows, network.device)).reference.sum().item()

    rows = examples.epoch(np.random.default_rng(0))[0][::5]
    assert len(set(SENTENCES[rows])) > 3
    assert likelihood(rows) == pytest.approx(sum(map(likelihood, rows[:, None])), abs=1e-3)


def test_a_network_that_has_learnt_nothing_adds_nothing_to_the_table():
    network = network_of(True)
    torch.nn.init.zeros_(network.output.weight)
    assert Confidence("any", network, FAMILIAR).score(CANDIDATES) == pytest.approx(0, abs=1e-5)
