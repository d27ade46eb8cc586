import math
from collections import Counter, defaultdict

import numpy as np
import pytest

from jethro import _native
from jethro.corpus.encoded import ParallelCorpus, Sentences
from jethro.memory import taught_rules, word_links
from jethro.memory.index import Index
from jethro.memory.taught_rules import TaughtRules
from jethro.smt.alignment.links import Links
from jethro.smt.amendments import AddedRules, Amendments
from jethro.smt.decoder import ChartSettings, Decoder, Search, SearchSettings
from jethro.smt.features import GRAMMAR_SCORES, HIERO_WEIGHTS, PHRASE_WEIGHTS
from jethro.smt.lm.estimation import LanguageModelSettings, estimate
from jethro.smt.rules.building import build_table
from jethro.smt.rules.lexicon import Lexicon
from jethro.smt.rules.settings import GrammarSettings, RuleSettings
from jethro.text.vocabulary import BOS, EOS
from jethro.workers import Workers

WORDS = 9
seeds = pytest.mark.parametrize("seed", range(8))
decoders = pytest.mark.parametrize("kind", ["phrase", "hiero"])


def random_text(rng, count, words=WORDS):
    return Sentences.of(rng.integers(3, words, rng.integers(1, 6)).tolist() for _ in range(count))


def random_pairs(rng, count):
    corpus = ParallelCorpus(random_text(rng, count), random_text(rng, count))
    return corpus, Links.of(
        [(i, min(i + rng.integers(2), len(t) - 1)) for i in range(len(s)) if rng.random() < 0.85]
        for s, t in zip(corpus.source, corpus.target, strict=True)
    )


def table_of(corpus, links, settings=None):
    lexicon = Lexicon.count(corpus, links, WORDS, WORDS)
    return build_table(corpus, links, lexicon, settings or RuleSettings(), Workers()), lexicon


def random_decoder(rng, kind):
    corpus, links = random_pairs(rng, 40)
    model = estimate(corpus.target, LanguageModelSettings(order=int(rng.integers(1, 5))), Workers())
    if kind == "phrase":
        return Decoder(table_of(corpus, links)[0], model, SearchSettings()), PHRASE_WEIGHTS
    table, _ = table_of(corpus, links, GrammarSettings(min_gap_length=1))
    return Decoder(table, model, ChartSettings(max_span=3)), HIERO_WEIGHTS | GRAMMAR_SCORES


def decode(decoder, weights, source, amendments):
    sources = Sentences.of([source])
    search = Search(decoder, sources, sources, 1)
    [found] = search.k_best(np.array([*weights.values()]), 20, amendments, with_steps=20)
    return found.hypotheses()


@seeds
def test_the_index_is_a_list_of_records_by_key(seed):
    rng, record = np.random.default_rng(seed), np.dtype([("lesson", "i4")])
    index, held = Index(record), []
    for lesson in range(30):
        keys = rng.integers(0, 6, rng.integers(0, 9))
        index.add(keys, np.full(len(keys), lesson, dtype=np.int32).view(record))
        held += [(key, lesson) for key in keys.tolist()]
        index.remove(np.array([gone := rng.integers(60)], dtype=np.int32))
        held = [each for each in held if each[1] != gone]
    owners, records = index.newest(np.arange(7), 4)
    for key in range(7):
        own = [lesson for other, lesson in held if other == key]
        assert index.count(np.array([key])) == len(own)
        assert records["lesson"][owners == key].tolist() == own[::-1][:4]


