"""A Transformer over subwords, with one table of embeddings for both languages and the output."""

from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional

from jethro.arrays import Flags
from jethro.neural.batches import Batch, Padded
from jethro.neural.blocks import (
    Keys,
    Layer,
    Rotation,
    angles,
    attention_weights,
    barrier,
    heads_of,
    projection,
)
from jethro.neural.dropout import Cut, Dropout
from jethro.neural.grid import FullGrid, Grid
from jethro.neural.interface import Backbone, Habits, Steps
from jethro.neural.layers import Embedding
from jethro.neural.settings import HEAD_SIZE, TransformerShape
from jethro.text.vocabulary import BOS, EOS


class _Memory(NamedTuple):
    """Encoded sentences, as the decoder reads them."""

    layers: list[Keys]
    hidden: Tensor  # [sentences, 1, 1, pieces]: the padding
    pointed_at: Tensor  # [sentences, 1, pieces, HEAD_SIZE]
    owners: Tensor  # [sentences, pieces]: the position of each one's word
    words: int  # in the longest sentence, with its EOS

    def select(self, sentences: Tensor) -> "_Memory":
        return _Memory(
            [keys.select(sentences) for keys in self.layers],
            self.hidden[sentences],
            self.pointed_at[sentences],
            self.owners[sentences],
            self.words,
        )


