"""What every search returns, statistical or neural."""

from collections.abc import Mapping
from dataclasses import dataclass, field


@dataclass(frozen=True, slots=True)
class Hypothesis:
    """One translation of one sentence, in word ids."""

    words: tuple[int, ...]
    score: float
    # Pairs of (source position, target position).
    links: tuple[tuple[int, int], ...]
    # From the target position of each word that is copied through to its source position.
    copies: Mapping[int, int] = field(default_factory=dict)
    # A statistical system's feature values, in the order of its weights.
    features: tuple[float, ...] = ()
