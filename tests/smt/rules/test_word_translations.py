from math import log

import numpy as np
import pytest
from rule_reference import Reference, build, random_pairs

from jethro.smt.rules.word_translations import word_translations


def entries(translations):
    words = zip(translations.source.tolist(), translations.target.tolist(), strict=True)
    return dict(zip(words, translations.scores, strict=True))


def test_one_word_rules_come_first_and_the_lexicon_fills_in():
    pairs = random_pairs(seed=1, count=60, words=30)
    reference = Reference(pairs)
    ruled = {
        (*f, *e): reference.translation_scores((f, e), [(0, 0)])
        for f, e in reference.rules
        if len(f) == len(e) == 1
    }
    covered = {f for f, _ in ruled}
    filled = {
        pair: [log(reference.word_probability(pair, given)) for given in (1, 1, 0, 0)]
        for pair in reference.linked
        if None not in pair and pair[0] not in covered
    }
    assert ruled
    assert filled

    found = entries(word_translations(*build(pairs)))
    assert list(found) == sorted(ruled | filled)
    for pair, scores in (ruled | filled).items():
        assert found[pair] == pytest.approx(scores, abs=1e-5)


@pytest.mark.parametrize("words", [3, 30])
@pytest.mark.parametrize("fold", [0, 1, 20, 99, 100])
def test_subtracting_a_fold_equals_building_without_it(words, fold):
    pairs = random_pairs(seed=fold, count=100, words=words)
    subtracted = word_translations(*build(pairs), without=build(pairs[:fold]))
    rebuilt = word_translations(*build(pairs[fold:]))
    np.testing.assert_array_equal(subtracted.source, rebuilt.source)
    np.testing.assert_array_equal(subtracted.target, rebuilt.target)
    np.testing.assert_array_equal(subtracted.scores, rebuilt.scores)


def test_a_word_whose_rule_leaves_with_the_fold_falls_back_on_the_lexicon():
    fold = [([3], [5], [(0, 0)]), ([4], [5], [(0, 0)])]
    rest = [([3], [6, 7], [(0, 0), (0, 1)])]
    whole = build(fold + rest)
    assert list(entries(word_translations(*whole))) == [(3, 5), (4, 5)]
    assert list(entries(word_translations(*whole, without=build(fold)))) == [(3, 6), (3, 7)]


@pytest.mark.parametrize(
    "other", [[([4], [5], [(0, 0)])], [([3], [6], [(0, 0)])], [([3], [5], [(0, 0)])] * 2]
)
def test_refuses_to_subtract_another_corpus(other):
    with pytest.raises(ValueError, match="same corpus"):
        word_translations(*build([([3], [5], [(0, 0)])]), without=build(other))
