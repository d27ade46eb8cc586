from collections import Counter
from typing import NamedTuple

import numpy as np
import pytest
from search_reference import affiliation, arbitrary_value, joint_score, random_additions

from jethro.corpus.encoded import ParallelCorpus, Sentences
from jethro.errors import InputError, SettingsError
from jethro.smt.alignment.links import Links
from jethro.smt.decoder import MAX_SOURCE_WORDS, Decoder, SearchSettings
from jethro.smt.features import PHRASE_FEATURES, PHRASE_WEIGHTS
from jethro.smt.lm.estimation import LanguageModelSettings, estimate
from jethro.smt.rules.building import build_table
from jethro.smt.rules.lexicon import Lexicon
from jethro.smt.rules.settings import RuleSettings
from jethro.text.vocabulary import UNK
from jethro.workers import Workers

INITIAL_WEIGHTS = np.array([*PHRASE_WEIGHTS.values()])
VOCABULARY = 9
UNSEEN = 50
NO_LIMIT = 10**9
ORIENTATIONS = ("monotone", "swap", "discontinuous")


def train(sources, targets, links, order=3):
    corpus, links = ParallelCorpus(Sentences.of(sources), Sentences.of(targets)), Links.of(links)
    lexicon = Lexicon.count(corpus, links, VOCABULARY, VOCABULARY)
    table = build_table(corpus, links, lexicon, RuleSettings(max_length=3), Workers())
    return table, estimate(corpus.target, LanguageModelSettings(order=order), Workers())


def random_sentence(rng, length):
    return rng.integers(3, VOCABULARY, length).tolist()


def random_model(rng, pairs=12):
    sources = [random_sentence(rng, rng.integers(1, 5)) for _ in range(pairs)]
    targets = [random_sentence(rng, rng.integers(1, 5)) for _ in range(pairs)]
    links = [
        [(i, rng.integers(len(target))) for i in range(len(source)) if rng.random() < 0.85]
        for source, target in zip(sources, targets, strict=True)
    ]
    return train(sources, targets, links, order=int(rng.integers(1, 5)))


def random_weights(rng):
    return INITIAL_WEIGHTS + rng.normal(0, 0.3, len(INITIAL_WEIGHTS))


def decode_one(decoder, source, weights=INITIAL_WEIGHTS, nbest=1, copy_ids=None):
    copies = Sentences.of([copy_ids or [UNK] * len(source)])
    return decoder.decode(Sentences.of([source]), copies, weights, nbest)[0]


def feature(hypothesis, name):
    return hypothesis.features[PHRASE_FEATURES.index(name)]


class Phrase(NamedTuple):
    begin: int
    end: int
    rule: int | None  # None copies the word.


def all_derivations(table, source, limit):
    """Every ordered choice of phrases that Moses' distortion limit allows."""
    spans = [(i, j) for i in range(len(source)) for j in range(i + 1, len(source) + 1)]
    phrases = [Phrase(i, j, rule) for i, j in spans for rule in table.find(source[i:j])]
    phrases += [Phrase(i, i + 1, None) for i, word in enumerate(source) if not table.find([word])]

    def extend(chosen, free):
        if not free:
            yield chosen
            return
        last_end = chosen[-1].end if chosen else 0
        for phrase in phrases:
            words = set(range(phrase.begin, phrase.end))
            can_return = phrase.begin == min(free) or phrase.end - min(free) <= limit
            if words <= free and abs(phrase.begin - last_end) <= limit and can_return:
                yield from extend([*chosen, phrase], free - words)

    return extend([], set(range(len(source))))


def spell_out(derivation, table, language_model, copy_ids):
    """The words, links, copies and features of a derivation, from their definitions."""
    words, links, copies, values = [], [], {}, Counter()
    last = Phrase(-1, 0, None)
    for phrase in derivation:
        kind = 0 if phrase.begin == last.end else 1 if phrase.end == last.begin else 2
        values["distortion"] -= abs(phrase.begin - last.end)
        if last.rule is not None:
            score = table.reordering_scores[last.rule, 3 + kind]
            values[f"reordering_next_{ORIENTATIONS[kind]}"] += float(score)
        if phrase.rule is None:
            values["unknown_word"] -= 100
            copies[len(words)] = phrase.begin
            links.append((phrase.begin, len(words)))
            words.append(copy_ids[phrase.begin])
        else:
            score = table.reordering_scores[phrase.rule, kind]
            values[f"reordering_previous_{ORIENTATIONS[kind]}"] += float(score)
            scores = table.translation_scores[phrase.rule].tolist()
            values.update(dict(zip(PHRASE_FEATURES[:4], scores, strict=True)))
            inner = table.alignments([phrase.rule])[0].tolist()
            links += [(phrase.begin + i, len(words) + j) for i, j in inner]
            words += table.target(phrase.rule).tolist()
        last = phrase
    values["word_penalty"] = -len(words)
    values["phrase_penalty"] = len(derivation)
    values["language_model"] = sum(language_model.log_probabilities(Sentences.of([words])).tolist())
    return tuple(words), tuple(sorted(links)), copies, [values[name] for name in PHRASE_FEATURES]


