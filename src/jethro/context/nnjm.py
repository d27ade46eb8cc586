"""Training the neural network joint model of Devlin et al. (2014), Eq. 1."""

from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn

from jethro.arrays import Floats, offsets_of, rows_at, rows_of_values
from jethro.context.output import SelfNormalizedOutput
from jethro.context.settings import JointSettings
from jethro.corpus.encoded import ParallelCorpus, Sentences
from jethro.neural.batches import WHOLE, Rows, batch_words
from jethro.neural.interface import Habits, Learner
from jethro.neural.layers import Embedding
from jethro.neural.settings import TrainerSettings
from jethro.neural.sizing import vocabulary_size
from jethro.neural.softmax import WordScores, cap
from jethro.smt.alignment.links import Links
from jethro.smt.joint_model import (
    HISTORY,
    UNDECIDED,
    JointModel,
    affiliations,
    neighbours,
    window_of,
)
from jethro.smt.stateless import Candidates
from jethro.text.vocabulary import EOS

_HISTORY_DISTANCES = range(-1, -HISTORY - 1, -1)
# The share of words that are trained on a history cut short, as a search first meets them.
_CUT_HISTORIES = 0.1


class WordBatch(NamedTuple):
    windows: Tensor  # [words, source window]
    histories: Tensor  # [words, HISTORY]
    words: Tensor


class WordExamples:
    """Each target word of a linked corpus, and each sentence's end."""

    def __init__(
        self,
        corpus: ParallelCorpus,
        links: Links,
        settings: JointSettings,
        trainer: TrainerSettings,
    ) -> None:
        ends = corpus.target.offsets[1:]
        self._source, self._window = corpus.source, window_of(settings.source_window)
        self._target = Sentences(
            np.insert(corpus.target.ids, ends, EOS), offsets_of(corpus.target.lengths + 1)
        )
        self._affiliations = np.insert(
            affiliations(corpus.target, links), ends, corpus.source.lengths
        )
        self._batch_words = batch_words(corpus.target)
        if trainer.batch_sentences:
            self._batch_words = trainer.batch_sentences * len(self._target.ids) // len(corpus)

    def epoch(self, rng: np.random.Generator) -> list[Rows]:
        order = rng.permutation(len(self._target.ids))
        return np.array_split(order, max(len(order) // self._batch_words, 1))

    def batch(self, rows: Rows, device: torch.device, part: slice = WHOLE) -> WordBatch:
        rows = rows[part]
        sentences = rows_at(self._target.offsets, rows)
        positions = rows - self._target.offsets[sentences]
        arrays = (
            neighbours(self._source, sentences, self._affiliations[rows], self._window),
            neighbours(self._target, sentences, positions, _HISTORY_DISTANCES),
            self._target.ids[rows],
        )
        return WordBatch(*(torch.from_numpy(array).to(device, torch.long) for array in arrays))


class JointNetwork(Learner[WordBatch]):
    habits = Habits(is_averaged=True, weight_decay=0.1)

    def __init__(self, corpus: ParallelCorpus, settings: JointSettings) -> None:
        super().__init__()
        size, hidden = settings.embedding_size, settings.hidden_size
        target_words = vocabulary_size(corpus.target, 1.0, settings)
        self.source_embedding = Embedding(vocabulary_size(corpus.source, 1.0, settings), size)
        self.target_embedding = Embedding(target_words, size)
        self.source_layer = nn.Linear(settings.source_window * size, hidden)
        self.history_layer = nn.Linear(HISTORY * size, hidden, bias=False)
        self.dropout = nn.Dropout(settings.dropout)
        self.output = SelfNormalizedOutput(hidden, target_words, settings)

    def score(self, batch: WordBatch) -> WordScores:
        histories = batch.histories
        if self.training:
            # A draw below HISTORY is the number of words that are kept.
            draws = torch.rand(len(histories), 1, device=self.device) * HISTORY / _CUT_HISTORIES
            ages = torch.arange(1, HISTORY + 1, device=self.device)
            histories = histories.masked_fill(draws < ages, UNDECIDED)
        windows, earlier = self.source_embedding(batch.windows), self.target_embedding(histories)
        inputs = self.source_layer(self.dropout(windows.flatten(1)))
        inputs = inputs + self.history_layer(self.dropout(earlier.flatten(1)))
        words = cap(batch.words, len(self.output.weight))
        return self.output.score(self.dropout(inputs.relu()), words)

    @torch.inference_mode()
    def precomputed(self) -> JointModel:
        """Devlin et al., section 2.4."""
        source, target = (
            embedding.weight * embedding.scale
            for embedding in (self.source_embedding, self.target_embedding)
        )
        blocks = self.history_layer.weight.chunk(HISTORY, dim=1)
        tensors = (
            source,
            self.source_layer.weight.T,
            self.source_layer.bias,
            torch.stack([target @ block.T for block in blocks]),
            self.output.weight,
            self.output.bias,
        )
        return JointModel(*(tensor.detach().cpu().numpy().copy() for tensor in tensors))


def score_alone(model: JointModel, candidates: Candidates) -> Floats:
    """The mean log probability of each candidate's words, with none before them.

    A sum would favour short targets, since the model scores no end of a phrase. None has gaps.
    """
    targets = candidates.targets.capped(len(model.output))
    rows = rows_of_values(targets.lengths)
    positions = np.arange(len(rows)) - targets.offsets[rows]
    histories = neighbours(targets, rows, positions, _HISTORY_DISTANCES)
    histories[positions[:, None] <= np.arange(HISTORY)] = UNDECIDED
    affiliated = candidates.matches.starts[candidates.match_rows[rows]]
    affiliated = affiliated + affiliations(targets, candidates.table.alignments(candidates.rules))
    inputs = model.windows(candidates.source)[affiliated]
    inputs += model.history[np.arange(HISTORY), histories].sum(axis=1)
    scores = (inputs.clip(min=0) * model.output[targets.ids]).sum(axis=1)
    scores += model.output_biases[targets.ids]
    return (np.bincount(rows, scores, minlength=len(targets)) / targets.lengths).astype(np.float32)