class Transformer(Backbone):
    """Its `Steps.attention` is that of a head of its own, which word links train."""

    habits = Habits(is_averaged=True, batches_per_update=2, falls_from=0.4)
    ends_word: Tensor

    def __init__(self, shape: TransformerShape, ends_word: Flags) -> None:
        super().__init__()
        width = shape.width
        self.shape = shape
        self.target_size, self.embedding_size, self.step_size = shape.target_size, width, 3 * width
        self.register_buffer("ends_word", torch.tensor(ends_word), persistent=False)

        self.embedding = Embedding(len(ends_word), width)
        self.word_dropout = Dropout(shape.word_dropout, whole_vectors=True)
        self.dropout = Dropout(shape.dropout)
        self.encoder = [
            Layer(width, shape.dropout, reads_source=False) for _ in range(shape.encoder_layers)
        ]
        self.decoder = [
            Layer(width, shape.dropout, reads_source=True) for _ in range(shape.decoder_layers)
        ]
        self.layers = nn.ModuleList(self.encoder + self.decoder)
        self.encoder_norm, self.decoder_norm = nn.LayerNorm(width), nn.LayerNorm(width)
        self.pointer, self.pointed_at = projection(width, HEAD_SIZE), projection(width, HEAD_SIZE)
        self.output_bias = nn.Parameter(torch.zeros(len(ends_word)))

    def hidden_matrices(self) -> list[nn.Parameter]:
        return [weight for weight in self.layers.parameters() if weight.ndim == 2]

    def embed_target(self, words: Tensor) -> Tensor:
        embedded: Tensor = self.embedding(words)
        return embedded

    def force(self, batch: Batch) -> Steps:
        if self.training:
            memory = self.encode(batch.source)
        else:  # Reranking scores many translations of each source.
            ids, rows = torch.unique_consecutive(batch.source.ids, dim=0, return_inverse=True)
            mask = torch.empty_like(ids, dtype=torch.bool).index_put_((rows,), batch.source.mask)
            memory = self.encode(Padded(ids, mask)).select(rows)
        # The first symbol tells which language to write.
        first = EOS if batch.pairs.is_swapped else BOS
        previous = functional.pad(batch.target.ids[:, :-1], (1, 0), value=first)
        positions = torch.arange(previous.shape[1], device=previous.device)
        visible = (positions[:, None] >= positions)[None]
        grid = Grid(batch.target.mask, batch.target.unit_cut)
        return self.decode(previous, grid, positions, visible, memory)[0]

    def start(self, source: Padded) -> "_Stepper":
        return _Stepper(self, source)

    def read_out(self, steps: Steps, cut: Cut | None = None) -> Tensor:
        return steps.state

    def output_layer(self, *, is_swapped: bool = False) -> tuple[Tensor, Tensor]:
        size = None if is_swapped else self.target_size
        return self.embedding.weight[:size], self.output_bias[:size]

    def encode(self, source: Padded) -> _Memory:
        grid, hidden = Grid(source.mask, source.unit_cut), barrier(source.mask[:, None])
        positions = torch.arange(source.ids.shape[1], device=source.ids.device)
        (_, states), rotate = self._embed(source.ids, grid, positions), Rotation.at(positions)
        for layer in self.encoder:
            states, _ = layer.attend_to_self(states, grid, hidden, rotate)
            states = layer.feed_forward(states, grid)
        states = self.encoder_norm(states)
        ends = self.ends_word[source.ids] & source.mask
        return _Memory(
            layers=[layer.source.keys_of(states, grid) for layer in self.decoder],
            hidden=hidden,
            pointed_at=heads_of(self.pointed_at(states), grid),
            owners=(ends.cumsum(dim=1) - ends.long()) * source.mask,
            words=int(ends.sum(dim=1).max()),
        )

    def decode(
        self,
        previous: Tensor,
        grid: Grid,
        positions: Tensor,
        visible: Tensor,
        memory: _Memory,
        earlier: list[Keys] | None = None,
    ) -> tuple[Steps, list[Keys]]:
        """The steps after the pieces `previous`, and the keys of those and the `earlier` ones."""
        embedded, states = self._embed(previous, grid, positions)
        hidden, rotate, seen = barrier(visible), Rotation.at(positions), []
        for number, (layer, source) in enumerate(zip(self.decoder, memory.layers, strict=True)):
            own = earlier[number] if earlier else None
            states, keys = layer.attend_to_self(states, grid, hidden, rotate, own)
            states, context = layer.attend_to_source(states, grid, source, memory.hidden)
            states = layer.feed_forward(states, grid)
            seen.append(keys)
        states = self.decoder_norm(states).to(embedded.dtype)

        queries = heads_of(self.pointer(states), grid)
        weights = attention_weights(queries, memory.pointed_at, memory.hidden)[:, 0]
        by_word = weights.new_zeros(*previous.shape, memory.words)
        by_word = by_word.scatter_add(2, memory.owners[:, None].expand_as(weights), weights)
        parts = states, embedded, context, grid.gather(by_word)
        return Steps(*(part[: grid.units] for part in parts)), seen

    def _embed(self, ids: Tensor, grid: Grid, positions: Tensor) -> tuple[Tensor, Tensor]:
        """Each row's embedding, and the first layer's input."""
        # Under mixed precision the sums between layers are short too, which halves their cost.
        is_mixed = torch.is_autocast_enabled(ids.device.type)
        dtype = torch.bfloat16 if is_mixed else torch.float32
        embedded = self.word_dropout(self.embedding(grid.gather(ids)).to(dtype), grid.cut)
        turns = angles(positions, self.embedding_size // 2)
        places = 0.5 * torch.cat([turns.sin(), turns.cos()], dim=-1).to(dtype)
        if len(positions) > 1:
            places = places.index_select(0, grid.gather(positions.expand_as(ids)))
        return embedded, self.dropout(embedded + places, grid.cut)


class _Stepper:
    """A sentence keeps the keys of all the hypotheses that it has had, and each sees its own line.

    So reordering the beam moves a mask, and no keys.
    """

    def __init__(self, network: Transformer, source: Padded) -> None:
        self._network, self._memory = network, network.encode(source)
        self._words = torch.full_like(source.ids[:, :1], BOS)  # [sentences, rows]
        self._visible = source.mask.new_zeros(len(source.ids), 1, 0)  # [sentences, rows, keys]
        self._keys: list[Keys] = []
        self._position = 0

    def step(self) -> Steps:
        sentences, rows = self._words.shape
        itself = torch.eye(rows, dtype=torch.bool, device=self._words.device)
        self._visible = torch.cat([self._visible, itself.expand(sentences, -1, -1)], dim=2)
        position = self._words.new_full((1,), self._position)
        steps, self._keys = self._network.decode(
            self._words,
            FullGrid(self._words.shape),
            position,
            self._visible,
            self._memory,
            self._keys,
        )
        return steps

    def advance(self, sentences: Tensor, parents: Tensor, words: Tensor) -> None:
        if len(sentences) < len(self._words):
            self._memory = self._memory.select(sentences)
            self._keys = [keys.select(sentences) for keys in self._keys]
        self._visible = self._visible.flatten(0, 1)[parents.view(len(sentences), -1)]
        self._words = words.view(len(sentences), -1)
        self._position += 1
