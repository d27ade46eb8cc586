"""Settings of the networks, their training and their search. Importing them needs no torch."""

from dataclasses import dataclass
from typing import Annotated, Literal

from annotated_types import Ge, Le

from jethro.settings import Positive, PositiveFloat, Rate, Section, Share


@dataclass(frozen=True)
class NetworkSettings(Section):
    # Sizes left as None are fitted to the corpus and the time.
    embedding_size: Positive | None = None
    hidden_size: Positive | None = None
    maxout_size: Positive | None = None
    # The output layer reuses the target embeddings when the maxout layer has their size.
    tie_embeddings: bool = True
    output_dropout: Rate = 0.3
    embedding_dropout: Rate = 0.2
    # A vocabulary is the most frequent words, up to whichever of these limits comes first.
    max_words: Positive = 30_000
    min_count: Positive = 2
    source_coverage: Share = 0.977
    target_coverage: Share = 0.993


@dataclass(frozen=True)
class TrainerSettings(Section):
    optimizer: Literal["adam", "adadelta"] = "adam"
    # Adam's peak rate. Adadelta has no rate, and so no schedule.
    learning_rate: PositiveFloat = 0.002
    # Without a number of sentences, batches hold a number of words that suits the corpus.
    batch_sentences: Positive | None = None
    max_length: Positive = 100
    label_smoothing: Rate = 0.1
    max_gradient_norm: PositiveFloat = 1.0
    max_epochs: Positive = 60
    # Dev checks without a gain before training winds down.
    patience: Positive = 3
    # bfloat16 matrix products, on processors that have instructions for them.
    mixed_precision: bool = True


@dataclass(frozen=True)
class BeamSettings(Section):
    size: Positive = 10
    # A translation's log probability is divided by its length to this power. Left as None, it
    # is tuned on dev.
    length_exponent: Annotated[float, Ge(0), Le(10)] | None = None
    # A translation ends at this many words for each source word, plus ten. Training raises the
    # ratio for a corpus whose translations are longer.
    max_length_ratio: PositiveFloat = 3.0


@dataclass(frozen=True)
class Shape:
    """Everything needed to rebuild a network around its weights."""

    source_size: int
    target_size: int
    embedding_size: int
    hidden_size: int
    maxout_size: int
    tie_embeddings: bool
    feedback: bool
    output_dropout: float
    embedding_dropout: float
