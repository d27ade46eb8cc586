"""These need Moses' own output, or Moses itself: set JETHRO_MOSES to its `moses` program."""

import os
import subprocess
from pathlib import Path

import pytest
from toy_language import QUICK, toy_pairs, write_corpus

import jethro
from jethro.smt.formats.escaping import escape_for_moses, unescape

REFERENCE = Path(__file__).parents[4] / "shared/data/reference"
MOSES = os.environ.get("JETHRO_MOSES")

both_systems = pytest.mark.parametrize("system", ["phrase", "hiero"])


def best_translations(nbest_list):
    for line in nbest_list.read_text(encoding="utf-8").splitlines():
        _, text, _, score = map(str.strip, line.split("|||"))
        yield unescape(text), float(score)


@both_systems
@pytest.mark.skipif(not REFERENCE.exists(), reason="needs the reference models")
def test_the_search_is_as_good_as_moses_and_scores_alike(system, tmp_path):
    folder = REFERENCE / system
    model = jethro.import_moses(folder / "moses.ini", source="de", target="en", out=tmp_path / "m")
    ours = model.translate((folder / "input.de").read_text(encoding="utf-8").splitlines())
    gains, disagreements = [], 0
    for result, (text, score) in zip(
        ours, best_translations(folder / "moses-1best.txt"), strict=True
    ):
        gains.append(result.score - score)
        disagreements += result.text == text and abs(gains[-1]) > 0.001
    # One hierarchical translation is found by two different derivations.
    assert disagreements <= (system == "hiero")
    assert sum(gain < -0.001 for gain in gains) <= sum(gain > 0.001 for gain in gains)


@both_systems
@pytest.mark.skipif(not MOSES, reason="needs JETHRO_MOSES")
def test_moses_runs_an_export_and_agrees(system, tmp_path):
    odd = [(f"{w} vidas ja La kato.", f"{w} sees The cat.") for w in ["|", "[X]", "<s>", "a<b"]]
    corpus = write_corpus(tmp_path / "train", toy_pairs(200) + odd * 5)
    options = {"source": "eo", "target": "en", "tokenized": True, "config": QUICK}
    model = jethro.train(corpus, out=tmp_path / "model", systems=system, **options)
    lines = [source for source, _ in [*toy_pairs(20, seed=1, names=0.3), *odd]]
    escaped = "".join(f"{' '.join(map(escape_for_moses, line.split()))}\n" for line in lines)
    command = (
        MOSES,
        "-f",
        model.export_moses(tmp_path / "out"),
        "-n-best-list",
        tmp_path / "best",
        "1",
    )
    subprocess.run(command, input=escaped.encode(), capture_output=True, check=True)
    theirs = [
        (text, pytest.approx(score, abs=1e-3))
        for text, score in best_translations(tmp_path / "best")
    ]
    assert [(each.text, each.score) for each in model.translate(lines)] == theirs
