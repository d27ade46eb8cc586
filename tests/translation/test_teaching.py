import random
from concurrent.futures import ThreadPoolExecutor

import pytest
from toy_language import NOUNS, SYSTEMS, VERBS, quick, toy_pairs, write_corpus

import jethro
from jethro.memory.lessons import FILE_NAME, LessonLog

ZEBRA = "La zebro vidas la kato.", "The zebra sees the cat."
every_system = pytest.mark.parametrize("system", SYSTEMS)


def translate(model, line, system="phrase", **options):
    return model.translate([line], system=system, threads=1, **options)[0]


def train(folder, pairs, systems="phrase", **options):
    options = {"source": "eo", "target": "en", "config": quick(), "threads": 1} | options
    return jethro.train(
        write_corpus(folder / "train", pairs), out=folder / "model", systems=systems, **options
    )


@every_system
def test_a_new_word_is_used_in_another_sentence_until_it_is_forgotten(copy, system):
    line = "La birdo sekvas la zebro."
    before = translate(copy, line, system)
    copy.learn(*ZEBRA)
    assert translate(copy, line, system).text.endswith(" follows the zebra.")
    assert copy.forget([ZEBRA[0], "never taught"]) == 1
    assert translate(copy, line, system) == before


def test_networks_have_no_say_in_a_sentence_of_words_that_only_lessons_have(copy):
    copy.learn("Hodiaŭ pluvas tre forte.", "Today it rains very hard.")
    new, familiar = "Hodiaŭ pluvas forte.", "La birdo sekvas la kato."
    pooled = copy.translate([new, familiar], system="combined", exact_matches=False)
    alone = translate(copy, new)
    assert (pooled[0].text, pooled[0].score) == (alone.text, pytest.approx(alone.score))
    assert pooled[1].score != pytest.approx(translate(copy, familiar).score)


def test_the_newest_translation_wins_in_any_line_and_for_any_reader(copy, training_pairs):
    other, (source, _) = jethro.load(copy.folder), training_pairs[0]
    for target in "First.", "Second\nthoughts.":
        copy.learn(source, target)
        expected = target.replace("\n", " ")
        assert (
            translate(other, f"La kato vidas la hundo. {source}").text
            == f"The cat sees the dog. {expected}"
        )
    assert [(pair.source, pair.target) for pair in other.taught] == [(source, "Second\nthoughts.")]
    assert translate(other, source[:-1], fuzzy_matches=True).match.target == "Second\nthoughts."
    assert not translate(other, source, exact_matches=False).exact_match


def test_a_corrected_pair_leaves_no_rule_behind(copy):
    copy.learn(ZEBRA[0], "The zerba sees the cat.")
    assert "zerba" in translate(copy, "La zebro amas la hundo.").text
    copy.learn(*ZEBRA)
    found = translate(copy, "La zebro amas la hundo.", nbest=50)
    assert found.text == "The zebra likes the dog."
    assert not any("zerba" in each.text for each in found.alternatives)


@pytest.mark.parametrize("system", ["phrase", "hiero", "rnnsearch+advice"])
def test_a_model_that_was_taught_as_it_ran_equals_one_that_loads_the_log(copy, system):
    rng, pairs = random.Random(0), toy_pairs(25, seed=5, names=0.5)
    lines = [source.replace("vidas", "amas") for source, _ in pairs]
    for _ in range(40):
        source, target = rng.choice(pairs)
        copy.learn(source, target.replace("sees", rng.choice(["spots", "eyes"])))
        if rng.random() < 0.2:
            copy.forget(rng.choice(pairs)[0])
        translate(copy, source, system)
    options = {"system": system, "nbest": 3, "exact_matches": False, "threads": 1}
    running = copy.translate(lines, **options)
    assert running == jethro.load(copy.folder).translate(lines, **options)
    assert [each.text for each in running[:5]] == [
        copy.translate([x], **options)[0].text for x in lines[:5]
    ]