def text_of(words, copies):
    return tuple((word, copies.get(i) if word == UNK else None) for i, word in enumerate(words))


@pytest.mark.parametrize("seed", range(40))
def test_without_pruning_the_list_equals_exhaustive_search(seed):
    rng = np.random.default_rng(seed)
    table, language_model = random_model(rng)
    weights, limit = random_weights(rng), seed % 5
    source = [UNSEEN if rng.random() < 0.2 else word for word in random_sentence(rng, 5)]
    source = source if limit < 3 else source[:4]
    copy_ids = rng.choice([UNK, UNK, 3, UNSEEN], len(source)).tolist()
    by_text = {}
    for derivation in all_derivations(table, source, limit):
        words, links, copies, features = spell_out(derivation, table, language_model, copy_ids)
        by_text.setdefault(text_of(words, copies), []).append((links, copies, features))
    best = {text: max(weights @ way[2] for way in ways) for text, ways in by_text.items()}

    settings = SearchSettings(limit, NO_LIMIT, NO_LIMIT, NO_LIMIT)
    decoder = Decoder(table, language_model, settings)
    found = decode_one(decoder, source, weights, 200, copy_ids)

    assert [h.score for h in found] == pytest.approx(sorted(best.values(), reverse=True)[:200])
    assert len({text_of(h.words, h.copies) for h in found}) == len(found)
    for h in found:
        text = text_of(h.words, h.copies)
        assert h.score == pytest.approx(best[text])
        assert h.score == pytest.approx(weights @ h.features, abs=1e-9)
        assert (h.links, h.copies, pytest.approx(list(h.features))) in by_text[text]


@pytest.mark.parametrize("seed", range(10))
def test_added_features_are_searched_exactly_too(seed):
    rng = np.random.default_rng(seed)
    table, language_model = random_model(rng)
    additions, source = random_additions(rng, INITIAL_WEIGHTS), random_sentence(rng, 4)
    weights, copy_ids, best = np.append(random_weights(rng), rng.normal(0, 1, 2)), [5] * 4, {}
    for derivation in all_derivations(table, source, 3):
        words, _, _, features = spell_out(derivation, table, language_model, copy_ids)
        affiliated, given = [], 0
        for begin, end, rule in derivation:
            if rule is None:
                affiliated.append(begin)
                continue
            target, links = table.target(rule), table.alignments([rule])[0].tolist()
            affiliated += [begin + affiliation(links, j) for j in range(len(target))]
            given += arbitrary_value(source, range(begin, end), target)
        features += [given, joint_score(additions.joint, source, words, affiliated)]
        best[words] = max(best.get(words, -np.inf), weights @ features)

    decoder = Decoder(table, language_model, SearchSettings(3, *[NO_LIMIT] * 3), additions)
    found = decode_one(decoder, source, weights, 50, copy_ids)
    expected = sorted(best.values(), reverse=True)[:50]
    assert [h.score for h in found] == pytest.approx(expected, abs=1e-4)
    assert [weights @ h.features for h in found] == pytest.approx(expected, abs=1e-4)


def test_a_list_depends_on_neither_threads_nor_batch_nor_its_length():
    rng = np.random.default_rng(0)
    decoder = Decoder(*random_model(rng, 80), SearchSettings(pop_limit=30, stack_size=10))
    rows = [[*random_sentence(rng, length), UNSEEN, UNSEEN][1:] for length in range(20)]
    sources = Sentences.of(rows)
    copy_ids = Sentences.of([UNK] * len(row) for row in rows)
    lists = decoder.decode(sources, copy_ids, INITIAL_WEIGHTS, nbest=20)

    assert decoder.decode(sources, copy_ids, INITIAL_WEIGHTS, nbest=20, threads=3) == lists
    assert [decode_one(decoder, row, nbest=20) for row in rows] == lists
    assert decoder.decode(sources, copy_ids, INITIAL_WEIGHTS) == [found[:1] for found in lists]


