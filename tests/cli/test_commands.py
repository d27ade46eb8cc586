import json
import subprocess
import sys
from dataclasses import asdict

import pytest
from toy_language import toy_pairs, write_corpus

COMMAND = [sys.executable, "-m", "jethro"]
TRAIN = "train --from eo --to en --out model"
LINE, TRANSLATION = "La kato vidas la hundo.", "The cat sees the dog."


@pytest.fixture
def translate(model):
    return "translate", model.folder, "--system", "phrase"


def test_train_evaluate_and_describe_a_tsv_file(run, tmp_path):
    rows = ["\t".join(pair) for pair in [*toy_pairs(200), ("La kato.", "")]]
    (tmp_path / "memory.tsv").write_text("\n".join(rows))

    status, out, log = run(*f"{TRAIN} memory.tsv --system phrase".split())
    assert (status, out) == (0, "")
    assert "dropped 1 for an empty side (memory.tsv:201)" in log

    scores = json.loads(run("evaluate", "model", "memory.tsv", "--json")[1])
    assert scores["systems"]["phrase"].keys() == {"bleu", "chrf", "p_value", "adequacy"}
    assert scores["systems"]["phrase"]["bleu"] > 90
    assert "tok:13a" in scores["signature"]
    assert all(part in run("info", "model")[1] for part in ["eo to en", "phrase", "holds the text"])


def test_only_lf_and_crlf_end_a_line_in_any_locale(run, translate):
    text = f"\ufeff{LINE}\r\n\nkato\u2028hundo\x85muso\fkato\rfiso\n猫"
    ascii_locale = {"LC_ALL": "C", "PYTHONCOERCECLOCALE": "0", "PYTHONUTF8": "0"}
    _, out, _ = run(*translate, stdin=text.encode(), env=ascii_locale)
    first, blank, _, last, end = out.split("\n")
    assert (first, blank, last, end) == (TRANSLATION, "", "猫", "")


def test_standard_input_is_answered_as_it_arrives(translate):
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen([*COMMAND, *translate], **pipes) as process:
        for _ in range(2):
            print(LINE, file=process.stdin, flush=True)
            assert process.stdout.readline() == f"{TRANSLATION}\n"
    assert process.returncode == 0


def test_a_file_may_be_translated_in_place_and_survives_a_mistake(run, translate, tmp_path):
    path = tmp_path / "text"
    path.write_text(f"{LINE}\n")
    assert run(*translate, "-o", path, stdin=b"kato\n\xff\n")[0] == 1
    assert run(*translate, path, "-o", path)[0] == 0
    assert path.read_text() == f"{TRANSLATION}\n"
    assert list(tmp_path.iterdir()) == [path]


def test_nbest_prints_what_the_library_returns(run, translate, model):
    printed = json.loads(run(*translate, "--nbest", 3, stdin=LINE.encode())[1])
    [result] = model.translate(
        [LINE], system="phrase", nbest=3, fuzzy_matches=True, confidence=True
    )
    assert printed == json.loads(json.dumps(asdict(result)))
    fields = {"text", "score", "alignment", "words", "alternatives", "features"}
    assert printed.keys() == fields | {"exact_match", "match"}


def test_a_translation_memory_trains_a_model_that_fills_a_catalogue(run, tmp_path):
    rows = ["eo;en", *(";".join(pair) for pair in toy_pairs(100)), "Ĉu ne?;Is it not?"]
    (tmp_path / "memory.csv").write_text("\r\n".join(rows), encoding="utf-16")
    assert run(*f"{TRAIN} memory.csv --system phrase --encoding utf-16".split())[0] == 0
    (tmp_path / "a.po").write_text('msgid "Ĉu ne?"\nmsgstr ""\n', encoding="utf-8")

    assert 'msgstr "Is it not?"' in run("translate", "model", "a.po")[1]
    assert "document" in run("translate", "model", "a.po", "--jsonl")[2]
    assert run("translate", "model", "a.po", "-o", "a.po")[:2] == (0, "")
    filled = (tmp_path / "a.po").read_text(encoding="utf-8")
    assert filled.endswith('#, fuzzy\nmsgid "Ĉu ne?"\nmsgstr "Is it not?"\n')
    _, out, _ = run("evaluate", "model", "memory.csv", "--encoding", "utf-16")
    assert "Exact matches from the memory: 101" in out


def test_the_statistical_system_never_imports_torch(run, translate):
    _, out, imports = run(*translate, stdin=LINE.encode(), env={"PYTHONPROFILEIMPORTTIME": "1"})
    assert out == f"{TRANSLATION}\n"
    assert "numpy" in imports
    assert "torch" not in imports


@pytest.mark.parametrize(
    ("command", "message"),
    [
        (f"{TRAIN} missing", "missing"),
        (f"{TRAIN} uneven", "uneven.en"),
        (f"{TRAIN} latin", "latin.en, line 2"),
        (f"{TRAIN} good --config typo.toml", "unknown option 'beam.sise'"),
        (f"{TRAIN} good --system moses", "no system 'moses'"),
        (f"{TRAIN} good --minutes 0", "minutes"),
        (f"{TRAIN} good --mono missing.txt", "missing.txt"),
        ("train good --from eo --to en --out .", "something other than a model"),
        ("train good --from eo --to en --out good.en/model", "good.en"),
        (f"{TRAIN} good --alignments links", "need --tokenized"),
        ("align good", "--from"),
        ("lm train latin.en --out lm.arpa", "latin.en, line 2"),
        ("lm train good.en --out good.en", "is the text itself"),
        ("lm score good.en good.en", "good.en, line 2: the file ends before"),
        ("moses import good.en --from eo --to en --out model", "good.en, line 1"),
        ("translate missing", "no such folder"),
        ("info .", "not a model"),
    ],
)
def test_a_mistake_gets_one_clear_message(command, message, run, tmp_path):
    for name in ["good", "uneven", "latin"]:
        write_corpus(tmp_path / name, toy_pairs(2))
    (tmp_path / "uneven.en").write_text("one\n")
    (tmp_path / "latin.en").write_bytes(b"tea\ncaf\xe9\n")
    (tmp_path / "typo.toml").write_text("[beam]\nsise = 3\n")

    status, out, error = run(*command.split())

    assert status in (1, 2)
    assert out == ""
    assert message in error
    assert error.count("\n") == 1


def test_the_demo_shows_its_systems_and_what_to_try_next(run):
    status, out, _ = run("demo", "--minutes", 0.1)
    assert status == 0
    assert all(out.count(f"\n  {name} ") == 5 for name in ["reference", "phrase"])
    assert "BLEU" in out
    assert "translate jethro-demo/model" in out
