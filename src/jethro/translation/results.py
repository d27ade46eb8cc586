"""What translating a line gives. Spans are character offsets into the raw texts."""

from dataclasses import dataclass, field

Span = tuple[int, int]


@dataclass(frozen=True)
class Word:
    text: str
    span: Span
    # Whether it was copied from the source rather than translated.
    copied: bool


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
