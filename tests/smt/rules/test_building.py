from collections import Counter
from dataclasses import fields

import numpy as np
import pytest
from rule_reference import VOCABULARY, Reference, build, encode, random_pairs

from jethro.errors import InputError
from jethro.smt.rules import occurrences
from jethro.smt.rules.building import build_table
from jethro.smt.rules.lexicon import Lexicon
from jethro.smt.rules.settings import GrammarSettings, RuleSettings
from jethro.workers import Workers

CORPORA = {
    "few words": random_pairs(seed=1, count=150, words=2, longest=5),
    "many words": random_pairs(seed=2, count=40, words=8),
    "no singletons": random_pairs(seed=3, count=10) * 3,
    "one pair": [([3, 4], [5, 6, 7], [(0, 2), (1, 0)])],
    "unknown words": [([0, 4], [0, 0], [(0, 0), (1, 1)])],
    "no links": [([3], [4], [])],
    "empty": [],
}


@pytest.mark.parametrize("name", CORPORA)
def test_counts_and_scores_match_the_reference(name):
    table, _ = build(CORPORA[name], max_length=4, reordering_smoothing=0.3)
    reference = Reference(CORPORA[name], max_length=4)
    nodes = table.rule_sources()
    assert len(table) == len(reference.rules)

    for (source, target), found in reference.rules.items():
        [rule] = [rule for rule in table.find(source) if tuple(table.target(rule)) == target]
        assert table.counts[rule] == len(found)
        assert table.source_counts[nodes[rule]] == reference.totals[0][source]
        assert table.target_counts[table.rule_targets[rule]] == reference.totals[1][target]

        links = tuple(map(tuple, table.alignments([rule])[0].tolist()))
        alignments = Counter(one.links for one in found)
        assert alignments[links] == max(alignments.values())
        assert table.translation_scores[rule] == pytest.approx(
            reference.translation_scores((source, target), links), abs=1e-5
        )
        assert table.reordering_scores[rule] == pytest.approx(
            reference.reordering_scores((source, target), smoothing=0.3), abs=1e-5
        )


@pytest.mark.parametrize("repeats", [1, 2, 3])
def test_probabilities_sum_to_one_when_every_pair_was_seen(repeats):
    # With no unseen pair to take a share, all the discounted mass must come back.
    pairs = [([f], [e], [(0, 0)]) for f in (3, 4, 5) for e in (3, 4) for _ in range(f - e + 2)]
    table, _ = build(pairs * repeats)
    probabilities = np.exp(table.translation_scores)
    assert np.bincount(table.rule_targets, probabilities[:, 0]) == pytest.approx([1, 1])
    assert np.bincount(table.rule_sources(), probabilities[:, 2])[1:] == pytest.approx([1, 1, 1])


def test_a_pair_seen_once_is_trusted_less_than_one_seen_often():
    table, _ = build([([3], [3], [(0, 0)])] + [([4], [4], [(0, 0)])] * 9)
    [rare], [common] = table.find([3]), table.find([4])
    assert table.translation_scores[rare, 2] < table.translation_scores[common, 2] < 0


@pytest.mark.parametrize("name", [*CORPORA, "large"])
def test_neither_threads_nor_memory_change_the_table(name):
    pairs = CORPORA.get(name, random_pairs(seed=4, count=1500))
    one, _ = build(pairs)
    many, _ = build(pairs, Workers(5, gigabytes=2e-3 if name == "large" else 1e-4))
    for field in fields(one):
        np.testing.assert_array_equal(
            getattr(one, field.name), getattr(many, field.name), strict=True
        )


@pytest.mark.parametrize("settings", [RuleSettings(max_length=3), GrammarSettings(max_length=4)])
def test_a_phrase_in_every_sentence_is_never_held_whole(settings, monkeypatch):
    pairs = random_pairs(seed=5, count=3000, words=3, longest=3)
    corpus, links = encode([(f, [3] * len(e), links) for f, e, links in pairs])
    lexicon = Lexicon.count(corpus, links, VOCABULARY, VOCABULARY)
    whole = build_table(corpus, links, lexicon, settings, Workers())
    sizes, gather = [], occurrences.gather

    def watched(*arguments):
        sizes.append(len((found := gather(*arguments))[0]))
        return found

    monkeypatch.setattr(occurrences, "gather", watched)
    monkeypatch.setattr("jethro.spilling.BLOCK", 100)
    table = build_table(corpus, links, lexicon, settings, Workers(gigabytes=1e-4))
    assert table.digest() == whole.digest()
    assert max(sizes) < whole.target_counts.max() / 2


def test_a_table_past_the_limit_is_refused(monkeypatch):
    monkeypatch.setattr("jethro.smt.rules.table._MAX_SIZE", 10)
    with pytest.raises(InputError, match="at most 10 rules"):
        build(CORPORA["many words"])
