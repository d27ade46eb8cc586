from collections import Counter

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from toy_language import ADJECTIVES, NOUNS, SYSTEMS, VERBS, toy_pairs, write_corpus

from jethro import InputError, SettingsError
from jethro.smt.features import PHRASE_FEATURES
from jethro.training.smt_files import load_weights

every_system = pytest.mark.parametrize("system", SYSTEMS)

RESERVED_ELSEWHERE = ["|", "|||", "[X]", "<s>", "</s>", "<unk>", "@@", "▁", "￭", "｟x｠"]
PROTECTED = ["42", "3.12.1", "%s", "%(name)s", "{0}", "<br/>", "https://example.org/a"]
KNOWN = [*NOUNS, *ADJECTIVES, *VERBS, "la", "."]


def lines_of(words):
    return st.lists(words, max_size=8).map(" ".join)


any_line = lines_of(st.sampled_from(KNOWN + RESERVED_ELSEWHERE + PROTECTED) | st.text(max_size=5))


@pytest.fixture
def translate(model):
    return lambda lines, system, **options: model.translate(
        lines, system=system, **{"threads": 1, "exact_matches": False} | options
    )


@pytest.fixture(scope="module")
def test_corpus(tmp_path_factory):
    return write_corpus(tmp_path_factory.mktemp("test") / "test", toy_pairs(40, seed=9))


@every_system
def test_each_system_learns_the_language(model, system, test_corpus):
    assert (
        model.evaluate(test_corpus, systems=[system], threads=1, exact_matches=False)
        .systems[system]
        .bleu
        > 80
    )


def test_a_rare_word_is_translated_with_advice_and_copied_without(translate, training_pairs):
    rare = [pair for pair in training_pairs if not pair[0].startswith("La ")][:30]

    def starts(system):
        results = translate([source for source, _ in rare], system)
        return [result.words[0].text for result in results]

    def share(found, side):
        return (
            sum(word == pair[side].split()[0] for word, pair in zip(found, rare, strict=True)) / 30
        )

    assert share(starts("rnnsearch"), side=0) > 0.7
    assert share(starts("rnnsearch+advice"), side=1) > 0.7


@pytest.mark.parametrize("system", ["transformer", "transformer+advice", "mirror", "combined"])
def test_a_word_that_cannot_be_spelt_is_copied(system, translate):
    words = ["ŝĉĝ", "kato" * 150]
    results = translate([f"La kato vidas {word}." for word in words], system)
    assert [each.text.count(word) for each, word in zip(results, words, strict=True)] == [1, 1]


@every_system
def test_unk_shows_only_in_the_evaluation_mode(model, system, tmp_path):
    corpus = write_corpus(tmp_path / "test", [("Qwerty vidas la kato.", "<unk> sees the cat.")])

    def writes_the_mark(keep):
        evaluation = model.evaluate(corpus, systems=[system], keep_unknown=keep, threads=1)
        return evaluation.systems[system].bleu == pytest.approx(100)

    assert not writes_the_mark(keep=False)
    assert writes_the_mark(keep=True) == system.startswith(("groundhog", "rnnsearch"))


@every_system
@settings(max_examples=15)
@given(lines=st.lists(any_line, max_size=4))
def test_any_lines_come_back_in_order_whatever_their_batch(model, system, lines):
    together = model.translate(lines, system=system, threads=2)
    assert len(together) == len(lines)
    for line, result in zip(lines, together, strict=True):
        assert result.text == model.translate([line], system=system, threads=1)[0].text
        assert bool(result.text.strip()) == bool(line.strip())
        assert all(word.text == result.text[slice(*word.span)] != "" for word in result.words)
        assert all(line[slice(*link.source)].strip() for link in result.alignment)


@every_system
@settings(max_examples=15)
@given(line=lines_of(st.sampled_from(KNOWN + PROTECTED)))
def test_numbers_and_placeholders_are_never_dropped(model, system, line):
    [result] = model.translate([line], system=system, threads=1)
    written = Counter(word.text for word in result.words if word.text in PROTECTED)
    assert written == Counter(word for word in line.split() if word in PROTECTED)


@pytest.mark.parametrize("word", RESERVED_ELSEWHERE)
def test_no_word_is_reserved(translate, word):
    assert word in translate([f"La kato vidas {word} la hundo."], "phrase")[0].text


@every_system
def test_no_sentence_of_a_paragraph_is_dropped(translate, system):
    sentences = [source for source, _ in toy_pairs(60, seed=3)]
    [paragraph] = translate([f"  {' '.join(sentences)}\t"], system)
    assert paragraph.text == f"  {' '.join(each.text for each in translate(sentences, system))}\t"


def test_the_alignment_is_in_characters_of_the_raw_texts(translate):
    line = "  La  kato granda vidas la hundo."
    [result] = translate([line], "phrase")
    linked = {(line[slice(*k.source)], result.text[slice(*k.target)]) for k in result.alignment}
    assert linked >= {("kato", "cat"), ("granda", "big"), ("vidas", "sees"), ("hundo", "dog")}


@every_system
def test_alternatives_are_distinct_and_best_first(translate, system):
    line = "La kato granda vidas la hundo. La muso amas la fiso eta."
    [result] = translate([line], system, nbest=4)
    scores = [each.score for each in result.alternatives]
    assert len({each.text for each in result.alternatives}) == 4
    assert scores == sorted(scores, reverse=True)
    assert result.text == result.alternatives[0].text == translate([line], system)[0].text


def test_a_statistical_score_is_its_weighted_features(model, translate):
    weights = load_weights(model.store.open(model.manifest.systems["phrase"].stages["tuning"]))
    [result] = translate(["La kato vidas. La zebro amas la hundo."], "phrase")
    features = [result.features[name] for name in PHRASE_FEATURES]
    assert result.score == pytest.approx(weights @ features, abs=1e-3)


def test_further_references_count(model, tmp_path):
    corpus = write_corpus(tmp_path / "test", [("La kato vidas la hundo.", "Something else again")])
    (tmp_path / "other").write_text("The cat sees the dog.\n")
    evaluation = model.evaluate(corpus, systems=["phrase"], references=[tmp_path / "other"])
    assert evaluation.systems["phrase"].bleu == pytest.approx(100)


def test_mistakes_raise(model):
    with pytest.raises(InputError, match="Line 2 has 100,001 characters"):
        model.translate(["", "x" * 100_001])
    with pytest.raises(SettingsError, match="It has: phrase, hiero, "):
        model.translate([""], system="moses")
    with pytest.raises(TypeError, match="list of lines"):
        model.translate("La kato.")


def test_a_system_that_moses_cannot_run_is_not_exported(model, tmp_path):
    with pytest.raises(SettingsError, match=r"cannot run hiero\+icdm"):
        model.export_moses(tmp_path, system="hiero+icdm")
