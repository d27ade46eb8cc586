from collections import Counter

import numpy as np
import pytest
from rule_reference import VOCABULARY, encode, random_pairs

from jethro.context import instances as module
from jethro.context.accuracy import Choices
from jethro.context.familiarity import Familiar
from jethro.context.instances import Instances
from jethro.context.settings import InstanceSettings
from jethro.smt.rules.building import build_table
from jethro.smt.rules.extraction import NO_WORDS
from jethro.smt.rules.lexicon import Lexicon
from jethro.smt.rules.settings import GrammarSettings
from jethro.smt.rules.sides import GAPS, Sides
from jethro.smt.stateless import Candidates
from jethro.workers import Workers

GRAMMAR = GrammarSettings(min_gap_length=1)
X1, X2 = GAPS


def table_of(pairs):
    corpus, links = encode(pairs)
    return build_table(
        corpus, links, Lexicon.count(corpus, links, VOCABULARY, VOCABULARY), GRAMMAR, Workers()
    )


def linked(pairs, table, familiar):
    return Instances.linked(*encode(pairs), table, familiar, GRAMMAR, NO_WORDS, 1)


def spelt(instances, pairs, table):
    sources = Sides(instances.sources).symbols(encode(pairs)[0].source.ids)
    targets = table.targets(instances.rules)
    return [(tuple(f.tolist()), tuple(e.tolist())) for f, e in zip(sources, targets, strict=True)]


def test_the_filters_are_frequency_length_and_rank():
    pairs = random_pairs(seed=0, count=400, words=2, longest=5)
    table, settings = table_of(pairs), InstanceSettings(min_count=3, top_targets=2, max_length=3)
    everything = linked(pairs, table, Familiar(np.arange(len(table))))
    expected = set()
    for source in {source for source, _ in spelt(everything, pairs, table) if len(source) <= 3}:
        rules = [
            r for r in table.find(source) if table.counts[r] >= 3 and len(table.target(r)) <= 3
        ]
        expected.update(sorted(rules, key=lambda rule: -table.translation_scores[rule, 2])[:2])
    assert len(expected) > 20
    assert set(Familiar.select(table, settings).rules) == expected


def test_each_occurrence_of_a_familiar_rule_is_an_instance_in_its_place(monkeypatch):
    monkeypatch.setattr(module, "_SENTENCES_AT_ONCE", 70)
    pairs = random_pairs(seed=1, count=300, words=3)
    table = table_of(pairs)
    familiar = Familiar.select(table, InstanceSettings())
    found = linked(pairs, table, familiar)
    assert Counter(found.rules.tolist()) == {r: table.counts[r] for r in familiar.rules}
    for (source, _), rule in zip(spelt(found, pairs, table), found.rules, strict=True):
        assert rule in table.find(source)


def test_forced_decoding_finds_the_derivation_and_skips_what_has_none():
    swap = [(0, 2), (1, 1), (2, 0)]
    pairs = [([a, 9, b], [b + 10, 19, a + 10], swap) for a, b in [(3, 4), (5, 6), (7, 8)]]
    pairs += [([word], [word + 10], [(0, 0)]) for word in (3, 6)] * 2
    table = table_of(pairs)
    new = [([3], [16], []), ([30, 6, 9, 3], [13, 19, 16, 31], [])]
    found = Instances.forced(
        encode(new)[0], table, Familiar.select(table, InstanceSettings()), 20, 2
    )
    assert spelt(found, new, table) == [((X1, 9, X2), (X2, 19, X1)), ((6,), (16,)), ((3,), (13,))]
    assert Sides(found.sources).places().ids.tolist() == [X1, 3, X2, 2, 4]


def test_accuracy_counts_the_phrases_that_have_a_choice():
    def pair(source, target):
        return [source], [target], [(0, 0)]

    table = table_of([pair(3, 5)] * 4 + [pair(3, 6)] * 3 + [pair(4, 7)] * 3)
    familiar = Familiar.select(table, InstanceSettings())
    dev = [pair(3, 5), pair(3, 6), pair(3, 6), pair(4, 7), pair(3, 8)]
    choices = Choices(encode(dev)[0].source, linked(dev, table, familiar), table, familiar)
    assert choices.accuracy(Candidates.log_probabilities) == pytest.approx(1 / 3)
    assert choices.accuracy(lambda each: -each.log_probabilities()) == pytest.approx(2 / 3)
