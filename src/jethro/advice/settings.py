"""Settings of the advice. Importing them needs no torch."""

from dataclasses import dataclass
from typing import Annotated

from annotated_types import Ge

from jethro.settings import Positive, Section


@dataclass(frozen=True)
class AdviceSettings(Section):
    translations_per_word: Positive = 5  # N_tm
    recommendations: Positive = 25  # N_rec
    # Tuning leaves the distance weight too small for single words (Wang et al., footnote 9).
    reordering_boost: Annotated[float, Ge(0)] = 10.0
    # The hidden layers of the classifier, and of the gate.
    first_layer: Positive = 128
    second_layer: Positive = 32
    # Beyond the paper: the classifier reads a recommendation's SMT features and the attention on
    # its source word, and the gate reads the classifier's confidence.
    read_evidence: bool = True
    # Beyond the paper: how much the log attention on a source word counts in replacing UNK.
    replacement_attention: Annotated[float, Ge(0)] = 1.0
    # A training pair is advised by models of the other folds. With 1, by models that hold it.
    folds: Positive = 10
    # Joint training, and the control that stands in for it, make this many if the time allows.
    updates: Positive | None = None
