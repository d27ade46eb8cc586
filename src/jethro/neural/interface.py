"""What the trainer and the beam search ask of a network, and what advice asks of a backbone."""

from abc import ABC, abstractmethod
from typing import Generic, NamedTuple, Protocol, TypeVar

import numpy as np
import torch
from torch import Tensor, nn

from jethro.arrays import Flags, Floats, Ids
from jethro.corpus.encoded import Sentences
from jethro.neural.batches import Batch, Padded, Rows


class WordScores(NamedTuple):
    """Log probabilities under teacher forcing, one for each target word and EOS of a batch."""

    reference: Tensor
    # The mean over the vocabulary, which label smoothing needs.
    mean: Tensor
    # Added to the batch's loss.
    penalty: Tensor | float = 0.0


B = TypeVar("B")
B_co = TypeVar("B_co", covariant=True)


class Examples(Protocol[B_co]):
    """What a network learns from."""

    def epoch(self, rng: np.random.Generator) -> list[Rows]:
        """The examples of each batch, in random order."""

    def batch(self, rows: Rows, device: torch.device) -> B_co: ...


class Learner(nn.Module, ABC, Generic[B]):
    """All that the trainer knows of a network."""

    gains_from_mixed_precision = True
    # Under Adam: whether what is checked and kept is a running average of the weights.
    is_averaged = False
    weight_decay = 0.0

    @abstractmethod
    def score(self, batch: B) -> WordScores: ...

    @property
    def device(self) -> torch.device:
        return next(self.parameters()).device


class Written(NamedTuple):
    """What each hypothesis wrote at one step."""

    # Ids in the whole vocabulary: UNK has been replaced where that is possible.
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


class Network(Learner[Batch]):
    """A network that translates."""

    @abstractmethod
    def begin(self, sources: Sentences, copy_ids: Sentences, *, keep_unknown: bool) -> Decoding:
        """Start with one empty hypothesis a sentence.

        `copy_ids` holds the target id that each source word has if it is copied through.
        """


class Steps(NamedTuple):
    """A decoder's view at some steps, in the terms of Wang et al., Eq. 2 to 4."""

    state: Tensor  # s_t
    previous: Tensor  # the embedding of y_t-1
    context: Tensor  # c_t
    attention: Tensor  # over source positions, the source's EOS included

    def where(self, mask: Tensor) -> "Steps":
        return Steps(*(part[mask] for part in self))

    def joined(self) -> Tensor:
        return torch.cat([self.state, self.previous, self.context], dim=-1)


class Stepper(Protocol):
    """A backbone's state during a search."""

    def step(self) -> Steps: ...

    def advance(self, sentences: Tensor, parents: Tensor, words: Tensor) -> None: ...


class Backbone(nn.Module, ABC):
    """An attention decoder, step by step. It takes any id, and reads rare ones as UNK."""

    target_size: int
    embedding_size: int
    # The width of `Steps.joined()`.
    step_size: int

    @abstractmethod
    def embed_target(self, words: Tensor) -> Tensor: ...

    @abstractmethod
    def force(self, batch: Batch) -> Steps:
        """Every step along the reference translations: [sentences, steps, ...]."""

    @abstractmethod
    def start(self, source: Padded) -> Stepper: ...

    @abstractmethod
    def log_probabilities(self, steps: Steps) -> Tensor:
        """The whole distribution at each step: [steps, vocabulary]."""

    @abstractmethod
    def score_words(self, steps: Steps, words: Tensor) -> WordScores:
        """The log probability of one word at each step."""
