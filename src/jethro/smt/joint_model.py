"""The neural network joint model (Devlin et al. 2014), in the form that a search reads."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from jethro.arrays import ArrayRecord, Floats, Ids, rows_of_values
from jethro.corpus.encoded import Sentences
from jethro.smt.alignment.links import Links
from jethro.text.vocabulary import BOS, EOS

# Target words before the one that is predicted. BOS stands for one before the sentence.
HISTORY = 3
# Stands for a word of the history that a hierarchical search has yet to choose.
UNDECIDED = EOS
# The hidden size is a multiple of this.
LANES = 16


@dataclass(frozen=True, eq=False)
class JointModel(ArrayRecord):
    """One hidden layer of rectified units. The history's part of it is precomputed by word."""

    source_embeddings: Floats  # [source words, embedding]
    source_layer: Floats  # [window * embedding, hidden]
    hidden_biases: Floats  # [hidden]
    history: Floats  # [HISTORY, target words, hidden], the latest word first
    output: Floats  # [target words, hidden]
    output_biases: Floats  # [target words]

    def windows(self, source: Ids) -> Floats:
        """The rest of the hidden layer's input, for each source position and for the end."""
        words, size = self.source_embeddings.shape
        sentence = Sentences.of([source]).capped(words)
        positions = np.arange(len(source) + 1)
        width = len(self.source_layer) // size
        around = neighbours(sentence, np.zeros_like(positions), positions, window_of(width))
        inputs = self.source_embeddings[around].reshape(len(positions), -1)
        # A matrix product would start threads of its own.
        sums: Floats = np.einsum("pi,ih->ph", inputs, self.source_layer)
        return sums + self.hidden_biases


def window_of(width: int) -> range:
    return range(-(width // 2), width - width // 2)


def neighbours(
    text: Sentences, rows: NDArray[np.integer], positions: NDArray[np.integer], distances: range
) -> Ids:
    """The words at these distances from each position, with BOS and EOS beyond its sentence."""
    at = positions[:, None] + np.array(distances)
    places = text.offsets[rows, None] + at
    is_inside = (at >= 0) & (places < text.offsets[rows + 1, None])
    words = np.where(at < 0, BOS, EOS).astype(np.int32)
    words[is_inside] = text.ids[places[is_inside]]
    return words


def affiliations(targets: Sentences, links: Links) -> Ids:
    """The source position that each target word is affiliated with (Devlin et al., section 2).

    It is the middle one of the word's links or, if it has none, of those of the nearest word that
    has, right first. A sentence without links gives 0.
    """
    linked = np.repeat(targets.offsets[:-1], np.diff(links.offsets)) + links.pairs[:, 1]
    order = np.argsort(linked, kind="stable")
    words, firsts, counts = np.unique(linked[order], return_index=True, return_counts=True)
    middles = links.pairs[order[firsts + (counts - 1) // 2], 0]

    everywhere, far = np.arange(len(targets.ids)), 2 * len(targets.ids) + 1
    words, middles = np.concatenate([[-far], words, [far]]), np.concatenate([[0], middles, [0]])
    right = np.searchsorted(words, everywhere)
    rows = rows_of_values(targets.lengths)
    has_right = words[right] < targets.offsets[rows + 1]
    has_left = words[right - 1] >= targets.offsets[rows]
    prefers_right = has_right & (~has_left | (words[right] + words[right - 1] <= 2 * everywhere))
    chosen = np.where(prefers_right, right, np.where(has_left, right - 1, 0))
    return middles[chosen].astype(np.int32)
