import math
import re

import pytest
from mutations import mutants
from toy_language import QUICK, toy_pairs, write_corpus

import jethro
from jethro import InputError
from jethro.smt.moses.nbest import nbest_line

FILES = {
    "moses.ini": """[mapping]
0 T 0
1 T 1
[non-terminals]
X
[search-algorithm]
3
[inputtype]
3
[max-chart-span]
4
1000
[feature]
UnknownWordPenalty
WordPenalty
PhrasePenalty
PhraseDictionaryMemory name=TM num-features=1 path=table
PhraseDictionaryMemory name=Glue num-features=1 path=glue tuneable=true
KENLM name=LM0 factor=0 path=lm.arpa order=1
[weight]
TM= 0.5
Glue= -0.7
LM0= 0.9
WordPenalty0= -1.1
PhrasePenalty0= 0.2
""",
    "table": """kato [X] ||| cat [X] ||| 0.5 ||| 0-0 ||| 0.25 3 0.25
vosto [X] ||| tail [X] ||| 0.4 ||| 0-0
[X][X] de [X][X] [X] ||| [X][X] 's [X][X] [X] ||| 0.3 ||| 0-2 1-1 2-0
""",
    "glue": """<s> [X] ||| <s> [S] ||| 1 ||| 0-0 ||| 0 ||| |||
[X][S] </s> [X] ||| [X][S] </s> [S] ||| 1 ||| 0-0 1-1 ||| 0 ||| |||
[X][S] [X][X] [X] ||| [X][S] [X][X] [S] ||| 2 ||| 0-0 1-1 ||| 0 ||| |||
""",
    "lm.arpa": "\\data\\\nngram 1=3\n\\1-grams:\n-2 <unk>\n0 <s>\n-1 </s>\n\\end\\",
}


@pytest.fixture
def imported(tmp_path):
    def imported(**changed):
        for name, text in (FILES | changed).items():
            (tmp_path / name).write_bytes(text if isinstance(text, bytes) else text.encode())
        options = {"source": "eo", "target": "en", "out": tmp_path / "model", "replace": True}
        return jethro.import_moses(tmp_path / "moses.ini", threads=1, **options)

    return imported


def test_an_imported_grammar_scores_as_its_files_say(imported):
    [result] = imported().translate(["vosto de kato kato"], system="hiero")
    table, language_model = math.log(0.4 * 0.3 * 0.5 * 0.5), -9 * math.log(10)
    # The ends of the sentence count as words and as rules, and so do the two joins as rules.
    score = 0.5 * table - 0.7 * 2 * math.log(2) + 0.9 * language_model + 1.1 * 6 + 0.2 * 8
    assert (result.text, result.score) == ("cat 's tail cat", pytest.approx(score, abs=1e-5))
    assert [link.target for link in result.alignment] == [(7, 11), (4, 6), (0, 3), (12, 15)]
    assert nbest_line(0, "", 0, result.features).endswith("TranslationModel1= 2 ||| 0")


@pytest.mark.parametrize(
    ("name", "old", "new", "message"),
    [
        ("table", "tail [X]", "tail [NP]", "line 2: both sides of a rule must end in [X]"),
        ("table", "[X][X] 's", "[X][NP] 's", "line 3: '[X][NP]' has factors or is a non-terminal"),
        ("table", "0-2 1-1", "1-1", "line 3: each non-terminal needs one link"),
        ("table", "0-2 1-1", "0-2 1-0", "line 3: each non-terminal needs one link"),
        ("table", "[X][X] de", "de [X][X]", "line 3: adjacent non-terminals"),
        ("table", "[X][X] de", "[X][X] de [X][X] de", "line 3: over 2 non-terminals"),
        ("table", "vosto [X]", "[X][X] [X]", "line 2: a source without a word"),
        ("glue", "0-0 1-1 ||| 0 ||| |||\n[X][S] [", "0-1 1-0\n[X][S] [", "line 2: only the three"),
        ("glue", "[S] ||| 2", "[S] ||| 0", "line 3: '0' is not supported"),
        ("glue", "<s> [S] ||| 1", "<s> [S] ||| 0.5", "line 1: '0.5' is not supported"),
        ("moses.ini", "X\n", "X\nNP\n", "[non-terminals] NP (line 6)"),
        ("moses.ini", "WordPenalty\nP", "WordPenalty\nDistortion\nP", "Distortion (line 16)"),
    ],
)
def test_what_is_not_supported_is_named_with_its_line(name, old, new, message, imported):
    assert old in FILES[name]
    with pytest.raises(InputError, match=f"{name}.*{re.escape(message)}"):
        imported(**{name: FILES[name].replace(old, new)})


@pytest.mark.parametrize("name", ["moses.ini", "table", "glue"])
def test_any_damage_gives_a_working_model_or_a_place(name, imported, monkeypatch):
    monkeypatch.setattr("os.fsync", lambda _: None)
    refusals = []
    for mutant in mutants(FILES[name].encode(), 250):
        try:
            [result] = imported(**{name: mutant}).translate(["7 vosto de kato de kato"], nbest=5)
            assert math.isfinite(result.score)
        except InputError as error:
            refusals.append(str(error))
    placed = rf"{name}.*(line \d+|has no \w+ in|holds no phrase)|(table|glue), line \d+"
    assert [message for message in refusals if not re.search(placed, message)] == []
    assert 50 < len(refusals) < 248


def test_an_exported_grammar_imports_as_it_was(tmp_path):
    odd = [
        (f"{word} vidas ja La kato.", f"{word} sees The cat.") for word in ["|||", "[X][X]", "[X]"]
    ]
    corpus = write_corpus(tmp_path / "train", toy_pairs(200) + odd * 5)
    options = {"source": "eo", "target": "en", "threads": 1}
    model = jethro.train(
        corpus, out=tmp_path / "a", systems="hiero", tokenized=True, config=QUICK, **options
    )
    again = jethro.import_moses(model.export_moses(tmp_path / "out"), out=tmp_path / "b", **options)

    lines = [source for source, _ in [*toy_pairs(20, seed=1, names=0.3), *odd]]
    for before, after in zip(model.translate(lines), again.translate(lines), strict=True):
        assert after.text == before.text
        assert after.score == pytest.approx(before.score, abs=1e-4)