@pytest.mark.parametrize("limit", [0, 1, 6, MAX_SOURCE_WORDS])
@pytest.mark.parametrize(("pops", "stack"), [(1, 1), (10, 2)])
def test_the_narrowest_search_covers_the_longest_sentence(limit, pops, stack):
    model = train([[3], [4]], [[5], [6]], [[(0, 0)], [(0, 0)]])
    decoder = Decoder(*model, SearchSettings(limit, 20, pops, stack))
    source = np.random.default_rng(0).choice([3, 4, UNSEEN], MAX_SOURCE_WORDS).tolist()
    loves_jumps = np.where(np.array(PHRASE_FEATURES) == "distortion", -5, INITIAL_WEIGHTS)
    [found] = decode_one(decoder, source, loves_jumps)

    assert [i for i, _ in found.links] == list(range(MAX_SOURCE_WORDS))
    assert [found.words[j] for _, j in found.links] == [{3: 5, 4: 6}.get(w, UNK) for w in source]
    assert (feature(found, "distortion") < 0) == (limit > 1)


def test_future_costs_keep_a_greedy_search_from_putting_off_hard_words():
    model = train([[3]], [[5]], [[(0, 0)]])
    [found] = decode_one(Decoder(*model, SearchSettings(pop_limit=1)), [UNSEEN, 3])
    assert found.words == (UNK, 5)


def test_the_table_limit_counts_the_language_model():
    table, _ = train([[3]] * 3, [[5], [5], [6]], [[(0, 0)]] * 3)
    language_model = estimate(
        Sentences.of([[6]] * 50 + [[5]]), LanguageModelSettings(order=1), Workers()
    )
    decoder = Decoder(table, language_model, SearchSettings(table_limit=1))
    assert [h.words for h in decode_one(decoder, [3], nbest=5)] == [(6,)]


@pytest.mark.parametrize("seed", range(10))
def test_the_table_limit_keeps_the_best_rules_whatever_the_weights(seed):
    rng = np.random.default_rng(seed)
    targets = [random_sentence(rng, rng.integers(1, 4)) for _ in range(60)]
    links = [[(0, at) for at in range(len(target))] for target in targets]
    # With unigrams, a rule's estimate is its score, but for the sentence's end.
    model = train([[3]] * 60, targets, links, order=1)
    weights = rng.normal(size=len(PHRASE_WEIGHTS)) * ["reorder" not in f for f in PHRASE_WEIGHTS]
    few, every = (
        decode_one(Decoder(*model, SearchSettings(table_limit=limit)), [3], weights, nbest=100)
        for limit in (5, NO_LIMIT)
    )
    assert [each.score for each in few] == pytest.approx([each.score for each in every[:5]])


def test_a_word_known_only_inside_a_phrase_is_copied_when_alone():
    decoder = Decoder(*train([[3, 4]], [[5]], [[(0, 0), (1, 0)]]))
    [together] = decode_one(decoder, [3, 4])
    [alone] = decode_one(decoder, [3], copy_ids=[7])

    assert (together.words, together.copies, together.links) == ((5,), {}, ((0, 0), (1, 0)))
    assert (alone.words, alone.copies, alone.links) == ((7,), {0: 0}, ((0, 0),))
    assert feature(alone, "unknown_word") == -100


def test_an_empty_table_copies_everything():
    [found] = decode_one(Decoder(*train([[3]], [[5]], [[]])), [3, UNK, 4])
    assert found.copies == {0: 0, 1: 1, 2: 2}


def test_the_empty_sentence_has_the_empty_translation():
    table, language_model = random_model(np.random.default_rng(0))
    decoder = Decoder(table, language_model)
    [found] = decode_one(decoder, [], nbest=5)
    [end] = language_model.log_probabilities(Sentences.of([[]]))

    assert (found.words, found.links, found.copies) == ((), (), {})
    assert feature(found, "language_model") == pytest.approx(end)
    assert found.score == pytest.approx(INITIAL_WEIGHTS @ found.features)
    assert decoder.decode(Sentences.of([]), Sentences.of([]), INITIAL_WEIGHTS) == []


def test_bad_requests_are_refused():
    decoder = Decoder(*random_model(np.random.default_rng(0)))
    with pytest.raises(InputError, match=r"257 words.*at most 256"):
        decode_one(decoder, [3] * 257)
    with pytest.raises(SettingsError, match="at least one"):
        decode_one(decoder, [3], nbest=0)
    with pytest.raises(ValueError, match="finite weights"):
        decode_one(decoder, [3], INITIAL_WEIGHTS * np.nan)
    with pytest.raises(ValueError, match="copy_ids"):
        decode_one(decoder, [3, 4], copy_ids=[UNK])
