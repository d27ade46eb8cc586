"""Settings of the networks, their training and their search. Importing them needs no torch."""

from dataclasses import dataclass
from typing import Annotated, Literal

from annotated_types import Ge, Le, MultipleOf

from jethro.settings import Positive, PositiveFloat, Rate, Section, Share

HEAD_SIZE = 64


@dataclass(frozen=True)
class NetworkSettings(Section):
    """Of RNNSearch."""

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
class TransformerSettings(Section):
    # What is left as None is fitted to the corpus, the time and the machine's speed.
    width: Annotated[int, Ge(HEAD_SIZE), MultipleOf(HEAD_SIZE)] | None = None
    encoder_layers: Positive | None = None
    decoder_layers: Positive | None = None
    # How many subwords there are, beside single characters.
    merges: Positive | None = None
    dropout: Rate | None = None
    word_dropout: Rate | None = None
    # Adam's peak rate for the embeddings and the other weights that are not Muon's.
    learning_rate: PositiveFloat | None = None
    # Whether early training also translates from the target language into the source's.
    both_directions: bool | None = None
    # The target pieces in a batch. An update takes two.
    batch_pieces: Positive | None = None
    # Early training also reads at most this many lines of `--mono` for each training pair.
    back_translations: Annotated[float, Ge(0)] = 4.0


@dataclass(frozen=True)
class TrainerSettings(Section):
    optimizer: Literal["adam", "adadelta"] = "adam"
    # Adam's peak rate. Adadelta has no rate, and so no schedule.
    learning_rate: PositiveFloat = 0.002
    # Beside Adam, Muon's peak rate for a Transformer's layers. With 0, Adam has those too.
    muon_rate: Annotated[float, Ge(0)] = 0.015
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
    size: Positive = 5
    # A translation's log probability is divided by its length to this power. Left as None, it
    # is tuned on dev.
    length_exponent: Annotated[float, Ge(0), Le(10)] | None = None
    # A translation ends at this many units for each of the source, plus ten. Training raises the
    # ratio for a corpus whose translations are longer.
    max_length_ratio: PositiveFloat = 2.0
    # 8-bit matrix products, on processors that have instructions for them.
    int8: bool = True

    @property
    def exponent(self) -> float:
        return 1.0 if self.length_exponent is None else self.length_exponent


@dataclass(frozen=True)
class Switches:
    """For evaluation, as in Wang et al.'s Tables 1 and 2."""

    # UNK is written out, not replaced.
    keep_unknown: bool = False
    # The share of the probability that advice gets, in place of the gate's.
    gate: float | None = None
    # Random frequent words stand in for SMT's recommendations.
    pseudo_advice: bool = False


NO_SWITCHES = Switches()


@dataclass(frozen=True)
class Shape:
    """Everything needed to rebuild an RNNSearch around its weights."""

    source_size: int
    target_size: int
    embedding_size: int
    hidden_size: int
    maxout_size: int
    tie_embeddings: bool
    feedback: bool
    output_dropout: float
    embedding_dropout: float


@dataclass(frozen=True)
class TransformerShape:
    target_size: int
    width: int
    encoder_layers: int
    decoder_layers: int
    dropout: float
    word_dropout: float
    is_mirrored: bool = False

    @property
    def layer_weights(self) -> int:
        return self.width**2 * (8 * self.encoder_layers + 12 * self.decoder_layers)

    def work(self, source_units: float, target_units: float) -> float:
        """Multiplications in one pass, and as many again as the steps between them take time."""
        reading = self.width * (8 * self.encoder_layers + 2 * self.decoder_layers)
        writing = self.width * 10 * self.decoder_layers + self.target_size
        return (source_units * reading + target_units * writing) * (self.width + 250)
