import gzip
import math
import re

import pytest
from mutations import mutants
from toy_language import QUICK, toy_pairs, write_corpus

import jethro
from jethro import InputError, ModelError
from jethro.smt.moses.nbest import nbest_line

FILES = {
    "moses.ini": """# A comment
[input-factors]
0
[mapping]
0 T 0
[distortion-limit]
6
[feature]
UnknownWordPenalty
WordPenalty
PhrasePenalty
PhraseDictionaryMemory name=TM num-features=5 path=table input-factor=0 output-factor=0
LexicalReordering num-features=3 type=wbe-msd-backward-fe-allff path=reordering
Distortion
KENLM name=LM0 factor=0 path=lm.arpa order=1
[weight]
TM= 0.1 0.2 0.3 0.4 0.5
LexicalReordering0= 0.6 0.7 0.8
LM0= 0.9
WordPenalty0= -1.1
PhrasePenalty0= 1.2
Distortion0= 1.3
""",
    "table": """kato ||| cat ||| 0.5 0.4 0.3 0.2 2.718 ||| 0-0 ||| 4 3 2 ||| |||
la kato ||| the big cat ||| 1e-9 1e-9 0 1e-9 1 ||| 1-2 0-0
la ||| the ||| 0.9 0.8 0.7 0.6 1
""",
    "reordering": "kato ||| cat ||| 0.7 0.2 0.1\nhundo ||| dog ||| 0.1 0.1 0.8\n",
    "lm.arpa": "\\data\\\nngram 1=5\n\\1-grams:\n"
    "-3 <unk>\n0 <s>\n-1 </s>\n-0.5 the\n-2 cat\n\\end\\",
}


@pytest.fixture
def imported(tmp_path):
    def imported(changed=None, **options):
        for name, text in (FILES | (changed or {})).items():
            (tmp_path / name).write_bytes(text if isinstance(text, bytes) else text.encode())
        options = {"source": "eo", "target": "en", "out": tmp_path / "model"} | options
        return jethro.import_moses(tmp_path / "moses.ini", threads=1, **options)

    return imported


def edited(name, old, new):
    assert old in FILES[name]
    return {name: FILES[name].replace(old, new)}


def test_an_imported_model_scores_as_its_files_say(imported):
    best, other = imported().translate(["la kato"], nbest=9)[0].alternatives[::2]
    logs = [math.log(p) for p in (0.5 * 0.9, 0.4 * 0.8, 0.3 * 0.7, 0.2 * 0.6, 2.718)]
    table = sum(weight * log for weight, log in zip([0.1, 0.2, 0.3, 0.4, 0.5], logs, strict=True))
    rest = 0.6 * math.log(0.7) + 0.9 * -3.5 * math.log(10) + 1.1 * 2 + 1.2 * 2
    assert (best.text, best.score) == ("the cat", pytest.approx(table + rest, abs=1e-5))
    assert (other.text, other.features["translation_direct"]) == ("the big cat", -100)
    assert [(k.source, k.target) for k in other.alignment] == [((0, 2), (0, 3)), ((3, 7), (8, 11))]


def test_a_table_may_be_compressed_under_a_name_that_leaves_that_out(imported, tmp_path):
    changed = edited("moses.ini", "path=table", "path=packed")
    model = imported(changed | {"packed.gz": gzip.compress(FILES["table"].encode())})
    assert model.translate(["la kato"])[0].text == "the cat"


def test_everything_unsupported_is_named_at_once(imported):
    ini = FILES["moses.ini"].replace("backward-fe", "backward-f").replace("0 T 0", "0 T 0\n0 G 0")
    more = "OpSequenceModel path=osm\nKENLM path=other\n[mbr]\n[weight]\nSparse_a= 1"
    with pytest.raises(InputError) as refusal:
        imported({"moses.ini": ini.replace("[weight]", more)})
    named = ["0 G 0 (line 6)", "backward-f-allff (line 14)", "OpSequenceModel (line 17)"]
    named += ["a second KENLM (line 18)", "[mbr] (line 19)", "Sparse_a"]
    assert [part for part in named if part not in str(refusal.value)] == []


@pytest.mark.parametrize(
    ("name", "old", "new", "message"),
    [
        ("moses.ini", "0.4 0.5", "0.4", "line 17: TM has 5 scores, but 4 weights"),
        ("moses.ini", "0.4 0.5", "0,4 0,5", "line 17: expected a feature's name"),
        ("moses.ini", "path=table", "path=lost", "line 12: there is no file"),
        ("moses.ini", "6\n", "six\n", "line 7: expected a whole number"),
        ("table", "0.6 1", "0.6", "line 3: expected source ||| target ||| and 5 scores"),
        ("table", "0.6 1", "-0.6 1", "line 3: '-0.6' is no probability"),
        ("table", "1-2", "2-1", "line 2: a link points outside its phrases"),
        ("table", "1-2", "1:2", "line 2: '1:2' is not a link"),
        ("table", "the big", "the|DT big", "line 2: 'the|DT' has factors"),
        ("table", "la |||", "la [X] |||", "line 3: '[X]' has factors or is a non-terminal"),
        ("table", "la |||", "|||", "line 3: the source phrase is empty"),
        ("reordering", "0.8", "0.8 0.1", "line 2: expected source ||| target ||| and 3 scores"),
    ],
)
def test_a_fault_is_reported_with_its_line(name, old, new, message, imported, tmp_path):
    with pytest.raises(InputError, match=re.escape(f"{name}, {message}")):
        imported(edited(name, old, new))
    assert not (tmp_path / "model").exists()