@seeds
def test_taught_rules_have_the_counts_of_a_table_of_all_the_pairs(seed, monkeypatch):
    for module in (taught_rules, word_links):
        monkeypatch.setattr(module, "WEIGHT", 1.0)
    monkeypatch.setattr(taught_rules, "_OFFERED", 1000)
    corpus, links = random_pairs(np.random.default_rng(seed), 30)
    old, new = np.arange(20), np.arange(20, 30)
    trained, lexicon = table_of(corpus.select(old), links.select(old))
    own, _ = table_of(corpus.select(new), links.select(new))
    whole, whole_lexicon = table_of(corpus, links)
    rules = TaughtRules(trained, lexicon)
    for row in new[:, None]:
        rules.add(corpus.select(row), links.select(row), row.astype(np.int32))
    sources = corpus.source.select(new)
    found = rules.matching(sources, sources.ids)

    offered = defaultdict(set)
    for row, (sentence, record) in enumerate(zip(found.sentences, found.records, strict=True)):
        source, target = sources[sentence][record["start"] : record["end"]], found.targets[row]
        offered[tuple(source)].add(tuple(target))
        before, after = (table.counts[table.find(source)].sum() for table in (trained, whole))
        assert math.exp(record["dilution"]) == pytest.approx(before / after or 1)
        if len(source) == len(target) == 1:
            entry = whole_lexicon.locate(source, target)
            expected = [each[entry].item() for each in whole_lexicon.probabilities]
            assert np.exp(record["translation"][1::2]) == pytest.approx(expected, rel=1e-5)
    assert sum(map(len, offered.values())) == len(own)
    assert all(targets == {*map(tuple, own.targets(own.find(s)))} for s, targets in offered.items())


def kneser_ney(text, order, discount):
    """The plain definition, over a prior."""
    counts = Counter()
    for words in ([BOS, *each.tolist(), EOS] for each in text):
        counts.update(tuple(words[max(end - order, 0) : end]) for end in range(2, len(words) + 1))
    for length in range(order, 1, -1):
        counts.update([gram[1:] for gram in counts if len(gram) == length])

    def probability(history, word, prior):
        for length in range(min(order - 1, len(history)) + 1):
            context = tuple(history[len(history) - length :])
            if not (after := [n for gram, n in counts.items() if gram[:-1] == context]):
                break
            kept = max(counts[(*context, word)] - discount, 0)
            prior = (kept + discount * len(after) * prior) / sum(after)
        return prior

    return probability


@seeds
@decoders
def test_a_search_scores_the_mixture_of_the_two_language_models(seed, kind):
    rng = np.random.default_rng(seed)
    decoder, weights = random_decoder(rng, kind)
    model, text, removed = decoder.language_model, random_text(rng, 12, 12), random_text(rng, 9)
    counts = _native.NgramCounts(model.order, 0.75)
    for sentences, change in (removed, 1), (text, 1), (removed, -1):
        counts.count(sentences.rows, change)
    counted = kneser_ney(text, model.order, 0.75)
    amendments = Amendments(AddedRules.of_terms([]), np.float32([0.4]), counts)
    for each in decode(decoder, weights, rng.integers(3, 12, 6).tolist(), amendments):
        words, priors = (
            [BOS, *each.words, EOS],
            np.exp(model.log_probabilities(Sentences.of([each.words]))),
        )
        expected = sum(
            math.log(0.6 * prior + 0.4 * counted(words[:at], words[at], prior))
            for at, prior in enumerate(priors, start=1)
        )
        assert each.features[[*weights].index("language_model")] == pytest.approx(
            expected, abs=1e-3
        )


@seeds
@decoders
def test_every_translation_has_a_form_of_each_term_and_steps_that_make_it_up(seed, kind):
    rng = np.random.default_rng(seed)
    decoder, weights = random_decoder(rng, kind)
    source = rng.integers(3, WORDS + 1, 9).tolist()
    terms = {range(1, 2): [[100, 101], [102]], range(2, 3): [[103]], range(4, 8): [[104]]}
    forms = [(0, positions, form) for positions, own in terms.items() for form in own]
    for each in decode(
        decoder, weights, source, Amendments(AddedRules.of_terms(forms), np.float32([0]))
    ):
        for positions, own in terms.items():
            linked = sorted({at for position, at in each.links if position in positions})
            assert [each.words[at] for at in linked] in own
            assert linked == [*range(linked[0], linked[-1] + 1)]
        assert each.score == pytest.approx(np.dot([*weights.values()], each.features), abs=1e-4)
        for side, size in ("source", len(source)), ("target", len(each.words)):
            places = [at for step in each.steps for at in getattr(step, side) if at >= 0]
            assert sorted(places) == [*range(size)]
        assert sum(step.features[0] for step in each.steps) == pytest.approx(
            each.features[0], abs=1e-4
        )