@pytest.mark.parametrize("system", ["rnnsearch+advice", "transformer+advice"])
def test_the_advice_recommends_what_was_taught(copy, system):
    def recommended():
        [sentence] = copy.explain("La kato vidas", system=system, exact_matches=False).sentences
        return {each.text for each in sentence.words[1].advice.recommendations}

    assert "fish" not in recommended()
    for verb, english in list(VERBS.items())[1:]:
        for noun in "muso", "hundo", "birdo":
            copy.learn(f"La kato {verb} la {noun}.", f"The fish {english} the {NOUNS[noun]}.")
    assert "fish" in recommended()


def test_threads_may_teach_and_translate_at_once(copy):
    def work(pair):
        copy.learn(*pair)
        return translate(copy, pair[0]).text, translate(
            copy, "La kato vidas la kato eta", exact_matches=False
        ).text

    pairs = [(f"La kato vidas {number}.", f"It sees {number}!") for number in range(30)]
    with ThreadPoolExecutor(4) as pool:
        assert [taught for taught, _ in pool.map(work, pairs)] == [target for _, target in pairs]


@pytest.mark.parametrize("pair", [("", "a"), ("a", " \n"), ("a" * 10_001, "a"), ("a", "\udc80")])
def test_an_unfit_pair_is_refused(copy, pair):
    with pytest.raises(jethro.InputError, match="cannot be taught"):
        copy.learn(*pair)
    assert not copy.taught


def test_a_corpus_is_taught_with_an_account_of_what_is_not(copy, tmp_path, caplog):
    long = "la kato " * 80, "the cat " * 80
    assert copy.learn_corpus(write_corpus(tmp_path / "new", [ZEBRA, ("La", ""), long])) == 2
    assert "dropped 1 for an empty side (new.eo:2)" in caplog.text
    assert "1 of the pairs are too long" in caplog.text
    assert translate(copy, long[0]).text == long[1]


def test_retraining_keeps_what_was_taught_and_another_language_does_not(tmp_path):
    first = train(tmp_path, toy_pairs(100))
    first.learn(*ZEBRA)
    first.store_glossary({"hundo": "wolf"})
    second = train(tmp_path, toy_pairs(150, seed=1))
    assert translate(second, "La zebro amas la hundo.").text == "The zebra likes the wolf."
    [lesson] = LessonLog(second.folder).read().values()
    assert lesson.stage == second.manifest.systems["phrase"].stages["alignment"]
    third = train(tmp_path, toy_pairs(100), source="en", target="eo", replace=True)
    assert not third.glossary
    assert not (third.folder / FILE_NAME).exists()


def test_models_without_a_table_or_without_an_aligner_learn_too(tmp_path):
    pairs = [
        (s.lower().replace(".", " ."), t.lower().replace(".", " .")) for s, t in toy_pairs(600)
    ]
    config = quick(trainer={"max_epochs": 10})
    network = train(tmp_path, pairs, "rnnsearch", tokenized=True, config=config)
    assert network.systems == ["rnnsearch"]
    network.learn("la zebro vidas la kato .", "the zebra sees the cat .")
    assert translate(network, "la muso amas la zebro .", None).text == "the mouse likes the zebra ."

    ini = train(tmp_path, pairs, tokenized=True).export_moses(tmp_path / "moses")
    imported = jethro.import_moses(ini, source="eo", target="en", out=tmp_path / "imported")
    imported.learn("la zebro granda vidas la kato .", "the big zebra sees the cat .")
    assert translate(imported, "la muso amas la zebro .").text == "the mouse likes the zebra ."
    assert translate(imported, "la zebro granda vidas la kato .").exact_match


@pytest.mark.parametrize("system", ["phrase", "rnnsearch"])
def test_a_taught_word_may_start_a_sentence(copy, system):
    copy.learn(*ZEBRA)
    assert (
        translate(copy, "Zebro amas la hundo.", system)
        .text.lower()
        .endswith("zebra likes the dog.")
    )
