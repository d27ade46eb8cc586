from collections import Counter, defaultdict
from dataclasses import fields
from itertools import permutations, product
from math import log

import numpy as np
import pytest
from rule_reference import VOCABULARY, Reference, encode, random_pairs

from jethro.smt.rules.building import build_table
from jethro.smt.rules.lexicon import Lexicon
from jethro.smt.rules.settings import GrammarSettings
from jethro.smt.rules.sides import GAPS
from jethro.workers import Workers

X1, X2 = GAPS


def build(pairs, vanishing=(), workers=None, **settings):
    corpus, links = encode(pairs)
    lexicon = Lexicon.count(corpus, links, VOCABULARY, VOCABULARY)
    may_vanish = np.isin(np.arange(VOCABULARY), vanishing)
    return build_table(
        corpus, links, lexicon, GrammarSettings(**settings), workers or Workers(), may_vanish
    )


def targets_of(table, source):
    return {tuple(table.target(rule).tolist()): rule for rule in table.find(source)}


def phrase_pairs(source, target, links, max_length):
    def spans(words):
        ends = range(len(words) + 1)
        return [range(a, b) for a, b in product(ends, ends) if 0 < b - a <= max_length]

    for f, e in product(spans(source), spans(target)):
        if any(i in f for i, _ in links) and all((i in f) == (j in e) for i, j in links):
            yield f, e


def places(whole, holes):
    """The positions of a side's words, with a symbol in place of each hole."""
    starts = {hole.start: gap for hole, gap in zip(holes, GAPS, strict=False)}
    kept = [at for at in whole if at in starts or not any(at in hole for hole in holes)]
    return tuple(starts.get(at, at) for at in kept)


def sightings(source, target, links, settings, vanishing):
    """Chiang's definition, tried on every combination of phrase pairs."""
    pairs = list(phrase_pairs(source, target, links, settings.max_length))
    linked = [{link[side] for link in links} for side in range(2)]
    tight = [
        pair
        for pair in pairs
        if all({pair[side][0], pair[side][-1]} <= linked[side] for side in range(2))
        and len(pair[0]) >= settings.min_gap_length
    ]
    found = Counter()
    for f, e in pairs:
        if len(f) <= settings.max_symbols:
            found[tuple(f), tuple(e)] += 1
        inside = [hole for hole in tight if set(hole[0]) <= set(f)]
        choices = [[hole] for hole in inside]
        if settings.max_gaps == 2:
            choices += [[a, b] for a, b in permutations(inside, 2) if a[0].stop < b[0].start]
        cuts = [(places(f, [h[0] for h in c]), places(e, [h[1] for h in c])) for c in choices]
        cuts = [c for c in cuts if len(c[0]) <= settings.max_symbols and linked[0] & set(c[0])]
        for cut in cuts:
            found[cut] += 1 / len(cuts)
    for at in set(range(len(source))) - linked[0]:
        if source[at] in vanishing:
            found[(at,), ()] += 1
    for (f, e), share in found.items():
        inner = tuple((f.index(i), e.index(j)) for i, j in links if i in f)
        words = [
            [side[at] if at >= 0 else at for at in row] for side, row in ((source, f), (target, e))
        ]
        yield tuple(words[0]), tuple(words[1]), inner, share


def diagonal_pairs(seed, count):
    """Mostly monotone links, which allow many more rules than random ones do."""
    rng = np.random.default_rng(seed)

    def pair():
        size = int(rng.integers(1, 9))
        order = np.argsort(np.arange(size) + rng.normal(0, 0.8, size)).tolist()
        links = [(i, j) for i, j in enumerate(order) if rng.random() < 0.8]
        return *rng.integers(3, 6, (2, size)).tolist(), links

    return [pair() for _ in range(count)]


@pytest.mark.parametrize(
    "settings",
    [
        {},
        {"min_gap_length": 1},
        {"max_length": 5, "max_symbols": 3, "min_gap_length": 1},
        {"max_gaps": 1},
    ],
)
def test_rules_counts_and_scores_follow_the_definition(settings):
    pairs, vanishing = diagonal_pairs(0, 25) + random_pairs(1, 25, words=3), [3, 5]
    table, reference = build(pairs, vanishing, **settings), Reference(pairs, max_length=1)
    alignments, counts = defaultdict(Counter), Counter()
    for pair in pairs:
        for *rule, inner, share in sightings(*pair, GrammarSettings(**settings), vanishing):
            alignments[*rule][inner] += 1
            counts[*rule] += share
    seen = {rule: sum(found.values()) for rule, found in alignments.items()}
    types, totals = [Counter(), Counter()], [Counter(), Counter()]
    for (rule, count), side in product(counts.items(), range(2)):
        types[side][rule[side]] += 1
        totals[side][rule[side]] += count
    n = Counter(seen.values())
    discount = (n[1] + 1) / (n[1] + 2 * n[2] + 2)

    assert len(table) == len(counts) > 300
    for (source, target), count in counts.items():
        rule = targets_of(table, source)[target]
        links = tuple(map(tuple, table.alignments([rule])[0].tolist()))
        assert table.counts[rule] == seen[source, target]
        assert alignments[source, target][links] == max(alignments[source, target].values())
        assert table.extra_scores[rule].tolist() == [not target, X1 in source]

        backoff = types[0][source] * types[1][target] / len(counts)
        kept = count * (1 - discount * (1 - backoff) / seen[source, target])
        expected = [
            log(kept / totals[1][target]),
            reference.lexical_score((source, target), links, given=1),
            log(kept / totals[0][source]),
            reference.lexical_score((source, target), links, given=0),
        ]
        assert table.translation_scores[rule] == pytest.approx(expected, abs=1e-4)


def test_the_gaps_of_a_possessive_change_places():
    de, of = 5, 8
    table = build([([3, de, 4], [7, of, 6], [(0, 2), (1, 1), (2, 0)])], min_gap_length=1)
    assert list(targets_of(table, [X1, de, X2])) == [(X2, of, X1)]
    assert not table.find([X1, X2, 4])
    assert not table.find([X1])


def test_neither_threads_nor_memory_change_the_grammar():
    pairs = diagonal_pairs(2, 1000)
    one, many = build(pairs, [4]), build(pairs, [4], Workers(5, gigabytes=2e-3))
    for field in fields(one):
        np.testing.assert_array_equal(getattr(one, field.name), getattr(many, field.name))
