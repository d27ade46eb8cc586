"""The attention model of Bahdanau et al. (2015), with Wang et al.'s feedback and dropout."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from jethro.neural.batches import Batch, Padded
from jethro.neural.dropout import Cut, Dropout
from jethro.neural.grid import Grid
from jethro.neural.interface import Backbone, Steps
from jethro.neural.layers import Attention, Embedding, Encoder, Gru, Memory
from jethro.neural.linear import Linear, in_rounded_rows
from jethro.neural.settings import Shape
from jethro.text.vocabulary import BOS


class RnnSearch(Backbone):
    def __init__(self, shape: Shape) -> None:
        super().__init__()
        embedding, hidden = shape.embedding_size, shape.hidden_size
        self.shape, self.target_size = shape, shape.target_size
        self.embedding_size = embedding
        self.step_size = hidden + embedding + 2 * hidden

        self.source_embedding = Embedding(shape.source_size, embedding)
        self.target_embedding = Embedding(shape.target_size, embedding)
        self.embedding_dropout = Dropout(shape.embedding_dropout)
        self.encoder = Encoder(embedding, hidden)
        self.first_state = Linear(hidden, hidden)
        self.attention = Attention(hidden)
        self.decoder = (_FeedbackDecoder if shape.feedback else _PlainDecoder)(embedding, hidden)
        self.maxout = Linear(self.step_size, 2 * shape.maxout_size)
        self.output_dropout = Dropout(shape.output_dropout)
        self.output_embedding = (
            None if shape.tie_embeddings else Embedding(shape.target_size, shape.maxout_size)
        )
        self.output_bias = nn.Parameter(torch.zeros(shape.target_size))

    def encode(self, source: Padded) -> tuple[Memory, Tensor]:
        """The source's memory, and the decoder's first state."""
        embedded = self.embedding_dropout(self.source_embedding(source.ids), source.cell_cut)
        annotations = self.encoder(embedded, source.mask)
        _, whole_sentence = annotations[:, 0].chunk(2, dim=-1)
        memory = Memory(
            annotations.float(), in_rounded_rows(self.attention.key, annotations), source.mask
        )
        return memory, torch.tanh(self.first_state(whole_sentence))

    def embed_target(self, words: Tensor) -> Tensor:
        embedded: Tensor = self.target_embedding(words)
        return embedded

    def force(self, batch: Batch) -> Steps:
        memory, state = self.encode(batch.source)
        previous_words = functional.pad(batch.target.ids[:, :-1], (1, 0), value=BOS)
        previous = self.embedding_dropout(self.embed_target(previous_words), batch.target.cell_cut)
        outputs = []
        for projected in in_rounded_rows(self.decoder.project, previous.transpose(0, 1)).unbind():
            state, context, weights = self.decoder(projected, state, self.attention, memory)
            outputs.append((state, context, weights))
        states, contexts, attention = (
            torch.stack(part, dim=1) for part in zip(*outputs, strict=True)
        )
        grid, parts = (
            Grid(batch.target.mask),
            (states, previous.to(states.dtype), contexts, attention),
        )
        return Steps(*(grid.gather(part)[: grid.units] for part in parts))

    def start(self, source: Padded) -> "_Stepper":
        return _Stepper(self, source)

    def output_layer(self, *, is_swapped: bool = False) -> tuple[Tensor, Tensor]:
        return (self.output_embedding or self.target_embedding).weight, self.output_bias

    def read_out(self, steps: Steps, cut: Cut | None = None) -> Tensor:
        pairs = in_rounded_rows(self.maxout, steps.joined()).chunk(2, dim=-1)
        hidden: Tensor = self.output_dropout(torch.maximum(*pairs), cut)
        return hidden


class _PlainDecoder(nn.Module):
    """Wang et al., Eq. 3, as first published: attention has not seen the last word."""

    def __init__(self, embedding_size: int, size: int) -> None:
        super().__init__()
        self.project = Linear(embedding_size, 3 * size, bias=False)
        self.gru = Gru(2 * size, size)

    def forward(
        self, projected: Tensor, state: Tensor, attention: Attention, memory: Memory
    ) -> tuple[Tensor, Tensor, Tensor]:
        context, weights = attention(state, memory)
        return self.gru(projected + self.gru.project(context), state), context, weights


class _FeedbackDecoder(nn.Module):
    """Feedback attention, or the conditional GRU: the last word updates the state first."""

    def __init__(self, embedding_size: int, size: int) -> None:
        super().__init__()
        self.word_gru = Gru(embedding_size, size)
        self.context_gru = Gru(2 * size, size)

    @property
    def project(self) -> nn.Linear:
        return self.word_gru.project

    def forward(
        self, projected: Tensor, state: Tensor, attention: Attention, memory: Memory
    ) -> tuple[Tensor, Tensor, Tensor]:
        state = self.word_gru(projected, state)
        context, weights = attention(state, memory)
        return self.context_gru(self.context_gru.project(context), state), context, weights


class _Stepper:
    def __init__(self, network: RnnSearch, source: Padded) -> None:
        self._network = network
        self._memory, self._state = network.encode(source)
        self._words = torch.full_like(source.ids[:, 0], BOS)

    def step(self) -> Steps:
        network = self._network
        previous = network.embed_target(self._words)
        self._state, context, weights = network.decoder(
            network.decoder.project(previous), self._state, network.attention, self._memory
        )
        return Steps(self._state, previous, context, weights)

    def advance(self, sentences: Tensor, parents: Tensor, words: Tensor) -> None:
        if len(sentences) < len(self._memory.mask):
            self._memory = Memory(*(part[sentences] for part in self._memory))
        self._state = self._state[parents]
        self._words = words
