import re
from pathlib import Path

import pytest
from toy_language import QUICK, quick, toy_pairs, write_corpus

import jethro
from jethro import SettingsError

PAGE = Path(__file__).parents[2] / "docs/features.md"


class Prefers:
    """Knows that a `besto` is a beast if the sentence has a dog, which is too far for a rule."""

    name = "prefers"

    def __init__(self, sign=1):
        self.sign, self.calls = sign, 0

    def score(self, candidates):
        self.calls += 1
        wanted = "beast" if "hundo" in candidates.sentence else "animal"
        return [self.sign * (wanted in each.target) for each in candidates]


def besto_pairs(seed):
    return [
        (
            f"{source[:-1]} kaj la besto.",
            f"{target[:-1]} and the {'beast' if 'dog' in target else 'animal'}.",
        )
        for source, target in toy_pairs(200, seed)
    ]


@pytest.fixture
def train(tmp_path):
    corpus = write_corpus(tmp_path / "train", besto_pairs(0))
    options = {"source": "eo", "target": "en", "out": tmp_path / "model", "threads": 1}
    return lambda systems, *features, config=QUICK: jethro.train(
        corpus, systems=systems, features=features, config=config, **options
    )


@pytest.mark.parametrize("base", ["phrase", "hiero"])
def test_a_feature_is_tuned_and_changes_the_translation(base, train):
    sources, targets = zip(*besto_pairs(1)[:40], strict=True)
    model = train(f"{base}+prefers", Prefers(), config=quick(tuning={"max_rounds": 4}))
    before, after = (model.translate(sources, system=name) for name in (base, f"{base}+prefers"))

    def mistakes(results):
        return sum(each.text != target for each, target in zip(results, targets, strict=True))

    assert 3 * mistakes(after) < mistakes(before)
    assert after[0].features["prefers"] == (after[0].text == targets[0])


def test_each_sentence_is_scored_once_for_all_rounds(train):
    model = train("phrase+prefers", feature := Prefers(), config=quick(tuning={"max_rounds": 4}))
    [dev] = model.folder.glob("stages/corpus-*/dev.jsonl")
    assert feature.calls == len(dev.read_text().splitlines())


def test_a_changed_feature_is_tuned_again(train):
    def stage(feature):
        return train("phrase+prefers", feature).manifest.systems["phrase+prefers"].stages["tuning"]

    assert stage(Prefers()) == stage(Prefers()) != stage(Prefers(sign=-1))


def test_a_folder_opens_without_its_feature_but_that_system_asks_for_it(train):
    folder = train("hiero+prefers", Prefers()).folder
    model = jethro.load(folder)
    assert model.default_system == "hiero"
    with pytest.raises(SettingsError, match=r"'prefers'.*jethro\.load"):
        model.translate(["La kato."], system="hiero+prefers")
    again = jethro.load(folder, features=[Prefers()])
    assert again.translate(["La kato."], system="hiero+prefers")[0].text == "The cat."


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"name": "glue"}, "named 'glue' already"),
        ({"name": "a+b"}, "a to z"),
        ({"name": None}, "`name` and `score`"),
        ({"name": "other"}, "no system 'phrase\\+prefers'"),
        ({"score": lambda _: [1.0]}, "one for each candidate"),
        ({"score": lambda each: ["a"] * len(each)}, "one for each candidate"),
        ({"score": lambda each: [float("nan")] * len(each)}, "NaN"),
    ],
)
def test_a_faulty_feature_is_explained(changes, message, train):
    vars(feature := Prefers()).update(changes)
    with pytest.raises(SettingsError, match=message):
        train("phrase+prefers", feature)


def test_a_feature_that_no_system_uses_is_refused(train):
    with pytest.raises(SettingsError, match=r"hiero\+prefers"):
        train("phrase", Prefers())


def test_the_documented_feature_runs(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_corpus(tmp_path / "train", toy_pairs(60, names=0.3))
    example = re.search(r"```python\n(.*?)```", PAGE.read_text(encoding="utf-8"), re.DOTALL)[1]
    exec(example.replace('"de"', '"eo"'), names := {})
    assert (
        names["model"].translate(["La kato."], system="hiero+cognates")[0].features["cognates"] > 0
    )
