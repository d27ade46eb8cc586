import random
import re
import unicodedata
from collections import Counter

import pytest
from toy_language import quick, toy_pairs, write_corpus

import jethro
from jethro.corpus.prepared import PreparedCorpus
from jethro.smt.rules.table import RuleTable
from jethro.text.tokens import Mask

SYSTEMS = ["phrase", "hiero", "rnnsearch", "rnnsearch+advice"]
every_system = pytest.mark.parametrize("system", SYSTEMS)
STORED = ("La fiso dormas.", "Fast asleep, that fish!")


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    """In its corpus, a mask can stand where an adjective does, and so has to move."""
    rng, pairs = random.Random(0), [STORED]
    for source, target in toy_pairs(900):
        for word, english, form in [("granda", "big", "``f{}``"), ("eta", "small", "{}")]:
            for _ in range(2 * (rng.random() < 0.7)):
                mask = form.format(rng.randrange(1000))
                source, target = source.replace(word, mask, 1), target.replace(english, mask, 1)
        pairs.append((source, target + " %s" * (rng.random() < 0.05)))
    folder = tmp_path_factory.mktemp("raw")
    options = {"source": "eo", "target": "en", "out": folder / "model", "threads": 1}
    corpus, config = write_corpus(folder / "train", pairs), quick(trainer={"max_epochs": 10})
    return jethro.train(corpus, systems=SYSTEMS, config=config, **options)


def translate(model, line, system="phrase", **options):
    options = {"exact_matches": False, "threads": 1} | options
    return model.translate([line], system=system, **options)[0]


@every_system
def test_the_search_places_masks_as_the_corpus_does(model, system):
    result = translate(model, "La kato ``a. B`` vidas la hundo 3.12.1.", system)
    assert result.text == "The ``a. B`` cat sees the 3.12.1 dog."
    assert not any(word.repaired for word in result.words)


@every_system
def test_masks_that_training_never_had_come_through_the_search(model, system):
    masks = [
        "{n}",
        ":func:`a.b`",
        "https://example.org/A",
        "a@b.org",
        "👩‍👩‍👧",
        "userName",
        "<x1/>",
    ]
    result = translate(model, f"La kato {' '.join(masks[:4])} vidas {' '.join(masks[4:])}.", system)
    assert Counter(word.text for word in result.words if word.text in masks) == Counter(masks)
    assert not any(word.repaired for word in result.words)


@pytest.mark.parametrize("system", ["phrase", "hiero"])
def test_no_rule_has_a_mask_on_one_side_only(model, system):
    stages = model.manifest.systems[system].stages
    corpus = PreparedCorpus.load(model.store.open(stages["corpus"]))
    table = RuleTable.load(model.store.open(stages["rules"]) / "table")
    parents, masks = table.node_parents(), {mask.word for mask in Mask}

    def masks_of(ids, vocabulary):
        return sorted(w for w in (vocabulary.word(i) for i in ids if i >= 0) if w in masks)

    def phrase(node):
        return [*phrase(parents[node]), table.node_words[node]] if node else []

    sources = [masks_of(phrase(node), corpus.source_vocabulary) for node in table.rule_sources()]
    targets = [masks_of(table.target(rule), corpus.target_vocabulary) for rule in range(len(table))]
    assert sources == targets
    assert any(sources)
    assert "%s" not in corpus.target_vocabulary


@every_system
def test_tags_follow_the_words_that_they_wrapped(model, system):
    result = translate(model, 'La <a href="x">kato <b>ruga</b></a> vidas la <i>hundo</i>.', system)
    assert result.text == 'The <a href="x"><b>red</b> cat</a> sees the <i>dog</i>.'


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("La kato<sup>1</sup> vidas la hundo.", "The <sup>1</sup> cat sees the dog."),
        ("{a}\xa0{b}", "{a}\xa0{b}"),
        ("LA KATO VIDAS LA HUNDO.", "THE CAT SEES THE DOG."),
        ("La Kato Vidas La Hundo.", "The Cat Sees The Dog."),
        ("la kato vidas la HUNDO.", "the cat sees the DOG."),
        (" La kato  vidas\nla hundo.\t%s: (((\r", " The cat  sees\nthe dog.\t%s: (((\r"),
        (
            "<p><b>La kato vidas la hundo.   La muso amas la kato.</b></p>",
            "<p><b>The cat sees the dog.   The mouse likes the cat.</b></p>",
        ),
    ],
)
def test_case_and_white_space_are_restored(model, line, expected):
    assert translate(model, line).text == expected


