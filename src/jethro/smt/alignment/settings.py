"""Settings of word alignment. The defaults serve every language."""

from dataclasses import dataclass
from typing import Annotated, Literal

from annotated_types import Ge, Gt, Le, Lt

from jethro.settings import Positive, Rate, Section

Heuristic = Literal["grow-diag-final", "grow-diag-final-and"]


@dataclass(frozen=True)
class AlignmentSettings(Section):
    heuristic: Heuristic = "grow-diag-final-and"
    ibm1_iterations: Positive = 3
    hmm_iterations: Positive = 3
    # The prior probability that a word translates nothing.
    null_probability: Annotated[float, Gt(0), Lt(1)] = 0.1
    # How many links a word's stem counts as, against the word's own.
    smoothing: Annotated[float, Ge(0.001), Le(1000)] = 3.0
    # What an identical spelling adds to the probability of a translation.
    spelling: Annotated[float, Ge(0), Le(1)] = 0.5
    # The posterior that a word's best link needs. Lower values leave fewer words unlinked.
    threshold: Rate = 0.5
