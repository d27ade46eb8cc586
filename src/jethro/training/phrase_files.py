"""The files of a phrase-based system's stages."""

from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from jethro.smt.features import PHRASE_FEATURES
from jethro.training.store import read_json

# In the stage "rules".
TABLE = "table"
LEXICON = "lexicon"
# In the stage "tuning".
TUNING = "tuning.json"


def load_weights(tuning_stage: Path) -> NDArray[np.float64]:
    weights = read_json(tuning_stage / TUNING)["weights"]
    return np.array([weights[name] for name in PHRASE_FEATURES])
