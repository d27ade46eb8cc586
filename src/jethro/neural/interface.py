"""What the trainer and the beam search ask of a network, and what advice asks of a backbone."""

from abc import ABC, abstractmethod
from typing import Generic, NamedTuple, Protocol, Self, TypeVar, runtime_checkable

import numpy as np
import torch
from torch import Tensor, nn

from jethro.arrays import Flags, Floats, Ids
from jethro.neural.batches import WHOLE, Batch, Padded, Reading, Rows
from jethro.neural.dropout import Cut
from jethro.neural.int8 import Int8Layer
from jethro.neural.linear import Linear, linear
from jethro.neural.settings import Shape, Switches, TransformerShape
from jethro.neural.softmax import WordScores, score_words
from jethro.smt.rules.word_translations import WordTranslations

B = TypeVar("B")
B_co = TypeVar("B_co", covariant=True)


class Examples(Protocol[B_co]):
    """What a network learns from."""

    def epoch(self, rng: np.random.Generator) -> list[Rows]:
        """The examples of each batch, in random order."""

    def batch(self, rows: Rows, device: torch.device, part: slice = WHOLE) -> B_co:
        """With `part`, only that share of the batch, which is not empty."""


class Habits(NamedTuple):
    """How a kind of network learns best."""

    gains_from_mixed_precision: bool = True
    # Under Adam: whether what is checked and kept is a running average of the weights.
    is_averaged: bool = False
    weight_decay: float = 0.0
    # A batch holds sentences of one length, so an update of several is less lopsided.
    batches_per_update: int = 1
    # The share of a run after which the rate falls.
    falls_from: float = 0.5


class Learner(nn.Module, ABC, Generic[B]):
    """All that the trainer knows of a network."""

    habits = Habits()

    @abstractmethod
    def score(self, batch: B) -> WordScores: ...

    def hidden_matrices(self) -> list[nn.Parameter]:
        """The weights that gain from Muon."""
        return []

    @property
    def device(self) -> torch.device:
        return next(self.parameters()).device


class Written(NamedTuple):
    """What each hypothesis wrote at one step."""

    # UNK has been replaced where that is possible, by any id of the whole vocabulary.
    words: Ids
    source_positions: Ids
    copied: Flags


class Decoding(Protocol):
    """The hypotheses of a batch of sentences, as rows. Each sentence has equally many."""

    @property
    def attention(self) -> Floats:
        """At the step last predicted: [rows, source positions]."""

    def predict(self) -> Tensor:
        """Log probabilities of the next word: [rows, vocabulary]."""

    def advance(self, sentences: Rows, parents: Rows, words: Ids) -> Written:
        """Keep only `sentences`. The new row i is row `parents[i]` followed by `words[i]`."""


class Counsel(NamedTuple):
    """The advice that one hypothesis had at one step."""

    gate: float
    own_log_probabilities: Floats  # [units], before the advice
    covered: Flags  # [source positions]
    # For each recommendation: its word, the unit that it proposes, and its source position.
    words: Ids
    units: Ids
    positions: Ids
    scores: Floats  # SMT's
    probabilities: Floats  # the classifier's


@runtime_checkable
class Advised(Protocol):
    def counsel(self) -> Counsel:
        """Of the first row, at the step last predicted."""


class Network(Learner[Batch]):
    """A network that translates."""

    def __init__(self, backbone: "Backbone") -> None:
        super().__init__()
        self.backbone, self.habits = backbone, backbone.habits

    def hidden_matrices(self) -> list[nn.Parameter]:
        return self.backbone.hidden_matrices()

    def freeze(self, *, int8: bool) -> None:
        """Get ready to translate on a processor. The network can then learn no more."""
        if not int8:
            return
        self.backbone.int8_output = Int8Layer(*self.backbone.output_layer())
        # Even the small layers, since the last bits of a float32 product depend on its batch.
        for layer in self.modules():
            if isinstance(layer, Linear):
                layer.quantise()

    def also_advised(self, words: Ids, taught: WordTranslations) -> Self:
        """For sentences of these source words alone, with more translations to recommend."""
        return self

    @abstractmethod
    def begin(self, reading: Reading, switches: Switches) -> Decoding:
        """Start with one empty hypothesis a sentence."""


class Steps(NamedTuple):
    """A decoder's view at some steps, in the terms of Wang et al., Eq. 2 to 4."""

    state: Tensor  # s_t
    previous: Tensor  # the embedding of y_t-1
    context: Tensor  # c_t
    attention: Tensor  # over the source's words and its EOS

    def joined(self) -> Tensor:
        return torch.cat([self.state, self.previous, self.context], dim=-1)


class Stepper(Protocol):
    """A backbone's state during a search."""

    def step(self) -> Steps: ...

    def advance(self, sentences: Tensor, parents: Tensor, words: Tensor) -> None: ...


class Backbone(nn.Module, ABC):
    """An attention decoder, step by step. It takes any id, and reads rare ones as UNK."""

    habits = Habits()
    shape: Shape | TransformerShape
    target_size: int
    embedding_size: int
    # The width of `Steps.joined()`.
    step_size: int
    int8_output: Int8Layer | None = None

    def hidden_matrices(self) -> list[nn.Parameter]:
        return []

    @abstractmethod
    def embed_target(self, words: Tensor) -> Tensor: ...

    @abstractmethod
    def force(self, batch: Batch) -> Steps:
        """The step before each unit and EOS of the reference translations, end to end."""

    @abstractmethod
    def start(self, source: Padded) -> Stepper: ...

    @abstractmethod
    def read_out(self, steps: Steps, cut: Cut | None = None) -> Tensor:
        """The input of the output layer."""

    @abstractmethod
    def output_layer(self, *, is_swapped: bool = False) -> tuple[Tensor, Tensor]:
        """Its weight and bias: for the source language if `is_swapped`."""

    def log_probabilities(self, steps: Steps) -> Tensor:
        """The whole distribution at each step (Wang et al., Eq. 6): [steps, vocabulary]."""
        hidden, int8 = self.read_out(steps), self.int8_output
        logits = int8(hidden) if int8 else linear(hidden, *self.output_layer())
        return torch.log_softmax(logits, dim=-1, out=logits)

    def score_words(self, steps: Steps, batch: Batch) -> WordScores:
        """The log probability of the reference's unit at each step."""
        layer = self.output_layer(is_swapped=batch.pairs.is_swapped)
        return score_words(self.read_out(steps, batch.target.unit_cut), *layer, batch.target.units)
