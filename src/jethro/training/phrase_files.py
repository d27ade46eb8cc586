"""The files of a phrase-based system's stages."""

from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from jethro.smt.features import PHRASE_FEATURES
from jethro.training.store import read_json

# In the stage "alignment", beside the links.
ALIGNER = "aligner"
# In the stage "rules".
TABLE = "table"
LEXICON = "lexicon"
# In the stage "tuning".
TUNING = "tuning.json"


def load_named_weights(tuning_stage: Path) -> dict[str, float]:
    """In the decoder's order, where those of the table's extra scores come last."""
    weights: dict[str, float] = read_json(tuning_stage / TUNING)["weights"]
    return {name: weights[name] for name in PHRASE_FEATURES} | weights


def load_weights(tuning_stage: Path) -> NDArray[np.float64]:
    return np.array([*load_named_weights(tuning_stage).values()])