def test_the_alignment_passes_over_tags(model):
    line = "La <b>kato</b> <i>ruga</i> vidas."
    result = translate(model, line)
    linked = {(line[slice(*k.source)], result.text[slice(*k.target)]) for k in result.alignment}
    assert linked >= {("kato", "cat"), ("ruga", "red")}


def test_a_long_sentence_gets_no_capital_where_it_was_cut(model):
    text = translate(model, "La kato vidas la hundo" + ", la kato vidas la hundo" * 99 + ".").text
    assert re.findall("[A-Z]", text) == ["T"]
    assert text.count("cat") == 100


@every_system
def test_an_exact_match_gets_its_stored_translation(model, system):
    result = translate(model, f" {STORED[0]}", system, exact_matches=True, fuzzy_matches=True)
    assert (result.text, result.exact_match, result.match.percent) == (f" {STORED[1]}", True, 100)
    assert not translate(model, STORED[0], system).exact_match


def test_a_sentence_of_a_paragraph_can_be_an_exact_match(model):
    result = translate(model, f"<b>{STORED[0]}</b> La kato 7 vidas la muso.", exact_matches=True)
    assert result.text == f"<b>{STORED[1]}</b> The 7 cat sees the mouse."
    assert not result.exact_match


def test_the_models_own_translations_follow_an_exact_match(model):
    result = translate(model, "La kato vidas la hundo.", exact_matches=True, nbest=3)
    assert [each.exact_match for each in result.alternatives] == [True, False, False]


def test_the_closest_pair_is_named(model):
    match = translate(model, "La hundo dormas.", fuzzy_matches=True).match
    assert (match.source, match.target, match.percent) == (*STORED, 75)


def test_held_out_pairs_are_memory_and_evaluation_counts_them(model, tmp_path):
    stage = model.store.open(model.manifest.systems["phrase"].stages["corpus"])
    held = [(pair.source, pair.target) for pair in PreparedCorpus.load(stage).dev_pairs[:5]]
    corpus = write_corpus(tmp_path / "test", [*held, ("La zebro.", "The zebra.")])
    assert model.evaluate(corpus, systems="phrase").exact_matches == 5
    assert model.evaluate(corpus, systems="phrase", exact_matches=False).exact_matches == 0


def test_a_document_is_filled_in_place(model, tmp_path):
    path = tmp_path / "page.html"
    path.write_text("<p>La <b>kato</b> vidas la hundo.</p>")
    model.translate_document(path, path, system="phrase")
    assert path.read_text() == "<p>The <b>cat</b> sees the dog.</p>"


@pytest.mark.parametrize(
    ("language", "words", "gap"),
    [
        ("ja", ["猫", "犬", "と", "コーヒー"], ""),
        ("th", ["แมว", "หมา", "และ", "กาแฟ"], ""),
        ("zh", ["猫", "狗", "和", "咖啡"], ""),
        ("hi", ["बिल्ली", "कुत्ता", "और", "कॉफ़ी"], " "),
        ("ko", ["고양이", "개", "그리고", "커피"], " "),
    ],
)
def test_other_scripts_train_and_translate_both_ways(language, words, gap, tmp_path):
    english = ["cat", "dog", "and", "coffee"]
    rows = [[0], [1], [3], [0, 2, 1], [1, 2, 3], [3, 2, 1], [1, 2, 0]] * 3
    texts = {
        code: [space.join(spelling[at] for at in row) for row in [*rows, [3, 2, 0]]]
        for code, spelling, space in [(language, words, gap), ("en", english, " ")]
    }
    for code, lines in texts.items():
        (tmp_path / f"train.{code}").write_text("\n".join(lines[:-1]), encoding="utf-8")
    for source, target in [(language, "en"), ("en", language)]:
        options = {"source": source, "target": target, "out": tmp_path / source, "threads": 1}
        model = jethro.train(tmp_path / "train", systems="phrase", **options)
        found = translate(model, unicodedata.normalize("NFD", texts[source][-1])).text
        assert found == unicodedata.normalize("NFC", texts[target][-1])
