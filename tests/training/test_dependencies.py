"""A change of data or of settings runs again the stages that depend on it, and no others."""

import os
import shutil
from dataclasses import fields

import pytest
from toy_language import quick, toy_pairs, write_corpus

import jethro
from jethro.training.config import Config

SYSTEMS = ["hiero+nnjm", "phrase+icdm", "rnnsearch+advice", "combined"]
BASE = quick(
    trainer={"max_epochs": 1},
    tuning={"max_rounds": 1},
    beam={"size": 1, "length_exponent": 1.0},
    advice={"folds": 1},
)

# A stage is named by the first system that has it, and its role there.
CORPUS, ALIGNMENT, LM = {"phrase corpus"}, {"phrase alignment"}, {"phrase language_model"}
RERANKING = {"combined tuning"}
ICDM, NNJM = {"phrase+icdm icdm", "phrase+icdm tuning"}, {"hiero+nnjm nnjm", "hiero+nnjm tuning"}
INSTANCES = {"phrase+icdm instances"} | ICDM
ADVICE = {"rnnsearch+advice network", "rnnsearch+advice beam"}
RNNSEARCH = {"rnnsearch network", "rnnsearch beam"} | ADVICE
TRANSFORMERS = {
    f"{a} {b}" for a in ("transformer", "mirror") for b in ("network", "beam")
} | RERANKING
NETWORKS = ICDM | NNJM | RNNSEARCH | TRANSFORMERS
PHRASE_TUNING = {"phrase tuning", "phrase+icdm tuning"} | ADVICE | RERANKING
HIERO_TUNING = {"hiero tuning", "hiero+nnjm tuning"}
TUNING = PHRASE_TUNING | HIERO_TUNING
PHRASE_RULES = {"phrase rules"} | PHRASE_TUNING | INSTANCES
HIERO_RULES = {"hiero rules"} | HIERO_TUNING | NNJM
ALL = CORPUS | ALIGNMENT | LM | PHRASE_RULES | HIERO_RULES | NETWORKS

SETTINGS = {
    "corpus": ({"max_length": 7}, ALL),
    "alignment": ({"threshold": 0.4}, ALIGNMENT | PHRASE_RULES | HIERO_RULES | TRANSFORMERS),
    "language_model": ({"order": 3}, LM | TUNING),
    "rules": ({"max_length": 3}, PHRASE_RULES),
    "search": ({"distortion_limit": 3}, PHRASE_TUNING),
    "grammar": ({"max_gaps": 1}, HIERO_RULES),
    "chart": ({"max_span": 6}, HIERO_TUNING),
    "tuning": ({"nbest": 5}, TUNING),
    "network": ({"hidden_size": 8}, RNNSEARCH),
    "transformer": ({"dropout": 0.0}, TRANSFORMERS),
    "trainer": ({"label_smoothing": 0.0}, NETWORKS),
    "beam": ({"size": 2}, {each for each in NETWORKS if each.endswith("beam")} | RERANKING),
    "advice": ({"recommendations": 3}, ADVICE),
    "instances": ({"min_count": 2}, INSTANCES),
    "context": ({"hidden_size": 8}, ICDM),
    "nnjm": ({"embedding_size": 4}, NNJM),
}
OPTIONS = {
    "nothing": ({}, set()),
    "the same text in another file": ({"corpus": "moved"}, set()),
    "other text": ({"corpus": "other"}, ALL),
    "--dev": ({"dev": "other"}, ALL),
    "--mono": ({"mono": "other.en"}, LM | TUNING | TRANSFORMERS),
    "--stop-words": ({"stop_words": "other.en"}, ADVICE),
    "--seed": ({"seed": 2}, TUNING | NETWORKS),
    "--threads": ({"threads": 2}, set()),
    "fewer --minutes": ({"minutes": 10}, set()),
    "more --minutes": ({"minutes": 60}, NETWORKS),
}


def train(data, out, corpus="train", **options):
    files = {name: data / options[name] for name in {"dev", "mono", "stop_words"} & {*options}}
    options = {"systems": SYSTEMS, "config": BASE, "threads": 1} | options | files
    return jethro.train(data / corpus, source="eo", target="en", out=out, **options)


@pytest.fixture(scope="module")
def data(tmp_path_factory):
    folder = tmp_path_factory.mktemp("dependencies")
    for name, seed in [("train", 0), ("moved", 0), ("other", 1)]:
        write_corpus(folder / name, toy_pairs(20 if seed == 0 else 6, seed))
    train(folder, folder / "model")
    return folder


def run_again(data, out, earlier=None, **options):
    """The stages that were built. One that was kept still has the same seal, by a hard link."""
    shutil.copytree(earlier or data / "model", out, copy_function=os.link)
    labels = {}
    for name, system in train(data, out, **options).manifest.systems.items():
        for role, stage in system.stages.items():
            labels.setdefault(stage, f"{name} {role}")
    return {
        label
        for stage, label in labels.items()
        if (out / "stages" / stage / "stage.json").stat().st_nlink == 1
    }


def test_every_table_of_settings_has_a_case():
    assert SETTINGS.keys() == {field.name for field in fields(Config)}


@pytest.mark.parametrize("table", SETTINGS)
def test_a_setting(table, data, tmp_path):
    values, expected = SETTINGS[table]
    config = BASE | {table: BASE.get(table, {}) | values}
    assert run_again(data, tmp_path / "model", config=config) == expected


@pytest.mark.parametrize(("options", "expected"), OPTIONS.values(), ids=OPTIONS)
def test_data_or_an_option(options, expected, data, tmp_path):
    assert run_again(data, tmp_path / "model", **options) == expected


def test_another_dev_set_leaves_what_was_counted(data, tmp_path):
    train(data, tmp_path / "earlier", dev="other")
    write_corpus(data / "another", toy_pairs(6, seed=2))
    built = run_again(data, tmp_path / "model", tmp_path / "earlier", dev="another")
    assert built == CORPUS | TUNING | NETWORKS | INSTANCES


def test_back_translation_does_not_read_the_search(data, tmp_path):
    train(data, tmp_path / "earlier", mono="other.en")
    options = {"mono": "other.en", "config": BASE | {"search": {"pop_limit": 50}}}
    assert run_again(data, tmp_path / "model", tmp_path / "earlier", **options) == PHRASE_TUNING


def test_what_was_tuned_for_a_lost_network_is_tuned_for_the_new_one(data, tmp_path):
    shutil.copytree(data / "model", earlier := tmp_path / "earlier")
    for stage in "mirror", "phrase+icdm":
        next(earlier.glob(f"stages/{stage}-*/weights.safetensors")).write_bytes(b"")
    built = run_again(data, tmp_path / "model", earlier)
    assert built == {"mirror network", "mirror beam"} | RERANKING | ICDM
