from collections import Counter
from functools import cache
from itertools import combinations, product
from typing import NamedTuple

import numpy as np
import pytest
from rule_reference import encode
from search_reference import affiliation, arbitrary_value, joint_score, random_additions

from jethro.corpus.encoded import Sentences
from jethro.smt.decoder import MAX_SOURCE_WORDS, ChartSettings, Decoder
from jethro.smt.features import GRAMMAR_SCORES, HIERO_WEIGHTS
from jethro.smt.lm.estimation import LanguageModelSettings, estimate
from jethro.smt.rules.building import build_table
from jethro.smt.rules.lexicon import Lexicon
from jethro.smt.rules.settings import GrammarSettings
from jethro.smt.rules.sides import GAPS
from jethro.text.vocabulary import UNK
from jethro.workers import Workers

NAMES = [*HIERO_WEIGHTS, *GRAMMAR_SCORES]
WEIGHTS = np.array([*(HIERO_WEIGHTS | GRAMMAR_SCORES).values()])
VOCABULARY, UNSEEN, NO_LIMIT = 9, 50, 10**9


def train(pairs, order=3):
    corpus, links = encode(pairs)
    lexicon = Lexicon.count(corpus, links, VOCABULARY, VOCABULARY)
    settings, may_vanish = GrammarSettings(min_gap_length=1), np.arange(VOCABULARY) == 4
    table = build_table(corpus, links, lexicon, settings, Workers(), may_vanish)
    return table, estimate(corpus.target, LanguageModelSettings(order), Workers())


def random_pairs(rng, count):
    def pair():
        size = int(rng.integers(2, 6))
        links = [
            (i, j) for i, j in enumerate(rng.permutation(size).tolist()) if rng.random() < 0.85
        ]
        return rng.integers(3, 8, size).tolist(), rng.integers(3, VOCABULARY, size).tolist(), links

    return [pair() for _ in range(count)]


def decode_one(decoder, source, weights=WEIGHTS, nbest=1):
    copy_ids = Sentences.of([[UNSEEN] * len(source)])
    return decoder.decode(Sentences.of([source]), copy_ids, weights, nbest)[0]


class Word(NamedTuple):
    id: int
    sources: tuple
    affiliated: int


def all_translations(table, source, max_span):
    """The words and the stateless features of every derivation, from their definitions."""

    def apply(rule, positions, tails):
        links = [tuple(link) for link in table.alignments([rule])[0].tolist()]
        target, words = table.target(rule).tolist(), []
        for j, symbol in enumerate(target):
            linked = tuple(positions[i] for i, k in links if k == j)
            word = Word(symbol, linked, positions[affiliation(links, j)])
            words += tails[GAPS.index(symbol)][0] if symbol < 0 else [word]
        own = [at for at in positions if at >= 0], [symbol for symbol in target if symbol >= 0]
        scores = [*table.translation_scores[rule].tolist(), *table.extra_scores[rule].tolist()]
        values = Counter(dict(zip([*NAMES[:4], *GRAMMAR_SCORES], scores, strict=True)))
        values.update(phrase_penalty=1, arbitrary=arbitrary_value(source, *own))
        for _, inner in tails:
            values.update(inner)
        return words, values

    @cache
    def spanning(begin, end):
        found = []
        if end - begin == 1 and not any(len(table.target(r)) for r in table.find([source[begin]])):
            found += [
                ([Word(UNSEEN, (begin,), begin)], Counter(unknown_word=-100, phrase_penalty=1))
            ]
        spans = [s for s in combinations(range(begin, end + 1), 2) if s != (begin, end)]
        for gaps in [(), *((s,) for s in spans), *product(spans, spans)]:
            if len(gaps) == 2 and gaps[0][1] >= gaps[1][0]:
                continue
            positions = list(range(begin, end))
            for (a, b), symbol in reversed(list(zip(gaps, GAPS, strict=False))):
                positions[a - begin : b - begin] = [symbol]
            for rule in table.find([source[at] if at >= 0 else at for at in positions]):
                found += [apply(rule, positions, t) for t in product(*(spanning(*g) for g in gaps))]
        return found

    def prefix(end):
        if end == 0:
            yield [], Counter(phrase_penalty=2)
        for split in range(max(end - max_span, 0), end):
            for (left, before), (right, own) in product(prefix(split), spanning(split, end)):
                values = Counter(glue=1, phrase_penalty=1)
                values.update(before)
                values.update(own)
                yield left + right, values

    return prefix(len(source))


