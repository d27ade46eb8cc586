"""What translating a line gives. Spans are character offsets into the raw texts."""

from dataclasses import dataclass, field

from jethro.memory.store import Match
from jethro.text.tokens import Span


@dataclass(frozen=True)
class Word:
    text: str
    span: Span
    # Whether it was copied from the source rather than translated.
    copied: bool
    # Whether it had to be put in after the search.
    repaired: bool
    # From 0 to 1, if that was asked for.
    confidence: float | None = None


@dataclass(frozen=True)
class Link:
    source: Span
    target: Span


@dataclass(frozen=True)
class Translation:
    text: str
    # The model's own score, summed over the line's sentences. Higher is better.
    score: float
    alignment: list[Link]
    words: list[Word]
    # The n-best list, if one was asked for: distinct texts, best first, this one included.
    alternatives: list["Translation"] = field(default_factory=list)
    # A statistical system's feature values. Their weighted sum is the score.
    features: dict[str, float] | None = None
    # Whether the whole line is a stored translation, taught or from training.
    exact_match: bool = False
    # The memory's most similar pair, if that was asked for.
    match: Match | None = None
