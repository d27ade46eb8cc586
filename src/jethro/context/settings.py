"""Settings of the networks that are features of a statistical system. They need no torch."""

from dataclasses import dataclass
from typing import Annotated, Literal

from annotated_types import Ge, Le, MultipleOf

from jethro.settings import Positive, PositiveFloat, Rate, Section
from jethro.smt.joint_model import LANES


@dataclass(frozen=True)
class InstanceSettings(Section):
    """Which rules SCDM and ICDM learn, and then score (Wu et al., section 3.1)."""

    min_count: Positive = 3
    # The likeliest targets of each source phrase.
    top_targets: Positive = 10
    # Symbols on either side.
    max_length: Positive = 5
    # Learn the rules of each pair's best derivation, not all that agree with its links.
    forced_decoding: bool = False


@dataclass(frozen=True)
class FeatureNetworkSettings(Section):
    embedding_size: Positive = 64
    dropout: Rate = 0.2
    # A vocabulary is the most frequent words, up to whichever of these limits comes first.
    max_words: Positive = 30_000
    min_count: Positive = 2
    # Words in the softmax of a training batch, beside the batch's own.
    shortlist: Annotated[int, Ge(2)] = 1000
    # The weight of the squared log of the softmax's denominator (Devlin et al., section 2.3).
    self_normalization: PositiveFloat = 0.1


@dataclass(frozen=True)
class ContextSettings(FeatureNetworkSettings):
    """Of SCDM and ICDM."""

    # The share of context words that training hides, so that it cannot learn sentences by heart.
    word_dropout: Rate = 0.1
    hidden_size: Positive = 64
    # Of ICDM. "masked" encodes a sentence once and hides the phrase from attention. "exact" encodes
    # it again for each phrase, without that phrase's words, as SCDM always does.
    exclusion: Literal["masked", "exact"] = "masked"
    # Attention also knows how far each word is from the phrase.
    read_distances: bool = True
    # A step chooses among the next symbols of the phrase's familiar targets, starting from the
    # table's odds. Otherwise it chooses among all words, and has to learn the table first.
    table_prior: bool = True
    # An epoch draws about this many instances for each source word.
    instances_per_word: PositiveFloat = 1.5


@dataclass(frozen=True)
class ContextShape:
    """Everything needed to rebuild a network around its weights."""

    source_words: int
    target_words: int
    # ICDM does, and SCDM does not.
    attends: bool
    settings: ContextSettings

    @property
    def is_exact(self) -> bool:
        """Whether each phrase's context is encoded anew. SCDM's one vector can hide nothing."""
        return self.settings.exclusion == "exact" or not self.attends


@dataclass(frozen=True)
class JointSettings(FeatureNetworkSettings):
    """Of NNJM."""

    hidden_size: Annotated[int, Ge(LANES), MultipleOf(LANES)] = 256
    source_window: Annotated[int, Ge(1), Le(51)] = 11