@pytest.mark.parametrize("seed", range(36))
def test_without_pruning_the_list_equals_exhaustive_search(seed):
    rng = np.random.default_rng(seed)
    pairs = random_pairs(rng, 7)
    table, language_model = train(pairs, order=1 + seed // 2 % 6)
    source = [*pairs[0][0], *pairs[1][0]][: 5 if seed in (3, 18) else 4]
    if seed % 5 == 0:
        source[rng.integers(len(source))] = UNSEEN
    additions = random_additions(rng, WEIGHTS) if seed % 2 else None
    names = NAMES + ["arbitrary", "joint"] * bool(additions)
    weights, max_span = (
        np.resize(WEIGHTS, len(names)) + rng.normal(0, 0.3, len(names)),
        2 + seed % 4,
    )

    by_text = {}
    for words, values in all_translations(table, source, max_span):
        text = tuple(word.id for word in words)
        values["word_penalty"] = -len(text) - 2
        values["language_model"] = sum(
            language_model.log_probabilities(Sentences.of([text])).tolist()
        )
        if additions:
            values["joint"] = joint_score(
                additions.joint, source, text, [w.affiliated for w in words]
            )
        links = sorted((i, j) for j, word in enumerate(words) for i in word.sources)
        by_text.setdefault(text, []).append((tuple(links), [values[name] for name in names]))
    best = {text: max(weights @ way[1] for way in ways) for text, ways in by_text.items()}

    decoder = Decoder(table, language_model, ChartSettings(max_span, NO_LIMIT, NO_LIMIT), additions)
    found = decode_one(decoder, source, weights, 100)
    expected = sorted(best.values(), reverse=True)[:100]
    assert [h.score for h in found] == pytest.approx(expected, abs=1e-4)
    for h in found:
        assert h.score == pytest.approx(best[h.words], abs=1e-4)
        assert h.score == pytest.approx(weights @ h.features, abs=1e-9)
        assert (h.links, pytest.approx(list(h.features), abs=1e-4)) in by_text[h.words]


@pytest.mark.parametrize("order", [2, 4, 6])
def test_the_language_model_scores_a_long_translation_as_a_whole(order):
    rng = np.random.default_rng(order)
    table, language_model = train(random_pairs(rng, 300), order)
    decoder = Decoder(table, language_model, ChartSettings(pop_limit=20))
    for h in decode_one(decoder, rng.integers(3, 8, 30).tolist(), nbest=200):
        whole = language_model.log_probabilities(Sentences.of([h.words])).sum()
        assert h.features[NAMES.index("language_model")] == pytest.approx(whole, abs=1e-3)


def test_a_list_depends_on_neither_threads_nor_batch_nor_its_length():
    rng = np.random.default_rng(0)
    settings, weights = ChartSettings(pop_limit=10), np.append(WEIGHTS, [0.1, 0.1])
    decoder = Decoder(*train(random_pairs(rng, 60)), settings, random_additions(rng, WEIGHTS))
    rows = [[*rng.integers(3, 8, length).tolist(), UNSEEN][1:] for length in range(12)]
    batch = Sentences.of(rows), Sentences.of([UNSEEN] * len(row) for row in rows)
    lists = decoder.decode(*batch, weights, nbest=20, threads=3)
    assert [decode_one(decoder, row, weights, nbest=20) for row in rows] == lists
    assert decoder.decode(*batch, weights) == [found[:1] for found in lists]


@pytest.mark.parametrize("max_span", [1, 20, MAX_SOURCE_WORDS])
def test_the_narrowest_search_covers_the_longest_sentence(max_span):
    model = train([([3, 5], [6, 7], [(0, 1), (1, 0)])])
    source = np.random.default_rng(0).choice([3, 5, UNK], MAX_SOURCE_WORDS).tolist()
    [found] = decode_one(Decoder(*model, ChartSettings(max_span, 1, 1)), source)
    assert [i for i, _ in found.links] == list(range(MAX_SOURCE_WORDS))
    assert [found.words[j] for _, j in found.links] == [{3: 7, 5: 6}.get(w, UNSEEN) for w in source]


def test_the_empty_sentence_has_the_empty_translation():
    model = train(random_pairs(np.random.default_rng(0), 5))
    [found] = decode_one(Decoder(*model, ChartSettings()), [], nbest=5)
    assert found.words == ()
    assert found.score == pytest.approx(WEIGHTS @ found.features)
