import pytest
from toy_language import SYSTEMS, quick

import jethro

every_system = pytest.mark.parametrize("system", SYSTEMS)


def translate(model, line, glossary, system="phrase", **options):
    return model.translate([line], system=system, glossary=glossary, threads=1, **options)[0]


@every_system
def test_a_term_takes_the_place_of_the_models_own_word_in_every_alternative(model, system):
    line = "La kato granda vidas la kato."
    result = translate(model, line, {"kato": "Felis catus"}, system, nbest=5)
    assert result.text == "The big Felis catus sees the Felis catus."
    assert {each.text.count("Felis catus") for each in result.alternatives} == {2}
    assert not any(word.repaired for word in result.words)
    links = {(line[slice(*k.source)], result.text[slice(*k.target)]) for k in result.alignment}
    assert ("kato", "Felis catus") in links


@every_system
def test_the_model_picks_the_form_and_the_longest_term_wins(model, system):
    glossary = {"hundo": "hound", "hundo eta": ["dog small", "small dog"]}
    text = translate(
        model, "La hundo eta amas la hundo.", glossary, system, exact_matches=False
    ).text
    assert text == "The small dog likes the hound."


@every_system
def test_an_empty_target_keeps_the_source_as_it_is_written(model, system):
    result = translate(model, "La birdo amas la KaTo.", {"kato": ""}, system)
    assert result.text == "The bird likes the KaTo."
    assert [word.text for word in result.words if word.copied] == ["KaTo"]


@pytest.mark.parametrize("system", ["phrase", "hiero", "rnnsearch", "combined"])
@pytest.mark.parametrize(
    ("line", "glossary", "expected"),
    [
        ("Kato", {"kato": "feline"}, ["Feline"]),
        ("kato kato kato kato", {"kato": "C++ (v2)"}, ["C++ (v2)"] * 4),
        ("La muso vidas Vindozo 11 %s.", {"Vindozo 11": "os.path 12"}, ["os.path 12", "%s"]),
        ("La kato vidas.", {"kato": "a￭"}, [" a￭ "]),
        ("42", {"42": "the answer"}, ["he answer"]),
        ("La <b>kato</b> vidas.", {"kato": "<i>x</i> | y"}, ["<b><i>x</i> | y</b>"]),
        ("La Dr. Kato. Jes vidas.", {"Kato. Jes": "Whole"}, ["Whole"]),
        (
            " ".join(["la", *"abcdefghijklmnopqrstuvwxyz"]),
            {" ".join("abcdefghijklmnopqrstuvwxyz"): "ABC"},
            ["ABC"],
        ),
    ],
)
def test_odd_terms_come_out_as_written(model, system, line, glossary, expected):
    text = translate(model, line, glossary, system).text
    assert all(text.count(each) == expected.count(each) for each in expected)
    assert "11" not in text


def test_a_taught_pair_wins_then_the_glossary_then_the_memory(copy, training_pairs):
    source, target = next(pair for pair in training_pairs if "kato" in pair[0])
    assert translate(copy, source, {"kato": "cat"}).exact_match
    assert translate(copy, source, {"kato": "lynx"}).text == target.replace("cat", "lynx")
    copy.learn(source, "As taught.")
    assert translate(copy, source, {"kato": "lynx"}).text == "As taught."


def test_a_stored_glossary_holds_for_every_reader_and_a_given_one_goes_first(copy, tmp_path):
    other, line = jethro.load(copy.folder), "La kato vidas la hundo."
    copy.store_glossary({"kato": "lynx", "hundo": "wolf"})
    assert translate(other, line, None).text == "The lynx sees the wolf."
    for word in "puma", "tiger":
        (tmp_path / "terms.csv").write_text(f"kato,{word}\n")
        assert translate(other, line, tmp_path / "terms.csv").text == f"The {word} sees the wolf."
    copy.store_glossary({})
    assert translate(other, line, None).text == "The cat sees the dog."


def test_a_chinese_term_cuts_only_words_that_the_model_does_not_know(tmp_path):
    words = {"数据库": "database", "文件": "file", "窗口": "window", "终端": "terminal"}
    verbs = {"打开": "open", "关闭": "close", "删除": "delete"}
    rows = [
        f"{v}{w}\t{verb} the {word}\n" for v, verb in verbs.items() for w, word in words.items()
    ]
    (tmp_path / "train.tsv").write_text("".join(rows * 3), encoding="utf-8")
    options = {"source": "zh", "target": "en", "out": tmp_path / "model", "config": quick()}
    model = jethro.train(tmp_path / "train.tsv", systems="phrase", threads=1, **options)
    assert translate(model, "打开杰斯罗", {"杰斯罗": "Jethro"}).text.endswith(" Jethro")
    assert translate(model, "关闭数据库", {"数据": "figures"}).text == "close the database"
    assert "figures" in translate(model, "关闭数据结构", {"数据": "figures"}).text.split()


@pytest.mark.parametrize("system", ["phrase", "rnnsearch+advice", "transformer", "combined"])
@pytest.mark.parametrize("exact_matches", [True, False])
def test_another_words_translation_does_not_pass_for_the_term(model, system, exact_matches):
    line, glossary = "La kato vidas la hundo.", {"kato": "dog", "hundo": "cat"}
    result = translate(model, line, glossary, system, exact_matches=exact_matches)
    assert result.text == "The dog sees the cat."
