"""What explaining a line gives. A position counts the source words of its own sentence."""

from dataclasses import dataclass, field
from typing import Literal

from jethro.corpus.pairs import Pair
from jethro.text.tokens import Span


@dataclass(frozen=True)
class Recommendation:
    text: str
    position: int
    # SMT's score, and the probability that the classifier made of it.
    score: float
    probability: float


@dataclass(frozen=True)
class Advice:
    """At the word's first unit. Its probability is the two here, mixed by the gate."""

    gate: float
    network_probability: float
    advice_probability: float
    recommendations: list[Recommendation]
    # For each source word, whether an earlier word has used up its recommendations.
    covered: list[bool]


@dataclass(frozen=True)
class ExplainedWord:
    text: str
    # In the translation, and in the source line.
    span: Span
    sources: list[Span]
    confidence: float
    is_term: bool
    # What else its source words could have become, likeliest first.
    alternatives: list[str]
    # These are a network's.
    probability: float | None = None
    attention: list[float] | None = None
    advice: Advice | None = None


@dataclass(frozen=True)
class Rule:
    """Its gaps are written X1 and X2."""

    source: str
    target: str
    positions: list[int]
    origin: Literal["table", "taught", "glossary", "copied"]
    # What it adds to the translation's score, and to each feature.
    score: float
    features: dict[str, float]
    # ICDM's attention to each source word: the indicative context.
    context_weights: list[float] | None


@dataclass(frozen=True)
class Support:
    """How many taught and training pairs have both phrases, and the shortest few."""

    source: str
    target: str
    count: int
    examples: list[Pair]


@dataclass(frozen=True)
class Feature:
    name: str
    value: float
    weight: float


@dataclass(frozen=True)
class ExplainedSentence:
    origin: Literal["model", "taught", "memory"]
    source_words: list[str]
    source_spans: list[Span]
    words: list[ExplainedWord]
    features: list[Feature] = field(default_factory=list)
    rules: list[Rule] = field(default_factory=list)
    support: list[Support] = field(default_factory=list)


@dataclass(frozen=True)
class Explanation:
    system: str
    source: str
    text: str
    sentences: list[ExplainedSentence]
