"""Advice during a search over pieces. Coverage and SMT's history move at the ends of words."""

import numpy as np
from torch import Tensor

from jethro.advice.decoding import Weigh, counsel_of, cover
from jethro.advice.mixer import Advice
from jethro.advice.recommender import Recommendations, Recommender
from jethro.advice.spelling import NO_PIECE, Speller
from jethro.arrays import Floats, Ids
from jethro.neural.batches import Rows
from jethro.neural.interface import Counsel, Written
from jethro.neural.unadvised import CopyingDecoding
from jethro.text.vocabulary import BOS


class PieceDecoding:
    # Of whole words, at the step last predicted.
    _recommended: Recommendations
    _pieces: Recommendations
    _advice: Advice

    def __init__(
        self,
        plain: CopyingDecoding,
        weigh: Weigh,
        recommender: Recommender,
        speller: Speller,
        limit: int,
    ) -> None:
        self._plain, self._weigh, self._limit = plain, weigh, limit
        self._recommender, self._speller = recommender, speller
        rows = len(plain.sources)
        self._covered = np.zeros(plain.sources.shape, dtype=bool)
        self._history = np.full((rows, recommender.language_model.order), BOS, dtype=np.int32)
        self._begun = np.zeros((rows, 0), dtype=np.int32)
        # The attention at the first piece of the last whole word, and of the begun one.
        self._previous_attention = self._opening_attention = np.zeros_like(plain.attention)

    @property
    def attention(self) -> Floats:
        return self._plain.attention

    def predict(self) -> Tensor:
        log_nmt = self._plain.predict()
        self._recommended = self._recommender.recommend(
            self._plain.sources, self._covered, self._previous_attention, self._history, self._limit
        )
        self._pieces = self._speller.next_pieces(self._recommended, self._begun)
        self._advice = self._weigh(self._plain.steps, self._pieces)
        return self._advice.mix(log_nmt)

    def counsel(self) -> Counsel:
        words = self._recommended.words
        return counsel_of(self._plain, words, self._pieces, self._advice, self._covered)

    def advance(self, sentences: Rows, parents: Rows, words: Ids) -> Written:
        written = self._plain.advance(sentences, parents, words)
        self._covered, self._history = self._covered[parents], self._history[parents]
        self._previous_attention = self._previous_attention[parents]

        begun = np.column_stack([self._begun[parents], np.full_like(words, NO_PIECE)])
        depths = (begun != NO_PIECE).sum(axis=1)
        begun[np.arange(len(words)), depths] = words
        self._opening_attention = np.where(
            depths[:, None] == 0, self._plain.attention, self._opening_attention[parents]
        )

        ended = np.flatnonzero(self._speller.subwords.ends_word[words])
        spelt = zip(begun[ended].tolist(), depths[ended].tolist(), strict=True)
        whole = np.array(
            [self._speller.word_of(tuple(row[: at + 1])) for row, at in spelt], np.int32
        )
        cover(self._covered, ended, self._recommended.at(parents[ended]), whole)
        self._history[ended] = np.column_stack([self._history[ended, 1:], whole])
        self._previous_attention[ended] = self._opening_attention[ended]
        begun[ended] = NO_PIECE
        self._begun = begun[:, : (begun != NO_PIECE).any(axis=0).sum()]
        return written
