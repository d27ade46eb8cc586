"""Which rules are extracted."""

from dataclasses import dataclass
from typing import Annotated

from annotated_types import Ge, Le

from jethro.settings import Positive, PositiveFloat, Section
from jethro.smt.alignment.settings import Heuristic
from jethro.smt.rules.table import MAX_PHRASE_WORDS

Length = Annotated[int, Ge(1), Le(MAX_PHRASE_WORDS)]


@dataclass(frozen=True)
class RuleSettings(Section):
    """Of a phrase-based table."""

    max_length: Length = 7  # words on either side of a rule
    reordering_smoothing: PositiveFloat = 0.5  # added to the count of every orientation


@dataclass(frozen=True)
class GrammarSettings(Section):
    """Of a hierarchical table (Chiang 2007, section 3.2)."""

    max_length: Length = 10  # words on either side of an initial phrase pair
    max_symbols: Length = 5  # words and gaps in a rule's source
    max_gaps: Annotated[int, Ge(1), Le(2)] = 2
    min_gap_length: Length = 2  # source words
    # A word that is unlinked this often gets a rule with an empty target.
    min_unlinked: Positive = 3
    # Takes the place of `alignment.heuristic`.
    heuristic: Heuristic | None = None
