"""SCDM and ICDM (Wu et al., section 2.1): the confidence in a target phrase, given its context."""

import torch
from torch import Tensor, nn
from torch.nn.utils.rnn import PackedSequence, pack_padded_sequence, pad_packed_sequence

from jethro.context.output import SelfNormalizedOutput
from jethro.context.prefixes import Prefixes
from jethro.context.queries import DISTANCES, Queries
from jethro.context.settings import ContextShape
from jethro.neural.interface import Habits, Learner
from jethro.neural.layers import Embedding, Gru
from jethro.neural.softmax import WordScores, cap
from jethro.smt.rules.sides import GAPS
from jethro.text.vocabulary import UNK


class ContextNetwork(Learner[Queries]):
    """A rule's gaps are symbols like its words, and its target ends in EOS."""

    # Its matrices are small and change shape with every batch, which doubles bfloat16's time.
    habits = Habits(gains_from_mixed_precision=False, is_averaged=True, weight_decay=0.1)

    def __init__(self, shape: ContextShape) -> None:
        super().__init__()
        self.shape, settings = shape, shape.settings
        embedding, size = settings.embedding_size, settings.hidden_size
        self.source_embedding = Embedding(shape.source_words + len(GAPS), embedding)
        self.target_embedding = Embedding(shape.target_words + len(GAPS), embedding)
        self.context_rnn = nn.GRU(embedding, size, bidirectional=True)
        self.phrase_rnn = nn.GRU(embedding, size, bidirectional=True)
        self.first_state, self.target_rnn = nn.Linear(2 * size, size), Gru(embedding, size)
        self.context_layer = nn.Linear(2 * size, size, bias=False)  # W of Eq. 7
        self.phrase_layer = nn.Linear(2 * size, size)  # U of Eq. 7
        if shape.attends:
            self.bilinear = nn.Linear(2 * size, size, bias=False)  # W_a of Eq. 3
        if shape.attends and settings.read_distances:
            self.distance_keys = nn.Linear(size, DISTANCES)
            self.distance_values = nn.Linear(DISTANCES, size, bias=False)
        self.readout = nn.Linear(2 * size, size)
        self.dropout = nn.Dropout(settings.dropout)
        self.output = SelfNormalizedOutput(size, shape.target_words + len(GAPS), settings)
        if settings.table_prior:
            nn.init.zeros_(self.output.bias)

    def score(self, batch: Queries) -> WordScores:
        """The terms of Eq. 8."""
        prefixes = batch.prefixes
        if self.shape.settings.table_prior:
            steps, _ = self(batch)
            return WordScores(steps, steps)
        hidden = self._read(batch)[0].index_select(
            0, prefixes.branch_prefixes[prefixes.step_branches]
        )
        symbols = _symbols(prefixes.branch_symbols[prefixes.step_branches], self.shape.target_words)
        return self.output.score(hidden, symbols)

    def forward(self, queries: Queries) -> tuple[Tensor, Tensor | None]:
        """The terms of log Conf at each step (Eq. 2 or 6), and the attention of each prefix."""
        prefixes, (hidden, attention) = queries.prefixes, self._read(queries)
        symbols = _symbols(prefixes.branch_symbols, self.shape.target_words)
        logits = self.output(hidden.index_select(0, prefixes.branch_prefixes), symbols)
        if self.shape.settings.table_prior:
            logits = _log_softmax(
                logits + prefixes.branch_priors, prefixes.branch_prefixes, len(hidden)
            )
        return logits.index_select(0, prefixes.step_branches), attention

    def _read(self, queries: Queries) -> tuple[Tensor, Tensor | None]:
        """The input of the output layer, for each prefix."""
        contexts, phrases, matches = queries.contexts, queries.phrases, queries.prefixes.phrases
        words = contexts.ids
        if self.training:
            is_hidden = torch.rand_like(words, dtype=torch.float) < self.shape.settings.word_dropout
            words = words.masked_fill(is_hidden, UNK)
        annotations, sentences = self._encode(self.context_rnn, words, contexts.mask)
        # A phrase is read without the EOS that pads it.
        _, vectors = self._encode(self.phrase_rnn, phrases.ids[:, :-1], phrases.mask[:, 1:])
        first_states = torch.tanh(self.first_state(vectors)).index_select(0, queries.match_phrases)
        states = self._target_states(queries.prefixes, first_states)
        if self.shape.attends:
            padded, _ = pad_packed_sequence(annotations, batch_first=True)
            of_context, attention = self._attend(queries, padded, states)
        else:
            of_context = self.context_layer(sentences).index_select(
                0, queries.match_contexts[matches]
            )
            attention = None
        of_phrase = self.phrase_layer(vectors).index_select(0, queries.match_phrases[matches])
        combined = torch.tanh(of_context + of_phrase)  # Eq. 7
        hidden = torch.tanh(self.readout(torch.cat([states, combined], dim=-1)))
        return self.dropout(hidden), attention

    def _encode(self, rnn: nn.GRU, ids: Tensor, mask: Tensor) -> tuple[PackedSequence, Tensor]:
        """The states at each position, and the final ones of the two directions."""
        packed = pack_padded_sequence(
            ids, mask.sum(dim=1).cpu(), batch_first=True, enforce_sorted=False
        )
        embedded = self.dropout(
            self.source_embedding(_symbols(packed.data, self.shape.source_words))
        )
        states, finals = rnn(PackedSequence(embedded, *packed[1:]))
        return states, torch.cat(finals.unbind(), dim=-1)

    def _target_states(self, prefixes: Prefixes, first_states: Tensor) -> Tensor:
        """The RNN language model starts from the phrase, so each phrase attends in its own way."""
        if not prefixes.extensions:
            return first_states
        parents, symbols = zip(*prefixes.extensions, strict=True)
        embedded = self.target_embedding(_symbols(torch.cat(symbols), self.shape.target_words))
        inputs = self.target_rnn.project(embedded).split([len(each) for each in symbols])
        states = [first_states]
        for rows, projected in zip(parents, inputs, strict=True):
            states.append(self.target_rnn(projected, states[-1].index_select(0, rows)))
        return torch.cat(states)

    def _attend(self, queries: Queries, contexts: Tensor, states: Tensor) -> tuple[Tensor, Tensor]:
        """W c_t and its weights (Eq. 3 to 5). The prefixes of a context are one matrix product."""
        matches = queries.prefixes.phrases
        owners = queries.match_contexts[matches]
        slots = _places_among_equals(owners)
        width = int(slots.max()) + 1
        cells = owners * width + slots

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


def _places_among_equals(values: Tensor) -> Tensor:
    ranked, order = values.sort(stable=True)
    places = torch.arange(len(values), device=values.device) - torch.searchsorted(ranked, ranked)
    return torch.empty_like(places).index_copy(0, order, places)


def _log_softmax(logits: Tensor, groups: Tensor, count: int) -> Tensor:
    """Among the logits of each group."""
    peaks = logits.new_zeros(count).scatter_reduce(
        0, groups, logits.detach(), "amax", include_self=False
    )
    shifted = logits - peaks[groups]
    return shifted - logits.new_zeros(count).index_add(0, groups, shifted.exp()).log()[groups]
