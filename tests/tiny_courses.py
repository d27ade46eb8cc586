"""A tiny network of each kind that the trainer trains, with examples for it."""

import numpy as np
import torch
from rule_reference import VOCABULARY, encode, random_pairs
from tiny_networks import KINDS, random_corpus, tiny_network
from tiny_subwords import SOURCE, TARGET, advised_network, tiny_pieces

from jethro.context.examples import InstanceExamples
from jethro.context.familiarity import Familiar
from jethro.context.instances import Instances
from jethro.context.network import ContextNetwork
from jethro.context.nnjm import JointNetwork, WordExamples
from jethro.context.queries import QueryMaker
from jethro.context.settings import ContextSettings, ContextShape, InstanceSettings, JointSettings
from jethro.corpus.encoded import Sentences
from jethro.neural.batches import PairExamples, Pairs
from jethro.neural.settings import TrainerSettings
from jethro.smt.rules.building import build_table
from jethro.smt.rules.lexicon import Lexicon
from jethro.smt.rules.settings import GrammarSettings
from jethro.workers import Workers

TRANSLATORS = [*KINDS, "advised transformer"]
LEARNERS = [*TRANSLATORS, "nnjm", "scdm", "icdm"]


class SteadyJointNetwork(JointNetwork):
    """It cuts no history short."""

    def train(self, mode=True):
        return super().train(False)


def tiny_course(kind, sentences=None, *, is_steady=False):
    """A batch holds that many `sentences`, or else about 40 target units.

    A feature's network that `is_steady` draws no random numbers as it trains.
    """
    rng, trainer = np.random.default_rng(0), TrainerSettings(batch_sentences=sentences)
    if kind in KINDS:
        pairs = Pairs.of_words(random_corpus(rng, 60))
        return tiny_network(kind), PairExamples(pairs, 40, sentences)
    if kind == "advised transformer":
        units, lengths = tiny_pieces(), rng.integers(1, 6, (2, 60))
        sources, targets = (
            [rng.choice(words, length).tolist() for length in side]
            for words, side in zip((SOURCE, TARGET), lengths, strict=True)
        )
        guide = Sentences.of(rng.integers(-1, *pair) for pair in lengths.T)
        pairs = units.pairs(sources, targets, guide)
        return advised_network(units), PairExamples(pairs, 40, sentences)

    torch.manual_seed(0)
    pairs = random_pairs(seed=0, count=120, words=3, longest=5)
    corpus, links = encode([pair for pair in pairs if pair[0]])
    if kind == "nnjm":
        settings = JointSettings(embedding_size=4, hidden_size=8, source_window=3)
        network = (SteadyJointNetwork if is_steady else JointNetwork)(corpus, settings)
        return network, WordExamples(corpus, links, settings, trainer)
    grammar, may_vanish = GrammarSettings(min_gap_length=1), np.ones(VOCABULARY, dtype=bool)
    lexicon = Lexicon.count(corpus, links, VOCABULARY, VOCABULARY)
    table = build_table(corpus, links, lexicon, grammar, Workers(), may_vanish)
    familiar = Familiar.select(table, InstanceSettings(min_count=2))
    instances = Instances.linked(corpus, links, table, familiar, grammar, may_vanish, 1)
    rate = 0.0 if is_steady else 0.1
    settings = ContextSettings(embedding_size=6, hidden_size=5, dropout=rate, word_dropout=rate)
    shape = ContextShape(5, 5, kind == "icdm", settings)
    maker = QueryMaker(table, familiar, shape)
    return ContextNetwork(shape), InstanceExamples(corpus.source, instances, maker, trainer)