@pytest.mark.parametrize("name", ["moses.ini", "table", "reordering"])
def test_any_damage_gives_a_working_model_or_a_place(name, imported, monkeypatch):
    monkeypatch.setattr("os.fsync", lambda _: None)
    refusals = []
    for mutant in mutants(FILES[name].encode(), 300):
        try:
            [result] = imported({name: mutant}, replace=True).translate(["la kato 7"], nbest=5)
            assert math.isfinite(result.score)
        except InputError as error:
            refusals.append(str(error))
    placed = rf"{name}.*(line \d+|has no \w+ in|holds no phrase)|(table|reordering), line \d+"
    assert [message for message in refusals if not re.search(placed, message)] == []
    assert 50 < len(refusals) < 295


@pytest.mark.parametrize("name", FILES)
def test_lines_that_end_in_cr_alone_are_refused(name, imported):
    with pytest.raises(InputError, match=f"{name}, line 1: .* CR alone"):
        imported(edited(name, "\n", "\r"))


def test_an_import_never_replaces_a_model_unasked(imported):
    imported()
    changed = edited("table", "||| cat", "||| puss")
    with pytest.raises(ModelError, match="--replace"):
        imported(changed)
    assert imported(changed, replace=True).translate(["kato"])[0].text == "puss"


def test_training_never_replaces_an_imported_model_unasked(imported, tmp_path):
    folder, corpus = imported().folder, write_corpus(tmp_path / "train", toy_pairs(30))
    with pytest.raises(ModelError, match=r"imported from Moses.*--replace"):
        jethro.train(corpus, source="eo", target="en", out=folder, systems="phrase", tokenized=True)
    assert jethro.load(folder).translate(["kato"])[0].text == "cat"


def test_switches_that_tuning_copied_are_not_read_and_it_says_so(imported, caplog):
    model = imported({"moses.ini": FILES["moses.ini"] + "[dl]\n0\n[th]\n4\n"})
    assert model.manifest.systems["phrase"].search["distortion_limit"] == 6
    assert "Write [distortion-limit]" in caplog.text


def test_a_relative_path_may_start_at_the_working_directory(imported, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path.parent)
    model = imported(edited("moses.ini", "path=table", f"path={tmp_path.name}/table"))
    assert model.translate(["kato"])[0].text == "cat"


def test_only_srilm_cuts_its_model_to_the_stated_order(imported):
    bigrams = FILES["lm.arpa"].replace("=5", "=5\nngram 2=1")
    changed = {"lm.arpa": bigrams.replace("\\end", "\\2-grams:\n-1 the cat\n\\end")}
    with pytest.raises(InputError, match="of order 2 to order 1"):
        imported(changed | edited("moses.ini", "KENLM", "SRILM"))
    assert imported(changed).translate(["kato"])[0].text == "cat"


@pytest.mark.parametrize("word", ["10\N{NO-BREAK SPACE}000", "\N{IDEOGRAPHIC SPACE}"])
def test_only_ascii_spaces_separate_words(word, imported):
    model = imported(edited("table", "la |||", f"{word} |||"))
    assert model.translate([f"{word} kato"])[0].text == "the cat"


def test_an_exported_model_imports_as_it_was(tmp_path):
    odd = [
        (f"{word} vidas La kato.", f"{word} sees The cat.") for word in ["|", "|||", "[X]", "<s>"]
    ]
    pairs = toy_pairs(200) + odd * 5
    languages = {"source": "eo", "target": "en", "threads": 1}
    corpus = write_corpus(tmp_path / "train", pairs)
    model = jethro.train(
        corpus, out=tmp_path / "a", systems="phrase", tokenized=True, config=QUICK, **languages
    )
    ini = model.export_moses(tmp_path / "for moses")
    again = jethro.import_moses(ini, out=tmp_path / "b", **languages)

    lines = [source for source, _ in [*toy_pairs(20, seed=1, names=0.3), *odd]]
    for before, after in zip(model.translate(lines), again.translate(lines), strict=True):
        assert (after.text, after.alignment) == (before.text, before.alignment)
        assert after.features == pytest.approx(before.features, abs=1e-4)
    with pytest.raises(InputError, match="is not empty"):
        model.export_moses(tmp_path / "for moses")


def test_extra_scores_survive_an_export(imported, tmp_path):
    first = imported()
    ini = first.export_moses(tmp_path / "out")
    second = jethro.import_moses(ini, source="eo", target="en", out=tmp_path / "second")
    before, after = (model.translate(["la kato"])[0] for model in (first, second))
    assert after.features == pytest.approx(before.features, abs=1e-5)
    assert after.features["table_score_5"] == pytest.approx(math.log(2.718))


def test_an_nbest_line_has_moses_fields_whatever_the_text(imported):
    [result] = imported().translate(["||| kato"])
    number, text, features, score = nbest_line(3, result.text, result.score, result.features).split(
        " ||| "
    )
    assert (number, text) == ("3", "&#x007C;" * 3 + " cat")
    assert "WordPenalty0= -2 PhrasePenalty0= 2 TranslationModel0= -0.69314" in features
    assert float(score) == pytest.approx(result.score)
