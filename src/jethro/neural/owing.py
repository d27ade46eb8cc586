"""A search that writes each mask of the source once, and no other."""

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from jethro.arrays import Floats, Ids
from jethro.neural.batches import Rows
from jethro.neural.interface import Decoding, Written
from jethro.text.vocabulary import EOS, UNK

# A network that has seldom seen a kind of mask hardly predicts it. So a mask also gets these
# shares of the attention on it, and of the probability of ending while it is owed.
_OF_ATTENTION, _OF_ENDING = 0.1, 0.02


class OwingDecoding:
    """Its predictions have a column for each source position, after those of the words."""

    _words: int

    def __init__(
        self, plain: Decoding, copy_ids: Ids, masks: Ids, max_lengths: NDArray[np.floating]
    ) -> None:
        """`copy_ids` is padded, and `masks` are the target ids of the masks."""
        self._plain, self._masks = plain, masks
        # These three follow the rows.
        self._copy_ids, self._room = copy_ids, max_lengths.astype(np.int64)
        self._owed = np.isin(copy_ids, masks)

    @property
    def attention(self) -> Floats:
        return self._plain.attention

    def predict(self) -> Tensor:
        logs = self._plain.predict()
        self._words, device = logs.shape[1], logs.device
        debts = self._owed.sum(axis=1)
        copies = self._copying(logs) if debts.any() else None
        logs[:, self._masks[self._masks < self._words].tolist()] = -torch.inf
        if copies is None:
            return logs
        logs[torch.from_numpy(debts > 0).to(device), EOS] = -torch.inf
        logs[torch.from_numpy((debts > 0) & (debts >= self._room)).to(device)] = -torch.inf
        return torch.cat([logs, copies], dim=1)

    def advance(self, sentences: Rows, parents: Rows, words: Ids) -> Written:
        self._copy_ids, self._owed = self._copy_ids[parents], self._owed[parents]
        self._room = self._room[parents] - 1
        rows = np.flatnonzero(words >= self._words)
        positions, fed = words[rows] - self._words, words.copy()
        fed[rows] = self._known(self._copy_ids[rows, positions])
        written = self._plain.advance(sentences, parents, fed)
        written.words[rows], written.copied[rows] = self._copy_ids[rows, positions], True
        written.source_positions[rows] = positions
        copying = np.flatnonzero(written.copied)  # UNK can copy a mask too.
        self._owed[copying, written.source_positions[copying]] = False
        return written

    def _copying(self, logs: Tensor) -> Tensor:
        """Of the owed masks of one kind, the most attended gets all of that kind's probability."""
        attention = np.where(self._owed, self.attention + 1e-6, 0)
        shares = np.zeros_like(attention)
        for mask in np.unique(self._copy_ids[self._owed]):
            own = attention * (self._copy_ids == mask)
            shares += own / own.max(axis=1, keepdims=True).clip(min=1e-6)

        def tensor(array: NDArray[np.generic]) -> Tensor:
            return torch.from_numpy(array).to(logs.device)

        chances = logs.gather(1, tensor(self._known(self._copy_ids)).long()).exp()
        chances += _OF_ENDING * logs[:, EOS, None].exp()
        return (chances * tensor(shares) + _OF_ATTENTION * tensor(attention)).clamp(max=1).log()

    def _known(self, ids: Ids) -> Ids:
        return np.where(ids < self._words, ids, UNK)
