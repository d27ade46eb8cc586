import json
import shutil
import subprocess
import sys
from dataclasses import asdict

import pytest
from toy_language import quick, toy_pairs, write_corpus

import jethro
from jethro import InputError, ModelError
from jethro.evaluation.adequacy import Band
from jethro.translation.evaluating import Evaluator, read_test_set

RARE = [
    ("La kato vidas la lamo.", "The cat sees the llama."),
    ("La hundo vidas la jako.", "The dog sees the yak."),
    ("La kato vidas la jako.", "The cat sees the (Yak)."),
    ("La kato 42 vidas iPod.", "The 42 cat sees iPod."),
]
TEST = [
    ("La kato vidas la hundo.", "The cat sees the dog."),
    ("La kato vidas la gnuo.", "The cat sees the gnu."),
]


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    folder = tmp_path_factory.mktemp("evaluated")
    return jethro.train(
        write_corpus(folder / "train", [*toy_pairs(300), *RARE]),
        dev=write_corpus(folder / "dev", toy_pairs(30, seed=5)),
        source="eo",
        target="en",
        out=folder / "model",
        systems=["phrase"],
        config=quick(),
        threads=1,
    )


@pytest.fixture
def count(model):
    def count(source, output, *references):
        evaluator = Evaluator(model.store, model.manifest)
        evaluation = evaluator.score({"saved": [output]}, [source], [[r] for r in references])
        return evaluation.systems["saved"].adequacy

    return count


def run(*arguments):
    command = [sys.executable, "-X", "importtime", "-m", "jethro", *map(str, arguments)]
    return subprocess.run(command, input="", capture_output=True, text=True, check=True)


def test_frequencies_add_up_over_case_and_spacing(count):
    bands = count("gnuo lamo jako", 'Yak, "LLAMA".', "gnu llama yak").rare_words
    assert [bands[name] for name in ("0", "1", "2-4")] == [
        Band(0, 0, 1),
        Band(100, 1, 1),
        Band(100, 1, 1),
    ]


def test_masked_words_can_be_dropped_but_are_in_no_band(count):
    found = count("<b>gnuo</b> 42 iPod ``f()``", "gnu 42", "<b>gnu</b> 42 iPod ``f()`` 7")
    assert (found.dropped_words, found.content_words) == (3, 5)
    # No mask brings the 7, which the source lacks.
    assert found.rare_words["0"] == Band(50, 1, 2)
    assert sum(band.words for band in found.rare_words.values()) == 2


def test_unk_is_one_word_and_no_repeat(count):
    found = count("gnuo lamo jako", "<unk> (<unk>) yak yak <unk>.", "gnu llama yak")
    assert (found.dropped_words, found.repeated_words, found.output_words) == (2, 1, 5)


def test_saved_lines_score_as_the_system_does(model, tmp_path):
    corpus = write_corpus(tmp_path / "test", TEST)
    sources, references = read_test_set(corpus, model.manifest)
    lines = [each.text for each in model.translate(sources, threads=1)]
    evaluator = Evaluator(model.store, model.manifest)
    scores = evaluator.score({"phrase": lines}, sources, references).systems
    assert scores == model.evaluate(corpus, threads=1).systems
    assert scores["phrase"].adequacy.dropped_words == 1
    with pytest.raises(InputError, match="1 source lines and 2 translations"):
        evaluator.score({"phrase": lines}, sources[:1], references)


def test_the_command_prints_what_the_library_counts(model, tmp_path):
    corpus = write_corpus(tmp_path / "test", TEST)
    printed = json.loads(run("evaluate", model.folder, corpus, "--json").stdout)
    assert printed == asdict(model.evaluate(corpus, threads=1))
    empty = {"recall": None, "found": 0, "words": 0}
    assert printed["systems"]["phrase"]["adequacy"]["rare_words"]["1"] == empty

    rows = [line.split() for line in run("evaluate", model.folder, corpus).stdout.splitlines()]
    at = rows.index(["system", "dropped", "repeats", "0", "1", "2-4", "5-19", "20-99", "100+"])
    assert rows[at + 2][2:6] == ["0.0", "0.0", "-", "-"]
    assert rows[at + 3][3:6] == ["1", "0", "0"]


def test_an_imported_model_takes_its_stop_words_from_the_references(model, tmp_path):
    ini = model.export_moses(tmp_path / "moses")
    imported = jethro.import_moses(ini, source="eo", target="en", out=tmp_path / "model")
    words = [f"w{number}" for number in range(60)]
    evaluation = Evaluator(imported.store, imported.manifest).score(
        {"saved": ["W0", *words[1:30], *[""] * 30]}, words, [[f"The {word}" for word in words]]
    )
    found = evaluation.systems["saved"].adequacy
    assert (found.dropped, found.content_words, found.rare_words) == (50, 60, None)

    corpus = write_corpus(tmp_path / "test", [("kato", "cat"), ("", "")])
    assert "no training text" in run("evaluate", imported.folder, corpus).stdout


def test_translating_imports_none_of_this(model):
    imports = run("translate", model.folder).stderr
    assert "jethro.translation.model" in imports
    assert not any(name in imports for name in ("adequacy", "sacrebleu", "unicode_rbnf"))


def test_damaged_training_text_is_reported(model, tmp_path):
    copy = jethro.load(shutil.copytree(model.folder, tmp_path / "model"))
    next(copy.folder.glob("**/train/target/*")).write_bytes(b"")
    with pytest.raises(ModelError, match="damaged"):
        copy.evaluate(write_corpus(tmp_path / "test", TEST))
