"""SCDM and ICDM (Wu et al., section 2.1): the confidence in a target phrase, given its context."""

from dataclasses import dataclass

import torch
from torch import Tensor, nn

from jethro.context.output import SelfNormalizedOutput
from jethro.context.queries import DISTANCES, Queries
from jethro.context.settings import ContextSettings
from jethro.neural.batches import Padded
from jethro.neural.interface import Learner, WordScores
from jethro.neural.layers import Embedding, Encoder, Gru, cap
from jethro.smt.rules.sides import GAPS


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


class ContextNetwork(Learner[Queries]):
    """A rule's gaps are symbols like its words, and its target ends in EOS."""

    def __init__(self, shape: ContextShape) -> None:
        super().__init__()
        self.shape, settings = shape, shape.settings
        embedding, size = settings.embedding_size, settings.hidden_size
        self.source_embedding = Embedding(shape.source_words + len(GAPS), embedding)
        self.target_embedding = Embedding(shape.target_words + len(GAPS), embedding)
        self.context_rnn, self.phrase_rnn = Encoder(embedding, size), Encoder(embedding, size)
        self.first_state, self.target_rnn = nn.Linear(2 * size, size), Gru(embedding, size)
        self.context_layer = nn.Linear(2 * size, size, bias=False)  # W of Eq. 7
        self.phrase_layer = nn.Linear(2 * size, size)  # U of Eq. 7
        if shape.attends:
            self.bilinear = nn.Linear(2 * size, size, bias=False)  # W_a of Eq. 3
            nn.init.normal_(self.bilinear.weight, std=0.2 / size**0.5)
        if shape.attends and settings.read_distances:
            self.distance_keys = nn.Linear(size, DISTANCES)
            self.distance_values = nn.Linear(DISTANCES, size, bias=False)
        self.readout = nn.Linear(2 * size, size)
        self.dropout = nn.Dropout(settings.dropout)
        self.output = SelfNormalizedOutput(size, shape.target_words + len(GAPS), settings)

    def score(self, batch: Queries) -> WordScores:
        """The terms of Eq. 8."""
        hidden, _ = self._read(batch)
        words = _symbols(batch.step_words, self.shape.target_words)
        return self.output.score(hidden.index_select(0, batch.step_prefixes), words)

    def forward(self, queries: Queries) -> tuple[Tensor, Tensor | None]:
        """The terms of log Conf at each step (Eq. 2 or 6), and the attention of each prefix."""
        hidden, attention = self._read(queries)
        words = _symbols(queries.step_words, self.shape.target_words)
        return self.output(hidden[queries.step_prefixes], words), attention

    def _read(self, queries: Queries) -> tuple[Tensor, Tensor | None]:
        """The input of the output layer, for each prefix."""
        contexts = self._encode(self.context_rnn, queries.contexts)
        phrases = _final_states(self._encode(self.phrase_rnn, queries.phrases), queries.phrases)
        states = self._target_states(queries, phrases)
        of_phrase = self.phrase_layer(phrases)
        if self.shape.attends:
            of_context, attention = self._attend(queries, contexts, states)
        else:
            whole = self.context_layer(_final_states(contexts, queries.contexts))
            of_context = whole.index_select(0, queries.match_contexts[queries.prefix_matches])
            attention = None
        combined = torch.tanh(
            of_context + of_phrase.index_select(0, queries.prefix_matches)
        )  # Eq. 7
        hidden = torch.tanh(self.readout(torch.cat([states, combined], dim=-1)))
        return self.dropout(hidden), attention

    def _encode(self, encoder: Encoder, text: Padded) -> Tensor:
        embedded = self.source_embedding(_symbols(text.ids, self.shape.source_words))
        states: Tensor = encoder(self.dropout(embedded), text.mask)
        return states

    def _target_states(self, queries: Queries, phrases: Tensor) -> Tensor:
        """The RNN language model starts from the phrase, so each phrase attends in its own way."""
        states = [torch.tanh(self.first_state(phrases))]
        if not queries.extensions:
            return states[0]
        parents, words = zip(*queries.extensions, strict=True)
        embedded = self.target_embedding(_symbols(torch.cat(words), self.shape.target_words))
        inputs = self.target_rnn.project(embedded).split([len(each) for each in words])
        for rows, projected in zip(parents, inputs, strict=True):
            states.append(self.target_rnn(projected, states[-1].index_select(0, rows)))
        return torch.cat(states)

    def _attend(self, queries: Queries, contexts: Tensor, states: Tensor) -> tuple[Tensor, Tensor]:
        """W c_t and its weights (Eq. 3 to 5). The prefixes of a context are one matrix product."""
        matches, width = queries.prefix_matches, int(queries.prefix_slots.max()) + 1
        cells = queries.match_contexts[matches] * width + queries.prefix_slots

        def times(rows: Tensor, matrices: Tensor) -> Tensor:
            grouped = rows.new_zeros(len(contexts) * width, rows.shape[1]).index_copy(
                0, cells, rows
            )
            products = torch.bmm(grouped.view(len(contexts), width, -1), matrices)
            return products.flatten(0, 1).index_select(0, cells)

        energies = times(states, self.bilinear(contexts).transpose(1, 2)).float()
        distances = queries.distances[matches]
        if self.shape.settings.read_distances:
            energies = energies + self.distance_keys(states).gather(1, distances)
        weights = energies.masked_fill(~queries.visible[matches], -torch.inf).softmax(dim=-1)
        attended = times(weights, self.context_layer(contexts))
        if self.shape.settings.read_distances:
            by_distance = weights.new_zeros(len(weights), DISTANCES).scatter_add(
                1, distances, weights
            )
            attended = attended + self.distance_values(by_distance)
        return attended, weights


def _symbols(ids: Tensor, words: int) -> Tensor:
    """The gaps are numbered after the words."""
    return torch.where(ids < 0, words - 1 - ids, cap(ids, words))


def _final_states(states: Tensor, text: Padded) -> Tensor:
    """Those of the two directions of an encoder, once each has read everything."""
    rightward, leftward = states.chunk(2, dim=-1)
    last = rightward[torch.arange(len(states)), text.mask.sum(dim=1) - 1]
    return torch.cat([last, leftward[:, 0]], dim=-1)
