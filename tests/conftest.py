import os
import shutil

import pytest
from hypothesis import settings
from old_models import FOLDER, unpack
from toy_language import SYSTEMS, quick, toy_pairs, write_corpus

import jethro

settings.register_profile("seeded", derandomize=True, database=None, deadline=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def training_pairs():
    return toy_pairs(1000, names=0.15)


@pytest.fixture(scope="session")
def model(tmp_path_factory, training_pairs):
    """Every system, trained on the toy language. Tests that change it work on a copy."""
    folder = tmp_path_factory.mktemp("trained")
    return jethro.train(
        write_corpus(folder / "train", training_pairs),
        source="eo",
        target="en",
        out=folder / "model",
        systems=SYSTEMS,
        config=quick(trainer={"max_epochs": 10}),
        threads=1,
    )


@pytest.fixture
def copy(model, tmp_path):
    """The same model in a folder of its own, to be taught or changed."""
    shutil.copytree(model.folder, tmp_path / "copy", copy_function=os.link)
    return jethro.load(tmp_path / "copy")


@pytest.fixture
def small_folder(tmp_path):
    """A model with every kind of stage, taught pairs and a glossary, which needs no training."""
    return unpack(FOLDER / "format-1.tar.xz", tmp_path)[0]
