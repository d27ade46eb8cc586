"""The files of a statistical system's stages."""

from dataclasses import fields
from pathlib import Path
from typing import get_args

import numpy as np

from jethro.smt.decoder import ChartSettings, SearchSettings, Vector
from jethro.smt.features import Weights
from jethro.training.manifest import SystemRecord
from jethro.training.store import read_json

# In the stage "alignment", beside the links.
ALIGNER = "aligner"
# In the stage "rules".
TABLE = "table"
LEXICON = "lexicon"
# In the stage "tuning".
TUNING = "tuning.json"
# In the stage "instances": the rules that are learnt, and the training and dev sets.
FAMILIAR = "familiar"
TRAIN, DEV = "train", "dev"


def load_named_weights(tuning_stage: Path) -> Weights:
    """In the decoder's order."""
    weights: Weights = read_json(tuning_stage / TUNING)["weights"]
    return weights


def load_weights(tuning_stage: Path) -> Vector:
    return np.array([*load_named_weights(tuning_stage).values()])


def search_settings(system: SystemRecord) -> SearchSettings | ChartSettings:
    """Checked here, since a validator would take longer to import than a model to load."""
    settings = (ChartSettings if system.kind == "hiero" else SearchSettings)(**system.search)
    for field in fields(settings):
        value, (_, *bounds) = getattr(settings, field.name), get_args(field.type)
        if not all(
            getattr(each, "ge", value) <= value <= getattr(each, "le", value) for each in bounds
        ):
            raise ValueError(f"{field.name} cannot be {value}")
    return settings
