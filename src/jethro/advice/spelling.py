"""Advice for a network that writes pieces: a recommended word proposes its next piece."""

from functools import lru_cache
from typing import Any

import numpy as np

from jethro.advice.recommender import Recommendations
from jethro.arrays import Flags, Ids
from jethro.neural.batches import pad
from jethro.neural.subwords import Subwords
from jethro.text.vocabulary import EOS, FIRST_WORD, UNK, Vocabulary

# Fills a row of pieces. No word holds it.
NO_PIECE = EOS
_REMEMBERED_WORDS = 1 << 16


class Speller:
    def __init__(self, subwords: Subwords, vocabulary: Vocabulary) -> None:
        self.subwords, self._vocabulary = subwords, vocabulary
        words = [list[str]()] * FIRST_WORD + [[word] for word in vocabulary.words]
        self._pieces = pad(subwords.split(words))  # [words, pieces]
        self.word_of = lru_cache(_REMEMBERED_WORDS)(self._word_of)

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self.subwords, self._vocabulary)

    def _word_of(self, pieces: tuple[int, ...]) -> int:
        if min(pieces) < FIRST_WORD:
            return UNK
        return self._vocabulary.encode([self.subwords.spell(pieces)])[0]

    def next_pieces(self, recommended: Recommendations, begun: Ids) -> Recommendations:
        """Each row keeps the words that start with its pieces in `begun`, which is padded."""
        last = self._pieces.shape[1] - 1
        depths = (begun != NO_PIECE).sum(axis=1)
        pieces = self._pieces[recommended.words, np.minimum(depths, last)[:, None]]
        fits = (pieces != NO_PIECE) & (recommended.positions >= 0)
        for depth in range(min(depths.max(), last)):
            rows = np.flatnonzero(depths > depth)
            fits[rows] &= self._pieces[recommended.words[rows], depth] == begun[rows, depth, None]
        return recommended._replace(
            words=np.where(fits, pieces, UNK), positions=np.where(fits, recommended.positions, -1)
        )

    def starts(self, pieces: Ids) -> Flags:
        """Which of these consecutive pieces start a word."""
        return np.concatenate([[True], self.subwords.ends_word[pieces[:-1]]])

    def begun_before(self, pieces: Ids) -> Ids:
        """For each of these consecutive pieces, the earlier ones of its word."""
        places = np.arange(len(pieces))
        firsts = np.maximum.accumulate(np.where(self.starts(pieces), places, 0))
        earlier = firsts[:, None] + np.arange((places - firsts).max())
        begun: Ids = np.where(
            earlier < places[:, None], pieces.take(earlier, mode="clip"), NO_PIECE
        )
        return begun
